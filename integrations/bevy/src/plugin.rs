//! The plugin, and where its systems run.

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use physics_world::{self as engine, WorldConfig};

use crate::components::*;
use crate::events::report;
use crate::interpolation::{self, Easing};
use crate::{Physics, changes, events, output, rollback, sync};

/// Steps physics once in each of Bevy's fixed ticks, for the timestep of `Time<Fixed>`.
#[must_use]
pub struct PhysicsPlugin {
    schedule: InternedScheduleLabel,
    config: WorldConfig,
    interpolation: bool,
}

/// The parts of a step, in their order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PhysicsSystems {
    /// Empty: the place for a last edit.
    First,
    /// Copies what has changed into the engine.
    Prepare,
    /// Steps each world.
    Step,
    /// Copies out what has moved, and triggers the events.
    Writeback,
    /// Empty: the place to read the results.
    Last,
    /// Eases transforms, once a frame. It runs in `RunFixedMainLoop` after the steps, and so before `Update`.
    Interpolate,
}

/// What every world is made with.
#[derive(Resource)]
pub(crate) struct BaseConfig(pub WorldConfig);

impl Default for PhysicsPlugin {
    fn default() -> Self {
        Self { schedule: FixedPostUpdate.intern(), config: WorldConfig::default(), interpolation: true }
    }
}

impl PhysicsPlugin {
    /// Takes a step in each run of another schedule than `FixedPostUpdate`, such as a netcode crate's.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// The threads, sleep and other settings of every world. A [`Solver`] or [`Gravity`] resource overrides its own.
    pub fn with_config(self, config: WorldConfig) -> Self {
        Self { config, ..self }
    }

    /// With `false`, transforms are always those of the last step, as suits a server.
    pub fn with_interpolation(self, interpolation: bool) -> Self {
        Self { interpolation, ..self }
    }
}

impl Plugin for PhysicsPlugin {
    fn build(&self, app: &mut App) {
        use PhysicsSystems::*;

        app.add_plugins((events::plugin, changes::plugin, rollback::plugin));
        let (main, config) =
            engine::World::new(self.config.clone()).map(|it| (it, self.config.clone())).unwrap_or_else(|error| {
                report(app.world_mut(), None, format_args!("{error}. The default settings are used instead"));
                (engine::World::new(WorldConfig::default()).expect("the defaults are sound"), WorldConfig::default())
            });
        app.world_mut().get_resource_or_insert_with(|| Solver(main.solver().clone()));
        app.world_mut().get_resource_or_insert_with(|| Gravity(main.gravity().into()));
        app.init_resource::<PhysicsPaused>().init_resource::<Time<Fixed>>();
        app.insert_resource(Physics::new(main)).insert_resource(BaseConfig(config));
        app.insert_resource(Easing { is_enabled: self.interpolation, ..default() });

        app.configure_sets(self.schedule, (First, Prepare, Step, Writeback, Last).chain());
        app.add_systems(self.schedule, interpolation::put_back.before(First).run_if(is_eased));
        app.add_systems(self.schedule, (sync::sync.in_set(Prepare), step.in_set(Step)));
        let results = (output::write_bodies, output::write_parts, output::send_events);
        app.add_systems(self.schedule, results.chain().in_set(Writeback));
        app.add_systems(FixedFirst, interpolation::put_back);
        app.configure_sets(RunFixedMainLoop, Interpolate.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
        app.add_systems(RunFixedMainLoop, interpolation::ease.in_set(Interpolate));
        #[cfg(feature = "meshes")]
        crate::meshes::add_to(app, self.schedule);
    }
}

fn is_eased(easing: Res<Easing>) -> bool {
    easing.share.is_some()
}

fn step(mut physics: ResMut<Physics>, time: Res<Time<Fixed>>, mut commands: Commands) {
    for space in physics.spaces_mut() {
        let outcome = (!space.book.is_paused).then(|| space.engine.step(time.timestep().as_secs_f32()));
        space.has_stepped = matches!(outcome, Some(Ok(())));
        if space.has_stepped {
            space.book.sent.clear();
        }
        let refusal = outcome.and_then(Result::err);
        if let Some(error) = refusal.clone().filter(|_| space.refusal.is_none()) {
            commands.queue(move |world: &mut World| report(world, None, format_args!("a step was refused: {error}")));
        }
        space.refusal = refusal;
    }
}
