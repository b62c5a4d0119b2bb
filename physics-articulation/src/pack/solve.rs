//! Projected Gauss-Seidel on the whitened rows, sped up by nonsmooth nonlinear conjugate gradients (Silcowitz-Hansen,
//! Niebe and Erleben 2010): a sweep's change `δ` stands for the gradient, and Fletcher and Reeves's `β = |δ|² / |δ₀|²`
//! adds the earlier directions to it.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::rows::{Block, BlockKind, Constraints, Sparse};

/// After so many sweeps, a direction that the sweeps still agree with is kept whole (`β = 1`). What is slow by then is a
/// heavy load on light links, whose impulses then grow with the square of the sweeps.
const PATIENCE: u32 = 8;

/// The point of a disc that is nearest to `[y, z]`.
#[inline(always)]
fn within_disc<S: Token>(lanes: Lanes<S>, [y, z]: [Wide<S>; 2], radius: Wide<S>) -> [Wide<S>; 2] {
    let scale = lanes.min(radius / (y * y + z * z + 1e-36).sqrt(), lanes.splat(1.0));
    [y * scale, z * scale]
}

impl<S: Token> Block<S> {
    /// Coulomb's law for one contact, with the others held. It parts if it can, and else sticks if the cone allows that.
    /// Otherwise the normal is solved, and friction takes a step against the slip with one mass for all directions, so
    /// that it ends up opposite to the slip.
    #[inline(always)]
    fn cone_impulse(&self, lanes: Lanes<S>, speed: V3<S>) -> V3<S> {
        let (zero, friction, Sym3([xx, _, _, xy, xz, _])) = (lanes.splat(0.0), self.frictions[1], self.inverse_mass);
        let V3([pressed, old_y, old_z]) = self.impulse;
        let presses = speed.0[0].simd_lt(V3([xx, xy, xz]).dot(self.impulse));
        let stuck @ V3([x, y, z]) = self.impulse - self.mass * speed;
        let sticks = x.simd_gt(zero) & (y * y + z * z).simd_le((x * friction) * (x * friction));

        let x = lanes.max(pressed - speed.0[0] * self.split_masses[0], zero);
        let slip = [speed.0[1] + xy * (x - pressed), speed.0[2] + xz * (x - pressed)];
        let across = [old_y - slip[0] * self.split_masses[1], old_z - slip[1] * self.split_masses[1]];
        let [y, z] = within_disc(lanes, across, x * friction);
        stuck.or(sticks, V3([x, y, z])).or(presses, lanes.zeros())
    }

    /// Spinning and rolling each have their own bound, in proportion to the normal impulse.
    #[inline(always)]
    fn twist_impulse(&self, lanes: Lanes<S>, V3(speed): V3<S>, pressed: Wide<S>) -> V3<S> {
        let (V3([x, y, z]), [along, across], most) = (self.impulse, self.split_masses, pressed * self.frictions[0]);
        let [y, z] = within_disc(lanes, [y - speed[1] * across, z - speed[2] * across], pressed * self.frictions[1]);
        V3([lanes.clamp(x - speed[0] * along, -most, most), y, z])
    }
}

