//! Scaled and mirrored copies of shapes.

use std::f32::consts::PI;

use nalgebra::{Matrix3, Quaternion};
use parry3d::shape::SharedShape;
use physics_core::internal::{Check, Portable};
use physics_core::math::rotation_by;
use physics_core::{Error, IntoVector, LocalPose, Result, Rotation, Vector};

use super::convert::to_glam;
use super::mass::stretched;
use super::tessellate::SEGMENTS;
use super::{Geometry, Shape};

impl Shape {
    /// A copy that is stretched along its own axes. A negative factor mirrors, and zero is an error.
    ///
    /// A round shape that would no longer be round, such as a stretched sphere, becomes the hull of its
    /// [`triangles`](Self::triangles).
    pub fn scaled(&self, scale: impl IntoVector) -> Result<Self> {
        let check = Check("shape");
        let scale = check.vector("scale", scale.into_vector())?;
        let size = scale.abs();
        check.that(size.min() > 0.0, "scale", <[f32; 3]>::from(scale), "three numbers that are not zero")?;
        if scale == Vector::repeat(1.0) {
            return Ok(self.clone());
        }
        let alike = |a: f32, b: f32| (a - b).abs() <= 1e-5 * a;
        let stays_round = alike(size.x, size.z);
        let is_even = stays_round && alike(size.x, size.y);
        let scaled = match self.geometry() {
            Geometry::Sphere { radius } if is_even => Self::sphere(radius * size.x),
            Geometry::Capsule { radius, height } if is_even => Self::capsule(radius * size.x, height * size.y),
            Geometry::Cylinder { radius, height } if stays_round => Self::cylinder(radius * size.x, height * size.y),
            Geometry::Cone { radius, height } if stays_round => {
                let cone = Self::cone(radius * size.x, height * size.y)?;
                if scale.y > 0.0 {
                    return Ok(cone);
                }
                Self::compound([(LocalPose::from_parts(Vector::zeros().into(), rotation_by([PI, 0.0, 0.0])), cone)])
            }
            Geometry::Cuboid { size: edges } => Self::cuboid(edges.component_mul(&size)),
            Geometry::Plane => {
                check.that(scale.y > 0.0, "scale", scale.y, "above zero along a plane's normal").map(|_| self.clone())
            }
            Geometry::Heightfield { mut heights, size } if scale.x > 0.0 && scale.z > 0.0 => {
                heights.iter_mut().flatten().for_each(|height| *height *= scale.y);
                Self::heightfield(heights, [size[0] * scale.x, size[1] * scale.z])
            }
            Geometry::Mesh { .. } | Geometry::Heightfield { .. } => {
                let (vertices, mut triangles) = self.triangles();
                if scale.map(f32::sign).product() < 0.0 {
                    triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
                }
                Self::mesh(vertices.iter().map(|vertex| vertex.component_mul(&scale)), triangles)
            }
            Geometry::Compound { parts } => {
                let parts = parts.iter().map(|(pose, part)| scaled_part(pose, part, scale));
                let scaled = Self::compound(parts.collect::<Result<Vec<_>>>()?)?;
                self.own_mass().map_or(Ok(scaled.clone()), |mass| scaled.with_own_mass(stretched(mass, scale)))
            }
            Geometry::Voxels { voxels } => Self::voxels(&voxels.scaled(scale)?),
            Geometry::Other => match self.as_parry().scale_dyn(to_glam(scale), SEGMENTS) {
                Some(shape) => Self::from_parry(SharedShape(shape.into())),
                None => {
                    Err(Error::invalid("parry shape", "scale", <[f32; 3]>::from(scale), "one that parry can apply"))
                }
            },
            _ => self.sheared(&Matrix3::from_diagonal(&scale)),
        }?;
        if self.0.materials.is_empty() { Ok(scaled) } else { scaled.with_material_indices(self.0.materials.clone()) }
    }

    fn sheared(&self, map: &Matrix3<f32>) -> Result<Self> {
        Self::hull(self.triangles().0.iter().map(|vertex| map * vertex))
    }
}

fn scaled_part(pose: &LocalPose, part: &Shape, scale: Vector) -> Result<(LocalPose, Shape)> {
    // Mirroring the rotation too leaves a plain mirror for the part, where the scale is even.
    let signs = scale.map(f32::sign);
    let axis = pose.rotation.imag().component_mul(&signs) * signs.product();
    let rotation = Rotation::new_unchecked(Quaternion::from_parts(pose.rotation.w, axis));
    let back = rotation.inverse().to_rotation_matrix();
    let map = back * Matrix3::from_diagonal(&scale) * pose.rotation.to_rotation_matrix();
    let shear = (map - Matrix3::from_diagonal(&map.diagonal())).amax();
    let part = if shear <= 1e-5 * scale.amax() { part.scaled(map.diagonal()) } else { part.sheared(&map) }?;
    Ok((LocalPose::from_parts(pose.translation.vector.component_mul(&scale).into(), rotation), part))
}
