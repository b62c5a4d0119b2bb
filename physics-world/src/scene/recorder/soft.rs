//! The action that takes a soft body from what it was to what it is.
//!
//! Another solver tears a body in other places, so nothing is written about a vertex that a tear has added.

use std::collections::{BTreeMap, BTreeSet};

use physics_scene::{self as described, Attachment, Deed, Layers, SoftChange, VertexPush, VertexTarget};
use physics_softbody::internal::Settings;

use super::changed;
use crate::scene::export::{self, body_name};
use crate::{BodyId, Point, SoftBodyRef, Vector};

#[derive(Clone)]
pub struct State {
    positions: Vec<Point>,
    velocities: Vec<Vector>,
    masses: Vec<f32>,
    holds: BTreeMap<u32, Hold>,
    settings: Settings,
    pressure: Option<f32>,
    is_enabled: bool,
}

/// What holds one vertex.
#[derive(Clone, Default, PartialEq)]
struct Hold {
    is_pinned: bool,
    bodies: BTreeSet<BodyId>,
    target: Option<(Point, f32)>,
}

impl State {
    pub fn of(soft: &SoftBodyRef<'_>) -> Self {
        let count = (0..soft.vertex_count() as u32).take_while(|&vertex| soft.source(vertex).is_none()).count();
        let mut holds = BTreeMap::<u32, Hold>::new();
        soft.pins().iter().for_each(|&vertex| holds.entry(vertex).or_default().is_pinned = true);
        soft.attachments().for_each(|(vertex, body)| _ = holds.entry(vertex).or_default().bodies.insert(body));
        soft.targets()
            .for_each(|(vertex, point, reach)| holds.entry(vertex).or_default().target = Some((point, reach)));
        holds.retain(|&vertex, _| (vertex as usize) < count);
        let recipe = soft.to_soft_body().0;
        Self {
            positions: soft.positions().take(count).collect(),
            velocities: soft.velocities()[..count].to_vec(),
            masses: soft.masses()[..count].to_vec(),
            holds,
            settings: recipe.settings,
            pressure: recipe.pressure,
            is_enabled: soft.is_enabled(),
        }
    }

    pub fn change_to(self, soft: &SoftBodyRef<'_>) -> Option<Deed> {
        let (now, unchanged) = (Self::of(soft), SoftChange::new(soft.id().to_string()));
        let (old, new) = (&self.settings, &now.settings);
        let mut change = unchanged
            .clone()
            .enabled(changed(self.is_enabled, now.is_enabled))
            .pressure(changed(self.pressure, now.pressure).flatten())
            .damping(changed(old.damping, new.damping))
            .friction(changed(old.friction, new.friction))
            .drag(changed(old.drag, new.drag).flatten())
            .gravity_scale(changed(old.gravity_scale, new.gravity_scale))
            .self_collision(changed(old.self_collision, new.self_collision));
        change.wind = changed(old.wind, new.wind).flatten();
        change.layers = changed(old.layers, new.layers).map(Layers);
        change.mask = changed(old.mask, new.mask).map(Layers);
        change.positions = changed(&self.positions, &now.positions).cloned();
        // A vertex of no element has no mass, and keeps none whatever it is given.
        let positive = |masses: &Vec<f32>| masses.iter().map(|&mass| if mass > 0.0 { mass } else { 1.0 }).collect();
        change.masses = changed(&self.masses, &now.masses).map(positive);
        self.change_holds(&now, &mut change);
        self.change_velocities(&now, &mut change);
        change.push.extend(pending(soft));
        changed(unchanged, change).map(Deed::from)
    }

    fn change_holds(&self, now: &Self, change: &mut SoftChange) {
        let free = Hold::default();
        for vertex in BTreeSet::from_iter(self.holds.keys().chain(now.holds.keys()).copied()) {
            let [mut old, new] = [self, now].map(|state| state.holds.get(&vertex).unwrap_or(&free));
            let has_lost = old.is_pinned && !new.is_pinned || old.target.is_some() && new.target.is_none();
            if has_lost || !old.bodies.is_subset(&new.bodies) {
                change.release.push(vertex);
                old = &free;
            }
            change.pins.extend((new.is_pinned && !old.is_pinned).then_some(vertex));
            let bodies = new.bodies.difference(&old.bodies);
            change.attachments.extend(bodies.map(|&body| Attachment::new(vertex, body_name(body))));
            let target = changed(old.target, new.target).flatten();
            change.targets.extend(target.map(|(point, reach)| VertexTarget::new(vertex, point).distance(reach)));
        }
    }

    /// One velocity for all if they share it, and otherwise an impulse for each vertex that has changed.
    fn change_velocities(&self, now: &Self, change: &mut SoftChange) {
        let is_free = |vertex: &u32| now.holds.get(vertex).is_none_or(|hold| !hold.is_pinned);
        let free = || (0..now.velocities.len() as u32).filter(is_free);
        let gain = |vertex: u32| now.velocities[vertex as usize] - self.velocities[vertex as usize];
        let struck = Vec::from_iter(free().filter(|&vertex| gain(vertex) != Vector::zeros()));
        let Some(velocity) = struck.first().map(|&vertex| now.velocities[vertex as usize]) else { return };
        if free().all(|vertex| now.velocities[vertex as usize] == velocity) {
            change.velocity = Some(velocity);
        } else {
            let push = |vertex: u32| VertexPush::new(vertex).impulse(gain(vertex) * now.masses[vertex as usize]);
            change.push.extend(struck.into_iter().map(push));
        }
    }
}

/// What the next step has been told to do.
fn pending(soft: &SoftBodyRef<'_>) -> impl Iterator<Item = VertexPush> {
    let (moves, forces) = soft.pending();
    let moves = moves.iter().map(|&(vertex, point)| VertexPush::new(vertex).to(point));
    let forces = forces.iter().map(|&(vertex, force)| VertexPush::new(vertex).force(force));
    moves.chain(forces).filter(|push| soft.source(push.vertex).is_none())
}

/// A new soft body, switched off, and the change that brings it in. It is attached only then, since the bodies that
/// hold it start the scene elsewhere.
pub fn addition(soft: &SoftBodyRef<'_>) -> (described::SoftBody, SoftChange) {
    let mut described = export::soft::describe(soft).enabled(false);
    let mut change = SoftChange::new(soft.id().to_string()).enabled(soft.is_enabled()).push(pending(soft));
    change.attachments = std::mem::take(&mut described.attachments);
    (described, change)
}
