//! What games simulate, drawn from a seed. Sizes, masses, counts and places all change with it, so no scene can be
//! tuned for. They are for timing, and their measures only check that the speed was not bought with a wrong result.

mod loose;
mod machines;
mod scenery;

use physics_world::scene::Scene;

use super::kit::{Case, Measure, Recording, Value, largest};
use crate::laws::dice::Dice;

pub fn cases() -> Vec<Case> {
    vec![
        workload("masonry", "Heavy balls go through brick walls.", loose::masonry, none_lost()),
        workload("rubble", "Stones of many sizes pour into a heap.", loose::rubble, none_lost()),
        workload("hillside", "Props roll about on a terrain mesh.", loose::hillside, none_lost()),
        workload(
            "furniture",
            "Tables and chairs, each of several boxes, fall in a heap.",
            loose::furniture,
            none_lost(),
        ),
        workload("barrels", "Cylinders tumble into a bin.", loose::barrels, none_lost()),
        workload("warehouse", "Untidy stacks of unlike crates stand still.", loose::warehouse, none_moved()),
        workload("arena", "A few dozen props in a small level are kicked about.", loose::arena, none_lost()),
        workload("town", "Thousands of crates sleep, and balls wake a few at a time.", loose::town, none_lost()),
        workload("traffic", "Carts on four driven wheels cross hills.", machines::traffic, joints_hold(0.02)),
        workload("crowd", "Ragdolls with limits fall on one another among crates.", machines::crowd, joints_hold(0.02)),
        workload(
            "bridges",
            "Loads of up to half a tonne drop on plank bridges.",
            machines::bridges,
            joints_hold(0.002),
        ),
    ]
}

fn workload(name: &'static str, about: &str, draw: fn(&mut Dice) -> Value, measure: Measure) -> Case {
    let scene = move |seed: &str| {
        Scene::from_data("", draw(&mut Dice::new(&format!("{name} {seed}")))).expect("a built-in scene is a table")
    };
    Case::drawn(name, scene, measure).about(about).large()
}

fn none_lost() -> Measure {
    let lost = |run: &Recording| {
        let heights = run.start().bodies().iter().map(|(name, _)| run.last(name).position.y);
        heights.filter(|height| !(-scenery::DEEPEST..).contains(height)).count() as f64
    };
    Measure::new("number of bodies under the ground", "", lost)
}

fn none_moved() -> Measure {
    Measure::new("farthest move", "m", super::kit::farthest_move).below(0.02)
}

fn joints_hold(limit: f64) -> Measure {
    Measure::new("widest gap in a joint at the end", "m", |run| largest(run.last_reading().joint_error)).below(limit)
}
