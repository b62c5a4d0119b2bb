//! Cutting a grid of voxels into nearly convex pieces, as V-HACD does (Mamou, 2016).
//!
//! A piece's concavity is the volume of its hull that it does not fill. While that is too large, the piece is cut by
//! the plane of the grid that costs least. parry's version calls the platform's `acos` and `cos`, so its pieces may
//! differ from one machine to the next.

use std::collections::BTreeMap;

use glamx::DVec3;
use parry3d::transformation::voxelization::Voxel;
use physics_core::internal::Portable;

use super::hull::quickhull::Triangulation;

/// The concavity that a piece may keep, as a share of the whole's hull.
const CONCAVITY: f64 = 0.01;
/// The weight of the difference between the two sides' volumes.
const BALANCE: f64 = 0.05;
/// The weight of a cut across an axis of revolution, which would slice a ring into rings.
const SYMMETRY: f64 = 0.05;
const MOST_CUTS_IN_A_ROW: u32 = 10;

/// Voxels, and the surface within their part of space. Lengths are in cells, and a voxel is centred on its coordinates.
pub(super) struct Piece {
    pub voxels: Vec<Voxel>,
    /// Convex polygons.
    pub surface: Vec<Vec<DVec3>>,
}

/// The voxels of a piece that share one coordinate.
struct Layer {
    place: i32,
    count: f64,
    /// Enough of their corners to span their hull.
    corners: Vec<DVec3>,
}

impl Piece {
    pub fn cut_up(self) -> Vec<Self> {
        let allowed = CONCAVITY * hull_volumes(self.layers(0).iter()).last().unwrap_or(&0.0);
        let (mut done, mut open) = (Vec::new(), vec![(self, 0)]);
        while let Some((piece, depth)) = open.pop() {
            match (depth < MOST_CUTS_IN_A_ROW).then(|| piece.best_cut(allowed)).flatten() {
                Some((axis, last)) => open.extend(piece.cut(axis, last).map(|side| (side, depth + 1))),
                None => done.push(piece),
            }
        }
        done
    }

    /// An axis, and the last layer below the cut. There is none if the concavity is within `allowed`.
    fn best_cut(&self, allowed: f64) -> Option<(usize, i32)> {
        let (count, roundness) = (self.voxels.len() as f64, self.roundness());
        let mut cuts = Vec::new();
        for axis in 0..3 {
            let layers = self.layers(axis);
            let lower = hull_volumes(layers.iter());
            let whole = *lower.last().filter(|&whole| axis > 0 || whole - count > allowed)?;
            let (upper, mut below) = (hull_volumes(layers.iter().rev()), 0.0);
            for (index, layer) in layers[..layers.len() - 1].iter().enumerate() {
                below += layer.count;
                let hulls = lower[index] + upper[layers.len() - 2 - index];
                let cost = hulls + BALANCE * (count - 2.0 * below).abs() + SYMMETRY * roundness[axis] * whole;
                cuts.push((cost, axis, layer.place));
            }
        }
        cuts.into_iter().min_by(|a, b| a.0.order(&b.0)).map(|(_, axis, place)| (axis, place))
    }

    /// For the axis about which the piece is spread most evenly, how evenly, up to 1. It is 0 for the other two.
    fn roundness(&self) -> [f64; 3] {
        let centres = || self.voxels.iter().map(|voxel| voxel.coords.as_dvec3());
        let middle = centres().sum::<DVec3>() / self.voxels.len() as f64;
        let spread = centres().map(|centre| (centre - middle) * (centre - middle)).sum::<DVec3>();
        let evenness = [(spread.y, spread.z), (spread.z, spread.x), (spread.x, spread.y)]
            .map(|(u, v)| 1.0 - (u - v) * (u - v) / (u * u + v * v).max(f64::MIN_POSITIVE));
        let most = evenness.into_iter().fold(0.0, f64::max);
        evenness.map(|own| if own == most { own } else { 0.0 })
    }

    fn layers(&self, axis: usize) -> Vec<Layer> {
        let (across, along) = ((axis + 1) % 3, (axis + 2) % 3);
        let mut layers: BTreeMap<i32, (f64, BTreeMap<i32, [i32; 2]>)> = BTreeMap::new();
        for cell in self.voxels.iter().map(|voxel| voxel.coords.to_array()) {
            let (count, rows) = layers.entry(cell[axis]).or_default();
            let ends = rows.entry(cell[across]).or_insert([cell[along]; 2]);
            (*count, *ends) = (*count + 1.0, [ends[0].min(cell[along]), ends[1].max(cell[along])]);
        }
        let layer = |(place, (count, rows)): (i32, (f64, BTreeMap<i32, [i32; 2]>))| {
            let low = rows.iter().flat_map(|(&row, ends)| [[row, ends[0]], [row + 1, ends[0]]]);
            let high = rows.iter().rev().flat_map(|(&row, ends)| [[row + 1, ends[1] + 1], [row, ends[1] + 1]]);
            // Only volumes are wanted of these, so the axes need not be in their order.
            let outline = left_turns(low).into_iter().chain(left_turns(high));
            let corners = outline.flat_map(|[u, v]| [place, place + 1].map(|w| DVec3::from([u, v, w].map(f64::from))));
            Layer { place, count, corners: corners.collect() }
        };
        layers.into_iter().map(layer).collect()
    }

    fn cut(self, axis: usize, last: i32) -> [Self; 2] {
        let (below, above) = self.voxels.into_iter().partition(|voxel| voxel.coords[axis] <= last);
        [(below, 1.0), (above, -1.0)].map(|(voxels, side)| {
            let height = |point: DVec3| side * (point[axis] - f64::from(last) - 0.5);
            let clipped = self.surface.iter().map(|polygon| clip(polygon, height));
            Self { voxels, surface: clipped.filter(|polygon| !polygon.is_empty()).collect() }
        })
    }
}

/// The volume of the hull of the first layer, of the first two, and so on.
fn hull_volumes<'a>(layers: impl Iterator<Item = &'a Layer>) -> Vec<f64> {
    let mut points: Vec<DVec3> = Vec::new();
    let grow = |layer: &Layer| {
        points.extend(&layer.corners);
        let Some(hull) = Triangulation::new(&points) else { return 0.0 };
        points = hull.corners.iter().map(|&corner| points[corner]).collect();
        let cones = hull.triangles.iter().zip(&hull.areas).map(|(corners, area)| area.dot(points[corners[0] as usize]));
        cones.sum::<f64>() / 6.0
    };
    layers.map(grow).collect()
}

/// Half of the convex outline of points that come in order along one axis (Andrew's monotone chain).
fn left_turns(points: impl Iterator<Item = [i32; 2]>) -> Vec<[i32; 2]> {
    let mut chain: Vec<[i32; 2]> = Vec::new();
    for point in points {
        // Of two points at one place along the axis, the outer stays.
        if let [.., last] = chain[..]
            && last[0] == point[0]
        {
            if (point[1] - last[1]) * (last[0] - chain[0][0]) >= 0 {
                continue;
            }
            chain.pop();
        }
        while let [.., a, b] = chain[..]
            && (b[0] - a[0]) * (point[1] - b[1]) <= (b[1] - a[1]) * (point[0] - b[0])
        {
            chain.pop();
        }
        chain.push(point);
    }
    chain
}

/// The part of a convex polygon whose height is not above zero (Sutherland and Hodgman).
fn clip(polygon: &[DVec3], height: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        kept.extend((start <= 0.0).then_some(from));
        kept.extend((start * end < 0.0).then(|| from + (to - from) * (start / (start - end))));
    }
    kept
}
