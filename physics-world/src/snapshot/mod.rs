//! Saving a world and going back to it, in memory and through files.

mod body;
mod file;
mod stored;

pub use body::BodySnapshot;
use physics_core::keep::Writer;
pub use physics_core::register_field;
pub use physics_joints::register_joint;
pub(crate) use stored::Origin;

use crate::World;

/// Everything that decides a world's future. It shares the world's shapes, and copies the rest.
///
/// ```
/// # use physics_world::prelude::*;
/// let mut world = World::new(WorldConfig::default())?;
/// world.add_body(Body::dynamic().collider(Collider::sphere(0.5)))?;
/// let mut confirmed = world.snapshot();
///
/// world.step(1.0 / 60.0)?;
/// let predicted = world.state_hash();
///
/// world.restore(&confirmed);
/// world.step(1.0 / 60.0)?;
/// assert_eq!(world.state_hash(), predicted);
/// world.save(&mut confirmed);
/// # Ok::<(), physics_world::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshot {
    world: World,
    source: Source,
    pub(crate) origin: Option<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Memory,
    File,
    FileWithoutCaches,
}

impl Snapshot {
    /// The world as it was, to read and query.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Whether a restored world goes on with the same bits. It does not if the snapshot is from a file whose caches
    /// this release cannot read: contacts and joints then find their forces anew.
    pub fn is_exact(&self) -> bool {
        self.source != Source::FileWithoutCaches
    }
}

impl World {
    /// A new snapshot. [`save`](Self::save) overwrites an old one, which is quicker.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { world: self.clone(), source: Source::Memory, origin: None }
    }

    /// Overwrites a snapshot, and reuses its memory.
    pub fn save(&self, snapshot: &mut Snapshot) {
        snapshot.world.clone_from(self);
        (snapshot.source, snapshot.origin) = (Source::Memory, None);
    }

    /// Goes back to a snapshot, of this world or another, and reuses this one's memory.
    ///
    /// What was removed since is back under its id. What was added since is gone, and its id will be given out
    /// again. The threads and the lanes stay this world's. So do the contact hook and the pair filter, if the
    /// snapshot is from a file.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let (executor, hooks) = (self.dynamics.executor().clone(), std::mem::take(&mut self.hooks));
        let filter = self.contacts.pair_filter_mut().take();
        if self.dynamics.is_interrupted() {
            // A panic may have left the buffers that steps reuse in any state.
            *self = snapshot.world.clone();
        } else {
            self.clone_from(&snapshot.world);
        }
        self.dynamics.set_executor(executor);
        if snapshot.source != Source::Memory {
            (self.hooks, *self.contacts.pair_filter_mut()) = (hooks, filter);
        }
    }

    /// A hash of all that a snapshot holds. Worlds that agree in it have the same future, given the same calls.
    ///
    /// It leaves out code: the hook, the filter, and the fields of custom joints and force fields. It is the same
    /// on any threads and lanes, and may change from one release to the next.
    pub fn state_hash(&self) -> u64 {
        Writer::hash(&|writer| stored::write(self, writer))
    }
}
