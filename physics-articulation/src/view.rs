//! Reading one world of a batch. Its links are placed when they are first asked for, in double precision.

use std::cell::OnceCell;

use physics_collision::{Collider, ColliderRef, ColliderSet, Placement, Pose, QueryFilter, Ray};
use physics_core::nalgebra::Quaternion;
use physics_world::model::{Frame, JointKind, Rotation, Vector, turn_about};
use physics_world::{FrameMotion, Model, RobotView};

use crate::plan::Plan;
use crate::state::{Motion, SLOTS, State};

/// A view of one world of a [`Batch`](crate::Batch). [`RobotView`] has its readings.
pub struct WorldRef<'a> {
    plan: &'a Plan,
    state: &'a State,
    /// By link: now, and before the last step.
    links: [OnceCell<Vec<FrameMotion>>; 2],
    colliders: OnceCell<Box<ColliderSet>>,
}

impl std::fmt::Debug for WorldRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WorldRef").field("model", &self.plan.model.name).finish_non_exhaustive()
    }
}

/// The motion of a frame that is fixed in another.
fn carried(by: &FrameMotion, frame: &Frame) -> FrameMotion {
    let frame = by.frame * frame;
    let arm = frame.translation.vector - by.frame.translation.vector;
    FrameMotion { frame, velocity: by.velocity + by.spin.cross(&arm), spin: by.spin }
}

/// Forward kinematics, by link.
fn place_links(plan: &Plan, motion: &Motion) -> Vec<FrameMotion> {
    let mut links = Vec::<FrameMotion>::with_capacity(plan.model.links.len());
    let mut joints = plan.model.joints.iter().zip(&plan.mounts).peekable();
    let speeds = |first: usize| Vector::from_fn(|row, _| motion.velocities[first + row].into());
    let turn = |first: usize| {
        let [w, x, y, z] = [0, 1, 2, 3].map(|part| motion.position(first + part));
        Rotation::new_normalize(Quaternion::new(w, x, y, z))
    };
    for (index, link) in plan.model.links.iter().enumerate() {
        let mut own = carried(&links.get(link.parent).copied().unwrap_or_default(), &link.frame);
        while let Some((joint, mount)) = joints.next_if(|(joint, _)| joint.link == index) {
            let (at, dof, before) = (mount.position, mount.dof, own.frame);
            let (travel, rate) =
                (motion.position(at) - joint.reference, joint.axis * f64::from(motion.velocities[dof]));
            let (rotation, spin) = match joint.kind {
                JointKind::Free => {
                    let frame =
                        Frame::from_parts([0, 1, 2].map(|part| motion.position(at + part)).into(), turn(at + 3));
                    own = FrameMotion { frame, velocity: speeds(dof), spin: frame * speeds(dof + 3) };
                    continue;
                }
                JointKind::Slide => {
                    own = carried(&own, &Frame::from(joint.axis * travel));
                    own.velocity += before * rate;
                    continue;
                }
                JointKind::Ball => (turn(at), speeds(dof)),
                JointKind::Hinge => (turn_about(joint.axis, travel), rate),
            };
            own = carried(&own, &Frame::from_parts((joint.anchor - rotation * joint.anchor).into(), rotation));
            let spin = own.frame * spin;
            own.velocity -= spin.cross(&(own.frame * joint.anchor));
            own.spin += spin;
        }
        links.push(own);
    }
    links
}

impl<'a> WorldRef<'a> {
    pub(crate) fn new(plan: &'a Plan, state: &'a State) -> Self {
        Self { plan, state, links: Default::default(), colliders: OnceCell::new() }
    }

    fn links(&self) -> &[FrameMotion] {
        self.links[0].get_or_init(|| place_links(self.plan, &self.state.motion))
    }

