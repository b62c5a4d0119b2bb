//! Shapes and grounds on which contact is easily got wrong.

use super::kit::*;

pub fn cases() -> Vec<Case> {
    vec![mesh_seams(), tile_seams(), drums(), toppling_slab(), fast_wheel(), tiny_parts()]
}

fn cylinder(radius: f64, height: f64) -> Value {
    json!({ "shape": "cylinder", "radius": radius, "height": height })
}

/// A level square of triangles, this many cells along each side.
fn level_mesh(size: f64, count: usize) -> Value {
    let place = |cell: f64| size * (cell / count as f64 - 0.5);
    let vertices: Vec<_> = cells([count + 1, 1, count + 1]).map(|[x, _, z]| [place(x), 0.0, place(z)]).collect();
    let corners = (0..count * count).map(|cell| (cell + cell / count, count + 1));
    let triangles: Vec<_> =
        corners.flat_map(|(at, row)| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]).collect();
    json!({ "shape": "mesh", "vertices": vertices, "triangles": triangles })
}

/// A box, a ball and a capsule glide over `ground` with no friction.
fn glide(ground: impl IntoIterator<Item = Value>) -> Value {
    let shapes = [cube(0.5), sphere(0.25), capsule(0.1, 0.3)].into_iter().zip([-1.3, 0.2, 1.4]).enumerate();
    let gliders = shapes.map(|(i, (shape, z))| {
        let glider = body(format!("glider {i}"), [-4.0, 0.25, z], shape.with(json!({ "friction": 0 })));
        glider.with(json!({ "velocity": [4, 0, 0] }))
    });
    scene(2.0, gliders.chain(ground))
}

fn speed_lost() -> Measure {
    let lost =
        |run: &Recording| largest((0..3).map(|i| (4.0 - f64::from(run.last(&format!("glider {i}")).velocity.x)).abs()));
    Measure::new("most speed that a glider loses", "m/s", lost).below(0.01)
}

fn mesh_seams() -> Case {
    let build = || glide([fixed("floor", [0.0; 3], level_mesh(10.0, 10))]);
    case("mesh_seams", "Shapes glide over the inner edges of a level mesh.", build, speed_lost())
}

fn tile_seams() -> Case {
    let tile = |[x, _, z]: [f64; 3]| fixed(format!("tile {x} {z}"), [x - 4.5, -0.5, z - 2.0], cube(1.0));
    case(
        "tile_seams",
        "Shapes glide over separate boxes that lie flush.",
        move || glide(cells([10, 1, 5]).map(tile)),
        speed_lost(),
    )
}

fn drums() -> Case {
    let build = || {
        let drums = (0..5).map(|i| {
            body(format!("drum {i}"), [0.02 * f64::from(i % 2), 0.25 + 0.5 * f64::from(i), 0.0], cylinder(0.4, 0.5))
        });
        let cone = body("cone", [0.0, 2.8, 0.0], json!({ "shape": "cone", "radius": 0.3, "height": 0.6 }));
        scene(3.0, drums.chain([cone, floor()]))
    };
    let measure = Measure::new("farthest that one moves", "m", farthest_move).below(0.01);
    case("drums", "Five cylinders and a cone stand on one another.", build, measure)
}

fn toppling_slab() -> Case {
    let build = || {
        let slab = body("slab", [0.0, 1.2, 0.0], cuboid([2.0, 0.03, 2.0]))
            .with(json!({ "rotation": turn([1.0, 0.0, 0.0], 70.0) }));
        scene(3.0, [slab, fixed("floor", [0.0; 3], level_mesh(8.0, 2))])
    };
    let height = Measure::new("height at which it comes to rest", "m", |run| run.last("slab").position.y);
    case("toppling_slab", "A slab 3 cm thick falls over onto a mesh.", build, height.near(0.015, 0.003))
}

fn fast_wheel() -> Case {
    let build = || {
        let keys = json!({ "rotation": turn([1.0, 0.0, 0.0], 90.0), "velocity": [30, 0, 0], "angular_velocity": [0, 0, -100] });
        scene(2.0, [body("wheel", [-30.0, 0.3, 0.0], cylinder(0.3, 0.2)).with(keys), floor()])
    };
    let hop = |run: &Recording| largest(run.since(0.0, "wheel").map(|at| (at.position.y - 0.3).abs()));
    case("fast_wheel", "A wheel rolls at 30 m/s.", build, Measure::new("highest hop", "m", hop).below(0.002))
}

fn tiny_parts() -> Case {
    let build = || {
        let part = |i: u32| body(format!("part {i}"), [90.0, 0.0025 + 0.005 * f64::from(i), 90.0], cube(0.005));
        scene(2.0, (0..3).map(part).chain([floor()]))
    };
    let measure = Measure::new("farthest that one moves", "m", farthest_move).below(0.0005);
    case("tiny_parts", "Three cubes of 5 mm stand near the corner of a floor 200 m wide.", build, measure)
}
