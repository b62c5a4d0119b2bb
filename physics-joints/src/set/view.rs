//! Reading a joint.

use std::any::Any;

use physics_constraints::joint::JointConstraint;
use physics_core::internal::Id;
use physics_core::{BodyId, BodySet, JointId, Pose, Rotation, Softness, Vector};

use super::{Entry, JointSet};
use crate::builder::Definition;
use crate::kernel::{Coordinate, Family};
use crate::kinds::Kind;
use crate::readout::{self, Reading};

/// A view of one joint. Angles and offsets are the second body's against the first's. A custom joint has none.
#[derive(Clone, Copy)]
pub struct JointRef<'a> {
    pub(super) set: &'a JointSet,
    pub(super) bodies: &'a BodySet,
    pub(super) id: JointId,
}

impl std::fmt::Debug for JointRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("JointRef");
        fields.field("id", &self.id).field("kind", &self.kind()).field("bodies", &self.bodies());
        fields.finish_non_exhaustive()
    }
}

impl<'a> JointRef<'a> {
    /// Its id.
    pub fn id(&self) -> JointId {
        self.id
    }

    /// Its kind as scene files spell it, such as `hinge`, or `custom`.
    pub fn kind(&self) -> &'static str {
        self.entry().definition.name()
    }

    /// The joint as its own type, built in or not: `joint.get::<Hinge>()`.
    pub fn get<J: Any>(&self) -> Option<&'a J> {
        match &self.entry().definition {
            Definition::BuiltIn(kind) => kind.as_any().downcast_ref(),
            Definition::Custom(joint) => joint.as_any().downcast_ref(),
        }
    }

    /// Its bodies. `None` is the world.
    pub fn bodies(&self) -> &'a [Option<BodyId>] {
        &self.entry().bodies
    }

    /// Where a built-in joint's two frames are in the world.
    pub fn frames(&self) -> Option<[Pose; 2]> {
        self.reading().map(|now| [0, 1].map(|side| Pose::new(now.anchors[side], now.attitudes[side])))
    }

    /// Its two frames, each relative to its body.
    pub fn local_frames(&self) -> Option<[Pose; 2]> {
        self.built_in().map(|(_, joint)| joint.frames.map(|frame| Pose::new(frame.anchor, frame.rotation)))
    }

    /// A hinge's angle in rad with all its turns, a slider's offset in m, or what the joint's kind says.
    pub fn position(&self) -> f32 {
        self.value(self.main())
    }

    /// How fast the position changes, in rad/s or m/s.
    pub fn speed(&self) -> f32 {
        self.rate(self.main())
    }

    /// Of the second anchor along the first frame's axes, in m.
    pub fn offsets(&self) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.value(Coordinate::Offset(axis)))
    }

    /// How fast the offsets change, in m/s.
    pub fn offset_speeds(&self) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.rate(Coordinate::Offset(axis)))
    }

    /// In rad: the twist about x and the swing's parts about y and z. For a universal joint or a wheel, the angles
    /// about the first body's axis and the second's, and by how much these are out of square.
    pub fn angles(&self) -> [f32; 3] {
        self.angular().map(|coordinate| self.value(coordinate))
    }

    /// How fast the angles change, in rad/s.
    pub fn angle_speeds(&self) -> [f32; 3] {
        self.angular().map(|coordinate| self.rate(coordinate))
    }

    /// How the second body is turned from where the angles are zero, in the first body's axes.
    pub fn rotation(&self) -> Rotation {
        let (Some([first, second]), Some([local, _])) = (self.frames(), self.local_frames()) else {
            return Rotation::identity();
        };
        local.rotation * (first.rotation.inverse() * second.rotation) * local.rotation.inverse()
    }

    /// By how much it has come apart, in m: how far it is from the rigid holds and limits on its offsets or its length.
    /// It is zero for a joint that is soft, broken, disabled or custom.
    pub fn gap(&self) -> f32 {
        let rigid = self.entry().acts() && self.softness().is_none();
        let (Some((kind, _)), Some(now), true) = (self.built_in(), self.reading(), rigid) else { return 0.0 };
        let recipe = kind.outline();
        let squares = recipe.family.coordinates().iter().zip(&recipe.axes).map(|(&coordinate, axis)| {
            let rest = match coordinate {
                Coordinate::Offset(_) => 0.0,
                Coordinate::Distance | Coordinate::Cord => recipe.constants[0][0],
                _ => return 0.0,
            };
            let range =
                if axis.locked { Some([rest; 2]) } else { axis.limits.filter(|_| axis.limit_softness.is_none()) };
            let value = now.value(coordinate);
            range.map_or(0.0, |[low, high]| (value - value.clamp(low.into(), high.into())).powi(2))
        });
        squares.sum::<f64>().sqrt() as f32
    }

    /// On the second body, in N: the mean over the last step that it was awake, limits and motors included.
    pub fn force(&self) -> Vector {
        self.set.load(self.id.index())[0]
    }

    /// The torque on the second body about its anchor, averaged over the last step, in N m.
    pub fn torque(&self) -> Vector {
        self.set.load(self.id.index())[1]
    }

    /// What a custom joint keeps in [`Rows::state`](crate::Rows::state).
    pub fn state(&self) -> &'a [f64] {
        self.set.sparse.get(self.id.index() as usize).map_or(&[], |joint| &joint.state)
    }

    /// Whether it has broken. It then does nothing, but stays until it is removed or mended.
    pub fn is_broken(&self) -> bool {
        self.entry().broken
    }

    /// Whether it is switched on.
    pub fn is_enabled(&self) -> bool {
        self.entry().settings.enabled
    }

    /// Whether it lets its bodies collide.
    pub fn collides(&self) -> bool {
        self.entry().settings.collide
    }

    /// How it yields, unless it is rigid.
    pub fn softness(&self) -> Option<Softness> {
        self.entry().settings.softness
    }

    /// In N. It is infinite unless one was given.
    pub fn break_force(&self) -> f32 {
        self.entry().settings.strength[0]
    }

    /// In N m. It is infinite unless one was given.
    pub fn break_torque(&self) -> f32 {
        self.entry().settings.strength[1]
    }

    /// Its own number of sweeps, or 0 if the solver decides.
    pub fn iterations(&self) -> u32 {
        self.entry().settings.iterations
    }

    /// The number that was stored with it.
    pub fn user_data(&self) -> u64 {
        self.entry().settings.user_data
    }

    fn entry(&self) -> &'a Entry {
        &self.set.entries[self.id.index()]
    }

    /// There is nothing to read of a joint whose body was taken from under it.
    fn built_in(&self) -> Option<(&'a Kind, &'a JointConstraint)> {
        let Definition::BuiltIn(kind) = &self.entry().definition else { return None };
        let whole = self.bodies().iter().flatten().all(|&body| self.bodies.get(body).is_ok());
        whole.then(|| (kind, &self.set.joint_constraints[self.id.index() as usize]))
    }

    fn reading(&self) -> Option<Reading<'a>> {
        self.built_in().map(|(kind, constraint)| Reading::new(kind, constraint, self.bodies, 0.0))
    }

    fn value(&self, coordinate: Coordinate) -> f32 {
        self.reading().map_or(0.0, |now| now.value(coordinate) as f32)
    }

    fn rate(&self, coordinate: Coordinate) -> f32 {
        self.built_in()
            .map_or(0.0, |(kind, constraint)| readout::speed(kind, constraint, self.bodies, coordinate) as f32)
    }

    fn main(&self) -> Coordinate {
        match self.built_in().map_or(Coordinate::Distance, |(kind, _)| kind.main()) {
            Coordinate::Twist => self.angular()[0],
            other => other,
        }
    }

    pub(super) fn angular(&self) -> [Coordinate; 3] {
        self.built_in().map_or(Family::Axes, |(_, constraint)| Family::of(constraint.layout)).angles()
    }
}
