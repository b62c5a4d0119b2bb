//! The mass of shapes and of links.

use std::f64::consts::PI;

use physics_core::MassProperties;
use physics_core::internal::Portable;
use physics_core::nalgebra::{DMatrix, Matrix3, SymmetricEigen};
use physics_mesh::Mesh;

use super::{Form, Frame, JointKind, Link, Model, Vector, frame_at};

/// A mass in kg, its centre and principal axes, and its moments about those in kg m².
#[derive(Clone, Copy)]
pub(super) struct Lump {
    pub mass: f64,
    pub frame: Frame,
    pub moments: Vector,
}

/// How a mesh is filled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Filling {
    /// Every face counts as facing out, as in MuJoCo's `legacy`. That overstates a concave mesh.
    Outward,
    Exact,
    Shell,
}

impl Lump {
    pub fn of_tensor(mass: f64, centre: Vector, tensor: Matrix3<f64>) -> Self {
        let scale = tensor.amax();
        let is_skew = tensor.m12.abs().max(tensor.m13.abs()).max(tensor.m23.abs()) > 1e-14 * scale;
        let eigen = (is_skew && scale.is_finite()).then(|| SymmetricEigen::try_new(tensor / scale, f64::EPSILON, 200));
        let Some(SymmetricEigen { eigenvectors: axes, eigenvalues }) = eigen.flatten() else {
            return Self { mass, frame: Frame::from(centre), moments: tensor.diagonal() };
        };
        Self {
            mass,
            frame: frame_at(centre, axes.column(0).into(), axes.column(1).into()),
            moments: eigenvalues * scale,
        }
    }

    /// Of a solid with a density of 1 kg/m³. A hull is taken for the box about it.
    pub fn of_form(form: &Form) -> Self {
        let across = |half: Vector| half.map(|own| half.norm_squared() - own * own);
        let (mass, spread) = match *form {
            Form::Plane => (0.0, Vector::zeros()),
            Form::Sphere(radius) => return Self::of_form(&Form::Ellipsoid(Vector::repeat(radius))),
            Form::Ellipsoid(radii) => (4.0 / 3.0 * PI * radii.product(), across(radii) / 5.0),
            Form::Box(half) => (8.0 * half.product(), across(half) / 3.0),
            Form::Cylinder([r, h]) => {
                let side = r * r / 4.0 + h * h / 3.0;
                (2.0 * PI * r * r * h, Vector::new(side, side, r * r / 2.0))
            }
            Form::Capsule([r, h]) => {
                let [tube, caps] = [Form::Cylinder([r, h]), Form::Sphere(r)].map(|part| Self::of_form(&part));
                let shift = caps.mass * h * (h + 0.75 * r);
                let moments = tube.moments + caps.moments + Vector::new(shift, shift, 0.0);
                return Self { mass: tube.mass + caps.mass, moments, ..tube };
            }
            Form::Hull(ref points) => {
                let corners = points.iter().map(|point| (point.cast::<f64>(), point.cast::<f64>()));
                let (low, high) = corners.reduce(|a, b| (a.0.inf(&b.0), a.1.sup(&b.1))).unwrap_or_default();
                return Self::of_form(&Form::Box((high - low) / 2.0)).placed(&Frame::from((low + high) / 2.0));
            }
        };
        Self { mass, frame: Frame::identity(), moments: spread * mass }
    }

    /// With a density of 1, as a sum over the tetrahedra from a centre to each face, or over the faces themselves.
    pub fn of_mesh(mesh: &Mesh, filling: Filling) -> Self {
        let faces =
            || mesh.triangles.iter().map(|face| face.map(|corner| mesh.vertices[corner as usize].cast::<f64>()));
        let weight = |[a, b, c]: [Vector; 3], filling| match filling {
            Filling::Shell => (b - a).cross(&(c - a)).norm() / 2.0,
            Filling::Exact => a.dot(&b.cross(&c)) / 6.0,
            Filling::Outward => a.dot(&b.cross(&c)).abs() / 6.0,
        };
        let corners = |filling| if filling == Filling::Shell { 3.0 } else { 4.0 };
        let centre_from = |origin: Vector, filling| {
            let terms = faces().map(|face| face.map(|corner| corner - origin));
            let (mass, moment) = terms.fold((0.0, Vector::zeros()), |(mass, moment), face @ [a, b, c]| {
                (mass + weight(face, filling), moment + (a + b + c) * (weight(face, filling) / corners(filling)))
            });
            if mass == 0.0 { origin } else { origin + moment / mass }
        };
        let centre = centre_from(centre_from(Vector::zeros(), Filling::Shell), filling);
        let (mut mass, mut second) = (0.0, Matrix3::zeros());
        for face @ [a, b, c] in faces().map(|face| face.map(|corner| corner - centre)) {
            let products: Matrix3<f64> = [a, b, c, a + b + c].iter().map(|point| point * point.transpose()).sum();
            mass += weight(face, filling);
            second += products * (weight(face, filling) / (corners(filling) * (corners(filling) + 1.0)));
        }
        Self::of_tensor(mass.abs(), centre, (Matrix3::identity() * second.trace() - second) * mass.sign())
    }

