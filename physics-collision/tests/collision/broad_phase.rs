//! The broad phase against brute force, through random edits.

use std::collections::BTreeSet;

use physics_collision::{Collider, ColliderRef, ColliderSet, Placement, QueryFilter};
use physics_core::internal::{Executor, Id};
use physics_core::{BodyId, ColliderId, Point, Pose, Simd, Vector, Workers};

use crate::luck::Luck;

fn may_collide(a: ColliderRef, b: ColliderRef) -> bool {
    let masks = a.layers() & b.mask() != 0 && b.layers() & a.mask() != 0;
    let apart = a.body().is_none() || a.body() != b.body();
    masks && apart && a.is_enabled() && b.is_enabled() && !(a.is_fixed() && b.is_fixed())
}

/// The widest gap between two boxes along any axis.
fn gap(a: &(Point, Point), b: &(Point, Point)) -> f64 {
    (a.0 - b.1).sup(&(b.0 - a.1)).max()
}

struct Crowd {
    luck: Luck,
    middle: Point,
    set: ColliderSet,
    ids: Vec<ColliderId>,
    known: BTreeSet<[u32; 2]>,
}

impl Crowd {
    fn newcomer(&mut self) -> (Collider, Placement) {
        let luck = &mut self.luck;
        let size = if luck.below(50) == 0 { 5.0 } else { 0.6 };
        let [layers, mask] = [(); 2].map(|()| [0, 1, 2, 3, 3, 3, 3, 3][luck.below(8)]);
        let place = if luck.below(3) == 0 { Placement::fixed } else { Placement::moving };
        let owner = (luck.below(2) == 0).then(|| BodyId::from(luck.below(8) as u64));
        (Collider::new(luck.convex(size)).layers(layers).mask(mask), place(luck.pose(self.middle, 7.0)).owner(owner))
    }

    fn edit(&mut self) {
        let (collider, placement) = self.newcomer();
        let chosen = self.luck.below(self.ids.len());
        let id = self.ids[chosen];
        match self.luck.below(6) {
            0 => self.ids.push(self.set.insert(collider, placement).unwrap()),
            1 => self.set.remove(self.ids.swap_remove(chosen)).unwrap(),
            2 => self.set.replace(id, collider).unwrap(),
            3 => self.set.set_placement(id, placement).unwrap(),
            4 => self.set.modify(id, |collider| collider.enabled(self.luck.below(2) == 0)).unwrap(),
            _ => self.set.set_pose(id, self.luck.pose(self.middle, 7.0)).unwrap(),
        }
        self.drop_parted();
    }

    fn drop_parted(&mut self) {
        self.known.retain(|&[a, b]| {
            let stays = self.set.still_near(a, b) && self.set.may_pair(a, b);
            (!stays).then(|| self.set.forget_pair(a, b)).is_none()
        });
    }

    /// Moves one collider in `share`, and returns the new pairs.
    fn step(&mut self, share: usize, workers: &Workers) -> Vec<[u32; 2]> {
        (0..self.luck.below(12)).for_each(|_| self.edit());
        let mut travels = Vec::new();
        for collider in self.set.iter() {
            let moves = !collider.is_fixed() && self.luck.below(share) == 0;
            travels.push((collider.id().index(), if moves { self.luck.vector(0.5) } else { Vector::zeros() }));
        }
        let moves = || travels.iter().filter(|(_, travel)| *travel != Vector::zeros());
        moves().for_each(|&(index, travel)| self.set.reserve_motion(index, travel, 0.02));
        let mut new = Vec::new();
        self.set.find_pairs(workers, &mut new);
        assert!(new.is_sorted() && new.iter().all(|&pair| pair[0] < pair[1] && self.known.insert(pair)));
        self.drop_parted();
        assert!(new.iter().all(|pair| self.known.contains(pair)));
        self.check_pairs(&travels);
        for &(index, travel) in moves() {
            let pose = self.set.placed(index).pose;
            self.set.follow(index, &Pose::new(pose.position + travel.cast(), self.luck.rotation()));
        }
        self.set.finish_moves();
        self.check_searches();
        new
    }

    fn check_pairs(&self, travels: &[(u32, Vector)]) {
        let swept = |&(index, travel): &(u32, Vector)| {
            let (min, max) = self.set.view(index).bounds();
            (index, (min.inf(&(min + travel.cast())), max.sup(&(max + travel.cast()))))
        };
        let boxes: Vec<_> = travels.iter().map(swept).collect();
        for (at, (a, box_a)) in boxes.iter().enumerate() {
            for (b, box_b) in &boxes[at + 1..] {
                let (allowed, known) =
                    (may_collide(self.set.view(*a), self.set.view(*b)), self.known.contains(&[*a, *b]));
                assert_eq!(known, allowed && self.set.still_near(*a, *b), "{a} and {b}");
                assert!(known || !allowed || gap(box_a, box_b) > 0.0, "{a} and {b} were missed");
            }
        }
    }

