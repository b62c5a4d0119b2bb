//! Regular meshes: a grid of triangles and a box of tetrahedra.

use physics_core::internal::Check;
use physics_core::nalgebra::Vector3;
use physics_core::{IntoPoint, Point, Result};

use super::SoftBody;

/// The most vertices that one soft body may have.
pub const MOST_VERTICES: usize = 1_000_000;

impl SoftBody {
    /// A parallelogram of cloth that spans `u` and `v` from `corner`, in m, and faces along `u × v`.
    /// Vertex `i + j (cells[0] + 1)` lies `i` cells along `u` and `j` along `v`.
    pub fn grid(corner: impl IntoPoint, u: impl IntoPoint, v: impl IntoPoint, cells: [u32; 2]) -> Result<Self> {
        check_cells("grid", &cells)?;
        let (corner, [u, v], [columns, rows]) = (corner.into_point(), [u.into_point(), v.into_point()], cells);
        let share = |index: u32, count: u32| f64::from(index) / f64::from(count);
        let row = |j| (0..=columns).map(move |i| corner + u.coords * share(i, columns) + v.coords * share(j, rows));
        let triangles = (0..rows * columns).flat_map(|cell| {
            let (i, j) = (cell % columns, cell / columns);
            let [a, b, c, d] = [0, 1, columns + 2, columns + 1].map(|step| i + j * (columns + 1) + step);
            // Alternating diagonals favour no direction.
            if (i + j) % 2 == 1 { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        });
        Ok(Self::cloth((0..=rows).flat_map(row), triangles))
    }

    /// A solid box along the world's axes with full edges `size`, in m, and six tetrahedra to a cell.
    /// Its vertices count along z fastest and along x slowest.
    pub fn cuboid(centre: impl IntoPoint, size: impl IntoPoint, cells: [u32; 3]) -> Result<Self> {
        let size = size.into_point().coords;
        Check("box").that(size.iter().all(|&edge| edge > 0.0), "size", size.as_slice(), "three numbers above zero")?;
        check_cells("box", &cells)?;
        let (vertices, tetrahedra) = lattice(centre.into_point() - size / 2.0, size, cells);
        Ok(Self::solid(vertices, tetrahedra))
    }
}

pub(super) fn check_cells(item: &str, cells: &[u32]) -> Result<()> {
    let vertices: f64 = cells.iter().map(|&count| f64::from(count) + 1.0).product();
    let expected = format!("1 or more each, for at most {MOST_VERTICES} vertices");
    Check(item).that(!cells.contains(&0) && vertices <= MOST_VERTICES as f64, "cells", cells, &expected).map(drop)
}

/// Every other cell is mirrored, which keeps the mesh free of a favoured diagonal.
pub(super) fn lattice(corner: Point, size: Vector3<f64>, cells: [u32; 3]) -> (Vec<Point>, Vec<[u32; 4]>) {
    const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let places = |[x, y, z]: [u32; 3]| (0..x * y * z).map(move |index| [index / (y * z), index / z % y, index % z]);
    let index = |[x, y, z]: [u32; 3]| (x * (cells[1] + 1) + y) * (cells[2] + 1) + z;
    let point = |at: [u32; 3]| corner + Vector3::from_fn(|i, _| size[i] * f64::from(at[i]) / f64::from(cells[i]));
    let tetrahedra = places(cells).flat_map(|cell| {
        ORDERS.map(|order| {
            let mut at = cell.map(|place| place + place % 2);
            let mut path = [index(at); 4];
            for (corner, axis) in (1..).zip(order) {
                at[axis] = cell[axis] + 1 - cell[axis] % 2;
                path[corner] = index(at);
            }
            path
        })
    });
    (places(cells.map(|count| count + 1)).map(point).collect(), tetrahedra.collect())
}
