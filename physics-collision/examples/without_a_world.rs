//! Colliders and queries with no world. Give it an OBJ or STL file to use that as the ground.
//!
//! `cargo run -p physics-collision --example without_a_world [FILE]`

use std::error::Error;
use std::process::ExitCode;

use physics_collision::{Collider, ColliderSet, MeshFile, Placement, Pose, QueryFilter, Ray, Shape, ShapeCast};

const NAMES: [&str; 3] = ["the ground", "the crate", "the trigger"];
const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

fn ground() -> Result<Shape, Box<dyn Error>> {
    if let Some(path) = std::env::args_os().nth(1) {
        return Ok(MeshFile::load(path)?.to_shape()?);
    }
    let row = |z: i8| (-10..=10i8).map(|x| 0.01 * f32::from(x * z)).collect::<Vec<f32>>();
    Ok(Shape::heightfield((-10..=10).map(row), [20.0, 20.0])?)
}

fn explore() -> Result<(), Box<dyn Error>> {
    let mut set = ColliderSet::new();
    let ground = set.insert(Collider::new(ground()?), Placement::fixed(Pose::default()))?;
    let crate_ = set.insert(Collider::cuboid([1.0; 3]).user_data(1), Placement::moving(Pose::at([0.0, 3.0, 0.0])))?;
    set.insert(Collider::sphere(2.0).sensor(true).user_data(2), Placement::fixed(Pose::at([5.0, 2.0, 0.0])))?;
    let (ground, solids) = (set.get(ground)?, QueryFilter::new());
    let (min, max) = ground.bounds();
    println!("the ground is a {:?}, from {min} to {max}", ground.shape());

    for hit in set.cast_ray_all(&Ray::new([0.2, 10.0, 0.3], DOWN), &solids)? {
        println!("a ray meets part {} of {} after {:.3} m", hit.part, NAMES[hit.user_data as usize], hit.distance);
    }

    // The next query sees an edit, with no update in between.
    set.set_pose(crate_, Pose::at([5.0, 3.0, 0.0]))?;
    let person = Shape::capsule(0.3, 1.2)?;
    if let Some(hit) = set.cast_shape(&ShapeCast::new(&person, Pose::at([5.0, 10.0, 0.0]), DOWN), &solids)? {
        println!("a person falls {:.3} m onto {}", hit.distance, NAMES[hit.user_data as usize]);
    }

    let triggers = QueryFilter::new().sensors(true).solids(false);
    for hit in set.overlap_all(&person, Pose::at([5.0, 4.4, 0.0]), &triggers)? {
        println!("there they reach {:.3} m into {}", -hit.distance, NAMES[hit.user_data as usize]);
    }

    if let Some(hit) = set.nearest([-4.0, 2.0, -4.0], f32::INFINITY, &solids)? {
        println!("nearest to a bird is {}, {:.3} m away", NAMES[hit.user_data as usize], hit.distance);
    }
    Ok(())
}

fn main() -> ExitCode {
    explore().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
