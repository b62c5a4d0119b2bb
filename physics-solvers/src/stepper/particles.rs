//! Islands with particles. Each is a batch of its own, since its particles set their own step rate.

use physics_constraints::batch::{Layouts, Sources};
use physics_constraints::particles::Group;
use physics_core::Vector;

use super::RUNAWAY;
use super::batches::Batch;

/// Each pair of bodies that an active group ties together. The group's proxy is the first.
pub fn ties(groups: &[Group]) -> impl Iterator<Item = [u32; 2]> {
    groups.iter().filter(|group| group.active).flat_map(|group| group.ties.iter().map(|&body| [group.proxy, body]))
}

impl Batch {
    /// Calls `solve` on freshly loaded layouts, and again for as long as the particles ask for shorter steps.
    pub fn solve_with_particles(
        &mut self,
        sources: &Sources<'_>,
        layouts: &mut Layouts,
        mut solve: impl FnMut(&mut Self, &mut Layouts),
    ) {
        if self.members.groups.is_empty() {
            return solve(self, layouts);
        }
        std::mem::swap(&mut self.particles, &mut layouts.particles);
        layouts.particles.admit(&self.members, sources.groups);
        solve(self, layouts);
        while self.report.is_ok() && layouts.particles.review(sources.groups) {
            solve(self, layouts);
        }
        std::mem::swap(&mut self.particles, &mut layouts.particles);

        // A proxy stays where it is, with the speed of its fastest particle, by which it sleeps or has run away.
        for (group, speed) in self.particles.speeds() {
            let proxy =
                &mut self.outcome.bodies[sources.place_of[sources.groups[group as usize].proxy as usize] as usize];
            (proxy.travel, proxy.velocity) = (Vector::zeros(), Vector::x() * speed);
        }
    }

    /// Stores the particles, once their island is accepted.
    pub fn commit_particles(&self, groups: &mut [Group]) {
        if !self.members.groups.is_empty() {
            self.particles.commit(groups, RUNAWAY);
        }
    }
}
