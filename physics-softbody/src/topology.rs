//! What follows from a mesh's indices and its rest shape alone.

use physics_core::Point;

/// A short list for each index, in one allocation.
#[derive(Clone, Debug, Default)]
pub struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// For each of `count` vertices, the indices of the elements that use it.
    pub fn users<const N: usize>(count: usize, elements: &[[u32; N]]) -> Self {
        let (mut starts, mut items) = (vec![0; count + 1], vec![0; N * elements.len()]);
        elements.as_flattened().iter().for_each(|&vertex| starts[vertex as usize] += 1);
        (1..=count).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        for (place, &vertex) in elements.as_flattened().iter().enumerate().rev() {
            starts[vertex as usize] -= 1;
            items[starts[vertex as usize] as usize] = (place / N) as u32;
        }
        Self { starts, items }
    }

    pub fn of(&self, index: u32) -> &[u32] {
        &self.items[self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize]
    }
}

/// One triangle's use of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    /// The lower index first.
    pub ends: [u32; 2],
    pub triangle: u32,
    /// The corner of the triangle at which it starts.
    pub corner: u8,
    pub opposite: u32,
}

/// Every side of every triangle, with those of one edge next to each other.
pub fn sides(triangles: &[[u32; 3]]) -> Vec<Side> {
    let of_triangle = |(triangle, corners): (u32, &[u32; 3])| {
        [0, 1, 2].map(|corner: u8| {
            let [from, to, opposite] = [0, 1, 2].map(|step| corners[(usize::from(corner) + step) % 3]);
            Side { ends: [from.min(to), from.max(to)], triangle, corner, opposite }
        })
    };
    let mut sides: Vec<Side> = (0..).zip(triangles).flat_map(of_triangle).collect();
    sides.sort_unstable();
    sides
}

/// Winds neighbours alike: a closed sheet outwards, and an open one as most of it was. Returns an open edge, if any.
pub fn orient(vertices: &[Point], triangles: &mut [[u32; 3]]) -> Option<[u32; 2]> {
    let (mut across, mut open, mut at_rim) = (vec![[None; 3]; triangles.len()], None, vec![false; triangles.len()]);
    let rises = |side: &Side| triangles[side.triangle as usize][usize::from(side.corner)] == side.ends[0];
    for users in sides(triangles).chunk_by(|a, b| a.ends == b.ends) {
        if let [a, b] = users {
            across[a.triangle as usize][usize::from(a.corner)] = Some((b.triangle as usize, rises(a) == rises(b)));
            across[b.triangle as usize][usize::from(b.corner)] = Some((a.triangle as usize, rises(a) == rises(b)));
        } else if users.len() % 2 == 1 {
            open = open.or(Some(users[0].ends));
            at_rim[users[0].triangle as usize] = true;
        }
    }
    let (mut flips, mut sheet) = (vec![None; triangles.len()], Vec::new());
    for seed in 0..triangles.len() {
        if flips[seed].is_some() {
            continue;
        }
        flips[seed] = Some(false);
        sheet.clear();
        sheet.push((seed, false));
        for next in 0.. {
            let Some(&(triangle, flip)) = sheet.get(next) else { break };
            for (other, opposed) in across[triangle].into_iter().flatten() {
                if flips[other].is_none() {
                    flips[other] = Some(flip != opposed);
                    sheet.push((other, flip != opposed));
                }
            }
        }
        let (is_open, apex) = (sheet.iter().any(|&(triangle, _)| at_rim[triangle]), triangles[seed][0]);
        let vote = |&(triangle, flip): &(usize, bool)| {
            let [a, b, c] = triangles[triangle];
            (if flip { -1.0 } else { 1.0 }) * if is_open { 1.0 } else { volume(vertices, [apex, a, b, c]) }
        };
        let reversed = sheet.iter().map(vote).sum::<f64>() < 0.0;
        sheet.iter().filter(|&&(_, flip)| flip != reversed).for_each(|&(triangle, _)| triangles[triangle].swap(1, 2));
    }
    open
}

/// The faces that belong to only one tetrahedron, counter-clockwise seen from outside.
pub fn boundary(vertices: &[Point], tetrahedra: &[[u32; 4]]) -> Vec<[u32; 3]> {
    let faces = tetrahedra.iter().flat_map(|&[a, b, c, d]| {
        let (b, c) = if volume(vertices, [a, b, c, d]) > 0.0 { (b, c) } else { (c, b) };
        [[a, c, b], [a, b, d], [b, c, d], [c, a, d]].map(|face| {
            let mut key = face;
            key.sort_unstable();
            (key, face)
        })
    });
    let mut faces: Vec<_> = faces.collect();
    faces.sort_unstable();
    faces.chunk_by(|a, b| a.0 == b.0).filter(|users| users.len() == 1).map(|users| users[0].1).collect()
}

/// The lowest and the highest corner of a box around the points.
pub fn extent(points: &[Point]) -> [Point; 2] {
    let first = points.first().copied().unwrap_or_default();
    points.iter().fold([first; 2], |[low, high], point| [low.inf(point), high.sup(point)])
}

pub fn area(vertices: &[Point], corners: [u32; 3]) -> f64 {
    let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
    (b - a).cross(&(c - a)).norm() / 2.0
}

/// Positive if the last corner sees the others counter-clockwise.
pub fn volume(vertices: &[Point], corners: [u32; 4]) -> f64 {
    let [a, b, c, d] = corners.map(|corner| vertices[corner as usize]);
    (b - a).cross(&(c - a)).dot(&(d - a)) / 6.0
}

/// The volume inside a closed surface that is wound outwards.
pub fn enclosed(vertices: &[Point], triangles: &[[u32; 3]]) -> f64 {
    triangles.iter().map(|&[a, b, c]| volume(vertices, [0, a, b, c])).sum()
}
