//! How deeply two convex cores overlap: the expanding polytope algorithm (van den Bergen, 2001).

use physics_core::internal::Portable;
use smallvec::SmallVec;

use super::gjk::{Simplex, SupportPoint};
use super::{Separation, Solid, V};

const MAX_VERTICES: usize = 64;
/// The relative tolerance of the depth.
const TOLERANCE: f64 = 1e-7;

#[derive(Clone, Copy)]
struct Face {
    vertices: [u8; 3],
    normal: V,
    offset: f64,
}

type Vertices = SmallVec<[SupportPoint; MAX_VERTICES]>;

pub(super) fn penetration(a: &Solid, b: &Solid, simplex: &Simplex) -> Separation {
    let mut vertices = Vertices::from_slice(&simplex.vertices[..simplex.len]);
    if let Err(normal) = grow_to_tetrahedron(a, b, &mut vertices) {
        return Separation { distance: 0.0, normal, on_b: simplex.nearest.on_b };
    }
    let size = vertices.iter().map(|vertex| vertex.at.amax()).fold(0.0, f64::max);
    let [p, q, r, s] = [0, 1, 2, 3].map(|index| vertices[index].at);
    if (q - p).cross(&(r - p)).dot(&(s - p)) > 0.0 {
        vertices.swap(0, 1);
    }
    let start = [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]];
    let mut faces: SmallVec<[Face; 2 * MAX_VERTICES]> =
        start.into_iter().map(|indices| face(&vertices, indices)).collect();
    // Every direction that is tried separates the cores, so the best is valid even if the search is cut short.
    let (mut depth, mut direction) = (f64::INFINITY, V::y());
    loop {
        let nearest = faces.iter().copied().reduce(|a, b| if b.offset < a.offset { b } else { a });
        let Some(nearest) = nearest.filter(|face| face.offset.is_finite()) else { break };
        let vertex = SupportPoint::along(a, b, nearest.normal);
        let support = vertex.at.dot(&nearest.normal);
        if support < depth {
            (depth, direction) = (support, nearest.normal);
        }
        if depth - nearest.offset <= TOLERANCE * depth + 1e-13 * size || vertices.len() == MAX_VERTICES {
            break;
        }
        let mut horizon: SmallVec<[[u8; 2]; MAX_VERTICES]> = SmallVec::new();
        faces.retain(|face| {
            let is_visible = face.normal.dot(&vertex.at) - face.offset > 1e-14 * size;
            let [p, q, r] = face.vertices;
            for [from, to] in [[p, q], [q, r], [r, p]].into_iter().filter(|_| is_visible) {
                match horizon.iter().position(|&edge| edge == [to, from]) {
                    Some(shared) => _ = horizon.swap_remove(shared),
                    None => horizon.push([from, to]),
                }
            }
            !is_visible
        });
        vertices.push(vertex);
        faces.extend(horizon.into_iter().map(|[from, to]| face(&vertices, [from, to, vertices.len() as u8 - 1])));
    }
    if vertices.len() == MAX_VERTICES {
        (depth, direction) = descend(a, b, depth, direction);
    }
    let depth = if depth.is_finite() { depth } else { 0.0 };
    let on_b = witness(&vertices, &faces, direction * depth).unwrap_or(simplex.nearest.on_b);
    Separation { distance: -depth, normal: -direction, on_b }
}

/// Gradient descent on the depth. Coaxial round shapes have a ring of best directions, which no polytope follows.
fn descend(a: &Solid, b: &Solid, mut depth: f64, mut direction: V) -> (f64, V) {
    let mut step = 0.05;
    for _ in 0..24 {
        // The support point is the gradient of the depth.
        let slope = SupportPoint::along(a, b, direction).at - direction * depth;
        let Some(uphill) = slope.try_normalize(1e-100) else { break };
        let tried = (direction - uphill * step).normalize();
        match SupportPoint::along(a, b, tried).at.dot(&tried) {
            support if support < depth => (depth, direction) = (support, tried),
            _ => step /= 2.0,
        }
    }
    (depth, direction)
}

/// The witness point on `b` of the point of the polytope nearest to `target`.
fn witness(vertices: &[SupportPoint], faces: &[Face], target: V) -> Option<V> {
    let nearest = |face: &Face| {
        let [p, q, r] =
            face.vertices.map(|index| vertices[index as usize]).map(|it| SupportPoint { at: it.at - target, ..it });
        Simplex::triangle(p, q, r).nearest
    };
    let best = faces.iter().map(nearest).min_by(|a, b| a.at.norm_squared().order(&b.at.norm_squared()));
    best.map(|vertex| vertex.on_b)
}

fn face(vertices: &[SupportPoint], indices: [u8; 3]) -> Face {
    let [p, q, r] = indices.map(|index| vertices[index as usize].at);
    match (q - p).cross(&(r - p)).try_normalize(1e-100) {
        Some(normal) => Face { vertices: indices, normal, offset: normal.dot(&p) },
        None => Face { vertices: indices, normal: V::zeros(), offset: f64::INFINITY },
    }
}

/// Adds vertices until there are four. If the Minkowski difference is flat, the error is its normal.
fn grow_to_tetrahedron(a: &Solid, b: &Solid, vertices: &mut Vertices) -> Result<(), V> {
    while vertices.len() < 4 {
        let first = vertices[0].at;
        let directions: SmallVec<[V; 3]> = match vertices[1..] {
            [] => [V::y(), V::x(), V::z()].into(),
            [second] => {
                let edge = second.at - first;
                let across = edge.cross(&V::ith(edge.iamin(), 1.0));
                SmallVec::from_slice(&[across, edge.cross(&across)])
            }
            _ => SmallVec::from_slice(&[(vertices[1].at - first).cross(&(vertices[2].at - first))]),
        };
        let unit = |direction: &V| direction.try_normalize(1e-100).unwrap_or(V::y());
        let tried = directions.iter().map(unit).flat_map(|direction| [direction, -direction]).map(|direction| {
            let vertex = SupportPoint::along(a, b, direction);
            ((vertex.at - first).dot(&direction), vertex)
        });
        match tried.max_by(|a, b| a.0.order(&b.0)) {
            Some((height, vertex)) if height > 1e-13 * (vertex.at.amax() + first.amax()) => vertices.push(vertex),
            _ => return Err(unit(&directions[0])),
        }
    }
    Ok(())
}
