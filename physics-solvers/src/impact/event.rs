//! One impact, with all that it sets off at the same moment.

use physics_constraints::batch::Layouts;

use super::Impacts;
use super::momentum::Progress;

/// The share of a blow's speed to which the patches that are hit are solved, if any bounces.
const BOUNCE_ACCURACY: f32 = 2e-4;
/// The same for a dead blow. The substep stops what is left of that, where a bounce would carry it off.
const ACCURACY: f32 = 2e-3;
/// A disturbance of under this share of it is not passed on, and is left to the substep.
const SPREAD: f32 = 0.01;
/// The same for a bounce, while the allowance lasts. What a support has not stopped is missing from the rebound.
const BOUNCE_SPREAD: f32 = 5e-4;
/// So many rounds are taken before any trend is followed.
const PLAIN_ROUNDS: u32 = 1;
/// The most rounds for the patches that are hit, once nothing else is disturbed.
const OWN_ROUNDS: u32 = 24;
/// The same for bounces, while the allowance lasts. Through a light body they converge slowly, and what is left is lost.
const BOUNCE_ROUNDS: u32 = 96;
/// Bounces go on when the allowance is spent, since no substep can make up for one. Past this many more visits they are solved
/// roughly and with nothing behind them, as a heap has thousands.
const OVERDRAFT: i64 = 2048;
const ROUGH_ACCURACY: f32 = 0.02;
const ROUGH_ROUNDS: u32 = 4;
/// What still closes after this many waves does not bounce.
const MOST_WAVES: u32 = 64;

/// All but `due` hold places of copies.
#[derive(Default)]
pub struct Lists {
    /// The patches that are hit in this wave.
    wave: Vec<usize>,
    /// The bodies that this round has disturbed.
    disturbed: Vec<usize>,
    /// The bodies that this wave has moved, and those that any has. Either may name a body twice.
    moved: Vec<usize>,
    all_moved: Vec<usize>,
    /// The constraints of this round.
    due: Vec<u32>,
    /// Counts the waves and the rounds, so that what was marked in an earlier one needs no clearing.
    stamp: u32,
}

impl Lists {
    fn next_stamp(&mut self) -> u32 {
        self.stamp = self.stamp.checked_add(1).unwrap_or(1);
        self.stamp
    }
}

impl Impacts {
    /// Solves the impact of a constraint `time` seconds into the substep, unless an earlier one has changed its course.
    pub(super) fn resolve_event(&mut self, layouts: &Layouts, constraint: u32, time: f32) {
        let timing = self.timing;
        let is_due = |hit: f32| hit <= time + 1e-3 * timing.substep;
        let mut allowance = *self.allowance(layouts, constraint);
        let (ends, jerk) = if constraint < self.graph.patch_count {
            let place = self.graph.patch(layouts, constraint, timing);
            let patch = &self.graph.patches[place];
            if !patch.next_hit(&self.graph.bodies, time, timing).is_some_and(is_due)
                || allowance <= 0 && !patch.is_bouncy()
            {
                return;
            }
            self.graph.patches[place].count_event();
            (self.graph.patches[place].ends, 0.0)
        } else {
            let place = self.graph.joint(layouts, constraint, timing);
            let jerk = self.graph.joints[place].next_jerk(&self.graph.bodies, &self.graph.rows, time, timing);
            let Some((_, speed)) = jerk.filter(|&(hit, _)| is_due(hit) && allowance > 0) else { return };
            self.graph.joints[place].count_jerk();
            (self.graph.joints[place].ends, speed)
        };
        self.solve_waves(layouts, ends, jerk, time, &mut allowance);
        *self.allowance(layouts, constraint) = allowance;
        self.list_constraints(|lists| &mut lists.all_moved);
        for turn in 0..self.lists.due.len() {
            self.schedule(layouts, self.lists.due[turn], time);
        }
    }

