//! Moving contact patches into the lanes.

use super::follow::Geometry;
use super::{Layouts, Members, Motion, PatchBlock, Sources, StepContext, quad};
use crate::contact::{Patch, Surface};
use crate::lanes::Item;
use crate::lanes::prelude::*;
use physics_core::Workers;

/// A point that opens faster than this many m/s carries no load, whatever it carried in the last step.
const PARTING: f32 = 0.25;
/// A patch that slides slower than this many m/s has its static friction.
const STICKING: f32 = 0.03;

impl Layouts {
    pub(super) fn load_patches(&mut self, members: &Members, sources: &Sources<'_>, workers: &Workers<'_>) {
        let items = members.patches.iter().map(|link| Item {
            slots: [members.slot(link.bodies[0], sources), members.slot(link.bodies[1], sources)],
            class: link.kind.class(),
        });
        self.patches.arrange(items, self.bodies.movable.clone());

        let (mass, velocity) = (Shared::reading(&self.bodies.mass), Shared::reading(&self.bodies.velocity));
        let (simd, stored, nothing) = (workers.simd(), sources.contacts.patches(&members.patches), Patch::default());
        let context = &sources.context;
        self.patches.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for index in 0..blocks.len() {
                    let Some((block, later)) = blocks[index..].split_first_mut() else { break };
                    let ahead = |blocks: usize, lanes: Lanes<_>| later.get(blocks).into_iter().flat_map(move |it| it.ends.items_in(lanes));
                    let mut patches = [&nothing; BLOCK];
                    (block.points_used, block.rich, block.awaits_impact, block.follows) = (0, false, false, false);
                    (block.is_deep, block.preload) = (false, Column::default());
                    block.geometry.leads = Column([Geometry::FIXED; BLOCK]);
                    for (lane, (patch, &item)) in patches.iter_mut().zip(&block.ends.items[..block.len()]).enumerate() {
                        *patch = stored.get(item).1;
                        block.points_used = block.points_used.max(patch.len.into());
                        block.preload.0[lane] = patch.preload;
                        block.rich |= patch.surface.is_some();
                        block.follows |= patch.follows;
                        block.geometry.leads.0[lane] = [Geometry::FIXED, 0.5, 0.0][usize::from(patch.follows) << u8::from(patch.is_ahead)];
                    }
                    block.ends.inspect();
                    if block.rich {
                        block.load_surfaces(&patches);
                    }
                    for lanes in Lanes::covering(token, block.len()) {
                        ahead(1, lanes).for_each(|item| stored.prefetch_state(item));
                        block.load(lanes, &patches);
                        let motion = block.ends.read(lanes, velocity);
                        block.follow_if_carried(lanes, motion, context.step);
                        if block.follows {
                            block.lead(lanes, motion, context.step);
                        }
                        if block.points_used > 1 {
                            block.centre_on_pressure(lanes);
                        }
                        block.compute_effective_mass(lanes, mass);
                        ahead(0, lanes).for_each(|item| stored.prefetch_patch(item));
                        block.review(lanes, &patches, motion, context);
                    }
                }
            });
        });
    }
}

impl PatchBlock {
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

    fn load_surfaces(&mut self, patches: &[&Patch; BLOCK]) {
        let block = self.surface.get_or_insert_default();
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
        let (normal_motion, mut load, mut dropped) = (axes.normal_motion(relative), lanes.splat(0.0), lanes.splat(0.0));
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
