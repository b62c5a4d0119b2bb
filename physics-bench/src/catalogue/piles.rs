//! Many loose bodies that fall in a heap.

use super::kit::*;

pub fn cases() -> Vec<Case> {
    vec![granular_heap(), mixed_pile(), great_pile()]
}

fn overlap(limit: f64) -> Measure {
    Measure::new("deepest overlap at the end", "m", |run| run.last_reading().penetration).below(limit)
}

/// Balls, capsules, boxes and prisms drop into a bin from a block of this many.
fn pile(block: [usize; 3], duration: f64) -> Value {
    let ring = (0..8).map(|i| (f64::from(i) * std::f64::consts::FRAC_PI_4).sin_cos());
    let corners: Vec<_> = ring.flat_map(|(sin, cos)| [-0.3, 0.3].map(|y| [0.4 * cos, y, 0.4 * sin])).collect();
    let shapes = [sphere(0.4), capsule(0.25, 0.5), cube(0.6), json!({ "shape": "hull", "vertices": corners })];
    let (mut dice, middle) = (Dice(3), (block[0] - 1) as f64 / 2.0);
    let pieces = cells(block).enumerate().map(|(i, [x, y, z])| {
        let place = [1.2 * (x - middle) + 0.05 * dice.roll(), 1.0 + 1.2 * y, 1.2 * (z - middle) + 0.05 * dice.roll()];
        let shape = shapes[(2.0 * dice.roll() + 2.0) as usize].clone();
        body(format!("piece {i}"), place, shape).with(json!({ "rotation": dice.rotation() }))
    });
    scene(duration, pieces.chain(walls(1.2 * middle + 1.0, block[1] as f64 * 0.7, &json!({}))).chain([floor()]))
}

fn granular_heap() -> Case {
    let build = || {
        let mut dice = Dice(4);
        let grains = cells([6, 8, 6]).enumerate().map(|(i, [x, y, z])| {
            let place =
                [0.22 * (x - 2.5) + 0.008 * dice.roll(), 0.2 + 0.22 * y, 0.22 * (z - 2.5) + 0.008 * dice.roll()];
            body(format!("grain {i}"), place, sphere(0.1))
        });
        scene(3.0, grains.chain(walls(0.8, 1.4, &json!({}))).chain([floor()]))
    };
    case("granular_heap", "Balls of 20 cm pour into a bin and settle.", build, overlap(0.005))
}

fn mixed_pile() -> Case {
    case("mixed_pile", "Balls, capsules, boxes and prisms fall into a bin.", || pile([5, 7, 5], 3.0), overlap(0.02))
}

fn great_pile() -> Case {
    case("great_pile", "Five thousand mixed shapes fall into a bin.", || pile([16, 20, 16], 4.0), overlap(0.1)).large()
}
