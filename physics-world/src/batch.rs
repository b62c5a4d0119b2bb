//! Many worlds at once.

use physics_core::Result;
use rayon::prelude::*;

use crate::World;

impl World {
    /// Carries each world `seconds` forward, one world to a thread of the rayon pool that the caller is in.
    ///
    /// For many small worlds, as in a parameter sweep, that is faster than sharing each among the threads. Every
    /// world gets the bits that [`step`](Self::step) would give it. The results are in the order of the worlds, and
    /// one that fails does not stop the others.
    pub fn step_all(worlds: &mut [Self], seconds: f32) -> Vec<Result<()>> {
        worlds.par_iter_mut().map(|world| world.step_on(1, seconds)).collect()
    }

    /// Makes each island's bits independent of the rest of the world, so that copies of a scene that layers keep apart
    /// can share the lanes of one world. That also needs a `world_budget` that never runs out.
    #[doc(hidden)]
    pub fn isolate_islands(&mut self) {
        self.contacts.order_by_colliders();
    }
}
