//! The triangles of a convex hull, by Quickhull (Barber, Dobkin and Huhdanpaa, 1996) in exact arithmetic.
//!
//! The points are rounded to a grid that is far finer than `f32`, on which every test of a point against a plane is a
//! sum of whole numbers. So the surface is closed and convex after each new corner, however many points are coplanar.
//!
//! A point waits with the facet that the ray to it from the centre passes through. Its height above that facet, over
//! the centre's depth below it, is its *excess*: the share by which the hull would have to grow to hold it. Unlike a
//! distance, that serves a foil as well as a ball.

use std::collections::{BTreeMap, BinaryHeap};

use glamx::DVec3;
use physics_core::internal::Portable;

/// A hull with no more corners than this keeps them all.
pub(super) const MOST_EXACT_CORNERS: usize = 256;
/// The excess that a larger hull may leave out. It then lacks at most three times this share of its volume.
const REDUCTION: f64 = 1e-3;
/// An excess that is only the round-off of `f32`.
const ROUND_OFF: f64 = 1e-6;
/// The round-off in a point that has been turned and moved in `f32`, as a share of its distance from the origin.
const NOISE: f64 = 2e-7;
/// Grid cells across the points. Products of three coordinates then fit in `i128`.
const CELLS: f64 = (1u64 << 36) as f64;
/// Of points that are about as far out, the one farthest from the centre is a corner, and not a point on an edge.
/// With over a third, the bias could itself favour a point on an edge.
const CORNER_BIAS: f64 = 0.25;

type Cell = [i64; 3];

/// A closed convex surface.
pub(crate) struct Triangulation {
    /// Indices into the given points, rising.
    pub corners: Vec<usize>,
    /// Indices into `corners`, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's outward normal times twice its area, in m². It is right for the thinnest sliver too.
    pub areas: Vec<DVec3>,
    /// About the diameter, in m.
    pub size: f64,
    /// About the least width, in m.
    pub thickness: f64,
}

impl Triangulation {
    /// `None` if the points lie in one plane, to within what `f32` can tell.
    pub fn new(points: &[DVec3]) -> Option<Self> {
        let (simplex, [size, _, thickness]) = widest_simplex(points)?;
        let centre = simplex.iter().map(|&corner| points[corner]).sum::<DVec3>() / 4.0;
        let cell = size / CELLS;
        let cells: Vec<Cell> =
            points.iter().map(|point| ((point - centre) / cell).to_array().map(|x| x.round() as i64)).collect();
        let noise = NOISE * points.iter().map(|point| point.length()).fold(0.0, f64::max) / cell;
        let grown = |tolerance, most| Builder::new(&cells, simplex, tolerance, noise).grow(most);
        let facets = grown(ROUND_OFF, MOST_EXACT_CORNERS).or_else(|| grown(REDUCTION, usize::MAX))?;

        let mut corners: Vec<usize> = facets.iter().flat_map(|facet| facet.corners).collect();
        corners.sort_unstable();
        corners.dedup();
        let place = |point: usize| corners.partition_point(|&corner| corner < point) as u32;
        let triangles = facets.iter().map(|facet| facet.corners.map(place)).collect();
        let areas = facets.iter().map(|facet| DVec3::from(facet.normal.map(|x| x as f64)) * (cell * cell)).collect();
        Some(Self { corners, triangles, areas, size, thickness })
    }
}

/// Four corners, each the farthest from the point, line or plane of those before, and those three distances.
fn widest_simplex(points: &[DVec3]) -> Option<([usize; 4], [f64; 3])> {
    let best = |score: &dyn Fn(usize) -> f64| (0..points.len()).max_by(|&a, &b| score(a).order(&score(b)));
    let first = best(&|point| points[point].distance_squared(points[0]))?;
    let mut rest: Vec<DVec3> = points.iter().map(|point| point - points[first]).collect();
    let (mut simplex, mut extents) = ([first; 4], [0.0; 3]);
    let size = rest.iter().map(|offset| offset.length()).fold(0.0, f64::max);
    for step in 0..3 {
        let bias = |point: usize| CORNER_BIAS * points[point].distance_squared(points[first]) / (size * size);
        let farthest = best(&|point| rest[point].length() * (1.0 + bias(point)))?;
        let axis = rest[farthest].try_normalize()?;
        (simplex[step + 1], extents[step]) = (farthest, rest[farthest].length());
        rest.iter_mut().for_each(|offset| *offset -= axis * offset.dot(axis));
    }
    (extents[2] > 1e-6 * size.max(points[first].length())).then_some((simplex, extents))
}

