//! Checking the contacts that are still ahead.
//!
//! A speculative contact is a plane, and a body can cross that plane far from the shape that it came from. Where the
//! bodies would slide before they got to it, they are collided again as they will lie then. That is conservative
//! advancement (Mirtich 1996): it ends with a near miss, or with the normal that the shapes have when they meet.

use glamx::Vec3A;
use physics_constraints::contact::Contact;
use physics_core::{Pose, RigidBody};

use super::Pair;
use super::narrow::{Buffers, Narrow, base_margin};
use super::patches::{MOST_PATCHES, Moves, Site, backdate, tolerance};
use super::recycling::Approach;
use crate::internal::{Manifold, Motion, Sweep, time_of_impact};
use crate::manifold::{Curvature, Heading, curvature, has_face_under};
use crate::shape::convert::{pack, unpack};
use crate::shape::portable::PortableVector;

/// A gap or a slide of under this many tolerances is as good as none.
pub(super) const NEGLIGIBLE: f32 = 0.2;
/// A round surface may also slide by this share of its radius, which turns its normal by as many radians.
const TURN: f32 = 0.02;
/// A normal that is found from afar may be off by this many radians, since parts are merged and faces are preferred.
const BLUR: f32 = 0.035;
/// After this many advances the planes are taken as they are.
const MOST_ADVANCES: usize = 8;
/// A later manifold within this cosine of an earlier patch's normal, and no nearer, is that patch again.
const SAME_NORMAL: f32 = 0.9995;

/// What would become of a manifold in the rest of the step. Times are shares of the step, from that of its site.
#[derive(Clone, Copy, PartialEq)]
enum Forecast {
    /// It touches already, or its plane is never reached.
    Safe,
    /// The shapes meet in it.
    Hit(f32),
    /// Its plane is reached, but the shapes may not be there.
    Doubtful(f32),
}

/// When in the step some manifolds were found.
pub(super) struct Ahead {
    /// Of the whole step.
    moves: Moves,
    time: f32,
    /// How many patches the contact had before.
    known: usize,
}

