//! The effective masses of a patch's rows, `1 / (J M⁻¹ Jᵀ)`, and how the rows move one another.
//!
//! A row along the axis `e` has the Jacobian `(e, r × e)` on a body with the arm `r`, and one about it has `(0, e)`.

use super::{PatchAxes, PatchBlock};
use crate::contact::NO_POINT;
use crate::lanes::prelude::*;

/// The parts of `J M⁻¹ Jᵀ` that are summed over the two bodies. Rows are in the order tangent, bitangent, normal.
#[derive(Clone, Copy)]
struct Sums<S: Token> {
    mass: V3<S>,
    inertia: Sym3<S>,
    /// The spin that a unit impulse along each axis makes.
    spins: [V3<S>; 3],
    /// What those spins add to the speeds along the axes.
    levered: Sym3<S>,
}

impl PatchBlock {
    /// Computes each row's effective mass.
    #[inline(always)]
    pub fn compute_effective_mass<S: Token>(&mut self, lanes: Lanes<S>, mass: Shared<'_, 3>) {
        self.ends.load_inverse_masses(lanes, mass);
        let (axes, radius) = (self.axes(lanes), lanes.load(&self.radius));
        let mut sums = self.sums_of(lanes, &axes, 1);
        if !self.ends.grounded {
            let Sums { mass, inertia, spins: [a, b, c], levered } = self.sums_of(lanes, &axes, 0);
            let spins = [sums.spins[0] + a, sums.spins[1] + b, sums.spins[2] + c];
            sums = Sums {
                mass: sums.mass + mass,
                inertia: sums.inertia + inertia,
                spins,
                levered: sums.levered + levered,
            };
        }
        let (PatchAxes { tangent: t, bitangent: b, normal: n }, [from_t, from_b, from_n]) = (axes, sums.spins);
        let (along, across, up) = (t.times(sums.mass), b.times(sums.mass), n.times(sums.mass));
        let straight =
            Sym3::new(V3([along.dot(t), across.dot(b), up.dot(n)]), V3([along.dot(b), along.dot(n), across.dot(n)]));
        let Sym3([tt, bb, nn, tb, tn, bn]) = straight + sums.levered;
        let (about_t, about_n) = (sums.inertia * t, sums.inertia * n);
        let response = [nn, b.dot(sums.inertia * b), t.dot(about_t), -b.dot(from_n), t.dot(from_n), -b.dot(about_t)];
        lanes.store_all(&mut self.response, response);
        lanes.store_all(&mut self.sliding_response[0], [tn, bn, n.dot(from_n) * radius]);
        if self.points_used > 1 {
            lanes.store_all(&mut self.sliding_response[1], [-b.dot(from_t), -b.dot(from_b), -b.dot(about_n) * radius]);
            lanes.store_all(&mut self.sliding_response[2], [t.dot(from_t), t.dot(from_b), t.dot(about_n) * radius]);
        }

        // Gershgorin's bound on the largest inverse mass in any direction of sliding.
        let (spin, tb) = (n.dot(about_n), tb.abs());
        let (t_twist, b_twist) = (n.dot(from_t).abs() * radius, n.dot(from_b).abs() * radius);
        let sliding = lanes.max(tt + tb + t_twist, bb + tb + b_twist);
        let bound = lanes.max(sliding, spin * radius * radius + t_twist + b_twist);
        lanes.store(&mut self.friction_mass, lanes.inverse(bound));
        if let Some(surface) = self.surface_mut() {
            let roll = lanes.max(response[1], response[2]) + response[5].abs();
            lanes.store_all(&mut surface.inertia, [lanes.inverse(roll), lanes.inverse(spin)]);
        }
        self.compute_point_masses(lanes);
    }

    #[inline(always)]
    fn sums_of<S: Token>(&self, lanes: Lanes<S>, axes: &PatchAxes<S>, side: usize) -> Sums<S> {
        let (arm, (mass, inertia)) = (lanes.v3(&self.arms[side]), self.ends.inverses(lanes, side));
        let [t, b, n] = [arm.cross(axes.tangent), arm.cross(axes.bitangent), arm.cross(axes.normal)];
        let spins = [inertia * t, inertia * b, inertia * n];
        let levered = Sym3::new(
            V3([t.dot(spins[0]), b.dot(spins[1]), n.dot(spins[2])]),
            V3([b.dot(spins[0]), n.dot(spins[0]), n.dot(spins[1])]),
        );
        Sums { mass, inertia, spins, levered }
    }

    #[inline(always)]
    fn compute_point_masses<S: Token>(&mut self, lanes: Lanes<S>) {
        let used = self.points_used.min(4);
        for index in 0..used {
            let point = &mut self.points[index];
            let exists = lanes.load(&point.gap).simd_lt(lanes.splat(NO_POINT / 2.0));
            let effect = point.effect(lanes, &self.response);
            let inverse_mass = point.at(lanes, effect);
            lanes.store(&mut point.mass, lanes.only(exists, lanes.inverse(inverse_mass)));
            for later in index + 1..used {
                lanes.store(&mut self.couplings[later * (later - 1) / 2 + index], self.points[later].at(lanes, effect));
            }
        }
    }

    /// The change of the sliding that a change of the [pressure](Self::pressure) makes.
    #[inline(always)]
    pub fn sliding_from<S: Token>(&self, lanes: Lanes<S>, V3([push, along, across]): V3<S>) -> V3<S> {
        let [first, second, third] = &self.sliding_response;
        let from_push = lanes.v3(first).scaled(push);
        // A single point lies at the centre, and tilts nothing.
        if self.points_used > 1 {
            from_push + (lanes.v3(second).scaled(along) + lanes.v3(third).scaled(across))
        } else {
            from_push
        }
    }
}