    /// Starts from two bodies. The joint between them is jerked by so many m/s, or by none.
    fn solve_waves(&mut self, layouts: &Layouts, ends: [usize; 2], mut jerk: f32, time: f32, allowance: &mut i64) {
        self.lists.all_moved.clear();
        self.lists.moved.clear();
        self.lists.moved.extend(ends);
        self.lists.disturbed.extend(ends.into_iter().filter(|_| jerk > 0.0));
        self.lists.wave.clear();
        for _ in 0..MOST_WAVES {
            let wave = self.lists.next_stamp();
            let speed = self.gather_wave(layouts, wave, time).max(std::mem::take(&mut jerk));
            if speed == 0.0 {
                break;
            }
            self.iterate(layouts, wave, time, speed, allowance);
            let bounces = self.restitute(layouts, wave, time);
            if bounces {
                self.iterate(layouts, wave, time, speed, allowance);
            }
            let Lists { wave, moved, all_moved, .. } = &mut self.lists;
            moved.sort_unstable();
            moved.dedup();
            all_moved.extend_from_slice(moved);
            wave.retain(|&place| self.graph.patches[place].has_bounced());
            if !bounces {
                break;
            }
        }
    }

    /// Makes `due` the constraints of a list of bodies, in rising order, and empties that list.
    fn list_constraints(&mut self, bodies: impl Fn(&mut Lists) -> &mut Vec<usize>) {
        let (mut due, bodies) = (std::mem::take(&mut self.lists.due), bodies(&mut self.lists));
        due.clear();
        bodies.sort_unstable();
        bodies.dedup();
        bodies.drain(..).for_each(|body| due.extend(self.graph.around(body)));
        due.sort_unstable();
        due.dedup();
        self.lists.due = due;
    }

    /// Adds to the wave the patches that are being hit, starting from the bodies that have moved. Those that have just bounced
    /// stay in it. Returns the highest speed at which any is hit, in m/s.
    fn gather_wave(&mut self, layouts: &Layouts, wave: u32, time: f32) -> f32 {
        let mut speed = 0.0f32;
        for &place in &self.lists.wave {
            speed = speed.max(self.graph.patches[place].stay_on(&self.graph.bodies, wave, time));
        }
        let (known, mut turn) = (self.lists.wave.len(), 0);
        while let Some(&body) = self.lists.moved.get(turn) {
            turn += 1;
            if std::mem::replace(&mut self.graph.bodies[body].wave, wave) == wave {
                continue;
            }
            self.lists.due.clear();
            self.lists.due.extend(self.graph.around(body));
            for &constraint in &self.lists.due {
                if constraint >= self.graph.patch_count {
                    continue;
                }
                let place = self.graph.patch(layouts, constraint, self.timing);
                let patch = &mut self.graph.patches[place];
                if let Some(closing) = patch.try_hit(&self.graph.bodies, wave, time) {
                    speed = speed.max(closing);
                    self.lists.wave.push(place);
                    self.lists.moved.extend(patch.ends);
                }
            }
        }
        self.lists.moved.clear();
        self.lists.wave[known..].sort_unstable_by_key(|&place| self.graph.patches[place].item);
        speed
    }

