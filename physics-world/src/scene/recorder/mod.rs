//! Records a play-through: the world as it was at the start, and the edits before each step as a scene's actions.
//!
//! A scene's items are all there from its start. So one that is added later is written as it was when it was added,
//! but switched off, and an action switches it on.

mod calls;
mod items;
mod joint;
mod parts;
mod settings;
mod soft;

use std::collections::BTreeMap;
use std::sync::Arc;

use physics_scene::{self as described, Action, Deed, Description};

use self::calls::Calls;
use self::items::Items;
use self::settings::Settings;
use super::export::{self, Materials, Written};
use super::{Result, Scene, SceneError};
use crate::journal::Edit;
use crate::{JointId, SoftBodyId, World};

/// Seconds. A shorter step moves nothing, and is not counted.
const SHORTEST_STEP: f32 = 1e-7;

/// A snapshot holds a copy, so that restoring it takes the recording back too. Copies share what has been written.
#[derive(Clone)]
pub(crate) struct Recorder {
    start: Arc<Description>,
    takes: Vec<Arc<Take>>,
    materials: Materials,
    steps: u64,
    seconds: f64,
    /// The first thing that no scene can hold.
    fault: Option<String>,

    /// As they were at the last step.
    items: Items,
    settings: Settings,
    /// Since the last step. Joints and soft bodies are as they were before the first call on them.
    calls: Calls,
    joints: BTreeMap<JointId, joint::State>,
    soft: BTreeMap<SoftBodyId, soft::State>,
}

/// What was done before one step.
#[derive(Default)]
struct Take {
    step: u64,
    added: Option<Box<Description>>,
    deeds: Vec<Deed>,
}

impl World {
    /// Begins to record a play-through: the world as it is now, and every edit from now on. A recording that was under
    /// way is dropped. The error names an item that [no scene can hold](Scene::from_world).
    ///
    /// ```
    /// # use physics_world::prelude::*;
    /// let mut world = World::new(WorldConfig::default())?;
    /// world.start_recording()?;
    /// let ball = world.add_body(Body::dynamic().collider(Collider::sphere(0.5)))?;
    /// for _ in 0..60 {
    ///     world.body_mut(ball)?.apply_force([100.0, 0.0, 0.0])?;
    ///     world.step(1.0 / 60.0)?;
    /// }
    ///
    /// let mut replay = world.finish_recording("play")?.start()?;
    /// while !replay.is_finished() {
    ///     replay.step()?;
    /// }
    /// let again = replay.bodies().id(&ball.to_string()).unwrap();
    /// assert_eq!(replay.world().body(again)?.position(), world.body(ball)?.position());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn start_recording(&mut self) -> Result<()> {
        let recorder = Recorder::new(self).map_err(|item| refusal("recording", &item))?;
        self.journal.recorder = Some(Box::new(recorder));
        Ok(())
    }

    /// Whether it is recording. A snapshot in memory holds the recording so far, and one from a file holds none.
    pub fn is_recording(&self) -> bool {
        self.journal.recorder.is_some()
    }

    /// Ends the recording, and gives it as a scene that lasts for the steps that were taken.
    ///
    /// The scene's rate is the mean of those steps'. Hooks are left out, as by [`Scene::from_world`]. It is an error
    /// if the world is not recording, or was given something that no scene can hold.
    pub fn finish_recording(&mut self, name: &str) -> Result<Scene> {
        let recorder = self.journal.recorder.take();
        let recorder = recorder.ok_or_else(|| SceneError::in_file(name, None, "the world is not recording"))?;
        match &recorder.fault {
            Some(item) => Err(refusal(name, item)),
            None => Ok(Scene::new(name, &recorder.description())),
        }
    }
}

fn refusal(name: &str, item: &str) -> SceneError {
    SceneError::in_file(name, None, format!("{item} cannot be written in a scene"))
}

