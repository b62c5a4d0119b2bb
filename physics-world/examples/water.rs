//! Slabs of three densities fall into a river.

use physics_world::prelude::*;

fn main() -> physics_world::Result<()> {
    let mut world = World::new(WorldConfig::default())?;
    world.add_body(Body::fixed().at([0.0, -2.0, 0.0]).collider(Collider::plane()))?;
    world.add_water(Water::new([100.0, 2.0, 20.0]).at([0.0, -1.0, 0.0]).flow([0.5, 0.0, 0.0]))?;
    let mut slabs = Vec::new();
    for (z, density) in [(-3.0, 200.0), (0.0, 600.0), (3.0, 2400.0)] {
        let slab = Collider::cuboid([2.0, 0.25, 2.0]).density(density);
        slabs.push((density, world.add_body(Body::dynamic().at([0.0, 1.0, z]).collider(slab))?));
    }
    for _ in 0..600 {
        world.step(1.0 / 60.0)?;
    }
    for (density, slab) in slabs {
        let place = world.body(slab)?.position();
        println!("{density} kg/m³: its underside is {:.3} m deep, {:.1} m downstream", 0.125 - place.y, place.x);
    }
    Ok(())
}
