//! Islands whose bodies turn too far for one set of contacts take the step in slices, and are collided anew for each.

use physics_constraints::batch::StepContext;
use physics_constraints::contact::WORLD;
use physics_constraints::joint::JointLink;
use physics_constraints::roles::Contacts;
use physics_constraints::sparse::Linked;
use physics_core::{BodySet, SleepConfig, Vector, Workers};

use super::{Constraints, Stepper, Storage};

#[derive(Default)]
pub struct Slices {
    /// Takes the place of the step's own, whose islands are still needed for sleep.
    storage: Storage,
    bodies: Vec<u32>,
    neighbours: Vec<u32>,
    joints: Vec<JointLink>,
    /// For each of `joints`: the sums of its force and of its torque.
    loads: Vec<[Vector; 2]>,
    /// How many hard islands were listed before these slices.
    listed: usize,
}

impl Stepper {
    /// Puts the islands that asked for this many halvings of `step` in focus, and says whether there are any.
    pub fn begin_slices(
        &mut self,
        halvings: u8,
        step: f32,
        bodies: &mut BodySet,
        contacts: &mut dyn Contacts,
        joints: &[JointLink],
    ) -> bool {
        let (Storage { forest, islands, .. }, slices) = (&self.storage, &mut self.slices);
        if islands.iter().all(|island| island.halvings != halvings) {
            return false;
        }
        let is_chosen = |island: u32| islands.get(island as usize).is_some_and(|island| island.halvings == halvings);
        slices.bodies.clear();
        slices.bodies.extend(bodies.awake().iter().filter(|&&body| is_chosen(forest.of(body))));
        slices.joints.clear();
        slices.joints.extend(joints.iter().filter(|link| is_chosen(forest.of_either(link.bodies))));
        slices.loads.clear();
        slices.loads.resize(slices.joints.len(), [Vector::zeros(); 2]);
        slices.neighbours.clear();
        slices.neighbours.extend(slices.joints.iter().flat_map(|link| link.bodies).filter(|&body| body != WORLD));
        slices.bodies.iter().for_each(|&body| contacts.neighbours(body, &mut slices.neighbours));
        slices.listed = self.stats.hard_islands.len();
        bodies.focus(&slices.bodies, &slices.neighbours, step);
        contacts.begin_slices(bodies);
        true
    }

    /// Carries the bodies in focus through one slice.
    pub fn solve_slice(
        &mut self,
        halvings: u8,
        bodies: &mut BodySet,
        (contacts, joints): (&mut dyn Contacts, Linked<'_>),
        context: StepContext<'_>,
        sleep: &SleepConfig,
        workers: &Workers<'_>,
    ) {
        let (links, (contacts, patches)) = (std::mem::take(&mut self.slices.joints), contacts.lend());
        let Linked { joint_constraints, sparse, .. } = joints;
        let mut constraints = Constraints {
            contacts,
            patches,
            joint_constraints,
            joints: &links,
            sparse,
            sparse_links: &[],
            groups: &mut [],
            blows: 0,
        };
        self.stats.hard_islands.truncate(self.slices.listed);
        std::mem::swap(&mut self.storage, &mut self.slices.storage);
        self.survey(bodies, &constraints, halvings, workers);
        let outcome = self.solve_islands(bodies, &mut constraints, context, sleep, workers);
        self.stats.refusal = self.stats.refusal.take().or(outcome.err());
        std::mem::swap(&mut self.storage, &mut self.slices.storage);
        for (sums, link) in self.slices.loads.iter_mut().zip(&links) {
            let joint = &constraints.joint_constraints[link.constraint as usize];
            *sums = [sums[0] + joint.force, sums[1] + joint.torque];
        }
        self.slices.joints = links;
    }

    /// Gives the constraints their mean loads over the whole step, and lifts the focus.
    pub fn end_slices(&mut self, halvings: u8, bodies: &mut BodySet, contacts: &mut dyn Contacts, joints: Linked<'_>) {
        for (sums, link) in self.slices.loads.iter().zip(&self.slices.joints) {
            let joint = &mut joints.joint_constraints[link.constraint as usize];
            if self.broken.binary_search(&link.constraint).is_err() {
                [joint.force, joint.torque] = sums.map(|sum| sum / (1 << halvings) as f32);
            }
        }
        let Storage { runaways, changed_touches, .. } = &mut self.storage;
        bodies.finish_focus();
        contacts.end_slices(bodies, changed_touches);
        bodies.clear_focus();
        runaways.append(&mut self.slices.storage.runaways);
        for list in [runaways, changed_touches] {
            list.sort_unstable();
            list.dedup();
        }
    }
}
