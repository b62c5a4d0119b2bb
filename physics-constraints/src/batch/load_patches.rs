//! Moving contact patches into the lanes.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::follow::Geometry;
use super::{Layouts, Members, Motion, PatchBlock, Sources, StepContext, quad};
use crate::contact::{Patch, PatchLink, Surface};
use crate::lanes::Item;
use crate::lanes::prelude::*;
use physics_core::Workers;

/// A point that opens faster than this many m/s carries no load, whatever it carried in the last step.
const PARTING: f32 = 0.25;
/// A patch that slides slower than this many m/s has its static friction.
const STICKING: f32 = 0.03;
/// A batch with this many patches is one island, so its bands do not depend on the threads.
const PATCHES_PER_BAND: usize = 2048;
const MOST_BANDS: usize = 16;

impl Layouts {
    pub(super) fn load_patches(&mut self, members: &Members, sources: &Sources<'_>, workers: &Workers<'_>) {
        // Each colour of a large island is put in bands by its bodies' places, so that a thread's share of it has mostly the
        // same bodies as its share of the next. Classes rise and fall by turns, which mixes them in fewer blocks.
        let bands = (members.patches.len() / PATCHES_PER_BAND).min(MOST_BANDS);
        let bands = bands.checked_ilog2().map_or(0, |power| 2 << power);
        let (first, per_body) = (self.bodies.movable.start as u32, (bands << 32) / members.bodies.len().max(1) as u64);
        let slots_of = members.slots(sources);
        let item_of = move |link: &PatchLink| {
            let slots = slots_of(link.bodies);
            let band = ((u64::from(slots[0].max(slots[1]).saturating_sub(first)) * per_body) >> 32) as u32;
            Item { slots, class: 4 * band + (link.kind.class() ^ (3 * (band & 1))) }
        };
        self.patches.arrange_list(&members.patches, item_of, self.bodies.movable.clone(), workers);

        let (mass, velocity) = (Shared::reading(&self.bodies.mass), Shared::reading(&self.bodies.velocity));
        let (simd, stored, nothing) = (workers.simd(), sources.contacts.patches(&members.patches), Patch::default());
        let (context, any_carried) = (&sources.context, AtomicBool::new(false));
        self.patches.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                let mut next = [&nothing; BLOCK];
                for (patch, &item) in next.iter_mut().zip(blocks.iter().take(1).flat_map(|first| &first.ends.items)) {
                    *patch = stored.fetch(item).unwrap_or(&nothing);
                }
                for index in 0..blocks.len() {
                    let Some((block, later)) = blocks[index..].split_first_mut() else { break };
                    let patches = std::mem::replace(&mut next, [&nothing; BLOCK]);
                    block.adopt(&patches, context.step);
                    let len = block.len();
                    for lanes in Lanes::covering(token, len) {
                        if let Some(later) = later.get(1) {
                            later.ends.items_in(lanes).for_each(|item| stored.prefetch_state(item));
                        }
                        block.load(lanes, &patches);
                    }
                    for lanes in Lanes::covering(token, len) {
                        let motion = block.ends.read(lanes, velocity);
                        let is_carried = block.follow_if_carried(lanes, motion, context.step);
                        if block.follows {
                            block.lead(lanes, motion, context.step);
                        }
                        if block.points_used > 1 {
                            block.centre_on_pressure(lanes);
                        }
                        if is_carried.any_true() {
                            if !block.rich {
                                block.load_surfaces(&patches, context.step);
                            }
                            block.accelerate_surfaces(lanes, motion, is_carried);
                            any_carried.store(true, Relaxed);
                        }
                        block.review(lanes, &patches, motion, context);
                    }
                    for lanes in Lanes::covering(token, len) {
                        block.compute_effective_mass(lanes, mass);
                        // A block that is not full looks up the whole of the next in its last turn.
                        let end = lanes.end();
                        for lane in lanes.first()..if end < len { end } else { BLOCK } {
                            let patch = later.first().and_then(|later| stored.fetch(later.ends.items[lane]));
                            next[lane] = patch.unwrap_or(&nothing);
                        }
                    }
                }
            });
        });
        self.carrying_since = any_carried.into_inner().then_some(context.time);
    }
}

impl PatchBlock {
    /// Notes what its patches have in common.
    #[inline(always)]
    fn adopt(&mut self, patches: &[&Patch; BLOCK], step: f32) {
        let (mut points_used, mut rich, mut follows) = (0, false, false);
        for (preload, patch) in self.preload.0.iter_mut().zip(patches) {
            (points_used, *preload) = (patch.len.max(points_used), patch.preload);
            (rich, follows) = (rich | patch.surface.is_some(), follows | patch.follows);
        }
        (self.points_used, self.rich, self.follows) = (points_used.into(), rich, follows);
        (self.awaits_impact, self.is_deep) = (false, false);
        self.ends.inspect();
        self.geometry.leads = Column([Geometry::FIXED; BLOCK]);
        if follows {
            for (lead, patch) in self.geometry.leads.0.iter_mut().zip(patches) {
                *lead = [Geometry::FIXED, 0.5, 0.0][usize::from(patch.follows) << u8::from(patch.is_ahead)];
            }
        }
        if rich {
            self.load_surfaces(patches, step);
        }
    }

