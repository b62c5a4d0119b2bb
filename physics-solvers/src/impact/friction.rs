//! The friction impulse of one patch in an impact, by the principle of maximum dissipation.

use physics_core::Vector;
use physics_core::nalgebra::{Matrix3, Vector3};

/// A step of `σ` is short under this share of the least eigenvalue of `K + σ`.
const SHORT_STEP: f64 = 0.1;
/// Friction that could change a speed by under this many m/s is none. The search takes high powers of its limits, which would underflow.
const SLIGHTEST: f32 = 1e-7;

/// The impulse `f` in the ellipsoid with half axes `limits` that leaves the least energy, `fᵀ K f / 2 + fᵀ s`.
///
/// In units of the limits that is a trust-region problem: `(K + σ) f = −s`, with `σ ≥ 0` such that `|f| ≤ 1`. Newton's
/// method on `1 / |f|` finds `σ` in a few steps (Moré and Sorensen 1983), and in one or two from the last `shift`.
pub fn most_dissipative(response: &Matrix3<f32>, sliding: Vector, limits: Vector, shift: &mut f64) -> Vector {
    if response.trace() * limits.max() < SLIGHTEST {
        return Vector::zeros();
    }
    let (limits, sliding) = (limits.cast::<f64>(), -sliding.cast::<f64>().component_mul(&limits.cast()));
    let entry = |row: usize, column: usize| f64::from(response[(row, column)]) * (limits[row] * limits[column]);
    let ([a, b, c], [xy, xz, yz]) = ([entry(0, 0), entry(1, 1), entry(2, 2)], [entry(0, 1), entry(0, 2), entry(1, 2)]);
    let (least, mut impulse) = (1e-7 * (a + b + c), Vector3::<f64>::zeros());
    *shift = shift.max(least);
    for _ in 0..6 {
        let (adjugate, determinant) = adjugate([a + *shift, b + *shift, c + *shift], [xy, xz, yz]);
        if determinant <= 0.0 {
            break;
        }
        // `f` is `scaled / determinant`.
        let scaled = adjugate * sliding;
        let length = scaled.norm();
        impulse = scaled * length.max(determinant).recip();
        if length <= 1.001 * determinant && (length >= 0.9999 * determinant || *shift == least) {
            break;
        }
        let rate = adjugate * scaled;
        let step = (length - determinant) * (length * length) / scaled.dot(&rate);
        // With no sliding at all the step is not a number, which this takes for sticking.
        *shift = (*shift + step).max(least);
        // `f` changes by `−(K + σ)⁻¹ f` for each unit of `σ`. After a short step, that is exact enough.
        if *shift > least && step.abs() * adjugate.trace() < SHORT_STEP * determinant {
            impulse = ((scaled - rate * (step / determinant)) / length).normalize();
            break;
        }
    }
    impulse.component_mul(&limits).cast()
}

/// The adjugate and the determinant of a symmetric matrix, from its diagonal and the entries beside that.
#[inline(always)]
pub fn adjugate([xx, yy, zz]: [f64; 3], [xy, xz, yz]: [f64; 3]) -> (Matrix3<f64>, f64) {
    let [p, q, r] = [xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - xx * yz];
    let adjugate = Matrix3::new(yy * zz - yz * yz, p, q, p, xx * zz - xz * xz, r, q, r, xx * yy - xy * xy);
    (adjugate, xx * adjugate.m11 + xy * p + xz * q)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn friction_stays_within_its_limits_at_any_load_and_from_any_start() {
        let response = Matrix3::new(2.0, 0.3, 0.1, 0.3, 1.0, -0.2, 0.1, -0.2, 3.0);
        for (mass, power) in [1e-6, 1.0, 1e6].into_iter().flat_map(|mass| (-44..6).map(move |power| (mass, power))) {
            let (response, limit) = (response / mass, 10f32.powi(power / 2) * 10f32.powi(power - power / 2));
            for (speed, mut shift) in [(0.0, 1.0), (1e-8, 0.0), (3.0, 0.0), (3.0, 1e3)] {
                let sliding = Vector::new(0.6, -0.8, 0.0) * speed;
                let impulse = most_dissipative(&response, sliding, Vector::repeat(limit), &mut shift);
                assert!(impulse.norm() <= 1.01 * limit && impulse.dot(&sliding) <= 0.0, "{impulse:?} within {limit}");
            }
        }
    }
}
