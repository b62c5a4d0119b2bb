//! The mass that each node carries.

use physics_collision::Collider;
use physics_core::MassProperties;
use physics_core::nalgebra::Matrix3;

use super::Plan;

/// A last link with no mass and no shape gets this share of the lightest link's.
const TOKEN: f64 = 1e-3;
/// A body whose radius of gyration is under the first of these many m is meant as a point mass, and gets the second.
const SPECK: f64 = 1e-5;
const POINT: f64 = 0.005;
/// No pivot is less than this share of the least mass or inertia, which is about what `f32` can tell from zero.
const LEAST_PIVOT: f64 = 1e-6;

/// In a node's frame: the mass, its centre, and the inertia about that as xx, yy, zz, xy, xz and yz.
pub(crate) type BodyMass = [f32; 10];

/// Links that are welded together.
pub(crate) struct Body {
    pub node: usize,
    /// Each link that has a mass, with that mass in the node's frame.
    links: Vec<(usize, MassProperties)>,
    /// What it has if none does.
    filling: MassProperties,
}

impl Body {
    fn mass(&self, masses: &[f64]) -> MassProperties {
        let links = self.links.iter().map(|&(link, own)| own.with_mass(masses[link]));
        let sum: MassProperties = links.chain([self.filling]).sum();
        if sum.inertia().trace() >= sum.mass() * SPECK * SPECK {
            return sum;
        }
        MassProperties::new(sum.mass(), sum.centre(), Matrix3::identity() * (sum.mass() * POINT * POINT))
    }
}

impl Plan {
    pub(super) fn add_bodies(&mut self) {
        let masses = Vec::from_iter(self.model.links.iter().map(|link| link.mass));
        let lightest = masses.iter().copied().filter(|&mass| mass > 0.0).reduce(f64::min).unwrap_or(1.0);
        for node in 1..=self.dofs.len() {
            let hosted = self.hosts.iter().enumerate().filter(|&(link, host)| host.0 == node && masses[link] > 0.0);
            let links = hosted.map(|(link, (_, frame))| (link, self.model.links[link].mass_properties(frame)));
            let mut body = Body { node, links: links.collect(), filling: MassProperties::default() };
            if body.links.is_empty() {
                // As in a world, a shape with no mass is filled with water.
                let solid = |geom: &super::Geom| {
                    Some(Collider::new(geom.shape.clone()).mass_properties().ok()??.placed(&geom.frame))
                };
                body.filling = self.geoms.iter().filter(|geom| geom.node == node).filter_map(solid).sum();
            }
            if body.mass(&masses).mass() == 0.0 && self.dofs.iter().all(|dof| dof.parent != node) {
                body.filling = MassProperties::from_moments(TOKEN * lightest, [0.0; 3]);
            }
            if body.mass(&masses).mass() > 0.0 {
                self.dofs[node - 1].body = Some(self.bodies.len());
                self.bodies.push(body);
            }
        }
        let own = self.bodies.iter().map(|body| body.mass(&masses));
        let least = own.fold([f64::MAX; 2], |[a, b], it| [a.min(it.mass()), b.min(it.inertia().trace())]);
        self.least_pivots = least.map(|least| (LEAST_PIVOT * least).max(1e-30) as f32);
    }

    /// By body, from the masses by link.
    pub fn body_masses(&self, masses: &[f64]) -> Vec<BodyMass> {
        let flat = |own: MassProperties| {
            let (at, it) = (own.centre(), own.inertia());
            [own.mass(), at.x, at.y, at.z, it.m11, it.m22, it.m33, it.m12, it.m13, it.m23].map(|part| part as f32)
        };
        self.bodies.iter().map(|body| flat(body.mass(masses))).collect()
    }
}
