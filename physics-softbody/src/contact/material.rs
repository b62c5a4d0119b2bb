//! What a collider's material gives a link besides sliding friction. The rules are those of rigid contacts.

use physics_collision::ColliderSet;
use physics_constraints::batch::StepContext;
use physics_constraints::contact::WORLD;
use physics_constraints::particles::{Group, Link, LinkSurface};
use physics_core::internal::Portable;
use physics_core::math::perpendicular;
use physics_core::{BodySet, Material, Rotation, Vector};

use super::{Approach, Key};

/// Surfaces that slide more slowly than this, in m/s, stick.
const STICKING: f32 = 0.03;

fn is_plain(material: &Material) -> bool {
    material.static_friction.is_none()
        && material.friction_scale == Vector::repeat(1.0)
        && material.restitution == 0.0
        && material.surface_velocity == Vector::zeros()
        && material.softness.is_none()
}

/// A link's place among the `surfaces`, which it is given if it has none.
fn surface_of<'a>(link: &mut Link, surfaces: &'a mut Vec<LinkSurface>) -> &'a mut LinkSurface {
    if link.surface == Link::PLAIN {
        link.surface = surfaces.len() as u32;
        surfaces.push(LinkSurface::default());
    }
    &mut surfaces[link.surface as usize]
}

/// The weighted sum of a vector that each of a link's vertices has.
#[inline]
pub fn blend(link: &Link, vectors: &[Vector]) -> Vector {
    (0..4).map(|corner| vectors[link.particles[corner] as usize] * link.weights[corner]).sum()
}

/// The velocity of the far side's material at a link to a rigid body, in m/s.
fn body_velocity(link: &Link, bodies: &BodySet) -> Vector {
    match link.body() {
        WORLD => Vector::zeros(),
        body => bodies[body].velocity() + bodies[body].angular_velocity().cross(&link.arm),
    }
}

/// Lets the links that a step has closed part again, at their restitution times the speed at which they met.
pub fn bounce(group: &mut Group, bodies: &mut BodySet, around: &StepContext<'_>) {
    let is_struck = |it: &LinkSurface| it.restitution > 0.0 && it.closing > around.bounce_threshold;
    if !group.surfaces.iter().any(is_struck) {
        return;
    }
    for link in group.links.iter().filter(|link| link.mean_force != Vector::zeros()) {
        let Some(surface) = group.surfaces.get(link.surface as usize).filter(|it| is_struck(it)) else { continue };
        let parting = link.normal.dot(&(blend(link, &group.velocities) - body_velocity(link, bodies)));
        let shares = [0, 1, 2, 3].map(|at| link.weights[at] * group.inverse_masses[link.particles[at] as usize]);
        let mut response: f32 = shares.iter().zip(link.weights).map(|(share, weight)| share * weight).sum();
        let host = Some(link.body()).filter(|&body| body != WORLD && bodies[body].inverse_mass() > 0.0);
        if let Some(body) = host.map(|body| &bodies[body]) {
            // No axis of the body turns more easily than this.
            let turning = body.inertia().inverse_moments.max() * link.arm.cross(&link.normal).norm_squared();
            response += body.inverse_mass() + turning;
        }
        let speed = surface.restitution * surface.closing - parting;
        if speed > 0.0 && response > 0.0 {
            let impulse = link.normal * (speed / response);
            (0..4).for_each(|at| group.velocities[link.particles[at] as usize] += impulse * shares[at]);
            if let Some(Ok(mut body)) = host.map(|body| bodies.get_mut(bodies.id_at(body))) {
                let _ = body.apply_impulse_at(-impulse, body.centre_of_mass() + link.arm.cast());
            }
        }
    }
}

impl Approach<'_> {
    /// Gives the `links` to the obstacle the properties of its parts.
    pub fn dress(
        &self,
        colliders: &ColliderSet,
        bodies: &BodySet,
        links: &mut [Link],
        surfaces: &mut Vec<LinkSurface>,
    ) {
        let (collider, own) =
            (self.obstacle.collider, Material::default().friction(self.state.recipe.settings.friction));
        let (placed, is_hooked) = (colliders.placed(collider), colliders.view(collider).is_hooked());
        if !is_hooked && !placed.has_materials && is_plain(colliders.material(collider)) {
            return;
        }
        let nearest = links.iter().map(|link| link.gap).fold(f32::MAX, f32::min).max(0.0);
        let touching = links.iter().filter(|link| link.gap <= nearest + 0.1 * link.tolerance).count().max(1) as f32;
        let inverse_mass = self.inverse_mass(bodies);
        for link in links {
            let material = colliders.part_material(collider, Key::part_of(link));
            let (turn, normal) = (placed.pose.rotation, link.normal);
            let (carried, spring) = (turn * material.surface_velocity, material.softness);
            let velocity = blend(link, &self.group.velocities) - body_velocity(link, bodies);
            let (sliding, sticking) = own.friction_with(material);
            let (scale, grain, grain_ratio) = grain(material.friction_scale, turn, normal);
            link.friction =
                scale * if (velocity - carried).cross(&normal).norm() < STICKING { sticking } else { sliding };

            // The speed at which the two meet, once the gap has been fallen through.
            let (speed, pull) = (-velocity.dot(&normal), -blend(link, &self.group.accelerations).dot(&normal));
            let pull = if self.obstacle.is_dynamic { 0.0 } else { pull };
            let closing = (speed * speed.abs() + 2.0 * pull * link.gap.max(0.0)).max(0.0).sqrt();
            let spring = spring.map(|softness| softness.to_spring(self.step, inverse_mass.recip()));
            let spring = spring.map(|(stiffness, damping)| [stiffness / touching, damping / touching]);
            let spring = spring.filter(|parts| parts.iter().all(|part| part.is_finite()));
            if spring.is_some() {
                // All of a spring's overlap is its load.
                (link.slack, link.tolerance) = (0.0, f32::MAX);
            }
            let restitution = if spring.is_some() { 0.0 } else { own.restitution_with(material) };
            let surface = surface_of(link, surfaces);
            *surface = LinkSurface { velocity: carried, grain, grain_ratio, restitution, closing, spring, ..*surface };
        }
    }

    /// Of the soft body and the obstacle together, in 1/kg.
    fn inverse_mass(&self, bodies: &BodySet) -> f32 {
        let own = self.state.masses.iter().sum::<f32>().recip();
        own + if self.obstacle.is_dynamic { bodies[self.obstacle.body].inverse_mass() } else { 0.0 }
    }
}

/// The ellipse that a collider's `scale` of friction makes across a `normal`: its longer axis, the direction of the
/// shorter one or zero, and their ratio.
fn grain(scale: Vector, turn: Rotation, normal: Vector) -> (f32, Vector, f32) {
    if scale.max() == scale.min() {
        return (scale.x, Vector::zeros(), 1.0);
    }
    let scaled = |axis: Vector| turn.inverse_transform_vector(&axis).component_mul(&scale);
    let tangent = perpendicular(normal);
    let (along, across) = (scaled(tangent), scaled(normal.cross(&tangent)));
    let angle = f32::angle_of(2.0 * along.dot(&across), along.norm_squared() - across.norm_squared()) / 2.0;
    let (sin, cos) = libm::sincosf(angle);
    let longer = tangent * cos + normal.cross(&tangent) * sin;
    let [most, least] = [longer, normal.cross(&longer)].map(|axis| scaled(axis).norm());
    (most, normal.cross(&longer), if most > 0.0 { least / most } else { 1.0 })
}
