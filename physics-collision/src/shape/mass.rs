//! Mass properties, summed in `f64`.

use std::collections::HashSet;
use std::f64::consts::PI;

use nalgebra::{Matrix3, Vector3};
use physics_core::internal::Portable;
use physics_core::{MassProperties, Vector};

use super::compound::Compound;
use super::convert::{from_glam, unpack};
use super::mesh::Mesh;
use super::mesh::weld::connected;
use super::{Kind, Shape};

impl Shape {
    /// The mass, centre and inertia of the shape as a solid of `density` kg/m³.
    ///
    /// A plane, a heightfield and an open mesh have none. Where a compound's parts overlap, each counts.
    pub fn mass_properties(&self, density: f32) -> Option<MassProperties> {
        let unit = self.at_unit_density()?;
        Some(unit.with_mass(unit.mass() * f64::from(density)))
    }

    /// A compound's mass at unit density, if that is not the sum of its parts'.
    #[doc(hidden)]
    pub fn own_mass(&self) -> Option<MassProperties> {
        let Kind::Compound(compound) = self.kind() else { return None };
        if let Compound::Listed { mass, .. } = **compound { mass } else { None }
    }

    /// Why the shape has no mass, in words that follow "has no volume:".
    #[doc(hidden)]
    pub fn why_no_volume(&self) -> Option<String> {
        let Kind::Mesh(mesh) = self.kind() else { return self.is_plane().then(|| "it is a plane".into()) };
        let Mesh::Indexed(mesh) = &**mesh else { return Some("it is a heightfield".into()) };
        let Some(hole) = &mesh.hole else {
            return self.at_unit_density().is_none().then(|| "its mesh is flat or two-sided".into());
        };
        let (count, at) = (hole.edges.len(), <[f32; 3]>::from(mesh.vertices[hole.edges[0][0] as usize]));
        Some(format!("its mesh is open, with a hole of {count} edges at {at:?}"))
    }

    pub(super) fn at_unit_density(&self) -> Option<MassProperties> {
        match *self.kind() {
            Kind::Round { radius, half_height } => {
                let (r, h) = (f64::from(radius), f64::from(half_height));
                let (tube, caps) = (2.0 * PI * r * r * h, 4.0 / 3.0 * PI * r * r * r);
                let across = tube * (r * r / 4.0 + h * h / 3.0) + caps * (0.4 * r * r + h * h + 0.75 * h * r);
                Some(revolved(tube + caps, 0.0, (0.5 * tube + 0.4 * caps) * r * r, across))
            }
            Kind::Cuboid { half } => {
                let half = unpack(half).cast::<f64>();
                let volume = 8.0 * half.product();
                let spread = half.component_mul(&half) * (volume / 3.0);
                Some(MassProperties::from_moments(volume, spread.yxx() + spread.zzy()))
            }
            Kind::Cylinder { radius, half_height } => {
                let (r, h) = (f64::from(radius), f64::from(half_height));
                let volume = 2.0 * PI * r * r * h;
                Some(revolved(volume, 0.0, volume * r * r / 2.0, volume * (r * r / 4.0 + h * h / 3.0)))
            }
            Kind::Cone { radius, half_height } => {
                let (r, h) = (f64::from(radius), f64::from(half_height));
                let volume = 2.0 / 3.0 * PI * r * r * h;
                Some(revolved(volume, -h / 2.0, 0.3 * volume * r * r, 0.15 * volume * (r * r + h * h)))
            }
            Kind::Hull(ref hull) => enclosed(&hull.points, hull.triangles.iter().copied()),
            Kind::Mesh(ref mesh) => match &**mesh {
                Mesh::Indexed(mesh) if mesh.hole.is_none() => solid(&mesh.vertices, mesh.welded.iter().copied()),
                _ => None,
            },
            Kind::Plane => None,
            Kind::Compound(ref compound) => Some(match &**compound {
                Compound::Listed { parts, mass } => mass.unwrap_or_else(|| parts.mass()),
                Compound::Voxels(voxels) => voxels.mass,
            })
            .filter(|whole| whole.mass() > 0.0),
            Kind::Other(ref shape) => {
                let given = shape.mass_properties(1.0);
                let inertia = Matrix3::from(given.reconstruct_inertia_matrix().to_cols_array_2d()).cast();
                (given.mass() > 0.0)
                    .then(|| MassProperties::new(given.mass().into(), from_glam(given.local_com), inertia))
            }
        }
    }
}

