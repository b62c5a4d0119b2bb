//! The settings that a search tries.

use physics_world::SolverConfig;

use crate::contender::compared_solvers;
use crate::{Error, Result};

const SUBSTEPS: [u32; 16] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256];
const ITERATIONS: [u32; 5] = [1, 2, 4, 8, 16];
/// For automatic substeps, as multiples of the default.
const TOLERANCES: [f64; 3] = [3.0, 0.3, 0.1];
/// Each is tried with the solvers that accept it.
const METHODS: [(&str, &str); 2] = [("stabilization", "split-impulse"), ("stabilization", "baumgarte")];

/// Settings that differ only in their substeps, cheapest first. Once one is good enough or too slow, the rest
/// need no trial.
pub(super) struct Family {
    /// Each with its substeps times its iterations, dearest first.
    rest: Vec<(u32, SolverConfig)>,
}

impl Family {
    fn lone(solver: SolverConfig) -> Self {
        Self { rest: vec![(0, solver)] }
    }

    fn ladder(solver: &SolverConfig, iterations: u32) -> Self {
        let rung = |&substeps: &u32| (substeps * iterations, solver.clone().substeps(substeps).iterations(iterations));
        Self { rest: SUBSTEPS.iter().rev().map(rung).filter(|(_, solver)| solver.validate().is_ok()).collect() }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    /// Of the next setting.
    pub fn effort(&self) -> Option<u32> {
        self.rest.last().map(|rung| rung.0)
    }

    pub fn next(&mut self) -> Option<SolverConfig> {
        self.rest.pop().map(|rung| rung.1)
    }

    pub fn give_up(&mut self) {
        self.rest.clear();
    }
}

/// For the named solvers, or all: their defaults, the scene's `own` settings, and ladders of fixed effort.
pub(super) fn families(names: &[String], own: &SolverConfig) -> Result<Vec<Family>> {
    let names = if names.is_empty() { compared_solvers() } else { names.to_vec() };
    let mut families = Vec::new();
    for name in names {
        let default: SolverConfig = name.parse().map_err(Error::input)?;
        let own = (own.kind() == default.kind() && *own != default).then(|| own.clone());
        let automatic = TOLERANCES.map(|tolerance| default.clone().setting("tolerance", tolerance));
        families.extend(automatic.into_iter().filter(|solver| solver.validate().is_ok()).map(Family::lone));
        for variant in variants(default).into_iter().chain(own) {
            families.extend(ITERATIONS.map(|iterations| Family::ladder(&variant, iterations)));
            families.push(Family::lone(variant));
        }
    }
    Ok(families)
}

/// The default, and the default with each other choice of method that the solver offers.
fn variants(default: SolverConfig) -> Vec<SolverConfig> {
    let others = METHODS.map(|(key, word)| default.clone().setting(key, word));
    [default].into_iter().chain(others.into_iter().filter(|other| other.validate().is_ok())).collect()
}
