//! A figure stands by its muscles, and goes limp when a blast throws it.

use physics_world::prelude::*;

fn main() -> physics_world::Result<()> {
    let mut world = World::new(WorldConfig::default())?;
    world.add_body(Body::fixed().collider(Collider::plane()))?;
    let doll = world.add_ragdoll(&Skeleton::humanoid(1.8, 70.0))?;
    let head = doll.body("head").expect("a humanoid has a head");

    doll.hold(&mut world, Muscles::new(3000.0, 100.0))?;
    for step in 0..360 {
        if step == 90 {
            doll.relax(&mut world)?;
            world.explode(Explosion::new([0.0, 0.2, -1.0], 5.0, 700.0))?;
        }
        world.step(1.0 / 60.0)?;
        if step % 30 == 0 {
            println!("head at {:.2}, asleep: {}", world.body(head)?.position(), world.body(head)?.is_asleep());
        }
    }
    Ok(())
}
