//! Combining two materials that have more to them than friction and restitution.

use crate::ColliderSet;
use physics_constraints::contact::{Contact, Patch, Surface};
use physics_core::internal::{Coefficients, Portable};
use physics_core::{Material, RigidBody, Rotation, Vector};

use super::Pair;

fn is_rich(material: &Material) -> bool {
    material.static_friction.is_some_and(|sticking| sticking != material.friction)
        || material.friction_scale != Vector::repeat(1.0)
        || material.rolling_friction + material.spinning_friction > 0.0
        || material.surface_velocity != Vector::zeros()
        || material.softness.is_some()
}

/// Works out what the two colliders' materials make together: their friction and their restitution.
pub(super) fn mix(pair: &mut Pair, colliders: &ColliderSet) -> [f32; 2] {
    let ruled = colliders.ruled_material(pair.colliders);
    let [a, b] = pair.colliders.map(|collider| ruled.unwrap_or_else(|| colliders.material(collider)));
    let by_part = pair.colliders.into_iter().any(|collider| colliders.placed(collider).has_materials);
    pair.is_rich = Some(by_part || is_rich(a) || is_rich(b));
    [a.friction_with(b).0, a.restitution_with(b)]
}

/// Gives each patch the properties of the parts that meet in it.
#[inline(never)]
pub(super) fn enrich(contact: &mut Contact, pair: &Pair, colliders: &ColliderSet, bodies: [&RigidBody; 2], step: f32) {
    let turns = pair.colliders.map(|collider| colliders.placed(collider).pose.rotation);
    let nearest = contact.iter().map(Patch::gap).fold(f32::MAX, f32::min).max(0.0);
    let touching =
        |patch: &Patch| patch.state.gaps.iter().filter(|&&gap| gap <= nearest + 0.1 * patch.tolerance).count();
    let points = contact.iter().map(touching).sum::<usize>().max(1);
    let ruled = colliders.ruled_material(pair.colliders);
    for patch in contact {
        let materials @ [a, b] = [0, 1]
            .map(|side| ruled.unwrap_or_else(|| colliders.part_material(pair.colliders[side], patch.parts[side])));
        let (sliding, sticking) = a.friction_with(b);
        (patch.friction, patch.restitution) = (sliding, a.restitution_with(b));
        if !is_rich(a) && !is_rich(b) {
            continue;
        }
        let scale = align_with_grain(patch, materials, turns);
        let largest = scale[0].max(scale[1]);
        patch.friction *= largest;
        let carried = turns[0] * a.surface_velocity - turns[1] * b.surface_velocity;
        let mass = (bodies[0].inverse_mass() + bodies[1].inverse_mass()).recip();
        let coefficients = compliance(materials, step, mass, points as f32);
        if coefficients != Coefficients::RIGID {
            // A spring gives back what its damping leaves, and needs no other bounce.
            patch.restitution = 0.0;
        }
        patch.surface = Some(Box::new(Surface {
            static_friction: sticking * largest,
            friction_scale: scale.map(|scale| if largest > 0.0 { scale / largest } else { 1.0 }),
            velocity: [carried.dot(&patch.tangent), carried.dot(&patch.bitangent())],
            rolling_friction: a.rolling_friction.max(b.rolling_friction),
            spinning_friction: a.spinning_friction.max(b.spinning_friction),
            coefficients,
        }));
    }
}

/// Turns the patch's axes to those of the ellipse of friction, and returns the scale along each.
fn align_with_grain(patch: &mut Patch, materials: [&Material; 2], turns: [Rotation; 2]) -> [f32; 2] {
    let scaled = |side: usize, axis: Vector| {
        turns[side].inverse_transform_vector(&axis).component_mul(&materials[side].friction_scale)
    };
    let grain = |side: usize| materials[side].friction_scale.max() - materials[side].friction_scale.min();
    let side = usize::from(grain(1) > grain(0));
    if grain(side) > 0.0 {
        let (along, across) = (scaled(side, patch.tangent), scaled(side, patch.bitangent()));
        let angle = f32::angle_of(2.0 * along.dot(&across), along.norm_squared() - across.norm_squared()) / 2.0;
        let (sin, cos) = libm::sincosf(angle);
        patch.tangent = patch.tangent * cos + patch.bitangent() * sin;
        let [us, vs] = patch.places;
        patch.places =
            [[0, 1, 2, 3].map(|i| us[i] * cos + vs[i] * sin), [0, 1, 2, 3].map(|i| vs[i] * cos - us[i] * sin)];
    }
    let factor = |side: usize, axis| {
        if grain(side) > 0.0 { scaled(side, axis).norm() } else { materials[side].friction_scale.x }
    };
    [patch.tangent, patch.bitangent()].map(|axis| factor(0, axis) * factor(1, axis))
}

/// The softness coefficients of each of `points` that share the pair's spring. Two springs act in series.
fn compliance(materials: [&Material; 2], step: f32, mass: f32, points: f32) -> Coefficients {
    let coefficients = |material: &Material| {
        material
            .softness
            .map(|softness| softness.coefficients(step).on(mass.recip()))
            .filter(|coefficients| coefficients.compliance > 0.0)
    };
    let series = |a: f32, b: f32| if a + b > 0.0 { a * b / (a + b) } else { 0.0 };
    let whole = match materials.map(coefficients) {
        [None, None] => return Coefficients::RIGID,
        [Some(coefficients), None] | [None, Some(coefficients)] => coefficients,
        [Some(a), Some(b)] => {
            let ([ka, ca], [kb, cb]) = (
                [a.stiffness / a.compliance, a.damping / a.compliance],
                [b.stiffness / b.compliance, b.damping / b.compliance],
            );
            // Each damper works on its own spring's share of the compression.
            let damping =
                if ka + kb > 0.0 { (ca * kb * kb + cb * ka * ka) / ((ka + kb) * (ka + kb)) } else { series(ca, cb) };
            Coefficients { stiffness: series(ka, kb), damping, compliance: 1.0 }
        }
    };
    Coefficients { compliance: whole.compliance * points, ..whole }
}