impl Recorder {
    fn new(world: &World) -> Written<Self> {
        let mut materials = Materials::default();
        let start = Arc::new(export::description(world, &mut materials)?);
        let (items, settings) = (Items::of(world), Settings::of_start(&start));
        let (takes, steps, seconds, fault, calls, joints, soft) = Default::default();
        Ok(Self { start, takes, materials, steps, seconds, fault, items, settings, calls, joints, soft })
    }

    pub fn note(&mut self, world: &World, edit: Edit) {
        match edit {
            Edit::Joint(id) if !self.joints.contains_key(&id) => {
                self.joints.extend(world.joint(id).ok().map(|joint| (id, joint::State::of(joint))));
            }
            Edit::Soft(id) if !self.soft.contains_key(&id) => {
                self.soft.extend(world.soft_body(id).ok().map(|soft| (id, soft::State::of(&soft))));
            }
            _ => self.calls.note(world, edit),
        }
    }

    /// Writes down all that has been done since the last step.
    pub fn write_edits(&mut self, world: &World) {
        match self.take(world) {
            Ok(take) if take.deeds.is_empty() && take.added.is_none() => {}
            Ok(take) => self.takes.push(Arc::new(take)),
            Err(item) => _ = self.fault.get_or_insert(format!("{item}, at step {},", self.steps)),
        }
    }

    pub fn count_step(&mut self, seconds: f32) {
        if seconds >= SHORTEST_STEP {
            self.steps += 1;
            self.seconds += f64::from(seconds);
        }
    }

    /// What is new is written as it is now, with the edits to it in it. So it comes last, and meets no explosion twice.
    fn take(&mut self, world: &World) -> Written<Take> {
        let before = std::mem::replace(&mut self.items, Items::of(world));
        let (calls, joints, soft) =
            (std::mem::take(&mut self.calls), std::mem::take(&mut self.joints), std::mem::take(&mut self.soft));
        let mut take = Take { step: self.steps, ..Take::default() };
        before.removals(&self.items, &mut take.deeds);
        self.settings.follow(world, &mut take.deeds)?;
        let last = calls.write(world, &before, &mut self.materials, &mut take.deeds)?;
        parts::changes(world, &before, &self.items, &mut take.deeds);
        for (id, state) in joints.into_iter().filter(|(id, _)| before.joints.contains(id)) {
            take.deeds.extend(world.joint(id).map_or(Ok(None), |joint| state.change_to(joint))?);
        }
        for (id, state) in soft.into_iter().filter(|(id, _)| before.soft.contains(id)) {
            take.deeds.extend(world.soft_body(id).ok().and_then(|soft| state.change_to(&soft)));
        }
        take.added = before.additions(&self.items, world, &mut self.materials, &mut take.deeds)?;
        take.deeds.extend(last);
        Ok(take)
    }

    fn description(&self) -> Description {
        let (mut scene, rate) = (Description::clone(&self.start), self.rate());
        scene.world = scene.world.rate(rate).duration(self.steps as f64 / rate);
        scene.materials = self.materials.named();
        for Take { step, added, deeds } in self.takes.iter().map(|take| &**take) {
            scene.actions.extend(deeds.iter().map(|deed| Action::new(*step as f64 / rate, deed.clone())));
            let Some(added) = added.clone() else { continue };
            scene.bodies.extend(added.bodies);
            scene.characters.extend(added.characters);
            scene.joints.extend(added.joints);
            scene.soft_bodies.extend(added.soft_bodies);
            scene.vehicles.extend(added.vehicles);
            scene.waters.extend(added.waters);
        }
        scene
    }

    /// Steps a second: a round number, if that gives steps of the same length.
    fn rate(&self) -> f64 {
        if self.steps == 0 {
            return described::World::RATE;
        }
        let mean = self.steps as f64 / self.seconds;
        let round = (1000.0 * mean).round() / 1000.0;
        if round.recip() as f32 == mean.recip() as f32 { round } else { mean }
    }
}

/// The new value, if it is not the old one.
fn changed<T: PartialEq>(old: T, new: T) -> Option<T> {
    (old != new).then_some(new)
}