    pub fn with_mass(self, mass: f64) -> Self {
        Self { mass, moments: self.moments * if self.mass > 0.0 { mass / self.mass } else { 0.0 }, ..self }
    }

    pub fn placed(self, frame: &Frame) -> Self {
        Self { frame: frame * self.frame, ..self }
    }

    /// A lone one keeps its axes, which its moments might not tell apart.
    pub fn sum(parts: &[Self]) -> Self {
        if let [only] = parts {
            return *only;
        }
        let whole: MassProperties = parts.iter().map(Self::properties).sum();
        Self::of_tensor(whole.mass(), whole.centre(), whole.inertia())
    }

    fn properties(&self) -> MassProperties {
        let axes = self.frame.rotation.to_rotation_matrix().into_inner();
        let tensor = axes * Matrix3::from_diagonal(&self.moments) * axes.transpose();
        MassProperties::new(self.mass, self.frame.translation.vector, tensor)
    }
}

impl Link {
    /// Its mass, centre and inertia, seen from a frame in which its own lies at `frame`.
    pub fn mass_properties(&self, frame: &Frame) -> MassProperties {
        Lump { mass: self.mass, frame: self.inertial_frame, moments: self.moments }.placed(frame).properties()
    }

    pub(super) fn set_mass(&mut self, lump: Lump) {
        (self.mass, self.inertial_frame, self.moments) = (lump.mass, lump.frame, lump.moments);
    }
}

impl Model {
    /// Whether a link is `root`, or lies below it.
    pub fn descends(&self, mut link: usize, root: usize) -> bool {
        while link > root {
            link = self.links[link].parent.min(link - 1);
        }
        link == root
    }

    /// The joints' mass matrix at the rest positions: the sum over the links of `Jᵀ M J`, and the armatures.
    pub(super) fn mass_matrix(&self) -> DMatrix<f64> {
        let (frames, mut freedoms) = (self.rest_frames(), Vec::new());
        for joint in &self.joints {
            let (frame, count) = (frames[joint.link], joint.kind.velocities());
            let anchor = if joint.kind == JointKind::Free {
                frame.translation.vector
            } else {
                (frame * Frame::from(joint.anchor)).translation.vector
            };
            for number in 0..count {
                let axis = frame * if count == 1 { joint.axis } else { Vector::ith(number % 3, 1.0) };
                let slides = joint.kind == JointKind::Slide || (joint.kind == JointKind::Free && number < 3);
                // The velocity that it gives the origin, and the spin.
                freedoms.push((joint, if slides { [axis, Vector::zeros()] } else { [anchor.cross(&axis), axis] }));
            }
        }
        let mut matrix =
            DMatrix::from_fn(freedoms.len(), freedoms.len(), |i, j| if i == j { freedoms[i].0.armature } else { 0.0 });
        for (index, link) in self.links.iter().enumerate() {
            let mass = link.mass_properties(&frames[index]);
            let moving = freedoms.iter().enumerate().filter(|(_, (joint, _))| self.descends(index, joint.link));
            let moving = Vec::from_iter(
                moving.map(|(i, (_, [velocity, spin]))| (i, velocity + spin.cross(&mass.centre()), spin)),
            );
            for (i, velocity, spin) in &moving {
                for (j, other, other_spin) in &moving {
                    matrix[(*i, *j)] += mass.mass() * velocity.dot(other) + spin.dot(&(mass.inertia() * *other_spin));
                }
            }
        }
        matrix
    }
}
