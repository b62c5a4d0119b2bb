//! A quick proof that two moving shapes stay apart: a plane that lies between them, or past each triangle, all the way.
//!
//! With each turn taken for a straight line, the gap along a fixed normal is the least of functions that are linear in
//! time, so it is least at the start or at the end. A turn by θ strays from that line by under θ² / 2 of its arm.

use glamx::{Mat3A, Vec3A, Vec4};
use physics_core::Vector;
use physics_core::internal::Portable;
use physics_core::math::offset;

use super::convex::Convex;
use super::solid::Solid;
use super::triangle::Triangle;
use crate::shape::Kind;
use crate::shape::convert::{axes_of, pack};
use crate::shape::mesh::Mesh;
use crate::shape::portable::PortableVector;
use crate::shape::wide::Vectors;
use crate::{Motion, Shape};

/// A path past a mesh is tried only up to this many outer radii.
const LONGEST_PATH: f32 = 4.0;

/// A solid and its motion.
struct Moving<'a> {
    solid: Convex<'a>,
    axes: Mat3A,
    /// Of its origin, with the turn taken for a straight line.
    travel: Vec3A,
    turn: Vec3A,
    /// How far the true motion may stray from that, in m.
    error: f32,
}

impl<'a> Moving<'a> {
    /// `view` turns the world's axes into those that it is to be in.
    #[inline(always)]
    fn new(shape: &'a Shape, motion: &Motion, view: Option<&Mat3A>) -> Option<Self> {
        let (solid, axes, centre) = (Convex::of(shape)?, axes_of(&motion.start.rotation), pack(motion.centre));
        let (travel, turn) = (pack(motion.travel), pack(motion.turn));
        let (axes, travel, turn) = view.map_or((axes, travel, turn), |&view| (view * axes, view * travel, view * turn));
        let arm = centre.length() + shape.outer_radius();
        let error = 0.5 * turn.length_squared() * (arm - solid.radius()) + 1e-5 * arm;
        Some(Self { solid, axes, travel: travel - turn.crossed(axes * centre), turn, error })
    }

    /// How low it lies along four normals from its origin, at the start and at the end.
    fn lowest(&self, normals: Vectors) -> [Vec4; 2] {
        let turned = normals + normals.cross(Vectors::splat(self.turn));
        let [start, end] = [normals, turned].map(|normals| self.solid.lowest(normals.seen_from(&self.axes)));
        [start, end + normals.along(self.travel)]
    }
}

/// Whether it can be shown so that the shapes stay more than `gap` m apart. A mesh has to be `b`.
pub(crate) fn stay_parted(a: &Shape, motion_a: &Motion, b: &Shape, motion_b: &Motion, gap: f32) -> bool {
    if let Kind::Mesh(mesh) = b.kind() {
        return motion_b.turn == Vector::zeros() && clears_mesh(a, motion_a, mesh, motion_b, gap);
    }
    let (Some(a), Some(b)) = (Moving::new(a, motion_a, None), Moving::new(b, motion_b, None)) else { return false };
    let between = pack(offset(motion_a.start.position, motion_b.start.position));
    let least =
        Vec4::splat(gap + a.error + b.error + 1e-5 * (between.length() + a.travel.length() + b.travel.length()));
    let sideways = between.reject_from(b.travel - a.travel);
    [(&a, between), (&b, sideways)].into_iter().any(|(Moving { axes, .. }, fourth)| {
        let normals = Vectors::new([axes.x_axis, axes.y_axis, axes.z_axis, fourth.normalize_or(axes.x_axis)]);
        let heights = normals.along(between);
        let normals = normals * Vec4::select(heights.cmplt(Vec4::ZERO), Vec4::NEG_ONE, Vec4::ONE);
        let (of_a, of_b) = (a.lowest(normals * Vec4::NEG_ONE), b.lowest(normals));
        (heights.abs() + (of_a[0] + of_b[0]).min(of_a[1] + of_b[1])).cmpgt(least).any()
    })
}

/// Tries each triangle's own plane, and one that leans out over each of its edges.
fn clears_mesh(shape: &Shape, motion: &Motion, mesh: &Mesh, of_mesh: &Motion, gap: f32) -> bool {
    let view = axes_of(&of_mesh.start.rotation).transpose();
    let moving = Moving::new(shape, &Motion { travel: motion.travel - of_mesh.travel, ..*motion }, Some(&view));
    // The box around a long path would hold far more triangles than a sweep looks at.
    let Some(moving) = moving.filter(|it| it.travel.length() + it.error < LONGEST_PATH * shape.outer_radius()) else {
        return false;
    };
    let origin = view * pack(offset(of_mesh.start.position, motion.start.position));
    let error = moving.error + 1e-6 * (origin.length() + mesh.bounds().size().max_element());
    let world = Vectors::new([Vec3A::X, Vec3A::Y, Vec3A::Z, Vec3A::Z]);
    let [below, above] = [world, world * Vec4::NEG_ONE].map(|normals| {
        let [start, end] = moving.lowest(normals);
        Vec3A::from_vec4(start.min(end)) - (error + gap.max(0.0))
    });
    let mut is_clear = true;
    mesh.triangles_in(origin + below, origin - above, |index| {
        is_clear = is_clear && {
            let facet = mesh.facet(index);
            let triangle = Triangle::new(facet.corners().map(|corner| corner - origin), facet.normal.into());
            let (up, [sides]) = (triangle.normal * -triangle.offset.sign(), triangle.side_planes);
            let normals =
                sides.normals * Vec4::new(0.6, 0.6, 0.6, 0.0) + Vectors::splat(up) * Vec4::new(0.8, 0.8, 0.8, 1.0);
            let [start, end] = moving.lowest(normals);
            (start.min(end) + triangle.lowest(normals * Vec4::NEG_ONE)).cmpgt(Vec4::splat(gap + error)).any()
        };
    });
    is_clear
}
