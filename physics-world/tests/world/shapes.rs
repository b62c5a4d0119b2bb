//! Voxels, decompositions, fine meshes and tiled floors in a world and in its files.

use physics_world::scene::{Format, Scene};

use crate::rigid::*;

const QUARRY: &str = r#"
[[body]]
kind = "static"
collider = [{ shape = "voxels", cell_size = [0.5, 0.5, 0.5], blocks = [[[-40, -2, -4], [39, -1, 3]], [[0, -1, 0], [1, -1, 1]]] }]
"#;

fn started(text: &str) -> Result<World, String> {
    let simulation = Scene::parse("scene", text, Format::Toml).and_then(|scene| scene.start());
    simulation.map(|simulation| simulation.into_world()).map_err(|error| error.to_string())
}

fn through_a_scene(world: &World) -> World {
    started(&Scene::from_world("copy", world).unwrap().to_text(Format::Toml)).unwrap()
}

/// A level square of `side` m at y = 0, in `cells` by `cells`.
fn sheet(side: f32, cells: usize) -> Shape {
    Shape::heightfield(vec![vec![0.0; cells + 1]; cells + 1], [side; 2]).unwrap()
}

/// A closed cube of 1 m, each of whose faces has `cells` by `cells` squares.
fn fine_cube(cells: i32) -> Shape {
    let mut voxels = Voxels::new([1.0 / cells as f32; 3]).unwrap();
    voxels.fill([-cells / 2; 3], [cells / 2 - 1; 3], true).unwrap();
    let (vertices, triangles) = Shape::voxels(&voxels).unwrap().triangles();
    Shape::mesh(vertices, triangles).unwrap()
}

#[test]
fn a_box_slides_over_voxels_from_a_scene_and_falls_when_they_are_dug_away() {
    let mut world = through_a_scene(&started(QUARRY).unwrap());
    let ground = world.bodies().next().unwrap().colliders().next().unwrap();
    let physics_world::Geometry::Voxels { voxels } = ground.shape().geometry() else { panic!("{ground:?}") };
    let (ground, mut voxels) = (ground.id(), voxels.clone());
    assert_eq!(voxels.len(), 80 * 2 * 8);
    let puck = Body::dynamic().at([-15.0, 0.5, 0.0]).velocity([8.0, 0.0, 0.0]);
    let puck = world.add_body(puck.collider(Collider::cuboid([1.0; 3]).friction(0.0))).unwrap();
    run(&mut world, 3.5);
    near("speed over the chunks' seams", velocity(&world, puck).x, 8, 0.01);
    voxels.fill([20, -2, -4], [39, -1, 3], false).unwrap();
    world.modify_collider(ground, |collider| collider.shape(Shape::voxels(&voxels).unwrap())).unwrap();
    run(&mut world, 0.5);
    near("height", position(&world, puck).y, 0.5 - G / 8.0, 0.01);
}

#[test]
fn voxels_rest_on_a_plane_and_on_a_mesh() {
    let mut voxels = Voxels::new([0.25; 3]).unwrap();
    voxels.fill([0; 3], [19, 0, 3], true).and(voxels.fill([0; 3], [1, 3, 3], true)).unwrap();
    for ground in [Shape::plane(), sheet(20.0, 10), fine_cube(4).scaled([20.0, 1e-3, 20.0]).unwrap()] {
        let mut world = World::new(config("pgs")).unwrap();
        world.add_body(Body::fixed().collider(Collider::new(ground))).unwrap();
        let body = Body::dynamic().at([0.0, 0.5, 0.0]).collider(Collider::new(Shape::voxels(&voxels).unwrap()));
        let body = world.add_body(body).unwrap();
        run(&mut world, 1.5);
        near("height", position(&world, body).y, 0, 0.003);
    }
}

#[test]
fn blocks_that_are_too_large_or_not_whole_are_refused_by_name() {
    let vast = "[[-900000, 0, -900], [900000, 0, 900]]";
    for (block, word) in [(vast, "chunks"), ("[[0, 0.5, 0], [1, 1, 1]]", "0.5"), ("[[2, 0, 0], [1, 1, 1]]", "lowest")] {
        let error = started(&QUARRY.replace("[[0, -1, 0], [1, -1, 1]]", block)).unwrap_err();
        assert!(error.contains(word), "{error}");
    }
}