struct Facet {
    corners: [usize; 3],
    normal: [i128; 3],
    /// The plane is `normal · x = offset`. The centre is the origin, so this is above zero.
    offset: i128,
    /// `normal / offset`, whose product with a point is one more than the point's excess.
    pole: DVec3,
    waiting: Vec<usize>,
    is_removed: bool,
}

impl Facet {
    fn new(cells: &[Cell], corners: [usize; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| cells[corner].map(i128::from));
        let [u, v] = [b, c].map(|end| [0, 1, 2].map(|axis| end[axis] - a[axis]));
        let normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
        let offset = dot(normal, cells[corners[0]]);
        let pole = DVec3::from(normal.map(|x| x as f64)) / offset as f64;
        Self { corners, normal, offset, pole, waiting: Vec::new(), is_removed: false }
    }

    fn sides(&self) -> [[usize; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }
}

fn dot(normal: [i128; 3], cell: Cell) -> i128 {
    (0..3).map(|axis| normal[axis] * i128::from(cell[axis])).sum()
}

struct Builder<'a> {
    cells: &'a [Cell],
    /// The excess that is left out.
    tolerance: f64,
    /// In cells.
    noise: f64,
    facets: Vec<Facet>,
    /// The facet to the left of each directed edge.
    owners: BTreeMap<[usize; 2], usize>,
    /// The bits of a positive priority, a facet, and the point of it that is farthest out.
    queue: BinaryHeap<(u64, usize, usize)>,
}

impl<'a> Builder<'a> {
    fn new(cells: &'a [Cell], [a, b, c, d]: [usize; 4], tolerance: f64, noise: f64) -> Self {
        let [b, c] = if Facet::new(cells, [a, b, c]).offset > 0 { [b, c] } else { [c, b] };
        let (facets, owners, queue) = Default::default();
        let mut builder = Self { cells, tolerance, noise, facets, owners, queue };
        builder.add_facets([[a, b, c], [b, a, d], [c, b, d], [a, c, d]], 0..cells.len());
        builder
    }

    /// The finished facets, or `None` if they need over `most` corners.
    fn grow(mut self, most: usize) -> Option<Vec<Facet>> {
        while let Some((_, facet, point)) = self.queue.pop() {
            if !self.facets[facet].is_removed {
                self.add_corner(facet, point);
            }
            // By Euler's formula, V corners have 6V − 12 directed edges.
            if self.owners.len() / 6 + 2 > most {
                return None;
            }
        }
        self.facets.retain(|facet| !facet.is_removed);
        Some(self.facets)
    }

    /// Replaces the facets that `point` sees or is level with, of which `seen` is one, by a fan to their horizon.
    fn add_corner(&mut self, seen: usize, point: usize) {
        let (mut open, mut fan, mut orphans) = (vec![seen], Vec::new(), Vec::new());
        let mut stale = Vec::new();
        self.facets[seen].is_removed = true;
        while let Some(facet) = open.pop() {
            orphans.extend(std::mem::take(&mut self.facets[facet].waiting));
            for [from, to] in self.facets[facet].sides() {
                stale.push([from, to]);
                let index = self.owners[&[to, from]];
                let neighbour = &mut self.facets[index];
                if dot(neighbour.normal, self.cells[point]) < neighbour.offset {
                    fan.push([from, to, point]);
                } else if !std::mem::replace(&mut neighbour.is_removed, true) {
                    open.push(index);
                }
            }
        }
        stale.iter().for_each(|side| _ = self.owners.remove(side));
        self.add_facets(fan, orphans);
    }

    /// Adds facets, and shares out among them those of `points` that are still outside.
    fn add_facets(&mut self, triangles: impl IntoIterator<Item = [usize; 3]>, points: impl IntoIterator<Item = usize>) {
        let first = self.facets.len();
        for corners in triangles {
            let facet = Facet::new(self.cells, corners);
            self.owners.extend(facet.sides().map(|side| (side, self.facets.len())));
            self.facets.push(facet);
        }
        let added = &mut self.facets[first..];
        let mut farthest = vec![None; added.len()];
        for point in points {
            let position = DVec3::from(self.cells[point].map(|x| x as f64));
            let reaches = added.iter().map(|facet| facet.pole.dot(position)).enumerate();
            let Some((index, reach)) = reaches.max_by(|a, b| a.1.order(&b.1)) else { return };
            let noise = (self.noise * added[index].pole.length()).min(REDUCTION);
            if reach - 1.0 > self.tolerance.max(noise) {
                added[index].waiting.push(point);
                let priority = (reach - 1.0) * (1.0 + CORNER_BIAS * position.length_squared() / (CELLS * CELLS));
                farthest[index] = farthest[index].max(Some((priority.to_bits(), first + index, point)));
            }
        }
        self.queue.extend(farthest.into_iter().flatten());
    }
}
