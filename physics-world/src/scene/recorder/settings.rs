//! Changes to what holds for the whole world.

use physics_scene::{self as described, Deed, Description, Field};

use crate::scene::export::{self, Written};
use crate::{ActivityRegion, World};

#[derive(Clone)]
pub struct Settings {
    world: described::World,
    solver: Option<described::Solver>,
    fields: Vec<Field>,
    region: Option<ActivityRegion>,
}

impl Settings {
    /// A scene starts with no region, so a world's own becomes an action before the first step.
    pub fn of_start(scene: &Description) -> Self {
        Self { world: scene.world.clone(), solver: scene.solver.clone(), fields: scene.fields.clone(), region: None }
    }

    /// Catches up with the world, and appends the deeds that do the same.
    pub fn follow(&mut self, world: &World, deeds: &mut Vec<Deed>) -> Written<()> {
        let (settings, solver) = (export::settings(world), export::solver(world.solver()));
        let now = Self {
            world: settings.clone(),
            solver: Some(solver.clone()),
            fields: export::fields(world)?,
            region: world.activity_region().cloned(),
        };
        if now.world != self.world.clone().gravity(world.gravity()) {
            deeds.push(Deed::World { world: settings.rate(None).duration(None) });
        } else if now.world != self.world {
            deeds.push(Deed::Gravity { gravity: world.gravity() });
        }
        deeds.extend((now.solver != self.solver).then(|| solver.into()));
        deeds.extend((now.fields != self.fields).then(|| Deed::Fields { fields: now.fields.clone() }));
        if now.region != self.region {
            let region = now.region.as_ref().filter(|region| region.distance().is_finite());
            let points = region.map_or_else(Vec::new, |region| region.points().to_vec());
            deeds.push(Deed::Region { points, distance: region.map(ActivityRegion::distance) });
        }
        *self = now;
        Ok(())
    }
}
