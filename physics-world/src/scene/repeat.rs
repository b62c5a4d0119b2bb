//! `repeat`: rows, grids and blocks of copies of one item.

use physics_core::nalgebra::Vector3;

use super::error::Result;
use super::limits;
use super::table::Table;

/// The copies of an item. The first row counts fastest.
pub(super) struct Repeat(Vec<Row>);

struct Row {
    count: usize,
    offset: Vector3<f64>,
    jitter: f64,
}

impl Repeat {
    /// Reads the table's `repeat`, which may make up to `room` copies.
    pub fn read(table: &Table, room: usize) -> Result<Self> {
        let repeat = Self(table.tables("repeat")?.iter().map(Row::read).collect::<Result<_>>()?);
        if repeat.0.len() > limits::NESTING {
            return Err(table.invalid("repeat", format!("at most {} rows", limits::NESTING)));
        }
        if repeat.count() > room {
            return Err(table.error("repeat", format!("repeat goes past the limit of {} items", limits::BODIES)));
        }
        Ok(repeat)
    }

    pub fn count(&self) -> usize {
        self.0.iter().fold(1, |count, row| count.saturating_mul(row.count))
    }

    /// The name of each copy, such as `crate[3]`, and how far it is moved. A lone item keeps its name.
    pub fn copies(&self, name: &str) -> impl Iterator<Item = (String, Vector3<f64>)> {
        (0..self.count()).map(move |index| {
            let (mut rest, mut offset) = (index, Vector3::zeros());
            for (number, row) in self.0.iter().enumerate() {
                let noise = Vector3::from_fn(|axis, _| noise((index * limits::NESTING + number) * 3 + axis));
                offset += row.offset * (rest % row.count) as f64 + noise * row.jitter;
                rest /= row.count;
            }
            (if self.0.is_empty() { name.into() } else { format!("{name}[{index}]") }, offset)
        })
    }
}

impl Row {
    fn read(table: &Table) -> Result<Self> {
        let row = Self {
            count: table.need("count")?,
            offset: table.need::<[f64; 3]>("offset")?.into(),
            jitter: table.get("jitter")?.unwrap_or(0.0),
        };
        table.finish()?;
        match row {
            Self { count: 0, .. } => Err(table.invalid("count", "1 or more")),
            Self { jitter: ..0.0, .. } => Err(table.invalid("jitter", "zero or more")),
            _ => Ok(row),
        }
    }
}

/// A fixed number from -1 to 1 for each `index`, by SplitMix64 (Steele, Lea and Flood 2014).
fn noise(index: usize) -> f64 {
    let bits = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 11) as f64 / (1u64 << 52) as f64 - 1.0
}
