//! A character walks up a flight of stairs, pushes a crate off the landing, and jumps after it.

use physics_world::prelude::*;

fn main() -> physics_world::Result<()> {
    let mut world = World::new(WorldConfig::default())?;
    world.add_body(Body::fixed().collider(Collider::plane()))?;
    for stair in (0..5).map(f64::from) {
        let tread = Collider::cuboid([4.0 - 0.4 * stair, 0.2, 3.0]);
        world.add_body(Body::fixed().at([3.0 + 0.2 * stair, 0.1 + 0.2 * stair, 0.0]).collider(tread))?;
    }
    let load = world.add_body(Body::dynamic().at([4.0, 1.3, 0.0]).mass(15.0).collider(Collider::cuboid([0.6; 3])))?;
    let hero = world.add_character(Character::new(0.3, 1.8))?;

    world.character_mut(hero)?.walk([1.5, 0.0, 0.0])?;
    for step in 0..300 {
        let state = world.character(hero)?;
        if step % 30 == 0 {
            println!("hero at {:.2}, crate at {:.2}", state.position(), world.body(load)?.position());
        }
        if state.is_grounded() && (4.8..5.0).contains(&state.position().x) {
            world.character_mut(hero)?.jump(4.0)?;
        }
        world.step(1.0 / 60.0)?;
    }
    Ok(())
}