#[test]
fn a_decomposed_body_weighs_the_same_after_a_scene_or_a_snapshot() {
    let mut voxels = Voxels::new([0.1; 3]).unwrap();
    (0..8).for_each(|step| voxels.fill([step, 0, 0], [step, step, 3], true).unwrap());
    let (vertices, triangles) = Shape::voxels(&voxels).unwrap().triangles();
    let mut world = weightless("pgs");
    let stairs = Collider::new(Shape::convex_decomposition(vertices, triangles).unwrap());
    world.add_body(Body::dynamic().collider(stairs)).unwrap();
    let stored = Snapshot::from_bytes(&world.snapshot().to_bytes().unwrap()).unwrap();
    for world in [&world, stored.world(), &through_a_scene(&world)] {
        near("mass", world.bodies().next().unwrap().mass(), 36 * 4, 1e-3);
    }
}

#[test]
fn a_fine_mesh_that_is_thrown_at_a_fine_floor_and_a_wall_stops_at_both() {
    for (cells, speed) in [(2, 10.0), (16, 4.0), (16, 20.0), (24, 12.0)] {
        let mut world = World::new(config("pgs")).unwrap();
        // The inside of a room, so that the floor and the wall are one mesh.
        let room = fine_cube(4 * cells).scaled([4.0; 3]).unwrap();
        world.add_body(Body::fixed().at([0.0, 2.0, 0.0]).collider(Collider::new(room))).unwrap();
        let thrown = Body::dynamic().at([0.0, 0.8, 0.0]).velocity([speed, -speed, 0.0]);
        let thrown = world.add_body(thrown.collider(Collider::new(fine_cube(cells)).friction(0.0))).unwrap();
        for _ in 0..30 {
            world.step(STEP).unwrap();
            let at = position(&world, thrown);
            assert!(at.y > 0.49 && at.x < 1.51, "{cells} cells at {speed} m/s: {at}");
        }
        near("distance from the corner", (position(&world, thrown) - Point::new(1.5, 0.5, 0.0)).norm(), 0, 0.02);
    }
}

#[test]
fn a_slab_that_covers_hundreds_of_tiles_slides_over_their_seams() {
    let mut world = World::new(config("pgs")).unwrap();
    let tile = |at: i32| Body::fixed().at([f64::from(at % 30), -0.5, f64::from(at / 30)]);
    world.add_bodies((0..30 * 16).map(|at| tile(at).collider(Collider::cuboid([1.0; 3])))).unwrap();
    let slab = Body::dynamic().at([7.3, 0.25, 7.5]).velocity([6.0, 0.0, 0.0]);
    let slab = world.add_body(slab.collider(Collider::cuboid([15.0, 0.5, 15.0]).friction(0.0))).unwrap();
    run(&mut world, 1.5);
    near("speed", velocity(&world, slab).x, 6, 0.001);
    near("height", position(&world, slab).y, 0.25, 0.002);
}

#[test]
fn a_mesh_slides_over_the_seams_between_tiles() {
    for (solver, kinematic) in RIGID.into_iter().flat_map(|solver| [(solver, false), (solver, true)]) {
        let mut world = World::new(config(solver)).unwrap();
        let tile = |at: i32| {
            let body = if kinematic { Body::kinematic() } else { Body::fixed() };
            body.at([f64::from(at % 6 - 1), -0.5, f64::from(at / 6 - 1)]).collider(Collider::cuboid([1.0; 3]))
        };
        world.add_bodies((0..36).map(tile)).unwrap();
        let start = Point::new(0.1, 0.5, 0.2);
        let slider =
            world.add_body(Body::dynamic().at(start).velocity([4.0, 0.0, 3.0]).collider(fine_cube(2).into())).unwrap();
        run(&mut world, 1.2);
        let end = start + Vector::new(0.8, 0.0, 0.6).cast() * f64::from(25.0 / G);
        near(solver, (position(&world, slider) - end).norm(), 0.0, 0.02);
    }
}
