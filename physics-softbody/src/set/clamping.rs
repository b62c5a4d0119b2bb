//! Putting free rigid bodies back that have come through a soft body in the solve.
//!
//! The [repair](super::repair) moves vertices, which stretches the material and so adds energy. A body that is to blame
//! is therefore moved first. It keeps its momentum, so the next step has links for the blow.

use physics_collision::ColliderSet;
use physics_constraints::roles::Joints;
use physics_core::math::{rotation_by, turn_of};
use physics_core::{BodySet, Point, Rotation, Vector};

use super::passing::{Passing, Start, Suspects, WIDE_TURN, WINDING_TURN, unwound};
use crate::contact::{Key, Party};

/// A body is pushed out by at most this many times the way that the soft body's push is worth in a step.
const YIELDING: f32 = 8.0;
/// How many points in turn may push a body out.
const PUSHES: usize = 4;

impl Passing {
    /// Clamps the motion that the free bodies near a soft body have made in a step of `step` s.
    pub fn clamp_bodies(
        &mut self,
        party: Party<'_>,
        bodies: &mut BodySet,
        colliders: &ColliderSet,
        joints: &dyn Joints,
        step: f32,
    ) {
        for place in self.starts_of(party.index) {
            let start @ Start { obstacle, .. } = self.starts[place];
            if !obstacle.is_dynamic || !joints.joined_to(obstacle.body, bodies).is_empty() {
                continue;
            }
            let is_turned = self.turn_back(party, &start, bodies, colliders);
            let (passage, surprise) = start.passage(party.group.origin, bodies);
            if surprise <= party.state.radius() && party.state.motion.count_strays() == 0 {
                continue;
            }
            let links = party.group.links.iter().filter(|link| Key::collider_of(link).is_some());
            let force: Vector = links.filter(|link| link.body() == obstacle.body).map(|link| link.mean_force).sum();
            let pushed = bodies[obstacle.body].response(force * -(step * step), Vector::zeros())[0];
            // The links have counted on the turn to take their points out of the way.
            let (spin, reach) = (bodies[obstacle.body].angular_velocity().norm(), obstacle.reach);
            let is_misled = is_turned || spin * step > WINDING_TURN;
            let (lost, across) = if is_misled { (spin * step * reach, 2.0 * reach) } else { (0.0, 0.0) };
            let room = (YIELDING * pushed.norm() + lost).min(passage.travel.norm() + obstacle.travel.norm() + across);
            // What the soft body has stopped or thrown off would be moved back into it.
            let swerve = passage.travel - obstacle.travel;
            let is_thrown = swerve.dot(&passage.travel) > 0.0 && 2.0 * pushed.dot(&swerve) < swerve.norm_squared();
            if is_thrown && swerve.norm() > party.state.radius() {
                self.move_back(party, &start, bodies, colliders);
            } else if room > party.state.radius() {
                self.push_out(party, &start, room, bodies, colliders);
            }
        }
    }

    /// Halves a wide turn until it swings the body through nothing. Links keep their arms through a step, so they do not
    /// see a corner come round. Says whether it had to.
    fn turn_back(&mut self, party: Party<'_>, start: &Start, bodies: &mut BodySet, colliders: &ColliderSet) -> bool {
        let (Start { obstacle, poses: [_, from], .. }, mut is_turned) = (start, false);
        loop {
            let (passage, mut has_met) = (start.passage(party.group.origin, bodies).0, false);
            let outline = passage.outline(colliders);
            let angle = turn_of(outline.turn).norm().min(turn_of(passage.turn).norm());
            if angle > WIDE_TURN {
                self.follow(party, (obstacle, &outline, colliders), Suspects::All, 0.0, |_| has_met = true);
                has_met |= angle > WINDING_TURN && self.was_near();
            }
            if !has_met {
                return is_turned;
            }
            is_turned = true;
            let (centre, half) = (bodies[obstacle.body].centre_of_mass(), rotation_by(turn_of(passage.turn) / 2.0));
            place(bodies, obstacle.body, centre, half * from.rotation);
        }
    }

    /// Moves a body that something else has thrown off its path back to where it met the soft body.
    fn move_back(&mut self, party: Party<'_>, start: &Start, bodies: &mut BodySet, colliders: &ColliderSet) {
        let Start { obstacle, poses: [_, from], .. } = start;
        let (passage, mut time) = (start.passage(party.group.origin, bodies).0, f32::INFINITY);
        let outline = unwound(obstacle, &passage, colliders);
        self.follow(party, (obstacle, &outline, colliders), Suspects::All, 0.0, |it| time = time.min(it.time));
        if time <= 1.0 {
            let centre = party.group.origin + (passage.point + passage.travel * time).cast();
            place(bodies, obstacle.body, centre, rotation_by(turn_of(passage.turn) * time) * from.rotation);
        }
    }

    /// Moves a body out of the soft body that holds it back, by at most `room` m.
    fn push_out(
        &mut self,
        party: Party<'_>,
        start: &Start,
        mut room: f32,
        bodies: &mut BodySet,
        colliders: &ColliderSet,
    ) {
        for _ in 0..PUSHES {
            let outline = unwound(&start.obstacle, &start.passage(party.group.origin, bodies).0, colliders);
            let (mut depth, mut normal) = (0.0, Vector::zeros());
            self.follow(party, (&start.obstacle, &outline, colliders), Suspects::All, 0.0, |piercing| {
                let own = piercing.depth(&party.group.positions).min(room);
                (depth, normal) = if own > depth { (own, piercing.normal) } else { (depth, normal) };
            });
            if depth <= 0.0 {
                return;
            }
            let body = &bodies[start.obstacle.body];
            let shift = normal.component_mul(&body.linear_factor()) * depth;
            bodies.place_centre(start.obstacle.body, body.centre_of_mass() - shift.cast(), body.pose().rotation);
            room -= depth;
        }
    }
}

/// Gives a body another pose, and no energy with it.
fn place(bodies: &mut BodySet, index: u32, centre: Point, rotation: Rotation) {
    let body = &bodies[index];
    if body.angular_factor() == Vector::repeat(1.0) {
        let spin = body.inertia().carry_spin(body.angular_velocity(), body.pose().rotation, rotation);
        bodies.set_motion(index, body.velocity(), spin);
    }
    bodies.place_centre(index, centre, rotation);
}
