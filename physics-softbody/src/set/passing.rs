//! Following a soft body past the colliders, after the solve.

use physics_collision::ColliderSet;
use physics_constraints::particles::{Group, Side};
use physics_core::math::{offset, turn_of};
use physics_core::{BodySet, Point, Pose, Rotation, Vector};

use super::repair::Blocked;
use crate::contact::{Key, Obstacle, Party, Passage, Piercing, Way, stays_beyond};

/// A dynamic body stops a vertex here only if it is this many times as heavy, since it is not moved in turn.
const OUTWEIGHING: f32 = 4.0;

/// Up to this many radians, a straight path is a fair likeness of the arc that a turning body sees.
pub(super) const WIDE_TURN: f32 = 0.25;
/// From this many it is none, and a repair would wind the vertices round the body. A free body is turned back, and of a
/// jointed one only the travel is followed.
pub(super) const WINDING_TURN: f32 = 1.0;

/// A collider that can move, near the soft body with this `index`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Start {
    pub index: u32,
    /// How it was expected to move.
    pub obstacle: Obstacle,
    /// Where it and its body were at the start of the step.
    pub poses: [Pose; 2],
}

#[derive(Debug, Default)]
pub(super) struct Passing {
    pub starts: Vec<Start>,
    /// The soft bodies and colliders of which the hook has dropped a contact.
    pub ignored: Vec<[u32; 2]>,
    ways: Vec<Way>,
    /// By vertex: whether a link has led it round the collider at hand, and whether one has led a face of it round.
    guided: Vec<[bool; 2]>,
}

/// Which vertices and faces are followed past a collider, besides the strays.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Suspects {
    None,
    Vertices,
    All,
}

impl Start {
    /// How the collider has moved about an `origin`, and by how much in m that may differ from what was expected.
    pub fn passage(&self, origin: Point, bodies: &BodySet) -> (Passage, f32) {
        let (Self { obstacle, poses: [own, from], .. }, body) = (*self, &bodies[self.obstacle.body]);
        let (to, collider) = (body.pose(), obstacle.collider);
        let (end, turn) = (to.then(&from.relative(&own)), to.rotation * from.rotation.inverse());
        let (point, angle) = (from.to_world(to.to_local(body.centre_of_mass())), turn_of(turn));
        let (pose, travel) = (Pose::new(end.position - origin, end.rotation), offset(point, body.centre_of_mass()));
        let swing = ((angle - obstacle.turn).norm() + angle.norm_squared() / 2.0) * body.reach();
        let passage = Passage { collider, pose, point: offset(origin, point), travel, turn };
        (passage, (travel - obstacle.travel).norm() + swing)
    }
}

/// The motion of an obstacle's outline, without a turn that is too wide to follow.
pub(super) fn unwound(obstacle: &Obstacle, passage: &Passage, colliders: &ColliderSet) -> Passage {
    let outline = passage.outline(colliders);
    let winds = obstacle.is_dynamic && turn_of(outline.turn).norm() > WINDING_TURN;
    Passage { turn: if winds { Rotation::identity() } else { outline.turn }, ..outline }
}

impl Passing {
    pub fn clear(&mut self) {
        self.starts.clear();
        self.ignored.clear();
    }

    pub fn begin(&mut self) {
        self.starts.sort_unstable_by_key(|start| (start.index, start.obstacle.collider));
    }

    pub fn starts_of(&self, index: u32) -> std::ops::Range<usize> {
        self.starts.partition_point(|it| it.index < index)..self.starts.partition_point(|it| it.index <= index)
    }

