//! Four vectors, planes or edges side by side, so that one pair of shapes fills a vector register.

use std::ops::{Add, Mul, Sub};

use glamx::{Mat3A, Mat4, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Vectors {
    pub x: Vec4,
    pub y: Vec4,
    pub z: Vec4,
}

impl Vectors {
    #[inline(always)]
    pub fn new(vectors: [Vec3A; 4]) -> Self {
        let [a, b, c, d] = vectors;
        let rows = Mat4::from_cols(a.xyzz(), b.xyzz(), c.xyzz(), d.xyzz()).transpose();
        Self { x: rows.x_axis, y: rows.y_axis, z: rows.z_axis }
    }

    /// The four from `first` on. The last of all fills up what is missing.
    #[inline(always)]
    pub fn from_list(list: &[Vec3A], first: usize) -> Self {
        Self::new([0, 1, 2, 3].map(|lane| list[(first + lane).min(list.len() - 1)]))
    }

    /// Each vector, followed by its number of `last`.
    #[inline(always)]
    pub fn with(self, last: Vec4) -> [Vec4; 4] {
        let rows = Mat4::from_cols(self.x, self.y, self.z, last).transpose();
        [rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis]
    }

    #[inline(always)]
    pub fn splat(vector: Vec3A) -> Self {
        Self { x: vector.xxxx(), y: vector.yyyy(), z: vector.zzzz() }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        Vec3A::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Vec4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn along(self, direction: Vec3A) -> Vec4 {
        self.dot(Self::splat(direction))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// Each vector in the frame that has these `axes`.
    #[inline(always)]
    pub fn seen_from(self, axes: &Mat3A) -> Self {
        Self { x: self.along(axes.x_axis), y: self.along(axes.y_axis), z: self.along(axes.z_axis) }
    }

    /// The reverse of [`seen_from`](Self::seen_from).
    #[inline(always)]
    pub fn turned_by(self, axes: &Mat3A) -> Self {
        Self::splat(axes.x_axis) * self.x + Self::splat(axes.y_axis) * self.y + Self::splat(axes.z_axis) * self.z
    }
}

impl Add for Vectors {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vectors {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<Vec4> for Vectors {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: Vec4) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Planes {
    pub normals: Vectors,
    pub offsets: Vec4,
}

impl Planes {
    /// The side planes of a counter-clockwise polygon, facing outwards.
    #[inline(always)]
    pub fn on_edges(starts: Vectors, ends: Vectors, normal: Vec3A) -> Self {
        let outwards = (ends - starts).cross(Vectors::splat(normal));
        let normals = outwards * outwards.dot(outwards).max(Vec4::splat(1e-36)).sqrt().recip();
        Self { normals, offsets: normals.dot(starts) }
    }

    #[inline(always)]
    pub fn heights(&self, point: Vec3A) -> Vec4 {
        self.normals.along(point) - self.offsets
    }

    /// The heights of four points over one of the planes.
    #[inline(always)]
    pub fn heights_over(&self, lane: usize, points: Vectors) -> Vec4 {
        let Vectors { x, y, z } = self.normals;
        points.x * x[lane] + points.y * y[lane] + points.z * z[lane] - self.offsets[lane]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edges {
    pub starts: Vectors,
    pub spans: Vectors,
    /// Of the two faces that meet at each edge.
    pub normals: [Vectors; 2],
}

impl Edges {
    /// Four edges by their numbers, out of a list of blocks.
    pub fn picked(blocks: &[Self], numbers: [u32; 4]) -> Self {
        let [a, b, c, d] = numbers.map(|number| {
            let (Self { starts, spans, normals: [left, right] }, lane) =
                (&blocks[number as usize / 4], number as usize % 4);
            [starts.lane(lane), spans.lane(lane), left.lane(lane), right.lane(lane)]
        });
        let part = |part: usize| Vectors::new([a[part], b[part], c[part], d[part]]);
        Self { starts: part(0), spans: part(1), normals: [part(2), part(3)] }
    }
}

/// A running maximum and its index. Blocks come in rising order, and the earliest wins a tie within a lane.
pub(crate) struct ArgMax {
    values: Vec4,
    blocks: Vec4,
}

impl ArgMax {
    pub const NONE: Self = Self { values: Vec4::MIN, blocks: Vec4::ZERO };

    #[inline(always)]
    pub fn offer(&mut self, block: usize, values: Vec4) {
        let better = values.cmpgt(self.values);
        self.blocks = self.blocks.max(Vec4::select(better, Vec4::splat(block as i32 as f32), Vec4::ZERO));
        self.values = values.max(self.values);
    }

    #[inline(always)]
    pub fn finish(self) -> (f32, usize) {
        let (value, lane) = arg_max_lane(self.values);
        (value, 4 * (self.blocks[lane] as i32 as usize) + lane)
    }
}

#[inline(always)]
pub(crate) fn arg_max_lane(values: Vec4) -> (f32, usize) {
    let pairs = values.max(values.zwxy());
    let all = pairs.max(pairs.yxwz());
    (all.x, values.cmpeq(all).bitmask().trailing_zeros() as usize & 3)
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}

/// A bit for each lane of the block from `first` on that is among the first `count` items.
#[inline(always)]
pub(crate) fn lanes_in_use(first: usize, count: usize) -> u32 {
    (1 << (count - first).min(4)) - 1
}

/// Items in blocks of four. The last block is filled up by repeating the last item.
pub(crate) fn blocks_of_four<T: Copy>(items: &[T]) -> impl Iterator<Item = [T; 4]> {
    items.chunks(4).map(|chunk| std::array::from_fn(|lane| chunk[lane.min(chunk.len() - 1)]))
}
