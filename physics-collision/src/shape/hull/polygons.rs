//! From a hull's triangles to its faces, which are convex polygons.

use std::collections::BTreeMap;

use glamx::{DVec3, Vec3A};
use physics_core::internal::Portable;

use super::quickhull::Triangulation;
use crate::shape::mesh::sides;

/// Each triangle's face, and each face's normal. A face grows from its largest triangle, whose plane is the surest.
pub(super) fn merge_coplanar(
    points: &[DVec3],
    surface: &Triangulation,
    owners: &BTreeMap<[u32; 2], usize>,
) -> (Vec<usize>, Vec<Vec3A>) {
    let Triangulation { triangles, areas, size, thickness, .. } = surface;
    let corners = |triangle: usize| triangles[triangle].map(|vertex| points[vertex as usize]);
    let mut order: Vec<usize> = (0..triangles.len()).collect();
    order.sort_by(|&a, &b| areas[b].length_squared().order(&areas[a].length_squared()));
    // The round-off of `f32`, but never so much that a foil's two sides become one face.
    let tolerance = (2e-6 * size + 2e-7 * points[0].length()).min(0.05 * thickness);
    let (mut face_of, mut normals) = (vec![usize::MAX; triangles.len()], Vec::new());
    for seed in order {
        if face_of[seed] != usize::MAX {
            continue;
        }
        let (normal, anchor) = (areas[seed].normalize(), corners(seed)[0]);
        let (mut open, mut area) = (vec![seed], DVec3::ZERO);
        face_of[seed] = normals.len();
        while let Some(triangle) = open.pop() {
            area += areas[triangle];
            for [from, to] in sides(triangles[triangle]) {
                let next = owners[&[to, from]];
                let level = corners(next).iter().all(|corner| (corner - anchor).dot(normal).abs() <= tolerance);
                if level && face_of[next] == usize::MAX && areas[next].dot(normal) >= -tolerance * size {
                    face_of[next] = normals.len();
                    open.push(next);
                }
            }
        }
        normals.push(area.normalize_or(normal).as_vec3a());
    }
    (face_of, normals)
}

/// Puts the points on a face's rim in order, counter-clockwise about `normal`, and drops those that are no corners.
pub(super) fn convex_outline(rim: &mut Vec<Vec3A>, normal: Vec3A) {
    let normal = normal.as_dvec3().normalize();
    let middle = rim.iter().map(|point| point.as_dvec3()).sum::<DVec3>() / rim.len() as f64;
    let (u, v) = normal.any_orthonormal_pair();
    let angle = |point: &Vec3A| f64::angle_of((point.as_dvec3() - middle).dot(v), (point.as_dvec3() - middle).dot(u));
    rim.sort_by(|a, b| angle(a).order(&angle(b)));
    rim.dedup();
    let is_reflex = |rim: &[Vec3A], at: usize| {
        let [before, here, after] = [at + rim.len() - 1, at, at + 1].map(|at| rim[at % rim.len()].as_dvec3());
        (here - before).cross(after - here).dot(normal) <= 0.0
    };
    while let Some(at) = (0..rim.len()).find(|&at| rim.len() > 3 && is_reflex(rim, at)) {
        rim.remove(at);
    }
}
