//! From a joint's definition to what the solvers read.

use std::f32::consts::TAU;

use physics_constraints::contact::WORLD;
use physics_constraints::joint::{Frame, JointConstraint};
use physics_constraints::sparse::SparseJoint;
use physics_core::internal::{Id, Portable};
use physics_core::math::offset;
use physics_core::{BodySet, Pose, Result};

use super::Entry;
use crate::builder::Definition;
use crate::frames::in_world;
use crate::kernel::Family;
use crate::kinds::Kind;
use crate::readout::Reading;
use crate::recipe::Recipe;

impl Entry {
    /// Checks the definition, and writes it into whichever of the two its kind uses. An error leaves both unchanged.
    pub(super) fn lower(
        &mut self,
        constraint: &mut JointConstraint,
        sparse: &mut SparseJoint,
        bodies: &BodySet,
    ) -> Result<()> {
        let (softness, iterations) = (self.settings.softness, self.settings.iterations as u8);
        let special = match &mut self.definition {
            Definition::Custom(joint) => {
                joint.validate()?;
                sparse.source = Some(joint.clone());
                (sparse.softness, sparse.iterations) = (softness, iterations);
                sparse.bodies = self.bodies.iter().flatten().map(|body| body.index()).collect();
                joint.keeps_awake()
            }
            Definition::BuiltIn(kind) => {
                let ends = [0, 1].map(|side| self.bodies[side].map_or(WORLD, Id::index));
                let (frames, recipe) = kind.resolve(ends.map(|body| pose_of(body, bodies)))?;
                let frames = [0, 1].map(|side| Frame {
                    body: ends[side],
                    anchor: frames[side].position,
                    rotation: frames[side].rotation,
                });
                let turned = (0..2).any(|side| frames[side].rotation != constraint.frames[side].rotation);
                let fresh = turned || constraint.layout.state == 0;
                if fresh {
                    constraint.layout.state = 0;
                }
                let regrouped = Family::of(constraint.layout) != recipe.family;
                constraint.frames = frames;
                (constraint.strength, constraint.layout.breakable) =
                    (self.settings.strength, self.settings.can_break());
                recipe.write(softness, iterations, constraint);
                if (fresh || regrouped) && constraint.layout.state == 1 {
                    // Every family counts the turns about x in the same place.
                    start_turns(kind, &recipe, if fresh { 0 } else { 2 }, constraint, bodies);
                }
                self.running = recipe.running_speed();
                follow_poses(kind, constraint, bodies) || self.running.is_some()
            }
        };
        self.watched = special || self.settings.can_break();
        Ok(())
    }
}

fn pose_of(body: u32, bodies: &BodySet) -> Pose {
    if body == WORLD { Pose::default() } else { bodies[body].pose() }
}

/// Poses tell an angle only up to whole turns. Takes the one that is nearest to its limits, for the counts from
/// the place `first` on.
fn start_turns(kind: &Kind, recipe: &Recipe, first: usize, constraint: &mut JointConstraint, bodies: &BodySet) {
    for (&coordinate, axis) in recipe.family.coordinates().iter().zip(&recipe.axes) {
        let Some(place) = coordinate.turns_at().filter(|&place| place >= first) else { continue };
        constraint.parameters[0][place..place + 2].fill(0.0);
        let angle = Reading::new(kind, constraint, bodies, 0.0).value(coordinate) as f32;
        let [low, high] = axis.limits.unwrap_or([angle; 2]);
        let turns = (angle.clamp(low, high) - angle) / TAU;
        let outside = |turns: f32| (angle + turns * TAU).clamp(low, high) - (angle + turns * TAU);
        let nearest =
            [turns.floor(), turns.ceil()].into_iter().min_by(|&a, &b| outside(a).abs().order(&outside(b).abs()));
        constraint.parameters[0][place..place + 2].copy_from_slice(&[angle, nearest.unwrap_or(0.0)]);
    }
}

/// Brings up to date the parameters that refer to the poses at the start of a step. Says whether there are any.
pub fn follow_poses(kind: &Kind, constraint: &mut JointConstraint, bodies: &BodySet) -> bool {
    let placed =
        |Frame { body, anchor, rotation }| in_world(Pose { position: anchor, rotation }, pose_of(body, bodies));
    match kind {
        // So a teleport turns no gear.
        Kind::Gear(_) => {
            (0..2).for_each(|side| {
                constraint.parameters[1 + side] = placed(constraint.frames[side]).rotation.coords.into()
            });
        }
        Kind::Pulley(cord) => {
            let frame = constraint.frames[0];
            let moves = frame.body != WORLD && bodies[frame.body].is_moving();
            let origin = if moves { bodies[frame.body].centre_of_mass() } else { placed(frame).position };
            constraint.parameters[1] = offset(cord.pulleys[0], origin).push(0.0).into();
        }
        _ => return false,
    }
    true
}
