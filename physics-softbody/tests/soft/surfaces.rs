//! Soft bodies meet all that a collider's material says, and a hook.

use physics_world::{Material, Softness};

use crate::kit::*;

/// A rug of 1 kg over ground of this material.
fn rug_on(config: WorldConfig, ground: Collider, rug: fn(SoftBody) -> SoftBody) -> (World, SoftBodyId) {
    let mut world = World::new(config).unwrap();
    world.add_body(Body::fixed().at([0.0, -0.05, 0.0]).collider(ground)).unwrap();
    let rug = world.add_soft_body(rug(sheet(0.5, 0.005, 2))).unwrap();
    (world, rug)
}

fn slab(material: Material) -> Collider {
    Collider::cuboid([40.0, 0.1, 40.0]).material(material)
}

fn velocity(world: &World, soft: SoftBodyId) -> Vector {
    world.soft_body(soft).unwrap().momentum()
}

#[test]
fn a_belt_carries_a_rug() {
    for solver in SOLVERS {
        let belt = slab(Material::default().surface_velocity([2.0, 0.0, 0.0]));
        let (mut world, rug) = rug_on(config(solver), belt, |rug| rug);
        run(&mut world, 0.2);
        near(solver, velocity(&world, rug).x, 0.5 * G * 0.2, 0.02);
        run(&mut world, 1.0);
        near(solver, velocity(&world, rug).x, 2.0, 0.01);
    }
}

#[test]
fn static_friction_holds_a_rug_that_would_go_on_sliding() {
    for solver in SOLVERS {
        // With the rug's own 0.5, the pair has 0.3 and 0.7.
        let (ground, leaning) = (slab(Material::default().friction(0.18).static_friction(0.98)), [5.0, -10.0, 0.0]);
        let (mut world, rug) = rug_on(config(solver).gravity(leaning), ground.clone(), |rug| rug);
        run(&mut world, 0.5);
        near(solver, velocity(&world, rug).x, 0.0, 0.005);
        let (mut world, rug) = rug_on(config(solver).gravity(leaning), ground, |rug| rug.velocity([1.0, 0.0, 0.0]));
        run(&mut world, 0.5);
        near(solver, velocity(&world, rug).x, 2.0, 0.02);
    }
}

#[test]
fn a_rug_slides_along_the_grain_and_not_across_it() {
    for solver in SOLVERS {
        let ground = slab(Material::default().friction_scale([0.2, 1.0, 1.0]));
        for (gravity, answer) in [([3.0, -10.0, 0.0], 1.0), ([0.0, -10.0, 3.0], 0.0)] {
            let (mut world, rug) = rug_on(config(solver).gravity(gravity), ground.clone(), |rug| rug);
            run(&mut world, 0.5);
            near(solver, velocity(&world, rug).norm(), answer, 0.03);
        }
    }
}

#[test]
fn a_rug_bounces_to_the_square_of_the_restitution() {
    for solver in SOLVERS {
        let (mut world, rug) = rug_on(config(solver), slab(Material::default().restitution(0.6)), |rug| rug);
        world.soft_body_mut(rug).unwrap().teleport(Pose::default(), Pose::at([0.0, 1.0, 0.0])).unwrap();
        run(&mut world, 0.5);
        let highest = (0..30).map(|_| (run(&mut world, STEP), heights(&world, rug)[0]).1).fold(0.0, f64::max);
        near(solver, highest - 0.005, 0.36, 0.02);
    }
}

#[test]
fn a_rug_sinks_into_a_compliant_surface_by_its_weight_over_the_stiffness() {
    for solver in SOLVERS {
        let foam = slab(Material::default().softness(Softness::spring(1000.0, 40.0)));
        let (mut world, rug) = rug_on(config(solver), foam, |rug| rug.masses([1.0 / 9.0; 9]));
        run(&mut world, 1.0);
        near(solver, world.soft_body(rug).unwrap().centre_of_mass().y, 0.005 - G / 1000.0, 5e-4);
    }
}

#[test]
fn a_hook_makes_a_one_way_belt() {
    for solver in SOLVERS {
        let platform = slab(Material::default()).hooked(true);
        let (mut world, rug) = rug_on(config(solver), platform, |rug| rug.velocity([0.0, 4.0, 0.0]));
        world.soft_body_mut(rug).unwrap().teleport(Pose::default(), Pose::at([0.0, -0.5, 0.0])).unwrap();
        world.set_soft_contact_hook(move |contact, world| {
            assert!(contact.soft_body() == rug && world.collider(contact.collider()).unwrap().is_hooked());
            near("weights", contact.vertices().map(|(_, weight)| weight).sum::<f32>(), 1.0, 1e-5);
            assert!(contact.set_friction(-1.0).is_err());
            contact.set_surface_velocity([0.0, 0.0, 1.0]).unwrap();
            contact.set_friction(2.0).unwrap();
            if contact.normal().y < 0.5 || contact.depth() > 0.01 {
                contact.ignore();
            }
        });
        run(&mut world, 1.2);
        near(solver, heights(&world, rug)[0], 0.005, 0.001);
        near(solver, velocity(&world, rug).z, 1.0, 0.01);
    }
}