fn revolved(volume: f64, centre: f64, about_axis: f64, across: f64) -> MassProperties {
    MassProperties::new(volume, [0.0, centre, 0.0], Matrix3::from_diagonal(&Vector3::new(across, about_axis, across)))
}

/// The mass of a solid after it is stretched along the axes, at the same density.
pub(super) fn stretched(mass: MassProperties, scale: Vector) -> MassProperties {
    let (map, gain) = (Matrix3::from_diagonal(&scale.cast::<f64>()), scale.cast::<f64>().product().abs());
    // The covariance C = tr(I)/2 − I transforms as a tensor, and I = tr(C) − C.
    let spread = map * (Matrix3::identity() * (mass.inertia().trace() / 2.0) - mass.inertia()) * map * gain;
    MassProperties::new(mass.mass() * gain, map * mass.centre(), Matrix3::identity() * spread.trace() - spread)
}

/// The solid within a closed mesh. A repeated triangle counts once. A surface that faces against the largest is a cavity if
/// it lies within another, and otherwise a mirrored part.
pub(super) fn solid(vertices: &[Vector], triangles: impl Iterator<Item = [u32; 3]>) -> Option<MassProperties> {
    let mut seen = HashSet::new();
    let is_new = |&[a, b, c]: &[u32; 3]| seen.insert([a, b, c].min([b, c, a]).min([c, a, b]));
    let mut shells = connected(vertices.len(), &Vec::from_iter(triangles.filter(is_new)));
    let from = |origin: u32, triangle: &[u32; 3]| {
        triangle.map(|vertex| vertices[vertex as usize].cast::<f64>() - vertices[origin as usize].cast())
    };
    let volume_of = |shell: &Vec<[u32; 3]>| -> f64 {
        shell.iter().map(|triangle| from(shell[0][0], triangle)).map(|[a, b, c]| a.dot(&b.cross(&c))).sum()
    };
    let volumes = Vec::from_iter(shells.iter().map(volume_of));
    let largest = volumes.iter().copied().max_by(|a, b| a.abs().order(&b.abs()))?;
    let (with, against): (Vec<_>, Vec<_>) = (0..shells.len()).partition(|&shell| volumes[shell] * largest >= 0.0);
    for shell in against {
        // Seen from within, a closed surface fills a solid angle of 4π (Van Oosterom and Strackee 1983).
        let half_angle = |[a, b, c]: [Vector3<f64>; 3]| {
            let [p, q, r] = [a.norm(), b.norm(), c.norm()];
            f64::angle_of(a.dot(&b.cross(&c)), p * q * r + a.dot(&b) * r + b.dot(&c) * p + c.dot(&a) * q)
        };
        let around = with.iter().flat_map(|&other| &shells[other]);
        if around.map(|triangle| half_angle(from(shells[shell][0][0], triangle))).sum::<f64>().abs() < PI {
            shells[shell].iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
    }
    enclosed(vertices, shells.into_iter().flatten())
}

/// Sums signed tetrahedra from one vertex to each triangle, so a surface that is inside out gives the same.
pub(super) fn enclosed(vertices: &[Vector], triangles: impl Iterator<Item = [u32; 3]>) -> Option<MassProperties> {
    let mut triangles = triangles.peekable();
    let apex = vertices[triangles.peek()?[0] as usize].cast::<f64>();
    let (mut volume, mut unsigned, mut moment, mut spread) = (0.0, 0.0, Vector3::zeros(), Matrix3::zeros());
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| vertices[vertex as usize].cast::<f64>() - apex);
        let (part, sum) = (a.dot(&b.cross(&c)) / 6.0, a + b + c);
        volume += part;
        unsigned += a.norm() * b.norm() * c.norm();
        moment += sum * (part / 4.0);
        spread += [a, b, c, sum].map(|v| v * v.transpose()).iter().sum::<Matrix3<f64>>() * (part / 20.0);
    }
    if volume.abs() <= 1e-14 * unsigned {
        return None;
    }
    let centre = moment / volume;
    let spread = (spread - centre * centre.transpose() * volume) * volume.sign();
    Some(MassProperties::new(volume.abs(), centre + apex, Matrix3::identity() * spread.trace() - spread))
}