    /// Each has its link's place as its user data.
    fn colliders(&self) -> &ColliderSet {
        self.colliders.get_or_init(|| {
            let mut set = ColliderSet::new();
            for (geom, own) in self.plan.model.geoms.iter().zip(&self.plan.geoms) {
                let frame = self.links()[geom.link].frame * own.in_link;
                let pose = Pose::new(frame.translation.vector, frame.rotation.cast::<f32>());
                // Only a geom that has run away is refused, and no ray would meet it.
                _ = set.insert(Collider::new(own.shape.clone()).user_data(geom.link as u64), Placement::fixed(pose));
            }
            set.into()
        })
    }
}

impl RobotView for WorldRef<'_> {
    fn model(&self) -> &Model {
        &self.plan.model
    }

    fn positions(&self) -> Vec<f64> {
        (0..self.state.motion.positions.len()).map(|at| self.state.motion.position(at)).collect()
    }

    fn velocities(&self) -> Vec<f64> {
        self.state.motion.velocities.iter().map(|&speed| speed.into()).collect()
    }

    fn controls(&self) -> &[f64] {
        &self.state.controls
    }

    fn activations(&self) -> &[f64] {
        &self.state.activations
    }

    fn forces(&self) -> &[f64] {
        &self.state.forces
    }

    fn mass(&self, link: usize) -> f64 {
        self.state.masses[link]
    }

    fn frictions(&self) -> &[f64] {
        &self.state.frictions
    }

    fn is_whole(&self) -> bool {
        !self.state.has_failed
    }

    fn motion(&self, link: usize, frame: &Frame) -> FrameMotion {
        if *frame == Frame::identity() { self.links()[link] } else { carried(&self.links()[link], frame) }
    }

    fn read_joint(&self, joint: usize, positions: &mut [f64], velocities: &mut [f64]) {
        let (mount, motion) = (&self.plan.mounts[joint], &self.state.motion);
        positions.iter_mut().zip(mount.position..).for_each(|(value, at)| *value = motion.position(at));
        velocities.iter_mut().zip(&motion.velocities[mount.dof..]).for_each(|(value, &own)| *value = own.into());
    }

    fn for_contacts(&self, mut visit: impl FnMut(usize, Vector, Vector, f64)) {
        for touch in &self.state.touches {
            let [point, normal, force] =
                [touch.point, touch.normal, touch.force].map(|it| Vector::from(it.map(f64::from)));
            for (geom, side) in self.plan.pairs[touch.key / SLOTS].geoms.into_iter().zip([-1.0, 1.0]) {
                visit(self.plan.model.geoms[geom].link, point, force * side, force.dot(&normal));
            }
        }
    }

    fn attachment_load(&self, equality: usize) -> [Vector; 2] {
        let (mut load, forces) = ([Vector::zeros(); 2], self.state.row_forces[self.plan.rows.len()..].as_chunks().0);
        for (lock, force) in self.plan.locks.iter().zip(forces).filter(|(lock, _)| lock.equality == equality) {
            load[usize::from(lock.is_angular)] = Vector::from(force.map(f64::from));
        }
        load
    }

    fn acceleration(&self, link: usize, point: Vector) -> [Vector; 2] {
        let place = || place_links(self.plan, self.state.before.as_ref().unwrap_or(&self.state.motion));
        let (now, before) = (&self.links()[link], &self.links[1].get_or_init(place)[link]);
        let material = Frame::from(now.frame.inverse_transform_point(&point.into()).coords);
        let change = carried(now, &material).velocity - carried(before, &material).velocity;
        let step = self.plan.time_step;
        [change / step - self.plan.gravity.cast(), (now.spin - before.spin) / step]
    }

    fn range(&self, link: usize, ray: &Ray) -> Option<f64> {
        let accepts = |collider: ColliderRef<'_>| collider.user_data() != link as u64;
        let hit = self.colliders().cast_ray(ray, &QueryFilter::new().predicate(&accepts));
        hit.ok().flatten().map(|hit| hit.distance.into())
    }

    fn time(&self) -> f64 {
        self.state.steps as f64 * self.plan.time_step
    }
}
