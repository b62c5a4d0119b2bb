//! A cloth and a stick figure with no world: particles, sticks of fixed length, and a position solver.
//! That is Jakobsen's Verlet scheme ("Advanced Character Physics", 2001).

use physics_collision::{Collider, ColliderSet, Placement};
use physics_core::{BodySet, Pose, Result};
use physics_softbody::{SoftBody, SoftBodyRef, SoftBodySet};
use physics_solvers::{Dynamics, SolverConfig};

fn main() -> Result<()> {
    let (mut bodies, mut soft, mut colliders) = (BodySet::new(), SoftBodySet::new(), ColliderSet::new());
    colliders.insert(Collider::plane(), Placement::fixed(Pose::default()))?;

    let curtain = SoftBody::grid([0.2, 2.0, 0.0], [1.5, 0.0, 0.0], [0.0, 0.0, 1.2], [10, 8])?;
    let curtain = soft.insert(curtain.mass(0.4).pins([0, 10]).damping(2.0), &mut bodies)?;

    // The head, the neck and the hips, and then an elbow, a hand, a knee and a foot on each side.
    let trunk = [[0.0, 1.75], [0.0, 1.5], [0.0, 1.0]];
    let side = |x: f64| [[0.3 * x, 1.35], [0.5 * x, 1.15], [0.15 * x, 0.55], [0.2 * x, 0.1]];
    let nodes = trunk.into_iter().chain(side(-1.0)).chain(side(1.0)).map(|[x, y]| [x + 3.0 + 0.1 * y, y + 0.3, 0.0]);
    let sticks = [[0, 1], [1, 2], [1, 3], [3, 4], [2, 5], [5, 6], [1, 7], [7, 8], [2, 9], [9, 10]];
    let figure = soft.insert(SoftBody::beams(nodes, sticks).mass(70.0).thickness(0.1), &mut bodies)?;

    let mut dynamics = Dynamics::new(SolverConfig::xpbd())?;
    for frame in 0..=180 {
        if frame % 45 == 0 {
            println!("after {:.2} s", f64::from(frame) / 60.0);
            draw(&[(soft.get(curtain, &bodies)?, '#'), (soft.get(figure, &bodies)?, 'o')]);
        }
        dynamics.step(1.0 / 60.0, &mut bodies, &mut [&mut soft.among(&colliders)])?;
    }
    Ok(())
}

/// Prints the view along z.
fn draw(things: &[(SoftBodyRef<'_>, char)]) {
    let mut screen = [[' '; 72]; 16];
    for (thing, mark) in things {
        let points: Vec<_> = thing.positions().collect();
        let sticks = thing.lines().map(|ends| ends.map(|end| points[end as usize]));
        let along = sticks.flat_map(|[from, to]| (1..8).map(move |i| from + (to - from) * f64::from(i) / 8.0));
        for point in points.iter().copied().chain(along) {
            let row = screen.get_mut((point.y * 7.0) as usize);
            row.and_then(|row| row.get_mut((point.x * 14.0) as usize)).into_iter().for_each(|cell| *cell = *mark);
        }
    }
    screen.iter().rev().for_each(|row| println!("{}", String::from_iter(row).trim_end()));
    println!("{}", "=".repeat(72));
}
