//! Taking soft bodies along with a rigid body that is teleported.
//!
//! A jump is followed at the start of the next step, and only where that closes the attachments. So a caller may move
//! several holders, or the soft body itself, in any order, and nothing is moved twice.

use physics_constraints::particles::Group;
use physics_core::internal::{Id, Portable};
use physics_core::{BodyId, BodyKind, BodySet, Point, Pose};

use super::SoftBodySet;
use crate::state::State;

impl SoftBodySet {
    /// Moves each soft body whose heaviest holder has jumped. `carry` is told of the lighter bodies that hang from it
    /// and were left behind: each with the pose that it would have if it came along.
    #[doc(hidden)]
    pub fn follow_jumps(&mut self, bodies: &mut BodySet, mut carry: impl FnMut(BodyId, Pose)) {
        for index in 0..self.groups.len() as u32 {
            let group = &self.groups[index as usize];
            if !self.exists(index) || !bodies[group.proxy].is_enabled() || bodies[group.proxy].is_frozen() {
                continue;
            }
            let state = &self.states[index];
            if let Some((weight, [from, to])) = state.jump(group, bodies) {
                for &(body, before) in &state.holders {
                    if weight_of(body, bodies) < weight && bodies.get(body).is_ok_and(|it| it.pose() == before) {
                        carry(body, to.then(&from.relative(&before)));
                    }
                }
                let id = self.states.id_at(index);
                self.get_mut(id, bodies).into_iter().for_each(|mut soft| soft.go_along(from, to));
            }
            self.states[index].note_holders(bodies);
        }
    }
}

/// In kg. Nothing outweighs a body that is not dynamic.
fn weight_of(body: BodyId, bodies: &BodySet) -> f32 {
    let body = &bodies[body.index()];
    if body.kind() == BodyKind::Dynamic { body.mass() } else { f32::INFINITY }
}

impl State {
    /// Notes where the bodies are that it is attached to.
    pub(super) fn note_holders(&mut self, bodies: &BodySet) {
        self.holders.clear();
        let pose = |body: BodyId| Some((body, bodies.get(body).ok()?.pose()));
        self.holders.extend(self.attachments.iter().filter_map(|held| pose(held.body)));
        self.holders.sort_unstable_by_key(|&(body, _)| body);
        self.holders.dedup_by_key(|&mut (body, _)| body);
    }

    /// The weight of the holder that it should go along with, and that one's poses before and after its jump.
    fn jump(&self, group: &Group, bodies: &BodySet) -> Option<(f32, [Pose; 2])> {
        let jumps = self.holders.iter().filter_map(|&(body, from)| {
            let to = bodies.get(body).ok()?.pose();
            (to != from && self.recipe.pins.is_empty()).then(|| (weight_of(body, bodies), [from, to]))
        });
        let (weight, [from, to]) = jumps.max_by(|a, b| a.0.order(&b.0))?;
        let gaps = |place: &dyn Fn(Point) -> Point| {
            let firm = self.attachments.iter().filter(|held| weight_of(held.body, bodies) >= weight);
            let gap = |held: &crate::state::Attachment| {
                (bodies[held.body.index()].pose().to_world(held.anchor) - place(group.point(held.vertex as usize)))
                    .norm()
            };
            firm.map(gap).sum::<f64>()
        };
        let is_outweighed = self.attachments.iter().any(|held| weight_of(held.body, bodies) > weight);
        let closes = gaps(&|point| to.to_world(from.to_local(point))) < gaps(&|point| point) / 2.0;
        (closes && !is_outweighed).then_some((weight, [from, to]))
    }
}
