//! A game's loop: uneven frames, fixed steps, smooth poses, events, and lines for a debug view.

use physics_world::prelude::*;

fn main() -> physics_world::Result<()> {
    let mut world = World::new(WorldConfig::default())?;
    world.add_body(Body::fixed().collider(Collider::plane()))?;
    let ball = world.add_body(Body::dynamic().at([0.0, 1.0, 0.0]).collider(Collider::sphere(0.5).restitution(0.5)))?;
    let (mut frames, mut drawing) = (FrameLoop::new(60.0)?, Drawing::new());

    // A real game measures these. One frame here is a stall.
    for seconds in [0.007, 0.03, 0.05, 0.016, 2.0, 0.08, 0.08, 0.05] {
        let steps = frames.advance(&mut world, seconds)?;
        drawing.update(&world, [0.0; 3]);
        let (height, lines) = (frames.pose(&world, ball)?.position.y, drawing.lines().len());
        println!("{steps} steps, {} events, {lines} lines; the ball is drawn at {height:.3} m", frames.events().len());
    }
    println!("{:.1} s were dropped", frames.dropped());
    Ok(())
}
