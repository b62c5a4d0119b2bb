//! All that one world keeps between steps. The lanes load it and store it without loss.

use physics_core::Result;
use physics_core::keep::{Keep, require};
use physics_world::List;
use physics_world::model::Keyframe;

use crate::plan::{BodyMass, Plan};
use crate::proximity::Proximity;

/// A pair of geoms has at most so many points of contact.
pub(crate) const SLOTS: usize = 8;

#[derive(Clone, Debug, Default, Keep)]
pub(crate) struct State {
    pub motion: Motion,
    /// Before the last step, if a sensor needs accelerations.
    pub before: Option<Motion>,
    pub controls: Vec<f64>,
    pub activations: Vec<f64>,
    pub forces: Vec<f64>,
    pub masses: Vec<f64>,
    pub frictions: Vec<f64>,
    /// By the plan's bodies. They follow from the masses.
    #[keep(derived)]
    pub bodies: Vec<BodyMass>,
    /// The warm-start cache: one for each of the plan's rows, and then three for each of its locks.
    pub row_forces: Vec<f32>,
    /// The contacts that pressed in the last step, in the order of their keys.
    pub touches: Vec<Touch>,
    /// In the order of their pairs.
    pub proximities: Vec<Proximity>,
    /// The pieces a second that its last substeps asked for.
    pub pace: f32,
    /// The length of its last piece in s, or 0 if its motion has been set since.
    pub last_step: f32,
    /// By the plan's rails, as that piece left them.
    pub momenta: Vec<f32>,
    /// Since the last reset.
    pub steps: u64,
    pub has_failed: bool,
}

#[derive(Clone, Debug, Default, Keep)]
pub(crate) struct Motion {
    pub positions: Vec<f32>,
    /// What rounding has left out of each position, so that slow motion far from zero still adds up.
    pub remainders: Vec<f32>,
    pub velocities: Vec<f32>,
}

/// One point of contact, in the world's axes. The loads are those on the pair's second geom.
#[derive(Clone, Copy, Debug, Keep)]
pub(crate) struct Touch {
    /// The pair's place times [`SLOTS`], and the point's slot.
    pub key: usize,
    pub point: [f32; 3],
    pub normal: [f32; 3],
    pub force: [f32; 3],
    pub torque: [f32; 3],
}

impl Motion {
    pub fn position(&self, at: usize) -> f64 {
        f64::from(self.positions[at]) + f64::from(self.remainders[at])
    }

    fn fits(&self, plan: &Plan) -> bool {
        [self.positions.len(), self.remainders.len()] == [plan.start.positions.len(); 2]
            && self.velocities.len() == plan.dofs.len()
    }
}

impl State {
    pub fn new(plan: &Plan) -> Self {
        let mut state = Self::default();
        state.set(plan, List::Masses, &Vec::from_iter(plan.model.links.iter().map(|link| link.mass)));
        state.frictions = plan.model.geoms.iter().map(|geom| geom.surface.friction[0]).collect();
        state.reset(plan, &plan.start);
        state
    }

    /// It keeps its masses and its friction.
    pub fn reset(&mut self, plan: &Plan, start: &Keyframe) {
        self.set(plan, List::Positions, &start.positions);
        self.set(plan, List::Velocities, &start.velocities);
        self.controls.clone_from(&start.controls);
        self.activations.clone_from(&start.activations);
        self.forces = vec![0.0; plan.dofs.len()];
        self.steps = 0;
    }

    /// The values have been checked.
    pub fn set(&mut self, plan: &Plan, list: List, values: &[f64]) {
        if matches!(list, List::Velocities | List::Masses) {
            self.last_step = 0.0;
        }
        match list {
            List::Positions => self.teleport(plan, values),
            List::Velocities => {
                self.motion.velocities = values.iter().map(|&value| value as f32).collect();
                self.before = None;
            }
            List::Controls => values.clone_into(&mut self.controls),
            List::Forces => values.clone_into(&mut self.forces),
            List::Masses => (self.masses, self.bodies) = (values.into(), plan.body_masses(values)),
            List::Frictions => values.clone_into(&mut self.frictions),
        }
    }

    fn teleport(&mut self, plan: &Plan, values: &[f64]) {
        let Motion { positions, remainders, .. } = &mut self.motion;
        (*positions, *remainders) = values.iter().map(|&it| (it as f32, (it - f64::from(it as f32)) as f32)).unzip();
        for at in plan.mounts.iter().filter_map(|mount| mount.quaternion()) {
            let length = values[at..at + 4].iter().map(|part| part * part).sum::<f64>().sqrt();
            (at..at + 4).for_each(|at| (positions[at], remainders[at]) = ((values[at] / length) as f32, 0.0));
        }
        self.forget_forces(plan);
        (self.before, self.has_failed) = (None, false);
    }

    /// It stays where it is until it is reset or teleported.
    pub fn fail(&mut self, plan: &Plan) {
        self.forget_forces(plan);
        self.motion.velocities.fill(0.0);
        (self.before, self.has_failed) = (None, true);
    }

    fn forget_forces(&mut self, plan: &Plan) {
        self.row_forces = vec![0.0; plan.rows.len() + 3 * plan.locks.len()];
        (self.pace, self.last_step, self.momenta) = (0.0, 0.0, vec![0.0; plan.rails.len()]);
        self.touches.clear();
        self.proximities.clear();
    }

    /// Checks one that was read from bytes.
    pub fn rebuild(&mut self, plan: &Plan) -> Result<()> {
        let lengths = [
            (self.controls.len(), plan.model.actuators.len()),
            (self.activations.len(), plan.model.actuators.len()),
            (self.forces.len(), plan.dofs.len()),
            (self.masses.len(), plan.model.links.len()),
            (self.frictions.len(), plan.model.geoms.len()),
            (self.row_forces.len(), plan.rows.len() + 3 * plan.locks.len()),
            (self.momenta.len(), plan.rails.len()),
        ];
        let fits = self.before.iter().chain([&self.motion]).all(|motion| motion.fits(plan));
        require(fits && lengths.iter().all(|(own, wanted)| own == wanted), "a world's lists")?;
        let is_known = self.touches.iter().all(|touch| touch.key / SLOTS < plan.pairs.len());
        require(is_known && self.touches.is_sorted_by(|a, b| a.key < b.key), "a world's contacts")?;
        self.bodies = plan.body_masses(&self.masses);
        Ok(())
    }
}
