//! The place in islands and batches of joints over any number of bodies.

use physics_constraints::island::{Islands, NO_ISLAND};
use physics_constraints::sparse::SparseJoint;
use physics_core::BodySet;

use super::Constraints;
use super::batches::Batch;
use super::survey::Island;

/// A body of the joint that is in an island.
fn insider(joint: &SparseJoint, forest: &Islands) -> u32 {
    joint.bodies.iter().copied().find(|&body| forest.of(body) != NO_ISLAND).unwrap_or(u32::MAX)
}

fn island_of(joint: &SparseJoint, forest: &Islands) -> usize {
    forest.of(insider(joint, forest)) as usize
}

fn linked<'a>(constraints: &'a Constraints<'_>) -> impl Iterator<Item = (u32, &'a SparseJoint)> {
    constraints.sparse_links.iter().map(|&index| (index, &constraints.sparse[index as usize]))
}

pub fn join(constraints: &Constraints<'_>, forest: &mut Islands) {
    for (_, joint) in linked(constraints) {
        let first = insider(joint, forest);
        joint.bodies.iter().for_each(|&body| _ = forest.join([first, body]));
    }
}

pub fn survey(constraints: &Constraints<'_>, bodies: &BodySet, forest: &Islands, islands: &mut [Island]) {
    for (_, joint) in linked(constraints) {
        let island = &mut islands[island_of(joint, forest)];
        let mut outsiders = joint.bodies.iter().filter(|&&body| forest.of(body) == NO_ISLAND);
        island.sparse += 1;
        // A joint on one body can only tie it to the world.
        island.supported |= joint.bodies.len() == 1 || outsiders.clone().next().is_some();
        island.driven |= outsiders.any(|&body| bodies[body].is_moving());
    }
}

pub fn distribute(
    constraints: &Constraints<'_>,
    bodies: &BodySet,
    forest: &Islands,
    islands: &[Island],
    batches: &mut [Batch],
) {
    for (index, joint) in linked(constraints) {
        let island = &islands[island_of(joint, forest)];
        if !island.done {
            let members = &mut batches[island.batch as usize].members;
            members.sparse.push(index);
            joint.bodies.iter().for_each(|&body| members.note_outsider(body, bodies));
        }
    }
}

impl Batch {
    pub(super) fn find_sparse_errors(&mut self, joints: &[SparseJoint], forest: &Islands) {
        for (&index, outcome) in self.members.sparse.iter().zip(&self.outcome.sparse) {
            if let Ok(place) = self.islands.binary_search(&(island_of(&joints[index as usize], forest) as u32)) {
                let (errors, error) =
                    (&mut self.errors[place], if outcome.error.is_nan() { f32::INFINITY } else { outcome.error });
                (errors.joints, errors.stretch) = (errors.joints.max(error), errors.stretch.max(error));
            }
        }
    }

    pub(super) fn commit_sparse(&self, joints: &mut [SparseJoint], forest: &Islands, islands: &[Island]) {
        for (&index, outcome) in self.members.sparse.iter().zip(&self.outcome.sparse) {
            let joint = &mut joints[index as usize];
            if islands[island_of(joint, forest)].accepted && outcome.error.is_finite() {
                outcome.commit(joint);
            }
        }
    }
}
