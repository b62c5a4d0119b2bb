//! Work that is done at two sizes. Ten times the size should take about ten times the time and the memory.

use std::f32::consts::{PI, TAU};

use physics_world::Result;
use physics_world::prelude::*;

use crate::{STEP, pyramids, scattered, settle, time, world};

/// The place of item `index` in a level square of about `count`, whose items are 1 m apart.
fn in_square(index: u32, count: u32, height: f32) -> [f32; 3] {
    let side = count.isqrt();
    [(index % side) as f32, height, (index / side) as f32]
}

/// As [`time`], and then the most memory that the calls held at once.
fn time_and_weigh(what: &str, count: u32, call: impl FnMut(u32) -> Result<()>) -> Result<()> {
    let mut outcome = Ok(());
    let memory = allocation_counter::measure(|| outcome = time(what, count, call));
    println!("  {:.1} MB more at most", memory.bytes_max as f64 / 1e6);
    outcome
}

pub fn colliders() -> Result<()> {
    for count in [1000, 10_000] {
        let (mut world, cube, mut ids) = (world(false)?, Collider::new(Shape::cuboid([1.0; 3])?), Vec::new());
        let [from, to] = [(); 2].map(|()| world.add_body(Body::dynamic().collider(cube.clone().at([-1.0, 0.5, 0.0]))));
        let (from, to) = (from?, to?);
        time(&format!("adding {count} colliders to a body, one by one"), 1, |_| {
            for index in 0..count {
                ids.push(world.add_collider(from, cube.clone().at(in_square(index, count, 0.5)))?);
            }
            Ok(())
        })?;
        world.step(STEP)?;
        let (first, second) = ids.split_at(ids.len() / 2);
        time("  moving half to another, one by one", 1, |_| {
            first.iter().try_for_each(|&id| world.move_collider(id, to))
        })?;
        time("  moving them back at once", 1, |_| world.move_colliders(first.iter().copied(), from))?;
        time("  removing half, one by one", 1, |_| second.iter().try_for_each(|&id| world.remove_collider(id)))?;
    }
    Ok(())
}

pub fn tiles() -> Result<()> {
    for count in [1000, 10_000] {
        let (mut world, tile) = (world(false)?, Collider::new(Shape::cuboid([1.0; 3])?));
        world.add_bodies((0..count).map(|at| Body::fixed().at(in_square(at, count, 5.0)).collider(tile.clone())))?;
        let side = count.isqrt() as f32;
        let slab = Body::dynamic().at([side / 2.0 - 0.5, 6.2, side / 2.0 - 0.5]);
        world.add_body(slab.collider(Collider::cuboid([side, 1.0, side])))?;
        time(&format!("step: a slab lands on {count} fixed tiles"), 30, |_| world.step(STEP))?;
    }
    Ok(())
}

pub fn waters() -> Result<()> {
    for count in [1000, 10_000] {
        let (mut world, float) = (world(false)?, Collider::new(Shape::cuboid([0.3; 3])?).density(500.0));
        let places = || (0..count).map(|index| in_square(index, count, 5.0));
        world.add_bodies(places().map(|at| Body::dynamic().at(at).collider(float.clone())))?;
        time(&format!("adding {count} waters among as many bodies"), 1, |_| {
            places().try_for_each(|at| world.add_water(Water::new([0.9; 3]).at(at)).map(drop))
        })?;
        time("  step", 10, |_| world.step(STEP))?;
    }
    Ok(())
}

/// A ball with a radius of 1 m, as a mesh of about `triangles`.
fn ball_mesh(triangles: u32) -> Result<Shape> {
    let rows = (triangles / 4).isqrt();
    let columns = 2 * rows;
    let vertices = (0..(rows + 1) * columns).map(|at| {
        let (down, round) = (PI * (at / columns) as f32 / rows as f32, TAU * (at % columns) as f32 / columns as f32);
        [down.sin().max(0.0) * round.cos(), down.cos(), down.sin().max(0.0) * round.sin()]
    });
    let cells = (0..rows * columns).map(|at| (at, at - at % columns + (at + 1) % columns));
    Shape::mesh(vertices, cells.flat_map(|(a, b)| [[a, b, a + columns], [b, b + columns, a + columns]]))
}

pub fn meshes() -> Result<()> {
    for speed in [3.0, 20.0] {
        for count in [1000, 10_000] {
            let (mut world, ball) = (world(false)?, Collider::new(ball_mesh(count)?));
            world.add_body(Body::fixed().at([0.0, 5.0, 0.0]).collider(ball.clone()))?;
            world.add_body(Body::dynamic().at([2.3, 5.3, 0.0]).velocity([-speed, 0.0, 0.0]).collider(ball))?;
            time_and_weigh(&format!("step: two meshes of {count} triangles meet at {speed} m/s"), 20, |_| {
                world.step(STEP)
            })?;
        }
    }
    Ok(())
}

pub fn heightfields() -> Result<()> {
    for side in [950, 3000] {
        let row = |z: u32| Vec::from_iter((0..side).map(|x| ((x * 7 + z * 13) % 32) as f32 / 32.0));
        let build = |_| Shape::heightfield((0..side).map(row), [side as f32; 2]).map(drop);
        time_and_weigh(&format!("building a heightfield of {side} by {side}"), 1, build)?;
    }
    Ok(())
}

pub fn thick_cloth() -> Result<()> {
    for cells in [32, 100] {
        let mut world = world(false)?;
        let cloth = SoftBody::grid([0.0, 0.1, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [cells; 2])?;
        world.add_soft_body(cloth.stiffness(100.0).thickness(0.1).self_collision(true))?;
        let what = format!("step: cloth of 1 m and {cells} by {cells} cells, 0.1 m thick, meets itself");
        time_and_weigh(&what, 10, |_| world.step(STEP))?;
    }
    Ok(())
}

pub fn snapshots() -> Result<()> {
    for count in [0, 5000, 50_000] {
        let mut world = world(false)?;
        world.add_bodies(scattered(BodyKind::Fixed, 0..count)?)?;
        world.add_bodies(pyramids(1)?)?;
        settle(&mut world, 10)?;
        let mut snapshot = world.snapshot();
        world.state_hash();
        time(&format!("step: 55 awake bodies and {count} fixed"), 100, |_| world.step(STEP))?;
        time("  and a save", 100, |_| world.step(STEP).map(|()| world.save(&mut snapshot)))?;
        time("  and a restore", 100, |_| world.step(STEP).map(|()| world.restore(&snapshot)))?;
        time("  and a hash", 100, |_| world.step(STEP).map(|()| _ = std::hint::black_box(world.state_hash())))?;
    }
    Ok(())
}
