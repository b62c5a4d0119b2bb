//! How deeply two convex cores overlap: the expanding polytope algorithm (van den Bergen, 2001).

use smallvec::SmallVec;

use super::gjk::{Corner, Simplex};
use super::{Separation, Solid, V};

const CORNERS: usize = 64;
/// The depth is found to this share of itself.
const TOLERANCE: f64 = 1e-7;

#[derive(Clone, Copy)]
struct Face {
    corners: [u8; 3],
    normal: V,
    offset: f64,
}

type Corners = SmallVec<[Corner; CORNERS]>;

pub(super) fn depth(a: &Solid, b: &Solid, simplex: &Simplex) -> Separation {
    let mut corners = Corners::from_slice(&simplex.corners[..simplex.len]);
    if let Err(normal) = complete(a, b, &mut corners) {
        return Separation { distance: 0.0, normal, on_b: simplex.nearest.on_b };
    }
    let size = corners.iter().map(|corner| corner.at.amax()).fold(0.0, f64::max);
    let [p, q, r, s] = [0, 1, 2, 3].map(|index| corners[index].at);
    if (q - p).cross(&(r - p)).dot(&(s - p)) > 0.0 {
        corners.swap(0, 1);
    }
    let start = [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]];
    let mut faces: SmallVec<[Face; 2 * CORNERS]> = start.into_iter().map(|indices| face(&corners, indices)).collect();
    // Every direction that is tried gives a way out, so the best of them is sound even if the search is cut short.
    let (mut depth, mut way_out) = (f64::INFINITY, V::y());
    loop {
        let nearest = faces.iter().copied().reduce(|a, b| if b.offset < a.offset { b } else { a });
        let Some(nearest) = nearest.filter(|face| face.offset.is_finite()) else { break };
        let corner = Corner::farthest(a, b, nearest.normal);
        let reach = corner.at.dot(&nearest.normal);
        if reach < depth {
            (depth, way_out) = (reach, nearest.normal);
        }
        if depth - nearest.offset <= TOLERANCE * depth + 1e-13 * size || corners.len() == CORNERS {
            break;
        }
        let mut horizon: SmallVec<[[u8; 2]; CORNERS]> = SmallVec::new();
        faces.retain(|face| {
            let is_seen = face.normal.dot(&corner.at) - face.offset > 1e-14 * size;
            let [p, q, r] = face.corners;
            for [from, to] in [[p, q], [q, r], [r, p]].into_iter().filter(|_| is_seen) {
                match horizon.iter().position(|&edge| edge == [to, from]) {
                    Some(shared) => _ = horizon.swap_remove(shared),
                    None => horizon.push([from, to]),
                }
            }
            !is_seen
        });
        corners.push(corner);
        faces.extend(horizon.into_iter().map(|[from, to]| face(&corners, [from, to, corners.len() as u8 - 1])));
    }
    if corners.len() == CORNERS {
        (depth, way_out) = polish(a, b, depth, way_out);
    }
    let depth = if depth.is_finite() { depth } else { 0.0 };
    let on_b = witness(&corners, &faces, way_out * depth).unwrap_or(simplex.nearest.on_b);
    Separation { distance: -depth, normal: -way_out, on_b }
}

/// Walks downhill from a way out. Round shapes on one axis have a whole ring of them, which no polytope follows.
fn polish(a: &Solid, b: &Solid, mut depth: f64, mut way_out: V) -> (f64, V) {
    let mut step = 0.05;
    for _ in 0..24 {
        // The support point is the slope of the depth.
        let slope = Corner::farthest(a, b, way_out).at - way_out * depth;
        let Some(uphill) = slope.try_normalize(1e-100) else { break };
        let tried = (way_out - uphill * step).normalize();
        match Corner::farthest(a, b, tried).at.dot(&tried) {
            reach if reach < depth => (depth, way_out) = (reach, tried),
            _ => step /= 2.0,
        }
    }
    (depth, way_out)
}

/// The point of `b` that belongs to the point of the polytope nearest to `target`.
fn witness(corners: &[Corner], faces: &[Face], target: V) -> Option<V> {
    let nearest = |face: &Face| {
        let [p, q, r] = face.corners.map(|index| corners[index as usize]).map(|it| Corner { at: it.at - target, ..it });
        Simplex::triangle(p, q, r).nearest
    };
    let best = faces.iter().map(nearest).min_by(|a, b| a.at.norm_squared().total_cmp(&b.at.norm_squared()));
    best.map(|corner| corner.on_b)
}

fn face(corners: &[Corner], indices: [u8; 3]) -> Face {
    let [p, q, r] = indices.map(|index| corners[index as usize].at);
    match (q - p).cross(&(r - p)).try_normalize(1e-100) {
        Some(normal) => Face { corners: indices, normal, offset: normal.dot(&p) },
        None => Face { corners: indices, normal: V::zeros(), offset: f64::INFINITY },
    }
}

/// Adds corners until there are four. If the difference has no volume, returns a direction in which it is flat.
fn complete(a: &Solid, b: &Solid, corners: &mut Corners) -> Result<(), V> {
    while corners.len() < 4 {
        let first = corners[0].at;
        let directions: SmallVec<[V; 3]> = match corners[1..] {
            [] => [V::y(), V::x(), V::z()].into(),
            [second] => {
                let edge = second.at - first;
                let across = edge.cross(&V::ith(edge.iamin(), 1.0));
                SmallVec::from_slice(&[across, edge.cross(&across)])
            }
            _ => SmallVec::from_slice(&[(corners[1].at - first).cross(&(corners[2].at - first))]),
        };
        let unit = |direction: &V| direction.try_normalize(1e-100).unwrap_or(V::y());
        let tried = directions.iter().map(unit).flat_map(|direction| [direction, -direction]).map(|direction| {
            let corner = Corner::farthest(a, b, direction);
            ((corner.at - first).dot(&direction), corner)
        });
        match tried.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((height, corner)) if height > 1e-13 * (corner.at.amax() + first.amax()) => corners.push(corner),
            _ => return Err(unit(&directions[0])),
        }
    }
    Ok(())
}
