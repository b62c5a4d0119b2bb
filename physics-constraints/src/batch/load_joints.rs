//! Moving joints into the lanes.

use super::{JointBlock, Layouts, Members, Sources, quad};
use crate::contact::WORLD;
use crate::joint::{Frame, JointConstraint, Layout};
use crate::lanes::Item;
use crate::lanes::prefetch;
use crate::lanes::prelude::*;
use physics_core::math::offset;
use physics_core::{Point, Pose, Rotation, Vector, Workers};

/// A joint's end as the lanes see it. An end that cannot move becomes a point of the fixed frame.
struct End {
    centre: Point,
    arm: Vector,
    rotation: Rotation,
}

impl End {
    #[inline(always)]
    fn of(frame: &Frame, slot: usize, sources: &Sources<'_>) -> Self {
        if slot == 0 {
            let Pose { position, rotation } =
                if frame.body == WORLD { Pose::default() } else { sources.bodies[frame.body].pose() };
            let centre = position + rotation.cast::<f64>() * frame.anchor.coords;
            return Self { centre, arm: Vector::zeros(), rotation: rotation * frame.rotation };
        }
        let body = &sources.bodies[frame.body];
        Self {
            centre: body.centre_of_mass(),
            arm: offset(Point::origin(), frame.anchor) - body.local_centre_of_mass(),
            rotation: frame.rotation,
        }
    }
}

impl Layouts {
    pub(super) fn load_joints(&mut self, members: &Members, sources: &Sources<'_>, workers: &Workers<'_>) {
        self.joint_classes.clear();
        let (mut class, slots_of) = (0, members.slots(sources));
        let items = members.joints.iter().map(|link| {
            if self.joint_classes.get(class) != Some(&link.layout) {
                class = self.joint_classes.iter().position(|&known| known == link.layout).unwrap_or_else(|| {
                    self.joint_classes.push(link.layout);
                    self.joint_classes.len() - 1
                });
            }
            Item { slots: slots_of(link.bodies), class: class as u32 }
        });
        self.joints.arrange_on(items, self.bodies.movable.clone(), workers);

        let simd = workers.simd();
        self.joints.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                let constraint = |item: u32| &sources.joint_constraints[members.joints[item as usize].constraint as usize];
                for index in 0..blocks.len() {
                    let Some((block, later)) = blocks[index..].split_first_mut() else { break };
                    // Unused lanes copy the first joint. Both their ends are the fixed frame, so they do nothing.
                    let mut joint_constraints = [constraint(block.ends.items[0]); BLOCK];
                    for lane in 1..block.len() {
                        joint_constraints[lane] = constraint(block.ends.items[lane]);
                    }
                    block.adopt(joint_constraints[0]);
                    for lanes in Lanes::covering(token, block.len()) {
                        // A colour's joints lie far apart in memory.
                        let ahead = later.iter().take(1).flat_map(|next| next.ends.items_in(lanes));
                        let ahead = ahead.filter_map(|item| members.joints.get(item as usize));
                        ahead.clone().for_each(|link| prefetch(&sources.joint_constraints[link.constraint as usize]));
                        block.load_frames(lanes, &joint_constraints, sources);
                        ahead.flat_map(|link| link.bodies).for_each(|body| sources.bodies.prefetch(body));
                        block.load_warm_start(lanes, &joint_constraints);
                    }
                }
            });
        });
    }

    /// Gives each rotor the speed that its axis has, less the lead that the axis had on it after the last step. That is
    /// stored in the place of the curvature, which a rotor does not have.
    pub(super) fn start_rotors(&mut self, workers: &Workers<'_>) {
        if !self.joint_classes.iter().any(|layout| layout.has_rotors) {
            return;
        }
        let (simd, clock, bodies) = (workers.simd(), self.clock, &self.bodies);
        let (shift, velocity) = (Shared::reading(&bodies.shift), Shared::reading(&bodies.velocity));
        let rotation = Shared::reading(&bodies.rotation);
        self.joints.visit(workers, |blocks| {
            in_lanes!(simd, token => {
                for block in blocks.iter_mut().filter(|block| block.layout.has_rotors) {
                    for lanes in Lanes::covering(token, block.len()) {
                        block.place_frames(lanes, shift, rotation);
                    }
                    if let Some(kernel) = block.kernel {
                        kernel.write_rows(simd, block, clock);
                    }
                    for lanes in Lanes::covering(token, block.len()) {
                        let motion = block.ends.read(lanes, velocity);
                        for row in block.rows.iter_mut().filter(|row| row.is_rotor) {
                            let speed = row.jacobian(lanes).dot(&motion) - lanes.load(&row.curvature);
                            lanes.store(&mut row.curvature, lanes.splat(0.0));
                            lanes.store(&mut row.speed, speed);
                        }
                    }
                }
            });
        });
    }
}

