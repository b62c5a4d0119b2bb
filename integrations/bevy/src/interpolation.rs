//! Smooth motion under a fixed step.
//!
//! After a frame's steps, each body that the last one moved is eased from its pose before that step toward its pose
//! after it. Before the next step its transform is put back, so that fixed systems see exact poses at any frame rate.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;

use crate::changes::{Changes, Pending};
use crate::frame::Placement;

pub struct Move {
    pub entity: Entity,
    pub from: Placement,
    pub to: Placement,
}

#[derive(Resource, Default)]
pub struct Easing {
    pub is_enabled: bool,
    pub moves: Vec<Move>,
    /// How far along their moves the transforms are, unless they are exact.
    pub share: Option<f32>,
    /// When the plugin last wrote them.
    pub written: Tick,
    /// When the running fixed tick began.
    pub tick_began: Tick,
    /// Where each kinematic body was that a fixed system has sent on by its `Transform`.
    pub departures: EntityHashMap<Placement>,
}

type Transforms<'w, 's> = Query<'w, 's, &'static mut Transform, Allow<Disabled>>;

impl Move {
    /// `None` is the exact pose.
    #[inline]
    fn at(&self, share: Option<f32>) -> Placement {
        let (Self { from, to, .. }, Some(share)) = (self, share) else { return self.to };
        Placement {
            translation: from.translation + (to.translation - from.translation) * share,
            rotation: if from.rotation == to.rotation { to.rotation } else { from.rotation.lerp(to.rotation, share) },
        }
    }

    /// A translation or a rotation that the game has set is kept, and the other is not affected.
    #[cold]
    fn keep_edit(&mut self, transform: &Transform, shown: Placement) {
        if transform.translation != shown.translation {
            [self.from.translation, self.to.translation] = [transform.translation; 2];
        }
        if transform.rotation != shown.rotation {
            [self.from.rotation, self.to.rotation] = [transform.rotation; 2];
        }
    }
}

impl Easing {
    fn show(&mut self, share: Option<f32>, transforms: &mut Transforms, pending: &mut Pending, now: Tick) {
        for step in &mut self.moves {
            let Ok(mut transform) = transforms.get_mut(step.entity) else { continue };
            if transform.last_changed() != self.written {
                pending.changes.push((step.entity, Changes::TRANSFORM));
                step.keep_edit(&transform, step.at(self.share));
            }
            step.at(share).write(&mut transform);
        }
        (self.share, self.written, pending.own_ticks[1]) = (share, now, now);
    }
}

pub fn ease(
    mut easing: ResMut<Easing>,
    mut transforms: Transforms,
    mut pending: ResMut<Pending>,
    time: Res<Time<Fixed>>,
    tick: SystemChangeTick,
) {
    easing.show(Some(time.overstep_fraction()), &mut transforms, &mut pending, tick.this_run());
}

pub fn put_back(
    mut easing: ResMut<Easing>,
    mut transforms: Transforms,
    mut pending: ResMut<Pending>,
    tick: SystemChangeTick,
) {
    if easing.share.is_some() {
        easing.show(None, &mut transforms, &mut pending, tick.this_run());
    }
    easing.tick_began = tick.this_run();
}

/// Runs `work` with every transform exact, and then eases them again if they were eased.
pub fn with_exact_transforms(world: &mut World, work: impl FnOnce(&mut World)) {
    let was_eased = world.resource::<Easing>().share.is_some();
    if was_eased {
        world.run_system_cached(put_back).ok();
    }
    work(world);
    if was_eased {
        world.run_system_cached(ease).ok();
    }
}