    #[inline(always)]
    fn load<S: Token>(&mut self, lanes: Lanes<S>, patches: &[&Patch; BLOCK]) {
        macro_rules! gather {
            ($patch:ident => $quad:expr) => {
                lanes.gather(
                    #[inline(always)]
                    |lane| {
                        let $patch = patches[lane];
                        $quad
                    },
                )
            };
        }
        lanes.store_split(&mut self.normal, &mut self.friction, gather!(p => quad(p.normal, p.friction)));
        lanes.store_split(&mut self.arms[0], &mut self.restitution, gather!(p => quad(p.first_arm, p.restitution)));
        lanes.store_split(&mut self.arms[1], &mut self.tolerance, gather!(p => quad(p.second_arm, p.tolerance)));
        lanes.store_split(&mut self.tangent, &mut self.radius, gather!(p => quad(p.tangent, p.radius)));
        lanes.store_all(&mut self.friction_impulse, V3::<S>::of(gather!(p => p.state.friction)).0);
        lanes.store_all(&mut self.slip, V3::<S>::of(gather!(p => p.state.slip)).0);
        lanes.store_all(&mut self.normal_shift, lanes.zeros().0);
        lanes.store_all(&mut self.total, lanes.zeros().0);
        if self.follows {
            lanes.store_all(&mut self.geometry.curvature_radii, gather!(p => p.radii()));
        }
        let (along, across) = (gather!(p => p.places[0]), gather!(p => p.places[1]));
        let (gaps, forces) = (gather!(p => p.state.gaps), gather!(p => p.state.forces));
        for (index, point) in self.points.iter_mut().enumerate().take(self.points_used) {
            lanes.store_all(&mut point.place, [along[index], across[index]]);
            lanes.store(&mut point.gap, gaps[index] - lanes.load(&self.preload));
            lanes.store(&mut point.impulse, forces[index]);
        }
    }

    fn load_surfaces(&mut self, patches: &[&Patch; BLOCK], step: f32) {
        let block = self.surface.get_or_insert_default();
        (block.rising, block.acceleration) = Default::default();
        (self.rich, block.time) = (true, step / 2.0);
        for (lane, patch) in patches.iter().enumerate() {
            let surface = patch.surface.as_deref().copied().unwrap_or(Surface::plain(patch.friction));
            let put = |columns: &mut [Column], values: &[f32]| {
                columns.iter_mut().zip(values).for_each(|(column, &value)| column.0[lane] = value);
            };
            put(&mut block.friction_scale, &surface.friction_scale);
            put(&mut block.velocity, &surface.velocity);
            put(&mut block.levers, &[surface.rolling_friction, surface.spinning_friction]);
            put(&mut block.resistance, &patch.state.resistance());
            put(
                &mut block.coefficients,
                &[surface.coefficients.stiffness, surface.coefficients.damping, surface.coefficients.compliance],
            );
        }
    }

    /// Checks what was stored against the velocities, which the user may have changed since, and watches the
    /// patches that may have an impact.
    #[inline(always)]
    fn review<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        patches: &[&Patch; BLOCK],
        motion: Motion<S>,
        context: &StepContext<'_>,
    ) {
        let (axes, relative) = (self.axes(lanes), motion.relative(lanes, &self.arms));
        let (mut normal_motion, mut load, mut dropped) =
            (axes.normal_motion(relative), lanes.splat(0.0), lanes.splat(0.0));
        if let Some(surface) = self.surface() {
            normal_motion.0[0] += lanes.load(&surface.acceleration[2]) * surface.time;
        }
        let (tolerance, fall) = (lanes.load(&self.tolerance), context.gravity.norm() * context.step);
        let mut watched = lanes.load(&self.restitution).simd_gt(lanes.splat(0.0));
        for point in &mut self.points[..self.points_used.min(4)] {
            let (speed, gap) = (point.at(lanes, normal_motion), lanes.load(&point.gap));
            let soon = gap.simd_gt(tolerance).select(speed - fall, speed);
            watched |= soon.simd_lt(tolerance * -context.blow_rate()) & (gap + soon * context.step).simd_lt(tolerance);
            let stays = speed.simd_lt(lanes.splat(PARTING));
            let force = lanes.only(stays, lanes.load(&point.impulse));
            (load, dropped) = (load + force, dropped + (lanes.load(&point.impulse) - force));
            lanes.store(&mut point.impulse, force);
        }
        lanes.store(&mut self.dropped_force, dropped);
        lanes.store(&mut self.impact, lanes.only(watched, lanes.splat(Self::WATCHED)));
        self.is_deep |= (self.least_gap(lanes) - lanes.load(&self.preload)).simd_lt(-tolerance).any_true();
        self.awaits_impact |= watched.any_true();
        let friction = lanes.v3(&self.friction_impulse).or(load.simd_gt(lanes.splat(0.0)), lanes.zeros());
        lanes.store_all(&mut self.friction_impulse, friction.0);

        if let Some(surface) = self.surface() {
            let [along, across] = lanes.load_all(&surface.velocity);
            let sliding = axes.sliding(relative, lanes.load(&self.radius)) - V3([along, across, lanes.splat(0.0)]);
            let sticking = Wide::<S>::from_fn(lanes.token, |lane| {
                let patch = patches[lanes.first() + lane];
                patch.surface.as_ref().map_or(patch.friction, |surface| surface.static_friction)
            });
            let friction = sliding.norm().simd_lt(lanes.splat(STICKING)).select(sticking, lanes.load(&self.friction));
            lanes.store(&mut self.friction, friction);
        }
    }
}
