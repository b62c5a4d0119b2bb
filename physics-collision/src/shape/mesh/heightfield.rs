//! A heightfield keeps only its heights. Its triangles and their adjacency follow from the grid.
//!
//! ```text
//! at ──── at + 1      x runs to the right and z downwards.
//! │ first ╱ │         The first triangles of all cells are numbered column by column, and then the second ones.
//! │     ╱   │         That is parry's order.
//! │   ╱     │
//! │ ╱ second│
//! below ── below + 1
//! ```

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use glamx::Vec3A;

use super::Facet;
use super::facet::normal_of;
use crate::broad_phase::{Aabb, Bvh};

/// The cells along each side of a block, which is a leaf of the tree.
const BLOCK: u32 = 8;
const AT_CREASE: u8 = 1 << 6;
const KNOWN: u8 = 1 << 7;

/// Ranges of rows and of columns of cells.
pub(crate) type Cells = [Range<u32>; 2];

#[derive(Debug)]
pub(crate) struct Heightfield {
    /// Row after row, in m.
    pub heights: Vec<f32>,
    /// The extent along x and z, in m.
    pub size: [f32; 2],
    /// Each column's x and each row's z, in m.
    xs: Vec<f32>,
    zs: Vec<f32>,
    /// Each triangle's active edges and crease bit, found at its first contact: most triangles never have one.
    /// Threads that race store the same value.
    flags: Vec<AtomicU8>,
    /// The tree of the [`block`](Self::block)s.
    pub bvh: Bvh,
    pub bounds: Aabb,
}

/// One triangle's place in the grid.
#[derive(Clone, Copy)]
struct Half {
    row: u32,
    column: u32,
    is_second: bool,
}

impl Heightfield {
    pub fn new(heights: Vec<f32>, columns: usize, size: [f32; 2]) -> Self {
        let rows = heights.len() / columns;
        let places = |count: usize, size: f32| {
            (0..count).map(|step| ((step as f64 / (count - 1) as f64 - 0.5) * f64::from(size)) as f32).collect()
        };
        let flags = std::iter::repeat_with(AtomicU8::default).take(2 * (rows - 1) * (columns - 1)).collect();
        let (xs, zs) = (places(columns, size[0]), places(rows, size[1]));
        let field = Self { heights, size, xs, zs, flags, bvh: Bvh::default(), bounds: Aabb::EMPTY };
        let blocks = 0..field.cell_counts().map(|count| count.div_ceil(BLOCK)).iter().product();
        let leaves: Vec<(u32, Aabb)> = blocks.map(|block| (block, field.aabb(&field.block(block)))).collect();
        let bounds = leaves.iter().fold(Aabb::EMPTY, |all, leaf| all.union(leaf.1));
        Self { bvh: Bvh::of(leaves), bounds, ..field }
    }

    /// The distance from the origin to the farthest vertex, in m.
    pub fn outer_radius(&self) -> f32 {
        let squared = |(heights, z): (&[f32], &f32)| {
            heights.iter().zip(&self.xs).map(|(y, x)| x * x + y * y + z * z).fold(0.0, f32::max)
        };
        self.heights.chunks(self.columns()).zip(&self.zs).map(squared).fold(0.0, f32::max).sqrt()
    }

    pub fn columns(&self) -> usize {
        self.xs.len()
    }

    #[inline(always)]
    pub fn triangle_count(&self) -> usize {
        self.flags.len()
    }

    /// The numbers of rows and of columns of cells.
    #[inline(always)]
    fn cell_counts(&self) -> [u32; 2] {
        [self.zs.len() as u32 - 1, self.xs.len() as u32 - 1]
    }

    /// The cells under one leaf of the tree.
    pub fn block(&self, block: u32) -> Cells {
        let [rows, columns] = self.cell_counts();
        let span = |at: u32, count: u32| at * BLOCK..((at + 1) * BLOCK).min(count);
        [span(block / columns.div_ceil(BLOCK), rows), span(block % columns.div_ceil(BLOCK), columns)]
    }

    /// The box round some cells.
    pub fn aabb(&self, [rows, columns]: &Cells) -> Aabb {
        let (mut low, mut high) = (f32::MAX, f32::MIN);
        for row in rows.start..=rows.end {
            for &height in &self.heights[row as usize * self.columns()..][columns.start as usize..=columns.end as usize]
            {
                (low, high) = (if height < low { height } else { low }, if height > high { height } else { high });
            }
        }
        let corner = |row: u32, column: u32, y: f32| Vec3A::new(self.xs[column as usize], y, self.zs[row as usize]);
        Aabb { min: corner(rows.start, columns.start, low), max: corner(rows.end, columns.end, high) }
    }

    /// The two triangles of a cell.
    #[inline(always)]
    pub fn triangles_of(&self, row: u32, column: u32) -> [u32; 2] {
        let first = column * self.cell_counts()[0] + row;
        [first, first + self.triangle_count() as u32 / 2]
    }

    #[inline(always)]
    fn half(&self, triangle: u32) -> Half {
        let (cells, rows) = (self.triangle_count() as u32 / 2, self.cell_counts()[0]);
        let is_second = triangle >= cells;
        let cell = if is_second { triangle - cells } else { triangle };
        Half { row: cell % rows, column: cell / rows, is_second }
    }

    #[inline(always)]
    fn point(&self, row: u32, column: u32) -> Vec3A {
        let (row, column) = (row as usize, column as usize);
        Vec3A::new(self.xs[column], self.heights[row * self.columns() + column], self.zs[row])
    }