    fn check_searches(&mut self) {
        let centre = self.luck.pose(self.middle, 7.0).position;
        let probe = (centre.map(|x| x - 2.0), centre.map(|x| x + 2.0));
        let mut found = BTreeSet::new();
        self.set.in_box(probe.0, probe.1, |index| assert!(found.insert(index)));
        for collider in self.set.iter() {
            let (gap, is_found) = (gap(&collider.bounds(), &probe), found.contains(&collider.id().index()));
            let can_pair = collider.is_enabled() && collider.layers() != 0 && collider.mask() != 0;
            assert!(if is_found { can_pair && gap < 0.05 } else { !can_pair || gap > 0.0 });
        }
        let everything = self.set.nearest_all(centre, f32::INFINITY, &QueryFilter::new()).unwrap();
        assert_eq!(everything.len(), self.set.iter().filter(ColliderRef::is_enabled).count());
        let near = everything.iter().copied().take_while(|hit| hit.distance <= 2.0).collect::<Vec<_>>();
        assert_eq!(self.set.nearest_all(centre, 2.0, &QueryFilter::new()).unwrap(), near);
    }
}

fn history(seed: u64, middle: Point, workers: &Workers) -> Vec<Vec<[u32; 2]>> {
    let mut crowd =
        Crowd { luck: Luck(seed), middle, set: ColliderSet::new(), ids: Vec::new(), known: BTreeSet::new() };
    for count in [300, 40, 160] {
        let batch: Vec<_> = (0..count).map(|_| crowd.newcomer()).collect();
        crowd.ids.extend(crowd.set.insert_all(batch).unwrap());
    }
    (0..45).map(|step| crowd.step([1, 60, 4][step / 15], workers)).collect()
}

#[test]
fn pairs_match_brute_force_near_and_far_on_any_number_of_threads() {
    let executor = Executor::new(3.into(), Simd::default()).unwrap();
    for (seed, middle) in [(1, Point::origin()), (2, Point::new(1e5, -1e5, 3e4))] {
        let alone = history(seed, middle, &Workers::solo(Simd::default()));
        assert!(alone.iter().map(Vec::len).sum::<usize>() > 1000);
        assert_eq!(alone, executor.run(3, |workers| history(seed, middle, workers)));
    }
}

fn new_pairs(set: &mut ColliderSet) -> Vec<[u32; 2]> {
    let mut pairs = Vec::new();
    set.find_pairs(&Workers::solo(Simd::default()), &mut pairs);
    pairs
}

#[test]
fn a_plane_pairs_with_what_comes_near_it() {
    let mut set = ColliderSet::new();
    set.insert(Collider::sphere(0.5), Placement::moving(Pose::at([1e5, 3.0, 0.0]))).unwrap();
    let plane = set.insert(Collider::plane(), Placement::fixed(Pose::default())).unwrap();
    set.insert(Collider::sphere(0.5), Placement::fixed(Pose::default())).unwrap();
    assert!(new_pairs(&mut set).is_empty() && !set.still_near(0, 1));
    set.set_pose(plane, Pose::at([0.0, 2.5, 0.0])).unwrap();
    assert_eq!(new_pairs(&mut set), [[0, 1]]);
    set.set_pose(plane, Pose::default()).unwrap();
    assert!(new_pairs(&mut set).is_empty() && !set.still_near(1, 0));
    set.forget_pair(0, 1);
    set.reserve_motion(0, Vector::new(0.0, -2.5, 0.0), 0.0);
    assert_eq!(new_pairs(&mut set), [[0, 1]]);
}

#[test]
fn a_forgotten_pair_returns_when_it_is_refiltered() {
    let mut set = ColliderSet::new();
    set.insert_all(vec![(Collider::sphere(0.5), Placement::moving(Pose::default())); 2]).unwrap();
    assert_eq!(new_pairs(&mut set), [[0, 1]]);
    set.forget_pair(1, 0);
    assert!(new_pairs(&mut set).is_empty());
    set.refilter(1);
    assert_eq!(new_pairs(&mut set), [[0, 1]]);
}

#[test]
fn a_fat_box_shrinks_when_its_collider_stops() {
    let mut set = ColliderSet::new();
    for x in [0.0, 10.0] {
        set.insert(Collider::sphere(0.5), Placement::moving(Pose::at([x, 0.0, 0.0]))).unwrap();
    }
    set.reserve_motion(0, Vector::new(20.0, 0.0, 0.0), 0.02);
    assert_eq!(new_pairs(&mut set), [[0, 1]]);
    set.reserve_motion(0, Vector::zeros(), 0.02);
    assert!(!set.still_near(0, 1));
}

#[test]
fn colliders_that_arrive_in_a_row_or_at_one_place_are_all_found() {
    for spacing in [0.0, 1.0] {
        let (mut set, ball) = (ColliderSet::new(), Collider::sphere(0.4));
        assert!(set.reserve(usize::MAX).is_err() && set.reserve(5000).is_ok());
        let place = |at: u32| Placement::fixed(Pose::at([spacing * f64::from(at), 0.0, 0.0]));
        let ids: Vec<_> = (0..20_000).map(|at| set.insert(ball.clone(), place(at)).unwrap()).collect();
        for remaining in ids.chunks(5000).zip([20_000, 15_000, 10_000, 5000]) {
            let mut count = 0;
            set.fixed_in_box(Point::new(-1.0, 0.0, 0.0), Point::new(1e5, 0.0, 0.0), |_| count += 1);
            assert_eq!(count, remaining.1);
            remaining.0.iter().for_each(|&id| set.remove(id).unwrap());
        }
        assert!(set.is_empty() && new_pairs(&mut set).is_empty());
    }
}
