//! From a world back to a scene.

mod body;
mod collider;
mod entries;
mod joint;
mod parts;
pub(super) mod soft;

use physics_core::{BodyId, SleepConfig};

use self::entries::Entries;
use super::error::{Result, SceneError};
use super::{Scene, field, settings, solver};
use crate::{World, WorldConfig};

impl Scene {
    /// Describes a world as it is now, so that it can be saved with [`to_text`](Self::to_text), compared and tuned.
    ///
    /// Each item is named after its id, as in `body 3`. The rate and the duration are the defaults until they are
    /// [set](Self::set). Contacts and hooks are left out. A force field, a joint or a shape of your own is an error,
    /// since no file can hold it.
    pub fn from_world(name: &str, world: &World) -> Result<Self> {
        let refuse =
            |message: String| SceneError::in_file(name, None, format!("{message} cannot be written in a scene"));
        let mut materials = collider::Materials::default();
        let is_plain = |body| !parts::is_character(world, body);
        let characters = world.characters().map(|character| parts::character(world, character));
        let bodies = world.bodies().filter(|body| is_plain(body.id())).map(|body| {
            let ignored = world.contacts.ignored_by(body.id()).filter(|&other| other < body.id() && is_plain(other));
            Ok(body::write(&body, &mut materials)?.list("ignore", ignored.map(body_name).collect()))
        });
        let scene = Entries::default()
            .set("format", super::FORMAT)
            .set("world", write_settings(world))
            .set("solver", solver::write(world.solver()))
            .list("body", bodies.collect::<Written<_>>().map_err(refuse)?)
            .list("character", characters.collect::<Written<_>>().map_err(refuse)?)
            .list("vehicle", world.vehicles().map(parts::vehicle).collect())
            .list("water", world.waters().map(parts::water).collect())
            .list("joint", world.joints().map(joint::write).collect::<Written<_>>().map_err(refuse)?)
            .list("material", materials.into_tables())
            .list("soft", world.soft_bodies().map(|body| soft::write(&body)).collect())
            .list("field", write_fields(world).map_err(refuse)?);
        Self::new(name, scene.into(), None)
    }
}

/// The error names what cannot be written.
type Written<T> = std::result::Result<T, String>;

fn body_name(body: BodyId) -> String {
    body.to_string()
}

fn write_settings(world: &World) -> Entries {
    let (sleep, default, config) = (world.sleep(), SleepConfig::default(), WorldConfig::default());
    Entries::default()
        .set("gravity", world.gravity())
        .set("rate", settings::DEFAULT_RATE)
        .set("duration", settings::DEFAULT_DURATION)
        .unless("sleep", sleep.enabled, default.enabled)
        .unless("sleep_speed", sleep.speed, default.speed)
        .unless("sleep_angular_speed", sleep.angular_speed, default.angular_speed)
        .unless("sleep_time", sleep.time, default.time)
        .unless("allowed_penetration", world.allowed_penetration(), config.allowed_penetration)
        .unless("bounce_threshold", world.bounce_threshold(), config.bounce_threshold)
}

fn write_fields(world: &World) -> Written<Vec<Entries>> {
    let tables = world.fields().map(|(id, field)| {
        let attractor = field::as_attractor(field).ok_or_else(|| id.to_string())?;
        Ok(Entries::default()
            .set("kind", "attractor")
            .set("position", attractor.position())
            .set("strength", attractor.strength()))
    });
    tables.collect()
}
