//! `repeat`: rows, grids and blocks of copies of one item.

use physics_core::nalgebra::Vector3;

use crate::keys::Keys;
use crate::limits;

/// One row of copies of an item. Several rows make a grid or a block.
#[derive(Clone, Copy, Debug, PartialEq, Keys)]
#[non_exhaustive]
pub struct Repeat {
    /// How many, the first included.
    pub count: u32,
    /// From each copy to the next, in m.
    pub offset: [f64; 3],
    /// Moves each copy by up to this along each axis, in m, the same way in every run.
    #[key(default)]
    pub jitter: f64,
}

impl Repeat {
    /// How many copies the rows make together. No row at all leaves the one item.
    pub fn total(rows: &[Self]) -> usize {
        rows.iter().fold(1, |count, row| count.saturating_mul(row.count as usize))
    }

    /// The name of each copy, such as `crate[3]`, and how far it is moved in m. The first row counts fastest, and a
    /// lone item keeps its name.
    pub fn copies(rows: &[Self], name: &str) -> impl Iterator<Item = (String, Vector3<f64>)> {
        (0..Self::total(rows)).map(move |index| {
            let (mut rest, mut offset) = (index, Vector3::zeros());
            for (number, row) in rows.iter().enumerate() {
                let noise = Vector3::from_fn(|axis, _| noise((index * limits::NESTING + number) * 3 + axis));
                offset += Vector3::from(row.offset) * (rest % row.count as usize) as f64 + noise * row.jitter;
                rest /= row.count as usize;
            }
            (if rows.is_empty() { name.into() } else { format!("{name}[{index}]") }, offset)
        })
    }
}

/// A fixed number from -1 to 1 for each `index`, by SplitMix64 (Steele, Lea and Flood 2014).
fn noise(index: usize) -> f64 {
    let bits = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 11) as f64 / (1u64 << 52) as f64 - 1.0
}