    /// Lists what of a soft body has met the colliders that move, or the fixed ones among the `obstacles`, in a step of
    /// `step` s. After the first round only the strays are followed.
    pub fn find(
        &mut self,
        party @ Party { index, state, group }: Party<'_>,
        (obstacles, bodies, colliders): (&[Obstacle], &BodySet, &ColliderSet),
        is_first: bool,
        step: f32,
        blocked: &mut Vec<Blocked>,
    ) {
        let (starts, has_strays) = (self.starts_of(index), state.motion.count_strays() > 0);
        let mut fixed = obstacles.iter().filter(|it| !it.is_moving && !it.is_dynamic).map(|&obstacle| {
            let (Pose { position, rotation, .. }, zero) = (colliders.placed(obstacle.collider).pose, Vector::zeros());
            let (collider, pose) = (obstacle.collider, Pose::new(position - group.origin, rotation));
            (obstacle, (Passage { collider, pose, point: zero, travel: zero, turn: Rotation::identity() }, 0.0))
        });
        // The fixed ones come last, so that the repair ends with nothing in them.
        for place in starts.start.. {
            let moving = self.starts[..starts.end].get(place).map(|it| (it.obstacle, it.passage(group.origin, bodies)));
            let Some((obstacle, (passage, surprise))) = moving.or_else(|| fixed.next()) else { return };
            // A body that was led to a target has stopped by now, and its collider has yet to follow.
            if place >= starts.end
                && self.starts[starts.clone()].iter().any(|it| it.obstacle.collider == obstacle.collider)
            {
                continue;
            }
            // The links answer for what went as expected, but not for vertices among the seams of a mesh.
            let suspects = match is_first {
                true if surprise > state.radius() => Suspects::All,
                true if !colliders.placed(obstacle.collider).shape.is_convex() => Suspects::Vertices,
                _ if has_strays => Suspects::None,
                _ => continue,
            };
            let body = obstacle.is_dynamic.then(|| bodies.id_at(obstacle.body));
            let least = body.map_or(0.0, |_| OUTWEIGHING * bodies[obstacle.body].inverse_mass());
            let outline = unwound(&obstacle, &passage, colliders);
            self.follow(party, (&obstacle, &outline, colliders), suspects, least, |piercing| {
                let velocity = passage.travel_at(state.motion.start[piercing.vertices[0] as usize]) / step;
                blocked.push(Blocked { index, piercing, passage: outline, velocity, body });
            });
        }
    }

    /// Follows the strays and the `suspects` whose inverse masses are over the `least` past one collider, whose
    /// outline has made the `passage`.
    pub fn follow(
        &mut self,
        Party { index, state, group }: Party<'_>,
        (obstacle, passage, colliders): (&Obstacle, &Passage, &ColliderSet),
        suspects: Suspects,
        least: f32,
        found: impl FnMut(Piercing),
    ) {
        let (motion, radius, collider) = (&state.motion, state.radius(), obstacle.collider);
        self.ways.clear();
        if colliders.placed(collider).sensor || self.ignored.contains(&[index, collider]) {
            return;
        }
        self.note_guided(group, collider, radius);
        let start = |at: u32| motion.start[at as usize] + passage.travel_at(motion.start[at as usize]);
        let end = |at: u32| group.positions[at as usize];
        let is_suspect = |at: u32, kind: Suspects| {
            motion.is_stray(at as usize) || (suspects >= kind && (end(at) - start(at)).norm() > radius / 4.0)
        };
        let can_move = |at: u32| group.inverse_masses[at as usize] > least;
        let is_free = |at: u32, kind: usize| !self.guided[at as usize][kind] && !state.is_held(at, obstacle.body);
        let vertices = (0..group.positions.len() as u32).filter(|&at| is_suspect(at, Suspects::Vertices));
        let vertices = vertices.filter(|&at| can_move(at) && is_free(at, 0)).map(|at| [at; 3]);
        let faces = state.surface.faces.iter().map(|face| face.corners).filter(|&[a, b, c]| {
            (is_suspect(a, Suspects::All) || is_suspect(b, Suspects::All) || is_suspect(c, Suspects::All))
                && a != b
                && [a, b, c].into_iter().any(can_move)
                && [a, b, c].into_iter().all(|at| is_free(at, 1))
        });
        let way = |vertices: [u32; 3]| Way { vertices, starts: vertices.map(start), ends: vertices.map(end) };
        self.ways.extend(vertices.chain(faces).map(way));
        if turn_of(passage.turn).norm() > WIDE_TURN {
            let reach = obstacle.reach + (passage.point - obstacle.centre).norm() + radius;
            self.ways.retain(|way| {
                let starts = way.vertices.map(|at| motion.start[at as usize] - passage.point);
                !stays_beyond(reach, starts, way.ends.map(|end| end - passage.point - passage.travel))
            });
        }
        passage.find(colliders, &self.ways, [radius, state.surface.spacing], found);
    }

    /// Whether anything that was last followed may have come within the body's reach.
    pub fn was_near(&self) -> bool {
        !self.ways.is_empty()
    }

    /// A link that has followed a round side or an edge has led its point round that, where a straight line cuts through.
    fn note_guided(&mut self, group: &Group, collider: u32, radius: f32) {
        self.guided.clear();
        self.guided.resize(group.positions.len(), [false; 2]);
        for link in group.links.iter().take_while(|link| matches!(link.side, Side::Body(_))) {
            let is_round = group.surfaces.get(link.surface as usize).is_some_and(|it| it.round.is_some());
            let has_held = link.gap > -radius / 2.0 && link.mean_force != Vector::zeros();
            if is_round && has_held && Key::collider_of(link) == Some(collider) {
                for corner in (0..4).filter(|&corner| link.weights[corner] != 0.0) {
                    let guided = &mut self.guided[link.particles[corner] as usize];
                    *guided = [guided[0] || link.weights[corner] == 1.0, true];
                }
            }
        }
    }
}
