//! Checking the contacts that are still ahead.
//!
//! A speculative contact is a plane, and a body can cross that plane far from the shape that it came from. Where the
//! bodies would slide before they got to it, they are collided again as they will lie then. That is conservative
//! advancement (Mirtich 1996): it ends with a near miss, or with the normal that the shapes have when they meet.

use physics_constraints::contact::Contact;
use physics_core::{RigidBody, Vector};

use super::Pair;
use super::narrow::{Approach, Buffers, Narrow, base_margin};
use super::patches::{Site, tolerance};
use crate::internal::{Manifold, Motion, Sweep, time_of_impact};
use crate::manifold::{Curvature, curvature, has_face_under};

/// A gap or a slide of under this many tolerances is as good as none.
const NEGLIGIBLE: f32 = 0.2;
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

/// Each body's travel and turn in the whole step.
type Moves = [[Vector; 2]; 2];

impl Narrow<'_> {
    /// Turns the manifolds at the start of the step into patches, advancing for those that are in doubt.
    #[inline]
    pub fn add_checked(
        &self,
        pair: &mut Pair,
        bodies: [&RigidBody; 2],
        mut site: Site,
        approach: Approach,
        contact: &mut Contact,
        buffers: &mut Buffers,
    ) {
        let mut moves = bodies.map(|body| [body.velocity() * self.step, body.angular_velocity() * self.step]);
        let fall = (bodies[1].acceleration(self.gravity) - bodies[0].acceleration(self.gravity))
            * (self.step * self.step / 2.0);
        let mut time = 0.0;
        for advance in 0..=MOST_ADVANCES {
            let (mut doubt, mut hit, known) = (f32::MAX, 1.0f32, contact.len());
            let (left, mut falls) = (1.0 - time, false);
            buffers.manifolds.retain(|manifold| {
                let mut forecast = self.forecast(pair, manifold, &site, moves, left);
                // Most bodies are held up, so gravity counts only for a plane that would not be reached without it.
                if forecast == Forecast::Safe && advance == 0 && fall != Vector::zeros() {
                    forecast =
                        self.forecast(pair, manifold, &site, [moves[0], [moves[1][0] + fall, moves[1][1]]], left);
                    falls |= matches!(forecast, Forecast::Doubtful(when) if when < doubt);
                }
                match forecast {
                    Forecast::Doubtful(when) => doubt = doubt.min(when),
                    Forecast::Hit(when) => hit = hit.min(when),
                    Forecast::Safe => {}
                }
                let is_doubtful = matches!(forecast, Forecast::Doubtful(_));
                if !is_doubtful {
                    self.add_patch(pair, manifold, &site, (moves, time), known, contact);
                }
                is_doubtful
            });
            // After a hit the path is anyone's guess.
            if doubt > hit || advance == MOST_ADVANCES {
                buffers
                    .manifolds
                    .iter()
                    .for_each(|manifold| self.add_patch(pair, manifold, &site, (moves, time), known, contact));
                return;
            }
            if falls {
                moves[1][0] += fall;
            }
            (time, pair.outdated) = (time + doubt, true);
            site = self.site_at(pair, bodies, moves, time);
            self.find_manifolds(
                pair,
                &site,
                base_margin(pair.size) + (approach.closing() * (1.0 - time)).min(4.0 * pair.size),
                buffers,
            );
        }
    }

    /// Adds the time-of-impact contact: the one that the shapes have when they first meet in this step, if they do.
    #[inline(never)]
    pub fn add_swept(&self, pair: &mut Pair, bodies: [&RigidBody; 2], contact: &mut Contact, buffers: &mut Buffers) {
        let moves = bodies.map(|body| {
            let velocity = body.velocity() + body.acceleration(self.gravity) * self.step / 2.0;
            [velocity * self.step, body.angular_velocity() * self.step]
        });
        let ([a, b], [first, second]) =
            (pair.colliders.map(|it| &self.colliders.placed(it).shape), self.motions_of(pair, bodies, moves));
        let Some(impact) = time_of_impact(a, &first, b, &second, Sweep::new(0.0)) else { return };
        let (site, known) = (self.site_at(pair, bodies, moves, impact.fraction), contact.len());
        self.find_manifolds(pair, &site, base_margin(pair.size) + pair.size, buffers);
        buffers
            .manifolds
            .iter()
            .for_each(|it| self.add_patch(pair, it, &site, (moves, impact.fraction), known, contact));
    }

    fn motions_of(&self, pair: &Pair, bodies: [&RigidBody; 2], moves: Moves) -> [Motion; 2] {
        [0, 1].map(|side| {
            let (start, [travel, turn]) = (self.colliders.placed(pair.colliders[side]).pose, moves[side]);
            Motion { start, centre: start.to_local(bodies[side].centre_of_mass()), travel, turn }
        })
    }

    fn site_at(&self, pair: &Pair, bodies: [&RigidBody; 2], moves: Moves, time: f32) -> Site {
        let centres = [0, 1].map(|side| bodies[side].centre_of_mass() + (moves[side][0] * time).cast());
        Site::new(self.motions_of(pair, bodies, moves).map(|motion| motion.at(time)), centres)
    }

    /// Adds a manifold that was found at `time`, unless one of the first `known` patches stands for it.
    #[inline]
    fn add_patch(
        &self,
        pair: &Pair,
        manifold: &Manifold,
        site: &Site,
        (moves, time): (Moves, f32),
        known: usize,
        contact: &mut Contact,
    ) {
        let shapes = pair.colliders.map(|collider| &self.colliders.placed(collider).shape);
        let ahead = (time > 0.0).then(|| moves.map(|both| both.map(|part| part * time)));
        let patch = site.patch(pair, shapes, manifold, self.allowed_penetration, ahead);
        let is_known = contact[..known].iter().any(|old| {
            let lever = (patch.second_arm - old.second_arm).norm();
            let is_same_place = old.len > 1 || lever < pair.size;
            old.normal.dot(&patch.normal) > SAME_NORMAL && is_same_place && old.gap() < patch.gap() + patch.tolerance
        });
        if !is_known && contact.len() < super::patches::MOST_PATCHES {
            contact.push(patch);
        }
    }

    /// `left` is the share of the step that remains.
    #[inline]
    fn forecast(&self, pair: &Pair, manifold: &Manifold, site: &Site, moves: Moves, left: f32) -> Forecast {
        let negligible = NEGLIGIBLE * tolerance(pair.size);
        let (gap, normal) = (manifold.gap(), site.poses[0].rotation * manifold.normal);
        let [a, b] = pair.colliders.map(|collider| &self.colliders.placed(collider).shape);
        if gap <= negligible && left == 1.0 || a.is_plane() {
            return Forecast::Safe;
        }
        let (mut when, mut first) = (left, None);
        for point in manifold.points() {
            let arms = site.arms_to(point.position);
            let velocities = [0, 1].map(|side| moves[side][0] + moves[side][1].cross(&arms[side]));
            let closing = normal.dot(&(velocities[0] - velocities[1]));
            if point.gap.max(0.0) < closing * when {
                (when, first) = (point.gap.max(0.0) / closing, Some((point, arms, closing)));
            }
        }
        let Some((point, arms, closing)) = first else { return Forecast::Safe };
        if point.gap <= negligible {
            return if closing * left > negligible { Forecast::Hit(when) } else { Forecast::Safe };
        }
        // What slides is the centre of curvature, so a ball's spin counts for nothing.
        let in_b = site.relative.rotation.inverse_transform_vector(&-manifold.normal);
        let curvatures = [curvature(a, manifold.parts[0], manifold.normal), curvature(b, manifold.parts[1], in_b)];
        let radii = curvatures.map(|it| if let Curvature::Round(radius) = it { radius } else { 0.0 });
        let centres =
            [arms[0] - normal * (radii[0] + point.gap / 2.0), arms[1] + normal * (radii[1] + point.gap / 2.0)];
        let travels = [0, 1].map(|side| (moves[side][0] + moves[side][1].cross(&centres[side])) * when);
        let slide = (travels[1] - travels[0]) - normal * normal.dot(&(travels[1] - travels[0]));
        if slide.norm() + BLUR * point.gap <= negligible + TURN * (radii[0] + radii[1]) {
            return Forecast::Hit(when);
        }
        let slide = site.poses[0].rotation.inverse_transform_vector(&slide);
        let stays_on = |side: usize| curvatures[side] == Curvature::Flat && moves[side][1].norm() * when <= TURN;
        let on_a = || has_face_under(a, manifold.parts[0], manifold.normal, point.position + slide);
        let on_b = || {
            has_face_under(
                b,
                manifold.parts[1],
                in_b,
                site.relative.inverse_transform_point(&(point.position - slide).into()).coords,
            )
        };
        if stays_on(0) && on_a() || stays_on(1) && on_b() { Forecast::Hit(when) } else { Forecast::Doubtful(when) }
    }
}