impl<S: Token> Pack<'_, S> {
    /// Solves the lanes that have a bit in `going`. Each stops once a sweep has changed none of its speeds by more than `tolerance`.
    pub(super) fn solve(&mut self, mut going: u64, tolerance: f32, sweeps: u32) {
        // Impulses that added energy shrink by over half, which leaves some stops unmet. So their lanes are solved once more from there.
        for _ in 0..2 {
            let unsettled = self.iterate(going, tolerance, sweeps);
            going = self.rescale_impulses(going, unsettled);
            if going == 0 {
                break;
            }
        }
    }

    /// Returns the lanes that ran out of sweeps.
    #[inline(never)]
    fn iterate(&mut self, going: u64, tolerance: f32, sweeps: u32) -> u64 {
        stage!(self, {
            let (lanes, zero, mut is_going) =
                (self.lanes, self.lanes.splat(0.0), Mask::<S>::from_bitmask(self.lanes.token, going));
            let mut last_size = zero;
            for left in (0..sweeps).rev() {
                self.constraints.before.copy_from_slice(&self.change);
                let [size, worst, agreement] = self.sweep(is_going);
                is_going &= worst.simd_gt(lanes.splat(tolerance * tolerance));
                if left == 0 || !is_going.any_true() {
                    break;
                }
                // A sweep that turns back, and does more than the one before, starts the directions anew.
                let agrees = agreement.simd_gt(zero) & last_size.simd_gt(zero);
                let (beta, full) = (size / last_size, lanes.splat(1.0));
                let beta = if sweeps - left > PATIENCE { agrees.select(full, beta) } else { lanes.min(beta, full) };
                self.extrapolate(is_going & (agrees | size.simd_lt(last_size)), beta, left + 1 == sweeps);
                last_size = size;
            }
            is_going.to_bitmask()
        })
    }

    /// Returns `|δ|²` in the rows' own masses, the square of the greatest change of a speed, and `δ` along the direction.
    #[inline(always)]
    fn sweep(&mut self, is_going: Mask<S>) -> [Wide<S>; 3] {
        let (lanes, zero, change) = (self.lanes, self.lanes.splat(0.0), &mut self.change[..]);
        let Constraints { rows, blocks, row_order, block_order, dofs, entries, .. } = &mut self.constraints;
        let [mut size, mut worst, mut agreement, mut pressed] = [zero; 4];
        for &place in &*block_order {
            let block = &mut blocks[place];
            let is_moved = is_going & block.is_active;
            block.delta = lanes.zeros();
            if !is_moved.any_true() {
                continue;
            }
            let sparse = Sparse::<S, 3>::new(block.span, dofs, entries);
            let speed = block.bias + V3(sparse.dot(lanes, change));
            let impulse = match block.kind {
                BlockKind::Lock => block.impulse - block.mass * speed,
                BlockKind::Cone => block.cone_impulse(lanes, speed),
                BlockKind::Twist => block.twist_impulse(lanes, speed, pressed),
            };
            let impulse = impulse.or(is_moved, block.impulse);
            (block.delta, block.impulse, pressed) = (impulse - block.impulse, impulse, impulse.0[0]);
            sparse.push(change, block.delta.0);
            let gained = block.inverse_mass * block.delta;
            agreement += gained.dot(block.search);
            (size, worst) = (size + gained.dot(block.delta), lanes.max(gained.dot(gained), worst));
        }
        for &place in &*row_order {
            let row = &mut rows[place];
            let is_moved = is_going & row.is_active;
            row.delta = zero;
            if !is_moved.any_true() {
                continue;
            }
            let sparse = Sparse::<S, 1>::new(row.span, dofs, entries);
            let trial = row.keep * row.impulse - row.mass * sparse.dot(lanes, change)[0];
            let impulse = lanes.max(trial + row.pulls[0], zero) + lanes.min(trial + row.pulls[1], zero);
            let impulse = is_moved.select(lanes.clamp(impulse, row.bounds[0], row.bounds[1]), row.impulse);
            (row.delta, row.impulse) = (impulse - row.impulse, impulse);
            sparse.push(change, [row.delta]);
            let gained = row.delta * row.inverse_mass;
            agreement += gained * row.search;
            (size, worst) = (size + gained * row.delta, lanes.max(gained * gained, worst));
        }
        [size, worst, agreement]
    }

    /// Adds `β` times the direction to the impulses, and makes that plus the sweep's change the next direction.
    #[inline(always)]
    fn extrapolate(&mut self, is_conjugate: Mask<S>, beta: Wide<S>, is_first: bool) {
        let (lanes, own) = (self.lanes, &mut self.constraints);
        let goes_on = if is_first { !is_conjugate } else { is_conjugate };
        for row in &mut own.rows {
            let stride = lanes.only(is_conjugate, row.search * beta);
            (row.impulse, row.search) = (row.impulse + stride, lanes.only(goes_on, stride + row.delta));
        }
        for block in &mut own.blocks {
            let stride = block.search.scaled(beta).or(is_conjugate, lanes.zeros());
            (block.impulse, block.search) = (block.impulse + stride, (stride + block.delta).or(goes_on, lanes.zeros()));
        }
        for ((change, search), &before) in self.change.iter_mut().zip(&mut own.search).zip(&own.before) {
            let stride = lanes.only(is_conjugate, *search * beta);
            (*change, *search) = (*change + stride, lanes.only(goes_on, stride + (*change - before)));
        }
    }
}