    /// Iterates until the wave's patches are stopped, and all that this disturbs has settled.
    fn iterate(&mut self, layouts: &Layouts, wave: u32, time: f32, speed: f32, allowance: &mut i64) {
        let is_bouncy = self.lists.wave.iter().any(|&place| self.graph.patches[place].is_bouncy());
        let (accuracy, rounds) = match is_bouncy {
            _ if *allowance < -OVERDRAFT => (ROUGH_ACCURACY, ROUGH_ROUNDS),
            true if *allowance > 0 => (BOUNCE_ACCURACY, BOUNCE_ROUNDS),
            true => (BOUNCE_ACCURACY, OWN_ROUNDS),
            false => (ACCURACY, OWN_ROUNDS),
        };
        let spread = speed * if is_bouncy && *allowance > 0 { BOUNCE_SPREAD } else { SPREAD };
        let mut progress = Progress::default();
        for count in 1.. {
            let (round, mut worst) = (self.lists.next_stamp(), 0.0f32);
            self.list_constraints(|lists| &mut lists.disturbed);
            if count > PLAIN_ROUNDS {
                self.carry_on(layouts, wave, progress.next_round(), time);
            }
            for turn in 0..self.lists.wave.len() {
                let patch = &mut self.graph.patches[self.lists.wave[turn]];
                let (change, ends) = (patch.solve(&mut self.graph.bodies, time), patch.ends);
                // The first round always looks around, since a bounce may follow.
                self.note_change(ends, round, change.speed > spread || count == 1);
                (worst, progress.latest) = (worst.max(change.speed), progress.latest + change.energy);
            }
            for turn in 0..self.lists.due.len() {
                let (constraint, graph) = (self.lists.due[turn], &mut self.graph);
                let (change, ends) = if constraint < graph.patch_count {
                    let place = graph.patch(layouts, constraint, self.timing);
                    let patch = &mut graph.patches[place];
                    (patch.support(&mut graph.bodies, wave, time), patch.ends)
                } else {
                    let place = graph.joint(layouts, constraint, self.timing);
                    let joint = &mut graph.joints[place];
                    (joint.solve(&mut graph.bodies, &mut graph.rows, wave, time), joint.ends)
                };
                if change.speed > 0.0 {
                    self.note_change(ends, round, change.speed > spread);
                    progress.latest += change.energy;
                }
            }
            *allowance -= (self.lists.wave.len() + self.lists.due.len()) as i64;
            if *allowance <= if is_bouncy { -OVERDRAFT } else { 0 } {
                self.lists.disturbed.clear();
            }
            if self.lists.disturbed.is_empty() && (worst <= accuracy * speed || count >= rounds) {
                break;
            }
        }
    }

    /// Carries the impulses of the coming round's constraints on by a `share` of their trends.
    fn carry_on(&mut self, layouts: &Layouts, wave: u32, share: f32, time: f32) {
        let (graph, lists) = (&mut self.graph, &self.lists);
        lists.wave.iter().for_each(|&place| graph.patches[place].carry_on(&mut graph.bodies, wave, share, time));
        for &constraint in &lists.due {
            if constraint >= graph.patch_count {
                let place = graph.joint(layouts, constraint, self.timing);
                graph.joints[place].carry_on(&mut graph.bodies, &mut graph.rows, wave, share, time);
                continue;
            }
            let place = graph.patch(layouts, constraint, self.timing);
            if !graph.patches[place].is_hit(wave) {
                graph.patches[place].carry_on(&mut graph.bodies, wave, share, time);
            }
        }
    }

    /// Notes that a constraint has changed the velocities of its bodies, and whether by enough to be passed on.
    fn note_change(&mut self, ends: [usize; 2], round: u32, disturbs: bool) {
        for end in ends {
            let body = &mut self.graph.bodies[end];
            if body.is_movable && std::mem::replace(&mut body.round, round) != round {
                self.lists.moved.push(end);
            }
            if body.is_movable && disturbs {
                self.lists.disturbed.push(end);
            }
        }
    }

    /// Lets the wave's patches bounce, and says whether any did.
    ///
    /// All that held them up starts with the same share of its own impulses. A light body between heavy ones would otherwise
    /// set off at many times the blow's speed, and leave the iteration as much more to undo.
    fn restitute(&mut self, layouts: &Layouts, wave: u32, time: f32) -> bool {
        let share = self.lists.wave.iter().map(|&place| self.graph.patches[place].restitution()).fold(0.0, f32::max);
        if share == 0.0 {
            return false;
        }
        self.lists.disturbed.clone_from(&self.lists.moved);
        self.list_constraints(|lists| &mut lists.disturbed);
        for &constraint in &self.lists.due {
            let graph = &mut self.graph;
            if constraint < graph.patch_count {
                let place = graph.patch(layouts, constraint, self.timing);
                graph.patches[place].repeat(&mut graph.bodies, wave, share, time);
            } else {
                let place = graph.joint(layouts, constraint, self.timing);
                graph.joints[place].repeat(&mut graph.bodies, &mut graph.rows, wave, share, time);
            }
        }
        self.lists.disturbed.clone_from(&self.lists.moved);
        true
    }
}