impl JointBlock {
    fn adopt(&mut self, model: &JointConstraint) {
        (self.layout, self.kernel, self.is_condensed) = (model.layout, model.kernel, false);
        let Layout { rows, parameters, .. } = model.layout;
        self.rows.resize_with(rows.into(), Default::default);
        self.parameters.resize_with(parameters.into(), Default::default);
        self.ends.inspect();
        (self.first_error, self.has_play) = (Column::default(), false);
    }

    #[inline(always)]
    fn load_frames<S: Token>(
        &mut self,
        lanes: Lanes<S>,
        joint_constraints: &[&JointConstraint; BLOCK],
        sources: &Sources<'_>,
    ) {
        let mut quads = [[[0.0; 4]; 5]; BLOCK];
        for lane in lanes.first()..(lanes.first() + Lanes::<S>::WIDTH).min(self.len()) {
            let [first, second] = &joint_constraints[lane].frames;
            let first = End::of(first, self.ends.slots.get(0, lane), sources);
            let second = End::of(second, self.ends.slots.get(1, lane), sources);
            let (offset, turns) =
                (offset(first.centre, second.centre), [first.rotation.coords, second.rotation.coords]);
            quads[lane] =
                [quad(first.arm, 0.0), quad(second.arm, 0.0), quad(offset, 0.0), turns[0].into(), turns[1].into()];
        }
        macro_rules! part {
            ($index:expr) => {
                lanes.gather(
                    #[inline(always)]
                    |lane| quads[lane][$index],
                )
            };
        }
        let (arms, offset) = ([V3::<S>::of(part!(0)), V3::of(part!(1))], V3::<S>::of(part!(2)));
        lanes.store_all(&mut self.offset, offset.0);
        let size = lanes.max(offset.norm(), arms[0].norm() + arms[1].norm());
        lanes.store(&mut self.tolerance, lanes.clamp(size * 0.01, lanes.splat(2e-4), lanes.splat(2e-3)));
        for side in 0..2 {
            lanes.store_all(&mut self.local_arms[side], arms[side].0);
            lanes.store_all(&mut self.total[side], lanes.zeros().0);
            if self.kernel.is_some() {
                lanes.store_all(&mut self.local_rotations[side], part!(3 + side));
            }
        }
    }

    #[inline(always)]
    fn load_warm_start<S: Token>(&mut self, lanes: Lanes<S>, joint_constraints: &[&JointConstraint; BLOCK]) {
        macro_rules! gather {
            ($list:ident[$index:expr]) => {
                lanes.gather(
                    #[inline(always)]
                    |lane| joint_constraints[lane].$list[$index],
                )
            };
        }
        let first = 2 * usize::from(self.layout.point);
        if self.layout.point {
            lanes.store_split(&mut self.point.impulse, &mut self.play[0], gather!(warm_start[0]));
            lanes.store_split(&mut self.point.curvature, &mut self.play[1], gather!(warm_start[1]));
            let [length, angle] = lanes.load_all(&self.play);
            self.has_play |= (length + angle).simd_gt(lanes.splat(0.0)).any_true();
        }
        for (index, rows) in self.rows.chunks_mut(2).enumerate() {
            for (row, held) in rows.iter_mut().zip(gather!(warm_start[first + index]).chunks(2)) {
                lanes.store(&mut row.impulse, held[0]);
                lanes.store(&mut row.curvature, held[1]);
                lanes.store(&mut row.steady, lanes.splat(0.0));
            }
        }
        if self.layout.keeps_play_apart() {
            let (zero, last) = (lanes.splat(0.0), self.layout.warm_start() - 1);
            let [play, ..] = gather!(warm_start[last]);
            lanes.store_all(&mut self.play, [zero, play]);
            self.has_play |= play.simd_gt(zero).any_true();
        }
        for (index, columns) in self.parameters.iter_mut().enumerate() {
            lanes.store_all(columns, gather!(parameters[index]));
        }
    }
}
