//! The frame loop.

use super::*;

under_every_solver!(uneven_frames_lose_no_event_and_no_bit);

fn uneven_frames_lose_no_event_and_no_bit(mut world: World) -> Result<()> {
    floor(&mut world)?;
    for i in (0..5).map(f64::from) {
        world.add_body(Body::dynamic().at([i, 0.3 + 0.2 * i, 0.0]).collider(Collider::sphere(0.2).restitution(0.6)))?;
    }
    let (mut plain, mut frames, mut events) = (world.clone(), FrameLoop::new(60.0)?, [Vec::new(), Vec::new()]);
    for length in [0.004, 0.09, 0.016, 0.0, 0.09].repeat(10) {
        frames.advance(&mut world, length)?;
        events[0].extend_from_slice(frames.events());
    }
    watch(&mut plain, 2.0, |world| Ok(events[1].extend_from_slice(world.events())))?;
    assert_eq!((world.step_count(), world.state_hash()), (120, plain.state_hash()));
    assert!(events[0] == events[1] && events[0].len() >= 10);
    Ok(())
}

#[test]
fn poses_move_evenly_one_step_behind() -> Result<()> {
    let mut world = World::new(WorldConfig::default().gravity([0.0; 3]))?;
    let ball = Body::dynamic().velocity([3.0, 0.0, 0.0]).angular_velocity([0.0, 2.0, 0.0]);
    let ball = world.add_body(ball.collider(Collider::sphere(0.5)))?;
    let mut frames = FrameLoop::new(60.0)?;
    for frame in 1..144 {
        frames.advance(&mut world, 1.0 / 144.0)?;
        let (pose, time) = (frames.pose(&world, ball)?, (f64::from(frame) / 144.0 - 1.0 / 60.0).max(0.0));
        near("the place", pose.position.x, 3.0 * time, 1e-4);
        near("the angle", physics_world::math::turn_of(pose.rotation).y, 2.0 * time, 1e-4);
    }
    world.body_mut(ball)?.set_position([50.0, 0.0, 0.0])?;
    assert_eq!(frames.pose(&world, ball)?.position.x, 50.0);
    Ok(())
}

#[test]
fn a_long_frame_is_cut_short_and_not_owed() -> Result<()> {
    let (mut world, mut frames) = (empty(), FrameLoop::new(60.0)?);
    assert_eq!([frames.advance(&mut world, 5.0)?, frames.advance(&mut world, 1.0 / 60.0)?], [6, 1]);
    near("the time dropped", frames.dropped(), 4.9, 1e-9);
    assert!(frames.advance(&mut world, f64::NAN).is_err() && FrameLoop::new(0.0).is_err());
    Ok(())
}
