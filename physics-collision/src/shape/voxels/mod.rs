//! Grids of filled and empty cells.
//!
//! The grid is cut into chunks, and each chunk's cells are merged into few boxes, which collide as the parts of a
//! compound do. Copies share their chunks, so an edit rebuilds only the chunks that it changes.

mod chunk;
mod parts;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use chunk::{Chunk, SIDE};
pub(crate) use parts::VoxelParts;
use physics_core::internal::Check;
use physics_core::{IntoVector, Result, Vector};

/// Beyond this coordinate an `f32` can no longer place a cell to a tenth of its size.
const FARTHEST_CELL: i32 = 1 << 20;
/// A fill of more chunks than this, which is 2³² cells, is taken for a mistake.
const MOST_CHUNKS: i64 = 1 << 20;

/// A grid of filled and empty cells, from which [`Shape::voxels`](crate::Shape::voxels) makes a solid.
///
/// Cell `[i, j, k]` reaches from `[i, j, k]` to `[i + 1, j + 1, k + 1]` times the cell size. Clones share their memory.
///
/// ```
/// use physics_collision::{Shape, Voxels};
///
/// let mut ground = Voxels::new([0.5; 3])?;
/// ground.fill([-20, -4, -20], [19, -1, 19], true)?;
/// ground.set([0, -1, 0], false)?;
/// assert_eq!(ground.len(), 40 * 4 * 40 - 1);
/// let shape = Shape::voxels(&ground)?;
/// # Ok::<(), physics_collision::Error>(())
/// ```
#[derive(Clone)]
pub struct Voxels {
    size: Vector,
    /// No chunk is empty.
    chunks: BTreeMap<[i32; 3], Arc<Chunk>>,
}

impl Voxels {
    /// An empty grid whose cells have edges of `cell_size` m.
    pub fn new(cell_size: impl IntoVector) -> Result<Self> {
        let check = Check("voxels");
        let size = check.vector("cell_size", cell_size.into_vector())?;
        let holds = size.min() >= 1e-9 && size.max() <= 1e9;
        check.that(holds, "cell_size", <[f32; 3]>::from(size), "three numbers from 1e-9 to 1e9")?;
        Ok(Self { size, chunks: BTreeMap::new() })
    }

    /// The edges of a cell, in m.
    pub fn cell_size(&self) -> Vector {
        self.size
    }

    /// Fills or empties one cell.
    pub fn set(&mut self, cell: [i32; 3], filled: bool) -> Result<()> {
        self.fill(cell, cell, filled)
    }

    /// Fills or empties the cells from `low` to `high`, both included. Coordinates are within ±2²⁰.
    pub fn fill(&mut self, low: [i32; 3], high: [i32; 3], filled: bool) -> Result<()> {
        let check = Check("voxels");
        for cell in [low, high] {
            let holds = cell.iter().all(|at| (-FARTHEST_CELL..FARTHEST_CELL).contains(at));
            check.that(holds, "cell", cell, "three whole numbers from -1048576 to 1048575")?;
        }
        let is_ordered = (0..3).all(|axis| low[axis] <= high[axis]);
        check.that(is_ordered, "range", [low, high], "a lowest cell and then a highest")?;
        let [first, last] = [low, high].map(|cell| split(cell).0);
        let count: i64 = (0..3).map(|axis| i64::from(last[axis] - first[axis] + 1)).product();
        check.that(count <= MOST_CHUNKS, "range", [low, high], "within 2^20 chunks of 16 by 16 by 16 cells")?;
        for key in cells_between(first, last) {
            let within = |cell: [i32; 3]| [0, 1, 2].map(|axis| (cell[axis] - key[axis] * SIDE).clamp(0, SIDE - 1));
            let before = self.chunks.get(&key).map_or(Chunk::EMPTY_ROWS, |chunk| chunk.rows);
            let mut rows = before;
            chunk::fill(&mut rows, within(low), within(high), filled);
            if rows == Chunk::EMPTY_ROWS {
                self.chunks.remove(&key);
            } else if rows != before {
                self.chunks.insert(key, Arc::new(Chunk::new(rows)));
            }
        }
        Ok(())
    }

