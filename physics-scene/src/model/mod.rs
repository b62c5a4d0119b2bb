//! A robot as a URDF or MJCF file gives it: a tree of links, and what acts in its joints.
//!
//! Both formats become one [`Model`], which is plain data in the file's own axes and with its own names. Items refer to
//! one another by their places in its lists. Units are SI, and angles are radians.
//!
//! ```
//! use physics_scene::Model;
//!
//! let text = r#"
//!     <mujoco>
//!       <worldbody>
//!         <body name="arm" pos="0 0 1">
//!           <joint name="shoulder" axis="0 1 0" range="-90 90"/>
//!           <geom type="capsule" fromto="0 0 0 0.5 0 0" size="0.02" mass="1.5"/>
//!         </body>
//!       </worldbody>
//!       <actuator><position joint="shoulder" kp="40"/></actuator>
//!     </mujoco>"#;
//! let model = Model::parse("arm", text)?;
//! assert_eq!(model.links[1].mass, 1.5);
//! assert_eq!((model.position_count(), model.actuators.len()), (1, 1));
//! # Ok::<(), physics_scene::SceneError>(())
//! ```

mod check;
mod drives;
mod frames;
mod inertia;
mod mjcf;
mod parts;
mod sensor;
mod tag;
mod urdf;

use std::path::{Path, PathBuf};

use physics_core::keep::Keep;
use physics_core::nalgebra::{Isometry3, UnitQuaternion, Vector3};

pub use self::drives::{Actuator, Dynamics, Equality, Keyframe, Length, Tendon, Transmission};
#[doc(hidden)]
pub use self::frames::{frame_at, turn_about};
pub use self::parts::{Form, Geom, Joint, JointKind, Link, Pair, Site, Surface};
pub use self::sensor::{Quantity, Sensor, Source};
use self::tag::Files;
use crate::error::{Result, SceneError, brief};

/// A point or a direction.
pub type Vector = Vector3<f64>;
/// An attitude.
pub type Rotation = UnitQuaternion<f64>;
/// One frame inside another.
pub type Frame = Isometry3<f64>;

/// A robot, or a whole scene of jointed things.
///
/// Its *positions* are one flat list, in the order of the joints: one number for a hinge or a slide, a quaternion with
/// `w` first for a ball, and a point and such a quaternion for a free joint. Its *velocities* have 1, 3 and 6. Spins
/// are in the link's own axes. All that is as in MuJoCo's `qpos` and `qvel`.
#[derive(Clone, Debug, Default, PartialEq, Keep)]
#[non_exhaustive]
pub struct Model {
    /// The name that the file gives it.
    pub name: String,
    /// The step that it was made for, in s.
    pub time_step: f64,
    /// In m/s².
    pub gravity: Vector,
    /// What a magnetometer reads, in the model's axes.
    pub magnetic_field: Vector,
    /// Of the fluid about it, in kg/m³.
    pub density: f64,
    /// Of that fluid, in Pa s.
    pub viscosity: f64,
    /// That fluid's velocity, in m/s.
    pub wind: Vector,
    /// Whether a link touches its parent, if that moves too.
    pub parent_collision: bool,
    /// Each after its parent. The first is the fixed frame, which is named `worldbody`.
    pub links: Vec<Link>,
    /// In the order of their links. Those of one link act in series.
    pub joints: Vec<Joint>,
    /// The shapes that collide.
    pub geoms: Vec<Geom>,
    /// Named frames on links.
    pub sites: Vec<Site>,
    /// Sums of joints' positions.
    pub tendons: Vec<Tendon>,
    /// One for each control.
    pub actuators: Vec<Actuator>,
    /// What is held beside the tree's own joints.
    pub equalities: Vec<Equality>,
    /// Geoms that touch whatever the filters say.
    pub pairs: Vec<Pair>,
    /// Links that never touch.
    pub exclusions: Vec<[usize; 2]>,
    /// In the order of their readings.
    pub sensors: Vec<Sensor>,
    /// Named states.
    pub keyframes: Vec<Keyframe>,
    /// The sensors that were left out, as they are not supported. They would not change the motion.
    pub left_out: Vec<String>,
    /// Every file that was read for it.
    #[keep(derived)]
    pub files: Vec<PathBuf>,
}

