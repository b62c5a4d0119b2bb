//! The constraints between two nodes: contacts, and the locks of equalities.

use physics_core::internal::lanes::prelude::*;

use super::Pack;
use super::algebra::{along, basis, invert, onto, quat, times, trace, triple};
use super::collide::Touch;
use super::rows::{Block, BlockKind, OPEN, Sparse, activate, is_reached};
use crate::plan::Grip;
use crate::state::SLOTS;

/// The joints may be unable to move a point some way, as in a planar robot. So a block's `K` gets this share of its trace
/// more, and a contact's this share of the whole model's inverse mass. They damp a sweep's step, and leave its answer.
const BLOCK_DAMPING: f32 = 1e-4;
const CONTACT_DAMPING: f32 = 1e-4;

impl<S: Token> Pack<'_, S> {
    /// The Jacobian of the second node's velocity at a point against the first's, along `N` axes. With no point, it is
    /// that of their spins. Lists its dofs, falling, and returns where they begin.
    #[inline(always)]
    fn relative_jacobian<const N: usize>(
        &mut self,
        mut nodes: [usize; 2],
        point: Option<V3<S>>,
        axes: &[V3<S>; N],
    ) -> usize {
        let first = self.constraints.dofs.len();
        while nodes != [0; 2] {
            let node = nodes[0].max(nodes[1]);
            let (dof, placed) = (&self.plan.dofs[node - 1], &self.placements[node]);
            let motion = match (point, dof.turns) {
                _ if nodes[0] == nodes[1] => self.lanes.zeros(),
                (Some(point), true) => placed.axis.cross(point - placed.origin),
                (None, false) => self.lanes.zeros(),
                _ => placed.axis,
            };
            let motion = if node == nodes[1] { motion } else { -motion };
            for row in 0..N {
                self.constraints.jacobian[node - 1][row] = axes[row].dot(motion);
            }
            self.constraints.dofs.push(node - 1);
            nodes = nodes.map(|own| if own == node { dof.parent } else { own });
        }
        first
    }

    /// Adds a block that holds its speeds at zero, and warm starts it with a load in the world's axes.
    #[inline(never)]
    fn add_block(
        &mut self,
        kind: BlockKind,
        nodes: [usize; 2],
        point: Option<&V3<S>>,
        axes: &[V3<S>; 3],
        load: &V3<S>,
    ) -> usize {
        stage!(self, {
            let (lanes, zero, none) = (self.lanes, self.lanes.splat(0.0), self.lanes.zeros());
            let first = self.relative_jacobian(nodes, point.copied(), axes);
            let (span, speeds) = self.whiten_rows::<3>(first);
            let sparse = Sparse::<S, 3>::new(span, &self.constraints.dofs, &self.constraints.entries);
            let least = lanes.splat(CONTACT_DAMPING) / self.total_mass;
            let mut inverse_mass = Sym3::new(V3([least; 3]), none);
            for &[x, y, z] in sparse.entries() {
                inverse_mass = inverse_mass + Sym3([x * x, y * y, z * z, x * y, x * z, y * z]);
            }
            let impulse = times(onto(axes, *load), self.step);
            sparse.push(&mut self.change, impulse.0);
            let Sym3([xx, yy, zz, _, _, yz]) = inverse_mass;
            let greatest_across = (yy + zz) * 0.5 + ((yy - zz) * (yy - zz) * 0.25 + yz * yz).sqrt();
            self.constraints.blocks.push(Block {
                span,
                kind,
                is_active: zero.simd_lt(zero),
                impulse,
                delta: none,
                search: none,
                inverse_mass,
                mass: invert(lanes, inverse_mass, trace(inverse_mass) * BLOCK_DAMPING),
                split_masses: [lanes.inverse(xx), lanes.inverse(greatest_across)],
                frictions: [zero; 2],
                bias: V3(speeds),
                allowance: zero,
                gaps: none,
                axes: *axes,
            });
            self.constraints.blocks.len() - 1
        })
    }

    /// They are the first blocks.
    #[inline(never)]
    pub(super) fn add_locks(&mut self) {
        stage!(self, {
            let (lanes, plan, axes) = (self.lanes, self.plan, self.placements[0].axes);
            for (index, lock) in plan.locks.iter().enumerate() {
                let ([first, second], [own, other]) = (lock.nodes.map(|node| &self.placements[node]), &lock.frames);
                let from = first.origin + first.turn(&own.translation.vector);
                let mut gaps = second.origin + second.turn(&other.translation.vector) - from;
                let point = (!lock.is_angular).then_some(from + times(gaps, 0.5));
                if lock.is_angular {
                    let turn = second.rotation
                        * quat(lanes, &(other.rotation * own.rotation.inverse()))
                        * first.rotation.inverse();
                    gaps = times(turn.xyz.or(turn.w.simd_ge(lanes.splat(0.0)), -turn.xyz), 2.0);
                }
                let load = triple(&self.row_forces[plan.rows.len() + 3 * index..]);
                let (place, live) =
                    (self.add_block(BlockKind::Lock, lock.nodes, point.as_ref(), &axes, &load), self.live_mask());
                let block = &mut self.constraints.blocks[place];
                (block.gaps, block.is_active) = (gaps, live);
                block.bias += triple(&self.bends[plan.rows.len() + 3 * index..]);
            }
        })
    }

    /// A candidate comes into play if it pressed in the last step, or as the estimated velocities close its gap.
    #[inline(never)]
    pub(super) fn activate_contacts(&mut self) -> u64 {
        stage!(self, {
            let (lanes, plan, mut gained) = (self.lanes, self.plan, 0);
            for index in 0..self.candidates.len() {
                let own = &self.candidates[index];
                let (Touch { point, normal, force, .. }, pair) = (&own.touch, &plan.pairs[own.touch.key / SLOTS]);
                let [a, b] = pair.geoms.map(|geom| plan.geoms[geom].node);
                let mut velocity = self.motions[b].at(*point - self.placements[b].origin);
                if a > 0 {
                    velocity -= self.motions[a].at(*point - self.placements[a].origin);
                }
                let has_pressed = force.dot(*force).simd_gt(lanes.splat(0.0));
                let is_wanted =
                    own.is_near & (has_pressed | is_reached(lanes, self.step, own.gap, velocity.dot(*normal)));
                let place = match own.constraint {
                    Some(place) => place,
                    None if is_wanted.any_true() => self.add_contact(index, [a, b]),
                    None => continue,
                };
                self.candidates[index].constraint = Some(place);
                if matches!(pair.grip, Grip::None) {
                    gained |= activate::<S>(&mut self.constraints.rows[place].is_active, is_wanted);
                    self.constraints.row_order.push(place);
                    continue;
                }
                for place in place..place + 1 + usize::from(pair.twist.is_some()) {
                    gained |= activate::<S>(&mut self.constraints.blocks[place].is_active, is_wanted);
                    self.constraints.block_order.push(place);
                }
            }
            gained
        })
    }

    #[inline(always)]
    fn add_contact(&mut self, index: usize, nodes: [usize; 2]) -> usize {
        let (lanes, step, gap) = (self.lanes, self.step, self.candidates[index].gap);
        let Touch { key, point, normal, force, torque } = self.candidates[index].touch;
        let pair = &self.plan.pairs[key / SLOTS];
        let friction = match pair.grip {
            Grip::Listed(friction) => lanes.splat(friction),
            Grip::Larger([a, b]) => lanes.max(self.frictions[a], self.frictions[b]),
            Grip::None => {
                let first = self.relative_jacobian(nodes, Some(point), &[normal]);
                let mut row = self.new_row(first, lanes.splat(CONTACT_DAMPING) / self.total_mass, force.dot(normal));
                row.stop_at(lanes, step, [gap, lanes.splat(OPEN)]);
                self.constraints.rows.push(row);
                return self.constraints.rows.len() - 1;
            }
        };
        let axes = basis(lanes, normal);
        let place = self.add_block(BlockKind::Cone, nodes, Some(&point), &axes, &force);
        let cone = &mut self.constraints.blocks[place];
        cone.allowance = lanes.max(gap, lanes.splat(0.0)) * (1.0 / step);
        cone.bias.0[0] += cone.allowance;
        (cone.frictions[1], cone.gaps.0[0]) = (friction, lanes.min(gap, lanes.splat(0.0)));
        if let Some([spinning, rolling]) = pair.twist {
            let twist = self.add_block(BlockKind::Twist, nodes, None, &axes, &torque);
            self.constraints.blocks[twist].frictions = [lanes.splat(spinning), lanes.splat(rolling)];
        }
        place
    }

    /// Keeps the impulses as forces, for the readings and for the next substep, which may have another length.
    #[inline(never)]
    pub(super) fn keep_forces(&mut self) {
        self.touches.clear();
        stage!(self, {
            let (lanes, plan, own, rate) = (self.lanes, self.plan, &self.constraints, 1.0 / self.step);
            for (force, place) in self.row_forces.iter_mut().zip(&own.places) {
                *force = match *place {
                    Some(place) => own.rows[place].impulse * rate,
                    None => lanes.splat(0.0),
                };
            }
            for (forces, lock) in self.row_forces[plan.rows.len()..].as_chunks_mut().0.iter_mut().zip(&own.blocks) {
                *forces = times(lock.impulse, rate).0;
            }
            for candidate in &self.candidates {
                let Some(place) = candidate.constraint else { continue };
                let (mut touch, pair) = (candidate.touch, &plan.pairs[candidate.touch.key / SLOTS]);
                touch.force = match pair.grip {
                    Grip::None => touch.normal.scaled(own.rows[place].impulse * rate),
                    _ => times(along(&own.blocks[place].axes, own.blocks[place].impulse), rate),
                };
                if pair.twist.is_some() {
                    touch.torque = times(along(&own.blocks[place + 1].axes, own.blocks[place + 1].impulse), rate);
                }
                self.touches.push(touch);
            }
        })
    }
}