impl Narrow<'_> {
    /// Turns the manifolds at the start of the step into patches, advancing for those that are in doubt.
    #[inline(never)]
    pub fn add_checked(
        &self,
        pair: &mut Pair,
        start: &Site,
        approach: Approach,
        contact: &mut Contact,
        buffers: &mut Buffers,
    ) {
        let bodies = self.bodies_of(pair);
        let mut moves =
            bodies.map(|body| [pack(body.velocity()) * self.step, pack(body.angular_velocity() * self.step)]);
        let fall = pack(bodies[1].acceleration(self.gravity) - bodies[0].acceleration(self.gravity))
            * (self.step * self.step / 2.0);
        let (mut site, mut later) = (start, None);
        let mut time = 0.0;
        for advance in 0..=MOST_ADVANCES {
            let (mut doubt, mut hit, mut falls) = (f32::MAX, 1.0f32, false);
            let (left, ahead) = (1.0 - time, Ahead { moves, time, known: contact.len() });
            let ahead = (advance > 0).then_some(&ahead);
            buffers.manifolds.retain(|manifold| {
                let mut forecast = self.forecast(pair, manifold, site, &moves, left);
                // Most bodies are held up, so gravity counts only for a plane that would not be reached without it.
                if forecast == Forecast::Safe && advance == 0 && fall != Vec3A::ZERO {
                    forecast =
                        self.forecast(pair, manifold, site, &[moves[0], [moves[1][0] + fall, moves[1][1]]], left);
                    falls |= matches!(forecast, Forecast::Doubtful(when) if when < doubt);
                }
                match forecast {
                    Forecast::Doubtful(when) => doubt = doubt.min(when),
                    Forecast::Hit(when) => hit = hit.min(when),
                    Forecast::Safe => {}
                }
                let is_doubtful = matches!(forecast, Forecast::Doubtful(_));
                if !is_doubtful {
                    self.add_patch(pair, manifold, site, ahead, contact);
                }
                is_doubtful
            });
            // After a hit the path is anyone's guess.
            if doubt > hit || advance == MOST_ADVANCES {
                buffers.manifolds.iter().for_each(|manifold| self.add_patch(pair, manifold, site, ahead, contact));
                return;
            }
            if falls {
                moves[1][0] += fall;
            }
            (time, pair.outdated) = (time + doubt, true);
            let margin = base_margin(pair.size) + (approach.closing * (1.0 - time)).min(4.0 * pair.size);
            site = later.insert(self.collide_at(pair, bodies, &moves, time, margin, buffers));
        }
    }

    /// Adds the time-of-impact contact: the one that the shapes have when they first meet in this step, if they do.
    #[inline(never)]
    pub fn add_swept(&self, pair: &mut Pair, contact: &mut Contact, buffers: &mut Buffers) {
        let bodies = self.bodies_of(pair);
        let moves = bodies.map(|body| {
            let velocity = body.velocity() + body.acceleration(self.gravity) * self.step / 2.0;
            [pack(velocity) * self.step, pack(body.angular_velocity() * self.step)]
        });
        let ([a, b], [first, second]) =
            (pair.colliders.map(|it| &self.colliders.placed(it).shape), self.motions_of(pair, bodies, &moves));
        let Some(impact) = time_of_impact(a, &first, b, &second, Sweep::new(0.0)) else { return };
        let site = self.collide_at(pair, bodies, &moves, impact.fraction, base_margin(pair.size) + pair.size, buffers);
        let ahead = Ahead { moves, time: impact.fraction, known: contact.len() };
        buffers.manifolds.iter().for_each(|manifold| self.add_patch(pair, manifold, &site, Some(&ahead), contact));
    }

    fn motions_of(&self, pair: &Pair, bodies: [&RigidBody; 2], moves: &Moves) -> [Motion; 2] {
        [0, 1].map(|side| {
            let (start, [travel, turn]) = (self.colliders.placed(pair.colliders[side]).pose, moves[side].map(unpack));
            Motion { start, centre: start.to_local(bodies[side].centre_of_mass()), travel, turn }
        })
    }

    /// Finds the manifolds as the bodies will lie at `time`.
    #[inline(never)]
    fn collide_at(
        &self,
        pair: &mut Pair,
        bodies: [&RigidBody; 2],
        moves: &Moves,
        time: f32,
        margin: f32,
        buffers: &mut Buffers,
    ) -> Site {
        let centres = [0, 1].map(|side| bodies[side].centre_of_mass() + unpack(moves[side][0] * time).cast());
        let poses: [Pose; 2] = self.motions_of(pair, bodies, moves).map(|motion| motion.at(time));
        let site = Site::new(poses.each_ref(), centres);
        self.find_manifolds(pair, poses.each_ref(), &site, margin, &mut { Heading::ANY }, buffers);
        let travel = pack(bodies[1].velocity() - bodies[0].velocity()) * self.step;
        let path = [travel * (1.0 - time), (moves[1][0] - moves[0][0] - travel) * time];
        let path = path.map(|part| site.axes.transpose() * part);
        buffers.manifolds.retain(|manifold| !self.grazes((pair, &site, &[]), manifold, path, &mut buffers.grazing));
        site
    }

    /// Adds a manifold, unless it lies ahead and a patch that is known already stands for it.
    #[inline(never)]
    pub fn add_patch(
        &self,
        pair: &Pair,
        manifold: &Manifold,
        site: &Site,
        ahead: Option<&Ahead>,
        contact: &mut Contact,
    ) {
        if contact.len() >= MOST_PATCHES {
            return;
        }
        let shapes = pair.colliders.map(|collider| &self.colliders.placed(collider).shape);
        contact.push(site.patch(pair, shapes, manifold, self.allowed_penetration));
        let (Some(&Ahead { moves, time, known }), [earlier @ .., patch]) = (ahead, contact.as_mut_slice()) else {
            return;
        };
        if time > 0.0 {
            backdate(patch, moves.map(|both| both.map(|part| part * time)));
        }
        let is_known = earlier[..known].iter().any(|old| {
            let lever = (patch.second_arm - old.second_arm).norm();
            let is_same_place = old.len > 1 || lever < pair.size;
            old.normal.dot(&patch.normal) > SAME_NORMAL && is_same_place && old.gap() < patch.gap() + patch.tolerance
        });
        if is_known {
            contact.pop();
        }
    }

    /// `left` is the share of the step that remains.
    fn forecast(&self, pair: &Pair, manifold: &Manifold, site: &Site, moves: &Moves, left: f32) -> Forecast {
        let negligible = NEGLIGIBLE * tolerance(pair.size);
        let shapes = pair.colliders.map(|collider| &self.colliders.placed(collider).shape);
        if manifold.gap() <= negligible && left == 1.0 || shapes[0].is_plane() {
            return Forecast::Safe;
        }
        let normal = site.axes * pack(manifold.normal);
        let travel_at = |side: usize, arm: Vec3A| moves[side][0] + moves[side][1].crossed(arm);
        let (mut when, mut first) = (left, None);
        for point in manifold.points() {
            let arms = site.arms_to(pack(point.position));
            let closing = normal.dot(travel_at(0, arms[0]) - travel_at(1, arms[1]));
            if point.gap.max(0.0) < closing * when {
                (when, first) = (point.gap.max(0.0) / closing, Some((point, arms, closing)));
            }
        }
        let Some((point, arms, closing)) = first else { return Forecast::Safe };
        if point.gap <= negligible {
            return if closing * left > negligible { Forecast::Hit(when) } else { Forecast::Safe };
        }
        // What slides is the centre of curvature, so a ball's spin counts for nothing.
        let curvatures =
            [0, 1].map(|side| curvature(shapes[side], manifold.parts[side], site.outwards(manifold, side)));
        let radii = curvatures.map(|it| if let Curvature::Round(radius) = it { radius } else { 0.0 });
        let centres =
            [arms[0] - normal * (radii[0] + point.gap / 2.0), arms[1] + normal * (radii[1] + point.gap / 2.0)];
        let slide = ((travel_at(1, centres[1]) - travel_at(0, centres[0])) * when).reject_from_normalized(normal);
        if slide.length() + BLUR * point.gap <= negligible + TURN * (radii[0] + radii[1]) {
            return Forecast::Hit(when);
        }
        let (position, slide) = (pack(point.position), site.axes.transpose() * slide);
        let stays_on = |side: usize| {
            let place = || if side == 0 { position + slide } else { site.relative.local_point(position - slide) };
            curvatures[side] == Curvature::Flat
                && moves[side][1].length() * when <= TURN
                && has_face_under(shapes[side], manifold.parts[side], site.outwards(manifold, side), place())
        };
        if (0..2).any(stays_on) { Forecast::Hit(when) } else { Forecast::Doubtful(when) }
    }
}
