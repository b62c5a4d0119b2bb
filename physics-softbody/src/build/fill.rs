//! Filling a closed mesh with tetrahedra: a lattice is cut to what lies inside, and its boundary is drawn to the mesh.

use std::collections::BTreeMap;

use physics_collision::{Collider, ColliderSet, Placement, QueryFilter, Shape};
use physics_core::internal::{Check, Portable};
use physics_core::math::offset;
use physics_core::nalgebra::Vector3;
use physics_core::{Error, IntoPoint, Point, Pose, Result};

use super::lattice::{check_cells, lattice};
use super::{SoftBody, points, validate};
use crate::topology::{self, Lists, volume};

/// Drawing the boundary to the mesh leaves each tetrahedron this share of its volume, since flat ones need short steps.
const LEAST_VOLUME: f64 = 0.3;

impl SoftBody {
    /// A solid that fills a closed mesh with tetrahedra about `spacing` m wide, and carries the mesh along as its
    /// [skin](Self::skin). Parts that are thinner than that are drawn, but do not collide.
    pub fn filled(
        vertices: impl IntoIterator<Item = impl IntoPoint>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
        spacing: f32,
    ) -> Result<Self> {
        let (vertices, triangles, check) = (points(vertices), Vec::from_iter(triangles), Check("solid"));
        check.positive("spacing", spacing)?;
        validate::mesh(&check, &vertices, &triangles, "triangles")?;
        let mut shell = welded(&vertices, &triangles);
        if let Some(edge) = topology::orient(&vertices, &mut shell) {
            return Err(Error::invalid("solid", "triangles", format_args!("open at the edge {edge:?}"), "closed"));
        }
        let [low, high] = topology::extent(&vertices);
        let cells: [u32; 3] = (high - low).map(|size| ((size / f64::from(spacing)).round() as u32).max(1)).into();
        check_cells("solid", &cells)
            .map_err(|_| Error::invalid("solid", "spacing", spacing, "large enough for 1e6 vertices"))?;

        let (mut nodes, mut tetrahedra) = lattice(low, high - low, cells);
        let inside = Inside::new(&vertices, &shell, low, f64::from(spacing));
        tetrahedra.retain(|corners| {
            inside.holds((corners.iter().map(|&node| nodes[node as usize].coords).sum::<Vector3<f64>>() / 4.0).into())
        });
        check.that(!tetrahedra.is_empty(), "spacing", spacing, "small enough for a tetrahedron to fit in the mesh")?;
        drop_unused(&mut nodes, &mut tetrahedra);
        let surface = Shape::mesh(vertices.iter().map(|&vertex| offset(low, vertex)), shell)?;
        draw_boundary(&mut nodes, &tetrahedra, surface, low)?;
        Ok(Self::solid(nodes, tetrahedra).skin(vertices, triangles))
    }
}

/// The triangles over the first vertex at each place, without those that then have no area.
fn welded(vertices: &[Point], triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let mut first = BTreeMap::new();
    let mut weld = |index: u32| {
        *first.entry(vertices[index as usize].coords.data.0[0].map(|x| (x + 0.0).to_bits())).or_insert(index)
    };
    triangles.iter().map(|triangle| triangle.map(&mut weld)).filter(|&[a, b, c]| a != b && b != c && c != a).collect()
}

/// Tells inside from outside by the triangles that lie above a point.
struct Inside<'a> {
    vertices: &'a [Point],
    low: Point,
    spacing: f64,
    columns: BTreeMap<[i64; 2], Vec<[u32; 3]>>,
}

impl<'a> Inside<'a> {
    fn new(vertices: &'a [Point], triangles: &[[u32; 3]], low: Point, spacing: f64) -> Self {
        let mut inside = Self { vertices, low, spacing, columns: BTreeMap::new() };
        for triangle in triangles {
            let [from, to] =
                topology::extent(&triangle.map(|corner| vertices[corner as usize])).map(|end| inside.column(end));
            for column in (from[0]..=to[0]).flat_map(|x| (from[1]..=to[1]).map(move |y| [x, y])) {
                inside.columns.entry(column).or_default().push(*triangle);
            }
        }
        inside
    }

    fn column(&self, point: Point) -> [i64; 2] {
        [0, 1].map(|axis| ((point[axis] - self.low[axis]) / self.spacing) as i64)
    }

    fn holds(&self, point: Point) -> bool {
        // An odd step aside keeps the ray off the edges of a regular mesh.
        let point = point + Vector3::new(1.234_567e-4, 2.718_653e-4, 0.0) * self.spacing;
        let crossing = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize] - point);
            let areas = [b.xy().perp(&c.xy()), c.xy().perp(&a.xy()), a.xy().perp(&b.xy())];
            let height = areas[0] * a.z + areas[1] * b.z + areas[2] * c.z;
            let all = |sign: f64| i32::from(areas.iter().chain([&height]).all(|value| value * sign > 0.0));
            all(1.0) - all(-1.0)
        };
        // Every shell was wound outwards, so one inside another is a hollow.
        self.columns.get(&self.column(point)).is_some_and(|above| above.iter().map(crossing).sum::<i32>() % 2 != 0)
    }
}

fn drop_unused(nodes: &mut Vec<Point>, tetrahedra: &mut [[u32; 4]]) {
    let (all, mut places) = (std::mem::take(nodes), BTreeMap::new());
    for corner in tetrahedra.as_flattened_mut() {
        *corner = *places.entry(*corner).or_insert_with_key(|&old| {
            nodes.push(all[old as usize]);
            nodes.len() as u32 - 1
        });
    }
}

/// Moves the boundary's nodes toward the `surface`, whose frame lies at `origin`.
fn draw_boundary(nodes: &mut [Point], tetrahedra: &[[u32; 4]], surface: Shape, origin: Point) -> Result<()> {
    let mut set = ColliderSet::new();
    set.insert(Collider::new(surface), Placement::fixed(Pose::at(origin)))?;
    let mut boundary = topology::boundary(nodes, tetrahedra).into_flattened();
    boundary.sort_unstable();
    boundary.dedup();
    let (users, cell) = (Lists::users(nodes.len(), tetrahedra), volume(nodes, tetrahedra[0]).abs());
    let signs: Vec<f64> = tetrahedra.iter().map(|&corners| volume(nodes, corners).sign()).collect();
    // Short moves in turn let neighbours make room for each other.
    for share in [0.25, 0.33, 0.5, 0.5, 1.0] {
        for &node in &boundary {
            let before = nodes[node as usize];
            let Some(hit) = set.nearest(before, f32::INFINITY, &QueryFilter::new())? else { continue };
            nodes[node as usize] += (hit.point - before) * share;
            let is_flat =
                |&user: &u32| volume(nodes, tetrahedra[user as usize]) * signs[user as usize] < LEAST_VOLUME * cell;
            if users.of(node).iter().any(is_flat) {
                nodes[node as usize] = before;
            }
        }
    }
    Ok(())
}