impl Model {
    /// Whether a file's name ends in `.urdf`, `.xml` or `.mjcf`, in capitals or not.
    pub fn is_named_by(path: impl AsRef<Path>) -> bool {
        let extension = path.as_ref().extension().unwrap_or_default();
        ["urdf", "xml", "mjcf"].iter().any(|own| extension.eq_ignore_ascii_case(own))
    }

    /// Reads a URDF or MJCF file, with the files that it includes and the meshes that collide or give a mass.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &[])
    }

    /// The same, with the folder of each package that `package://` paths name. One that is not listed is looked for in
    /// the folders about the file.
    pub fn load_with(path: impl AsRef<Path>, packages: &[(String, PathBuf)]) -> Result<Self> {
        let mut files = Files::new(path.as_ref().parent().unwrap_or("".as_ref()), packages);
        let root = files.read(path.as_ref())?;
        Self::of(root, files)
    }

    /// Reads text, or the bytes of a file. Errors call it `name`. Other files are found from the current folder.
    pub fn parse(name: &str, content: impl AsRef<[u8]>) -> Result<Self> {
        let mut files = Files::new("".as_ref(), &[]);
        let root = files.parse(name, content.as_ref())?;
        Self::of(root, files)
    }

    fn of(mut root: physics_mesh::xml::Element, mut files: Files) -> Result<Self> {
        let mut model = match root.name.as_str() {
            "robot" => urdf::read(files.tag(&root))?,
            "mujoco" => {
                mjcf::include(&mut root, &mut files, 0)?;
                mjcf::read(files.tag(&root))?
            }
            _ => return Err(files.tag(&root).error("a model's root must be <robot> or <mujoco>")),
        };
        model.validate().map_err(|error| SceneError::in_file(files.name(0), None, error))?;
        model.files = files.into_paths();
        Ok(model)
    }

    /// How many numbers its positions have.
    pub fn position_count(&self) -> usize {
        self.joints.iter().map(|joint| joint.kind.positions()).sum()
    }

    /// How many numbers its velocities and its forces have.
    pub fn velocity_count(&self) -> usize {
        self.joints.iter().map(|joint| joint.kind.velocities()).sum()
    }

    /// For each joint, where its numbers begin among the positions and among the velocities.
    pub fn addresses(&self) -> Vec<[usize; 2]> {
        let next = |at: &mut [usize; 2], joint: &Joint| {
            Some(std::mem::replace(at, [at[0] + joint.kind.positions(), at[1] + joint.kind.velocities()]))
        };
        self.joints.iter().scan([0, 0], next).collect()
    }

    /// The positions at which every link lies as the file places it.
    pub fn rest_positions(&self) -> Vec<f64> {
        let (frames, mut positions) = (self.rest_frames(), Vec::new());
        for joint in &self.joints {
            let (at, turn) = (frames[joint.link].translation, frames[joint.link].rotation);
            match joint.kind {
                JointKind::Free => positions.extend([at.x, at.y, at.z, turn.w, turn.i, turn.j, turn.k]),
                JointKind::Ball => positions.extend([1.0, 0.0, 0.0, 0.0]),
                JointKind::Hinge | JointKind::Slide => positions.push(joint.reference),
            }
        }
        positions
    }

    /// The positions that a robot starts at: those at rest, but with each joint within its range, and where an
    /// equality holds it.
    pub fn start_positions(&self) -> Vec<f64> {
        let (mut positions, addresses) = (self.rest_positions(), self.addresses());
        for (joint, [at, _]) in self.joints.iter().zip(&addresses) {
            joint.range.into_iter().for_each(|[low, high]| positions[*at] = positions[*at].max(low).min(high));
        }
        for equality in &self.equalities {
            let &Equality::Follow { follower: Length::Joint(follower), leader, coefficients, is_active: true, .. } =
                equality
            else {
                continue;
            };
            let lead = match leader {
                Some(Length::Joint(leader)) => positions[addresses[leader][0]] - self.joints[leader].reference,
                _ => 0.0,
            };
            positions[addresses[follower][0]] =
                self.joints[follower].reference + coefficients.iter().rfold(0.0, |sum, it| sum * lead + it);
        }
        positions
    }

    /// Where each link lies in the model's frame at the rest positions.
    pub fn rest_frames(&self) -> Vec<Frame> {
        let mut frames: Vec<Frame> = Vec::new();
        for link in &self.links {
            frames.push(frames.get(link.parent).map_or(link.frame, |parent| parent * link.frame));
        }
        frames
    }

    /// The keyframe with this name.
    pub fn keyframe(&self, name: &str) -> Option<&Keyframe> {
        self.keyframes.iter().find(|keyframe| keyframe.name == name)
    }

    /// Sets its first link free, which a URDF file leaves fixed, with that link's origin `height` m up the z axis.
    pub fn floating(mut self, height: f64) -> Result<Self> {
        let is_jointed = self.joints.iter().any(|joint| joint.link == 1);
        if self.links.len() < 2 || is_jointed || !self.keyframes.is_empty() {
            let reason = "only a model whose first link is fixed, and that has no keyframes, can be set floating";
            return Err(SceneError::in_file(&brief(&self.name), None, reason));
        }
        self.links[1].frame.translation.z += height;
        self.joints.insert(0, Joint::new(format!("{}_free", self.links[1].name), 1, JointKind::Free));
        let lengths = self.equalities.iter_mut().filter_map(|equality| match equality {
            Equality::Follow { follower, leader, .. } => Some([Some(follower), leader.as_mut()]),
            _ => None,
        });
        let driven = self.actuators.iter_mut().filter_map(|actuator| match &mut actuator.transmission {
            Transmission::Length(length) => Some(length),
            Transmission::Site(_) => None,
        });
        for length in lengths.flatten().flatten().chain(driven) {
            if let Length::Joint(joint) = length {
                *joint += 1;
            }
        }
        self.tendons.iter_mut().flat_map(|tendon| &mut tendon.terms).for_each(|(joint, _)| *joint += 1);
        for sensor in &mut self.sensors {
            if let Source::Joint(joint) = &mut sensor.source {
                *joint += 1;
            }
        }
        Ok(self)
    }

    /// Turns each actuator of a hinge or a slide into a servo, whose control is the position to reach. It keeps its cap
    /// on the force. `stiffness` is in N/m or N m/rad, and `damping` in N s/m or N m s.
    #[must_use]
    pub fn with_servos(mut self, stiffness: f64, damping: f64) -> Self {
        for actuator in &mut self.actuators {
            let Transmission::Length(Length::Joint(index)) = actuator.transmission else { continue };
            let Some(joint) = self.joints.get(index).filter(|joint| joint.kind.velocities() == 1) else { continue };
            let scaled =
                |range: [f64; 2], by: f64| [(range[0] * by).min(range[1] * by), (range[0] * by).max(range[1] * by)];
            let controls = actuator.control_range.filter(|_| actuator.bias == [0.0; 3]);
            let forces = actuator.force_range.or(controls.map(|range| scaled(range, actuator.gain[0])));
            *actuator = Actuator {
                gain: [stiffness, 0.0, 0.0],
                bias: [0.0, -stiffness, -damping],
                control_range: joint.range,
                force_range: forces.map(|range| scaled(range, actuator.gear[0])),
                ..Actuator::new(std::mem::take(&mut actuator.name), actuator.transmission)
            };
        }
        self
    }

    /// Lets all its geoms touch one another, but for those of a link and its parent. A URDF file's do not.
    #[must_use]
    pub fn with_self_collision(mut self) -> Self {
        self.geoms.iter_mut().for_each(|geom| (geom.kind, geom.affinity) = (geom.kind | 1, geom.affinity | 1));
        self
    }

    /// Adds the plane z = 0, with this coefficient of friction. It touches every geom that has a kind or an affinity.
    #[must_use]
    pub fn with_floor(mut self, friction: f64) -> Self {
        let surface = Surface { friction: [friction, 0.005, 0.0001], ..Surface::default() };
        let floor = Geom::new("floor".into(), 0, Frame::identity(), Form::Plane);
        self.geoms.push(Geom { kind: u32::MAX, affinity: u32::MAX, surface, ..floor });
        self
    }

    /// All of it, meshes included, for another process or a later release.
    pub fn to_bytes(&self) -> physics_core::Result<Vec<u8>> {
        physics_core::keep::to_bytes(self)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> physics_core::Result<Self> {
        physics_core::keep::from_bytes(bytes).and_then(|model: Self| model.validate().map(|()| model))
    }

    /// With only the fixed frame, and MuJoCo's defaults.
    fn empty(name: &str) -> Self {
        Self {
            name: name.into(),
            time_step: 0.002,
            gravity: Vector::new(0.0, 0.0, -9.81),
            magnetic_field: Vector::new(0.0, -0.5, 0.0),
            links: vec![Link::new("worldbody".into(), 0, Frame::identity())],
            ..Self::default()
        }
    }
}
