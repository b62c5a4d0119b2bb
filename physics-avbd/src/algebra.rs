//! The 6 × 6 matrices of rigid bodies, in lanes and as 3 × 3 blocks.

use physics_solvers::blocks::prelude::*;

/// A symmetric matrix over a body's velocity and spin.
#[derive(Clone, Copy)]
pub struct Hessian<S: Token> {
    pub linear: Sym3<S>,
    /// Its rows go with the velocity, and its columns with the spin.
    pub coupling: [V3<S>; 3],
    pub angular: Sym3<S>,
}

impl<S: Token> Hessian<S> {
    /// That of springs that act on a point, and against no turn about it.
    #[inline(always)]
    pub fn of_point(lanes: Lanes<S>, linear: Sym3<S>) -> Self {
        Self { linear, coupling: [lanes.zeros(); 3], angular: diagonal(lanes, lanes.zeros()) }
    }

    #[inline(always)]
    pub fn zero(lanes: Lanes<S>) -> Self {
        Self::of_point(lanes, diagonal(lanes, lanes.zeros()))
    }

    /// Adds `penalty · JᵀJ` for a row whose Jacobian has these two parts.
    #[inline(always)]
    pub fn add_row(&mut self, linear: V3<S>, angular: V3<S>, penalty: Wide<S>) {
        self.linear = self.linear + Sym3::outer(linear, penalty);
        self.angular = self.angular + Sym3::outer(angular, penalty);
        for axis in 0..3 {
            self.coupling[axis] += angular.scaled(linear.0[axis] * penalty);
        }
    }

    /// Adds `stiffness` about every axis.
    #[inline(always)]
    pub fn resist_turning(&mut self, lanes: Lanes<S>, stiffness: Wide<S>) {
        self.angular = self.angular + diagonal(lanes, V3([stiffness; 3]));
    }

    /// The same springs as the centre of mass sees them, if they act at the end of `arm`.
    #[inline(always)]
    pub fn at_arm(self, arm: V3<S>) -> Self {
        let [x, y, z] = rows(self.linear);
        let coupling =
            [self.coupling[0] + arm.cross(x), self.coupling[1] + arm.cross(y), self.coupling[2] + arm.cross(z)];
        let (new, old) = (crossed(arm, coupling), crossed(arm, self.coupling));
        let mut added = self.angular.0;
        for (entry, (row, column)) in ENTRIES.into_iter().enumerate() {
            added[entry] += new[row].0[column] + old[column].0[row];
        }
        Self { linear: self.linear, coupling, angular: Sym3(added) }
    }
}

/// The row and the column of each entry of a [`Sym3`].
pub const ENTRIES: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];

/// The rows of `[arm]× · matrix`.
#[inline(always)]
fn crossed<S: Token>(V3([x, y, z]): V3<S>, [a, b, c]: [V3<S>; 3]) -> [V3<S>; 3] {
    [c.scaled(y) - b.scaled(z), a.scaled(z) - c.scaled(x), b.scaled(x) - a.scaled(y)]
}

#[inline(always)]
pub fn rows<S: Token>(Sym3([xx, yy, zz, xy, xz, yz]): Sym3<S>) -> [V3<S>; 3] {
    [V3([xx, xy, xz]), V3([xy, yy, yz]), V3([xz, yz, zz])]
}

#[inline(always)]
pub fn diagonal<S: Token>(lanes: Lanes<S>, entries: V3<S>) -> Sym3<S> {
    Sym3::new(entries, lanes.zeros())
}

/// The matrix with these `rows`, times a vector.
#[inline(always)]
pub fn times<S: Token>(rows: [V3<S>; 3], vector: V3<S>) -> V3<S> {
    V3([rows[0].dot(vector), rows[1].dot(vector), rows[2].dot(vector)])
}

/// The transpose of the matrix with these `rows`, times a vector.
#[inline(always)]
pub fn transposed_times<S: Token>(rows: [V3<S>; 3], V3([x, y, z]): V3<S>) -> V3<S> {
    rows[0].scaled(x) + rows[1].scaled(y) + rows[2].scaled(z)
}

/// `matrix − aᵀ b`, where that product is symmetric.
#[inline(always)]
pub fn less_product<S: Token>(Sym3(mut matrix): Sym3<S>, a: [V3<S>; 3], b: [V3<S>; 3]) -> Sym3<S> {
    for (entry, (row, column)) in ENTRIES.into_iter().enumerate() {
        matrix[entry] -= a[0].0[row] * b[0].0[column] + a[1].0[row] * b[1].0[column] + a[2].0[row] * b[2].0[column];
    }
    Sym3(matrix)
}

/// The rows of `a b`.
#[inline(always)]
pub fn product<S: Token>([x, y, z]: [V3<S>; 3], b: [V3<S>; 3]) -> [V3<S>; 3] {
    [transposed_times(b, x), transposed_times(b, y), transposed_times(b, z)]
}

/// The trace of a matrix's square, which is the sum of the squares of its eigenvalues.
#[inline(always)]
pub fn trace_of_square<S: Token>([V3([xx, xy, xz]), V3([yx, yy, yz]), V3([zx, zy, zz])]: [V3<S>; 3]) -> Wide<S> {
    xx * xx + yy * yy + zz * zz + (xy * yx + xz * zx + yz * zy) * 2.0
}

/// `matrix` without the rows and columns in which `free` is 0 and not 1.
#[inline(always)]
pub fn masked<S: Token>(matrix: Sym3<S>, free: V3<S>) -> Sym3<S> {
    let V3([x, y, z]) = free;
    Sym3::new(matrix.diagonal().times(free), matrix.beside().times(V3([x * y, x * z, y * z])))
}

/// The inverse of a matrix with no negative eigenvalue, by Gauss's elimination. Rows of zeros stay so.
#[inline(always)]
pub fn inverse<S: Token>(lanes: Lanes<S>, Sym3([xx, yy, zz, xy, xz, yz]): Sym3<S>) -> Sym3<S> {
    /// Rounding may take a pivot down to this share of its diagonal, and no further.
    const LEAST: f32 = 1e-6;
    let first = lanes.inverse(xx);
    let (y_on_x, z_on_x) = (xy * first, xz * first);
    let (second, beside) = (lanes.inverse(lanes.max(yy - y_on_x * xy, yy * LEAST)), yz - y_on_x * xz);
    let z_on_y = beside * second;
    let third = lanes.inverse(lanes.max(zz - z_on_x * xz - z_on_y * beside, zz * LEAST));
    let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
    let of_second = Sym3([first + y_on_x * y_on_x * second, second, zero, -(y_on_x * second), zero, zero]);
    of_second + Sym3::outer(V3([y_on_x * z_on_y - z_on_x, -z_on_y, one]), third)
}

/// 1 for each axis on which a mass or its inverse lets a body move, and 0 for a locked one.
#[inline(always)]
pub fn free_axes<S: Token>(lanes: Lanes<S>, matrix: Sym3<S>) -> V3<S> {
    let mut free = matrix.diagonal();
    for axis in &mut free.0 {
        *axis = lanes.only(axis.simd_gt(lanes.splat(0.0)), lanes.splat(1.0));
    }
    free
}