    #[inline(always)]
    pub fn vertex(&self, index: u32) -> Vec3A {
        self.point(index / self.columns() as u32, index % self.columns() as u32)
    }

    #[inline(always)]
    pub fn corners(&self, triangle: u32) -> [Vec3A; 3] {
        self.corners_of(self.half(triangle))
    }

    #[inline(always)]
    fn corners_of(&self, Half { row, column, is_second }: Half) -> [Vec3A; 3] {
        let step = u32::from(is_second);
        [self.point(row + step, column), self.point(row + 1, column + step), self.point(row, column + 1)]
    }

    /// The vertices at a triangle's corners.
    pub fn indices(&self, triangle: u32) -> [u32; 3] {
        self.adjacency(self.half(triangle))[0]
    }

    /// The vertices at a triangle's corners, and those opposite its edges.
    #[inline(always)]
    fn adjacency(&self, Half { row, column, is_second }: Half) -> [[u32; 3]; 2] {
        let ([rows, columns], stride) = (self.cell_counts(), self.columns() as u32);
        let (at, below) = (row * stride + column, (row + 1) * stride + column);
        let only = |exists: bool, vertex: u32| if exists { vertex } else { Facet::BOUNDARY };
        if is_second {
            [[below, below + 1, at + 1], [only(row + 1 < rows, below + stride), only(column + 1 < columns, at + 2), at]]
        } else {
            [
                [at, below, at + 1],
                [only(column > 0, below - 1), below + 1, only(row > 0, (at + 1).wrapping_sub(stride))],
            ]
        }
    }

    #[inline]
    pub fn facet(&self, triangle: u32) -> Facet {
        let half = self.half(triangle);
        let flags = match self.flags[triangle as usize].load(Relaxed) {
            0 => self.find_flags(triangle),
            known => known,
        };
        let ([_, mut opposite], [a, b, c]) = (self.adjacency(half), self.corners_of(half));
        let active_edges = [flags & 0b111, flags >> 3 & 0b111];
        for edge in (0..3).filter(|edge| (active_edges[0] & active_edges[1]) >> edge & 1 == 1) {
            opposite[edge] = Facet::BOUNDARY;
        }
        let normal = normal_of([a.as_dvec3(), b.as_dvec3(), c.as_dvec3()]);
        Facet {
            normal,
            corners: [a.into(), b.into(), c.into()],
            opposite,
            active_edges,
            at_crease: flags & AT_CREASE != 0,
        }
    }

    #[cold]
    fn find_flags(&self, triangle: u32) -> u8 {
        let (own, [rows, columns]) = (self.half(triangle), self.cell_counts());
        let (own_corners, position) = (self.adjacency(own)[0], |vertex: u32| self.vertex(vertex).as_dvec3());
        let mut flags = KNOWN;
        for row in own.row.saturating_sub(1)..(own.row + 2).min(rows) {
            for column in own.column.saturating_sub(1)..(own.column + 2).min(columns) {
                for other in self.triangles_of(row, column) {
                    let [corners, opposite] = self.adjacency(self.half(other));
                    let is_shared = corners.map(|corner| own_corners.contains(&corner));
                    if is_shared == [false; 3] {
                        continue;
                    }
                    let mut facet = Facet::alone(corners, position);
                    for edge in (0..3).filter(|&edge| is_shared[edge] || is_shared[(edge + 1) % 3]) {
                        if opposite[edge] != Facet::BOUNDARY && facet.join(corners, edge, opposite[edge], position) {
                            flags |= AT_CREASE;
                        }
                    }
                    if other == triangle {
                        flags |= facet.active_edges[0] | facet.active_edges[1] << 3;
                    }
                }
            }
        }
        self.flags[triangle as usize].store(flags, Relaxed);
        flags
    }

    pub fn one_ring(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let ([rows, columns], stride) = (self.cell_counts(), self.columns() as u32);
        [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)].into_iter().filter_map(move |(down, right)| {
            let row = (vertex / stride).checked_add_signed(down).filter(|&row| row <= rows)?;
            let column = (vertex % stride).checked_add_signed(right).filter(|&column| column <= columns)?;
            Some(row * stride + column)
        })
    }

    pub fn triangles_in(&self, aabb: Aabb, mut visit: impl FnMut(u32)) {
        let span = |axis: usize, size: f32, count: u32| {
            let cell = |at: f32| (f64::from(at) / f64::from(size) + 0.5) * f64::from(count);
            (cell(aabb.min[axis]) - 1e-3) as u32..((cell(aabb.max[axis]) + 1.001) as u32).min(count)
        };
        let [rows, columns] = self.cell_counts();
        let wanted = [span(2, self.size[1], rows), span(0, self.size[0], columns)];
        let mut scan = |[rows, columns]: Cells| {
            for (row, column) in columns.flat_map(|column| rows.clone().map(move |row| (row, column))) {
                for (triangle, is_second) in self.triangles_of(row, column).into_iter().zip([false, true]) {
                    if Aabb::around(self.corners_of(Half { row, column, is_second })).overlaps(&aabb) {
                        visit(triangle);
                    }
                }
            }
        };
        if wanted[0].len() * wanted[1].len() <= (BLOCK * BLOCK) as usize {
            return scan(wanted);
        }
        self.bvh.overlapping(aabb.clamped(), &mut |block| {
            let cells = self.block(block);
            scan([0, 1].map(|axis| cells[axis].start.max(wanted[axis].start)..cells[axis].end.min(wanted[axis].end)));
        });
    }
}
