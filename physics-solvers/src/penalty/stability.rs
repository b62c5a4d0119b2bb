//! How short a substep the scene's own springs and dampers need.

use crate::blocks::{Column, Layouts};

/// The radians of swing, and the share of its speed that a damper takes, that one row may have in a substep.
/// Two would be the limit for a row alone, and a body has several.
pub const SAFE: f32 = 0.3;

/// The number of substeps in a second that the springs need, and the number that the joints' dampers would like.
/// With fewer, a plain damper, or that of a spring which cannot pull, holds as firmly as a motor does.
pub fn substep_rates(layouts: &Layouts) -> [f32; 2] {
    let of_row = |stiffness: f32, damping: f32, weight: f32| {
        if weight > 0.0 { (stiffness / weight).sqrt().max(damping / weight) / SAFE } else { 0.0 }
    };
    let rate = |[stiffness, damping, compliance]: &[Column; 3], mass: &Column, lane: usize| {
        of_row(stiffness.0[lane], damping.0[lane], compliance.0[lane] * mass.0[lane])
    };
    let custom = layouts.sparse.iter().flat_map(|block| &block.rows);
    let custom = custom.map(|row| {
        of_row(row.coefficients.stiffness, row.coefficients.damping, row.coefficients.compliance * row.mass)
    });
    let joints = |are_wishes: bool| {
        let rows = layouts.joints.blocks().iter().flat_map(|block| block.rows.iter().map(|row| (row, block.len())));
        rows.filter(|(row, _)| !row.is_rotor).flat_map(move |(row, count)| {
            (0..count).map(move |lane| {
                let [stiffness, damping, compliance] = row.coefficients.each_ref().map(|column| column.0[lane]);
                let is_needed = stiffness > 0.0 && row.bounds[0].0[lane] < 0.0;
                of_row(stiffness, if are_wishes || is_needed { damping } else { 0.0 }, compliance * row.mass.0[lane])
            })
        })
    };
    let patches = layouts.patches.blocks().iter().filter_map(|block| Some((block, block.surface()?))).flat_map(
        |(block, surface)| {
            block
                .points()
                .iter()
                .flat_map(move |point| (0..block.len()).map(move |lane| rate(&surface.coefficients, &point.mass, lane)))
        },
    );
    [joints(false).chain(custom).chain(patches).fold(0.0, f32::max), joints(true).fold(0.0, f32::max)]
}
