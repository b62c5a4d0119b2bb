//! Changing a soft body while it runs.

use physics_constraints::particles::Group;
use physics_core::internal::{Check, Id};
use physics_core::math::offset;
use physics_core::{BodyId, BodySet, IntoPoint, IntoVector, Pose, Result, SoftBodyId, Vector};

use super::{SoftBodyRef, SoftBodySet};
use crate::build::Settings;
use crate::state::{Attachment, State, Target};

/// Changes one soft body. A change wakes it, unless it writes the value that was there.
pub struct SoftBodyMut<'a> {
    pub(super) set: &'a mut SoftBodySet,
    pub(super) id: SoftBodyId,
    pub(super) bodies: &'a mut BodySet,
}

impl std::fmt::Debug for SoftBodyMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SoftBodyMut").field("id", &self.id).finish_non_exhaustive()
    }
}

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident($value:ident: $kind:ty) => $field:ident = $stored:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, $value: $kind) -> Result<()> {
            self.adjust(|settings| settings.$field = $stored)
        }
    )*};
}

impl SoftBodyMut<'_> {
    /// Reads it.
    pub fn view(&self) -> SoftBodyRef<'_> {
        let (id, index) = (self.id, self.id.index());
        SoftBodyRef { id, state: &self.set.states[index], group: &self.set.groups[index as usize], bodies: self.bodies }
    }

    /// Holds a vertex where it is. An attached one is let go first.
    pub fn pin(&mut self, vertex: u32) -> Result<()> {
        self.view().index(vertex)?;
        if let Err(place) = self.view().pins().binary_search(&vertex) {
            let (state, group) = self.disturb();
            state.attachments.retain(|held| held.vertex != vertex);
            state.recipe.pins.insert(place, vertex);
            state.update_inverse_masses(group);
        }
        Ok(())
    }

    /// Pins a vertex, and carries it to `target` in the next step, where it stops.
    pub fn move_pin(&mut self, vertex: u32, target: impl IntoPoint) -> Result<()> {
        let target = self.near("target", target)?;
        self.pin(vertex)?;
        let (state, group) = self.parts();
        let place = state.moves.binary_search_by_key(&vertex, |&(pin, _)| pin);
        if place.is_ok() || offset(group.origin, target) != group.positions[vertex as usize] {
            put(&mut self.disturb().0.moves, place, (vertex, target));
        }
        Ok(())
    }

    /// Holds a vertex at the point of `body` where it is now. A pinned one is let go first.
    pub fn attach(&mut self, vertex: u32, body: BodyId) -> Result<()> {
        let anchor = self.bodies.get(body)?.pose().to_local(self.view().position(vertex)?);
        self.unpin(vertex);
        let (attachments, held) = (&mut self.disturb().0.attachments, Attachment { vertex, body, anchor });
        let place = attachments.binary_search_by_key(&(vertex, body), |held| (held.vertex, held.body));
        put(attachments, place, held);
        let (pose, holders) = (self.bodies[body.index()].pose(), &mut self.parts().0.holders);
        if let Err(place) = holders.binary_search_by_key(&body, |&(holder, _)| holder) {
            holders.insert(place, (body, pose));
        }
        self.bodies.disturb(body.index());
        Ok(())
    }

    /// Lets go of a vertex that is pinned, attached or has a target.
    pub fn release(&mut self, vertex: u32) -> Result<()> {
        self.view().index(vertex)?;
        self.unpin(vertex);
        let State { attachments, targets, .. } = self.parts().0;
        let count = attachments.len() + targets.len();
        attachments.retain(|held| held.vertex != vertex);
        targets.retain(|target| target.vertex != vertex);
        if attachments.len() + targets.len() < count {
            self.wake();
        }
        Ok(())
    }

    /// Keeps a vertex within `distance` m of a point, as worn cloth keeps near its animated place. The point moves
    /// there from its last place during the next step, and stays until it is set again or [released](Self::release).
    pub fn set_target(&mut self, vertex: u32, point: impl IntoPoint, distance: f32) -> Result<()> {
        let (now, to) = (self.view().position(vertex)?, self.near("target", point)?);
        let radius = Check(self.id).not_negative("distance", distance)?;
        let targets = &self.parts().0.targets;
        let place = targets.binary_search_by_key(&vertex, |target| target.vertex);
        let from = match place.map(|place| targets[place]) {
            Ok(old) if (old.to, old.radius) == (to, radius) => return Ok(()),
            Ok(old) => old.from,
            // A new ball starts around the vertex, and draws it in.
            Err(_) => now + (to - now).cap_magnitude(radius.into()),
        };
        put(&mut self.disturb().0.targets, place, Target { vertex, from, to, radius });
        Ok(())
    }

    /// Adds a force in N on a vertex. It acts for the whole of the next step, and is then cleared.
    pub fn apply_force(&mut self, vertex: u32, force: impl IntoVector) -> Result<()> {
        self.view().index(vertex)?;
        let force = Check(self.id).vector("force", force.into_vector())?;
        if force != Vector::zeros() && self.view().is_enabled() {
            self.disturb().0.forces.push((vertex, force));
        }
        Ok(())
    }

    /// Changes a vertex's velocity at once, by an impulse in N s.
    pub fn apply_impulse(&mut self, vertex: u32, impulse: impl IntoVector) -> Result<()> {
        let (index, impulse) = (self.view().index(vertex)?, Check(self.id).vector("impulse", impulse.into_vector())?);
        let group = self.view().group;
        self.set_vertex_velocity(vertex, group.velocities[index] + impulse * group.inverse_masses[index])
    }

    /// Sets the velocity of a vertex that is not pinned, in m/s.
    pub fn set_vertex_velocity(&mut self, vertex: u32, velocity: impl IntoVector) -> Result<()> {
        let (index, velocity) =
            (self.view().index(vertex)?, Check(self.id).vector("velocity", velocity.into_vector())?);
        let group = self.view().group;
        if group.inverse_masses[index] > 0.0 && group.velocities[index] != velocity {
            self.disturb().1.velocities[index] = velocity;
        }
        Ok(())
    }

    /// Sets the velocity of every vertex that is not pinned, in m/s.
    pub fn set_velocity(&mut self, velocity: impl IntoVector) -> Result<()> {
        let velocity = velocity.into_vector();
        (0..self.view().vertex_count() as u32).try_for_each(|vertex| self.set_vertex_velocity(vertex, velocity))
    }

    /// Sets a vertex's mass, in kg.
    pub fn set_vertex_mass(&mut self, vertex: u32, mass: f32) -> Result<()> {
        let (index, mass) = (self.view().index(vertex)?, Check(self.id).positive("mass", mass)?);
        if ![mass, 0.0].contains(&self.view().masses()[index]) {
            let (state, group) = self.disturb();
            (state.masses[index], state.recipe.masses) = (mass, Some(Vec::new()));
            group.inverse_masses[index] = if group.inverse_masses[index] > 0.0 { mass.recip() } else { 0.0 };
        }
        Ok(())
    }

    /// Moves it at once, with its pins and targets, as if it were fixed in a frame that jumps `from` one pose `to`
    /// another. Its velocities turn with it, and it pushes nothing on the way.
    pub fn teleport(&mut self, from: Pose, to: Pose) -> Result<()> {
        let check = Check(self.id);
        for pose in [from, to] {
            check.point("position", pose.position)?;
            check.rotation("rotation", pose.rotation)?;
        }
        if from != to {
            let carry = self.carry(from, to);
            let state = self.parts().0;
            state.targets.iter_mut().for_each(|it| (it.from, it.to) = (carry(it.from), carry(it.to)));
            state.moves.iter_mut().for_each(|(_, point)| *point = carry(*point));
            self.arrive();
        }
        Ok(())
    }

    /// Puts every vertex at a new place at once, in m. They keep their velocities.
    pub fn set_positions(&mut self, positions: impl IntoIterator<Item = impl IntoPoint>) -> Result<()> {
        let (positions, check) = (crate::build::points(positions), Check(self.id));
        let count = self.view().vertex_count();
        check.that(
            positions.len() == count,
            "positions",
            format_args!("{} long", positions.len()),
            "one for each vertex",
        )?;
        crate::build::places(&Check("soft body"), "positions", &positions, 0)?;
        if !self.view().positions().eq(positions.iter().copied()) {
            let group = self.disturb().1;
            group.origin = positions[0].map(f64::round);
            group.positions.iter_mut().zip(positions).for_each(|(place, point)| *place = offset(group.origin, point));
            group.slacken();
            group.elements.leashes.clear();
            self.arrive();
        }
        Ok(())
    }

    settings! {
        /// Sets the velocity of the air, in m/s, which switches drag on.
        set_wind(velocity: impl IntoVector) => wind = Some(velocity.into_vector());
        /// Sets the drag coefficient.
        set_drag(coefficient: f32) => drag = Some(coefficient);
        /// Sets the rate at which speed decays, in 1/s.
        set_damping(rate: f32) => damping = rate;
        /// Sets Coulomb's coefficient.
        set_friction(coefficient: f32) => friction = coefficient;
        /// Sets what multiplies gravity.
        set_gravity_scale(scale: f32) => gravity_scale = scale;
        /// Sets whether it is kept from passing through itself.
        set_self_collision(collides: bool) => self_collision = collides;
        /// Sets the layers that it is on.
        set_layers(layers: u64) => layers = layers;
        /// Sets the layers that it meets.
        set_mask(mask: u64) => mask = mask;
    }

    /// Sets the pressure at the rest volume, in Pa, of a body that holds a gas.
    pub fn set_pressure(&mut self, pascals: f32) -> Result<()> {
        let (check, before) = (Check(self.id), self.view().state.recipe.pressure);
        check.that(before.is_some(), "pressure", pascals, "set only for cloth that was given one, and has not torn")?;
        if before != Some(check.not_negative("pressure", pascals)?) {
            let (state, group) = self.disturb();
            state.recipe.pressure = Some(pascals);
            group.gas.iter_mut().for_each(|gas| gas.pressure = pascals);
        }
        Ok(())
    }

    /// Stores a number of your own.
    pub fn set_user_data(&mut self, data: u64) {
        self.parts().0.recipe.settings.user_data = data;
    }

    /// Takes it out of the simulation and of ray casts, or puts it back. It keeps its id and its state.
    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled != self.view().is_enabled() {
            self.bodies.set_enabled(self.view().group.proxy, enabled);
            self.set.end_touches(self.id.index());
        }
    }

    /// Wakes it, and all that fell asleep with it.
    pub fn wake(&mut self) {
        self.disturb();
    }

    fn parts(&mut self) -> (&mut State, &mut Group) {
        (&mut self.set.states[self.id.index()], &mut self.set.groups[self.id.index() as usize])
    }

    fn disturb(&mut self) -> (&mut State, &mut Group) {
        self.bodies.disturb(self.view().group.proxy);
        self.parts()
    }

    fn near(&self, key: &str, point: impl IntoPoint) -> Result<physics_core::Point> {
        /// In m. Vertices are `f32` about one origin.
        const FARTHEST: f64 = 1e5;
        let point = point.into_point();
        let is_near = (point - self.view().group.origin).norm() <= FARTHEST;
        Check(self.id).that(is_near, key, <[f64; 3]>::from(point), "a point within 100 km of the body").map(|_| point)
    }

    fn unpin(&mut self, vertex: u32) {
        if let Ok(place) = self.view().pins().binary_search(&vertex) {
            let (state, group) = self.disturb();
            state.recipe.pins.remove(place);
            state.moves.retain(|&(pin, _)| pin != vertex);
            state.update_inverse_masses(group);
        }
    }

    fn adjust(&mut self, change: impl FnOnce(&mut Settings)) -> Result<()> {
        let mut settings = self.view().state.recipe.settings;
        change(&mut settings);
        settings.validate(&Check(self.id))?;
        if settings != self.view().state.recipe.settings {
            self.disturb().0.recipe.settings = settings;
        }
        Ok(())
    }

    /// Moves the particles as a frame does that jumps `from` one pose `to` another, and returns what does so to a point.
    fn carry(&mut self, from: Pose, to: Pose) -> impl Fn(physics_core::Point) -> physics_core::Point + use<> {
        let (group, turn) = (self.disturb().1, to.rotation * from.rotation.inverse());
        group.origin = to.position + turn.cast::<f64>() * (group.origin - from.position);
        group.positions.iter_mut().chain(&mut group.velocities).for_each(|vector| *vector = turn * *vector);
        move |point| to.position + turn.cast::<f64>() * (point - from.position)
    }

    /// Follows a holder that has jumped. Its targets may have been set in the new place already.
    pub(super) fn go_along(&mut self, from: Pose, to: Pose) {
        let carry = self.carry(from, to);
        for target in &mut self.parts().0.targets {
            let (start, goal) = (carry(target.from), carry(target.to));
            (target.from, target.to) =
                (start, if (goal - start).norm() <= (target.to - start).norm() { goal } else { target.to });
        }
        self.arrive();
    }

    /// After a jump, nothing that it touched or passed says which side of anything it is on.
    fn arrive(&mut self) {
        let (state, group) = self.parts();
        group.links.retain(|link| link.attached);
        state.motion = crate::contact::Motion::new(group.positions.len());
        state.come_to_rest(group);
        self.follow_with_proxy();
    }

    pub(super) fn follow_with_proxy(&mut self) {
        let index = self.id.index();
        self.set.states[index].place_proxy(&self.set.groups[index as usize], self.bodies);
    }
}

/// Replaces or inserts an item of a sorted list, at the place that a search gave.
fn put<T>(list: &mut Vec<T>, place: std::result::Result<usize, usize>, item: T) {
    match place {
        Ok(place) => list[place] = item,
        Err(place) => list.insert(place, item),
    }
}