    /// Whether a cell is filled.
    pub fn contains(&self, cell: [i32; 3]) -> bool {
        let (key, within) = split(cell);
        self.chunks.get(&key).is_some_and(|chunk| chunk.contains(within))
    }

    /// The cell that holds a point, given in m in the shape's frame.
    pub fn cell_at(&self, point: impl IntoVector) -> [i32; 3] {
        point.into_vector().component_div(&self.size).map(|at| at.floor() as i32).into()
    }

    /// How many cells are filled.
    pub fn len(&self) -> usize {
        self.chunks.values().flat_map(|chunk| &chunk.rows).map(|row| row.count_ones() as usize).sum()
    }

    /// Whether no cell is filled.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// The filled cells, in an order that depends only on which they are.
    pub fn cells(&self) -> impl Iterator<Item = [i32; 3]> {
        self.blocks().flat_map(|[low, high]| cells_between(low, high))
    }

    /// The filled cells as few blocks that do not overlap, each with the bounds that [`fill`](Self::fill) takes.
    pub fn blocks(&self) -> impl Iterator<Item = [[i32; 3]; 2]> {
        self.chunks.iter().flat_map(|(&key, chunk)| chunk.blocks(key))
    }

    /// A copy with its cells stretched. A negative factor mirrors.
    pub(super) fn scaled(&self, scale: Vector) -> Result<Self> {
        let mut scaled = Self::new(self.size.component_mul(&scale.abs()))?;
        for [low, high] in self.blocks() {
            let mirrored = |own: [i32; 3], other: [i32; 3]| {
                [0, 1, 2].map(|axis| if scale[axis] < 0.0 { -1 - other[axis] } else { own[axis] })
            };
            scaled.fill(mirrored(low, high), mirrored(high, low), true)?;
        }
        Ok(scaled)
    }

    /// The faces between filled and empty cells, each as two triangles that face outwards.
    pub(super) fn triangles(&self) -> (Vec<Vector>, Vec<[u32; 3]>) {
        let (mut vertices, mut triangles, mut numbers) = (Vec::new(), Vec::new(), BTreeMap::new());
        for [low, high] in self.blocks() {
            for (axis, is_high) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
                let (mut first, mut last) = (low, high);
                let level = if is_high { high[axis] + 1 } else { low[axis] - 1 };
                (first[axis], last[axis]) = (level, level);
                for outside in cells_between(first, last).filter(|&cell| !self.contains(cell)) {
                    let [a, b, c, d] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[u, v]| {
                        let mut corner = outside;
                        corner[axis] += i32::from(!is_high);
                        corner[(axis + 1) % 3] += u;
                        corner[(axis + 2) % 3] += v;
                        *numbers.entry(corner).or_insert_with(|| {
                            vertices.push(Vector::from(corner.map(|at| at as f32)).component_mul(&self.size));
                            vertices.len() as u32 - 1
                        })
                    });
                    triangles.extend(if is_high { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
                }
            }
        }
        (vertices, triangles)
    }
}

impl PartialEq for Voxels {
    fn eq(&self, other: &Self) -> bool {
        let same_rows = self.chunks.values().map(|it| &it.rows).eq(other.chunks.values().map(|it| &it.rows));
        self.size == other.size && self.chunks.keys().eq(other.chunks.keys()) && same_rows
    }
}

impl fmt::Debug for Voxels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} cells of {:?} m", self.len(), <[f32; 3]>::from(self.size))
    }
}

/// A cell's chunk, and its place in the chunk.
fn split(cell: [i32; 3]) -> ([i32; 3], [i32; 3]) {
    (cell.map(|at| at.div_euclid(SIDE)), cell.map(|at| at.rem_euclid(SIDE)))
}

fn cells_between(low: [i32; 3], high: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    let span = move |axis: usize| low[axis]..=high[axis];
    span(0).flat_map(move |x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])))
}
