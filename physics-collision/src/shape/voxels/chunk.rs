//! Sixteen by sixteen by sixteen cells, and the boxes that they merge into.

use std::sync::{Arc, OnceLock};

use physics_core::MassProperties;

use crate::shape::compound::Parts;

/// The cells along each edge of a chunk.
pub(super) const SIDE: i32 = 16;

/// A row of cells along y for each x and z, with a bit for each cell.
pub(super) type Rows = [u16; (SIDE * SIDE) as usize];

pub(super) struct Chunk {
    pub rows: Rows,
    /// The chunk's boxes and their mass at unit density, once a shape has needed them.
    pub boxes: OnceLock<(Arc<Parts>, MassProperties)>,
}

impl Chunk {
    pub const EMPTY_ROWS: Rows = [0; _];

    pub fn new(rows: Rows) -> Self {
        Self { rows, boxes: OnceLock::new() }
    }

    pub fn contains(&self, [x, y, z]: [i32; 3]) -> bool {
        self.rows[row(x, z)] >> y & 1 == 1
    }

    /// The lowest and highest cell of each box, by greedy meshing: a box grows along y, then z, then x.
    /// Growing upright first makes the ground of deep boxes, with no faces hidden just under its surface.
    pub fn blocks(&self, key: [i32; 3]) -> Vec<[[i32; 3]; 2]> {
        let (mut left, mut blocks) = (self.rows, Vec::new());
        for (x, z) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |z| (x, z))) {
            while left[row(x, z)] != 0 {
                let y = left[row(x, z)].trailing_zeros() as i32;
                let top = y + (left[row(x, z)] >> y).trailing_ones() as i32 - 1;
                // A neighbour joins only with the same run, since a part of a longer one would leave a thin lid.
                let (run, padded) = (bits(y, top), bits((y - 1).max(0), (top + 1).min(SIDE - 1)));
                let joins = |x: i32, z: i32| left[row(x, z)] & padded == run;
                let last_z = (z..SIDE).take_while(|&z| joins(x, z)).last().unwrap_or(z);
                let last_x = (x..SIDE).take_while(|&x| (z..=last_z).all(|z| joins(x, z))).last().unwrap_or(x);
                let block = [[x, y, z], [last_x, top, last_z]];
                fill(&mut left, block[0], block[1], false);
                blocks.push(block.map(|cell| [0, 1, 2].map(|axis| key[axis] * SIDE + cell[axis])));
            }
        }
        blocks
    }
}

/// Fills or empties the cells from `low` to `high`, both included.
pub(super) fn fill(rows: &mut Rows, low: [i32; 3], high: [i32; 3], filled: bool) {
    let run = bits(low[1], high[1]);
    for x in low[0]..=high[0] {
        for cells in &mut rows[row(x, low[2])..=row(x, high[2])] {
            *cells = if filled { *cells | run } else { *cells & !run };
        }
    }
}

fn row(x: i32, z: i32) -> usize {
    (x * SIDE + z) as usize
}

fn bits(lowest: i32, highest: i32) -> u16 {
    u16::MAX << lowest & u16::MAX >> (SIDE - 1 - highest)
}
