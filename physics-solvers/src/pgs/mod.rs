//! Projected Gauss-Seidel: sequential impulses, warm started and substepped. That is also known as temporal
//! Gauss-Seidel (TGS), and with soft rows as Catto's soft step.
//!
//! Each constraint is solved against the velocities that the ones before it have left. The forces of the last
//! substep are applied first, so a sweep only has to find what has changed.
//!
//! Velocities are leapfrogged: the first substep gets half a kick of forces, and the other half comes at the end.
//! That makes free flight and steady sliding exact, at no cost.

mod direct;
mod edges;
mod soft;
mod stages;
mod statics;
mod sweeps;

use crate::blocks::push;
use crate::blocks::{SweepSoftness, Twist, impact};
use crate::{IslandSize, Problem, Report, Result, Solver, SolverConfig, Workers};
use direct::Direct;
use sweeps::Sweeps;

pub const SETTINGS: &[&str] = &["stabilization", "warm_start", "joint_iterations", "direct"];

/// The mode in which joints and contacts are solved directly.
const DIRECT: u8 = 1;
const SUBSTEPS: u32 = 4;
/// The contacts' frequency as a share of the substep rate. Past an eighth, stacks shake for ever.
const CONTACT_RATE: f32 = 0.125;
/// Heavy damping lets bodies out of an overlap without a bounce.
const CONTACT_DAMPING: f32 = 10.0;
/// The joints' frequency as a share of the substep rate, and their damping ratio. These four are Box3D's values.
const JOINT_RATE: f32 = 0.25;
const JOINT_DAMPING: f32 = 2.0;
/// The share of an error that Baumgarte's method and the split impulse take out in a substep.
const ERROR_SHARE: f32 = 0.2;

/// How errors of position are taken out.
#[derive(Clone, Copy, PartialEq)]
enum Stabilization {
    /// By a stiff, damped spring before the move. A second sweep after the move removes the speed that it added.
    Soft,
    /// By push velocities of their own, which move the bodies and are then thrown away.
    SplitImpulse,
    /// By a target speed, which stays in the velocities.
    Baumgarte,
}

/// What a thread keeps from one batch to the next.
#[derive(Default)]
struct Scratch {
    /// By slot: the change of velocity that the contacts' impulses make in a substep.
    reactions: Vec<Twist>,
    pushes: push::Pushes,
    direct: Direct,
    soft: soft::Scratch,
}

#[derive(Clone)]
pub struct Pgs {
    stabilization: Stabilization,
    warm_start: bool,
    iterations: u32,
    joint_iterations: u32,
    direct: bool,
    always_direct: bool,
}

impl Pgs {
    pub fn new(config: &SolverConfig) -> Result<Self> {
        use Stabilization::{Baumgarte, Soft, SplitImpulse};
        let choice = config.choice("stabilization", &["soft", "split-impulse", "baumgarte"])?;
        let stabilization = [Soft, SplitImpulse, Baumgarte][choice.unwrap_or(0)];
        // The others have no second sweep, and no softness to calm a stack.
        let iterations = config.iteration_count().unwrap_or(if stabilization == Soft { 1 } else { 4 });
        let direct = config.choice("direct", &["false", "true", "always"])?;
        Ok(Self {
            stabilization,
            warm_start: config.flag("warm_start")?.unwrap_or(true),
            iterations,
            joint_iterations: config.count("joint_iterations", 10_000)?.unwrap_or(iterations).max(1),
            direct: direct.map_or(stabilization == Soft, |choice| choice > 0),
            always_direct: direct == Some(2),
        })
    }

    /// The softness of contacts and of joints before the move.
    fn softnesses(&self, substep: f32, stiffness_scale: f32, direct: bool) -> [SweepSoftness; 2] {
        match self.stabilization {
            // The direct solve takes overlaps out itself.
            _ if direct => [SweepSoftness::firm(substep, 0.0), SweepSoftness::firm(substep, ERROR_SHARE)],
            Stabilization::Soft => [
                SweepSoftness {
                    spares_stale: true,
                    ..SweepSoftness::soft(substep, CONTACT_RATE * stiffness_scale / substep, CONTACT_DAMPING)
                },
                SweepSoftness::soft(substep, JOINT_RATE * stiffness_scale / substep, JOINT_DAMPING),
            ],
            Stabilization::SplitImpulse => [SweepSoftness::firm(substep, 0.0); 2],
            Stabilization::Baumgarte => [SweepSoftness::firm(substep, ERROR_SHARE); 2],
        }
    }

    fn step(&self, problem: &mut Problem<'_>, scratch: &mut Scratch, workers: &Workers<'_>) -> Result<Report> {
        let substeps = problem.substeps(SUBSTEPS);
        let substep = problem.cut(substeps, workers);
        problem.defer_slow_turns(substeps);
        let leapfrog = problem.set_particle_steps(substeps, soft::ANGLE);
        let (stiffness_scale, factors_joints) = (problem.context.stiffness_scale, factors_joints(problem));
        let softnesses = [
            self.softnesses(substep, stiffness_scale, problem.mode() == DIRECT)[0],
            self.softnesses(substep, stiffness_scale, factors_joints)[1],
        ];
        let is_soft = self.stabilization == Stabilization::Soft && problem.mode() != DIRECT;
        // A preload makes no contact stiffer, and would hide from the effort that a stack needs it to be.
        if is_soft && self.warm_start && problem.is_at_most {
            statics::balance(problem, softnesses[0].sag());
        }
        let is_raised = is_soft && !problem.cold && problem.given_substeps.is_none() && substeps > SUBSTEPS;
        let mut sweeps = Sweeps::begin(self, scratch, problem, leapfrog, workers);
        for index in 0..substeps {
            let (halves, last) = (if leapfrog && index == 0 { 1 } else { 2 }, index + 1 == substeps);
            impact::resolve(problem, halves, workers);
            problem.watch_hosts(true);
            sweeps.integrate_velocities(problem, halves);
            sweeps.solve(problem, softnesses);
            if self.stabilization == Stabilization::SplitImpulse {
                push::push_apart(problem, &mut sweeps.scratch.pushes, ERROR_SHARE, self.iterations, workers);
            }
            soft::substep(problem.layouts, &mut sweeps.scratch.soft, self.iterations, workers);

            // Extra substeps are mostly for stiffness. So while work is short, every second one keeps its inertias and is not relaxed.
            let is_light = is_raised && problem.is_busy && !factors_joints && index % 2 == 0 && !last;
            if is_light {
                problem.advance_with_old_inertias(workers);
            } else {
                problem.advance(workers);
            }
            sweeps.refresh(problem);
            let mut window = substep;
            if leapfrog && last {
                if factors_joints {
                    sweeps.scratch.direct.resist_last_kick(problem.layouts);
                }
                sweeps.integrate_velocities(problem, 1);
                window = problem.extend_last_substep(workers);
            }
            let relaxes =
                last || (self.stabilization == Stabilization::Soft && !Sweeps::all_direct(problem) && !is_light);
            sweeps.relax(problem, SweepSoftness::relax(window, leapfrog && last), relaxes);
        }
        if self.stabilization == Stabilization::Soft {
            if !factors_joints {
                push::close_torn_joints(problem, &mut sweeps.scratch.pushes, workers);
            }
            let [contacts, _] = self.softnesses(substep, stiffness_scale, false);
            // The direct solve takes out what bears any load. A sweep would do that by opening the joints of light links.
            let give = if problem.mode() == DIRECT { f32::MAX } else { contacts.give() };
            push::take_out_stale(problem, &mut sweeps.scratch.pushes, give, push::Turns::InOrder, workers);
        }
        if factors_joints {
            sweeps.scratch.direct.errors().for_each(|(slot, error)| problem.report_error(slot, error));
        }
        Ok(Report::new(substeps, sweeps.count, sweeps.residual))
    }
}

/// Whether the joints are solved directly, with the contacts or without.
fn factors_joints(problem: &Problem<'_>) -> bool {
    problem.mode() == DIRECT || problem.has_exact_joints()
}

impl Solver for Pgs {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report> {
        problem.with_scratch(|problem, scratch| self.step(problem, scratch, workers))
    }

    fn follows_effort(&self) -> bool {
        true
    }

    fn least_mode(&self) -> u8 {
        if self.always_direct { DIRECT } else { 0 }
    }

    /// The joints' own loops are not counted, so it allows for as many as a net has.
    fn exact_joint_work(&self, joints: u32) -> Option<u32> {
        let mut size = IslandSize::default();
        (size.joints, size.loops) = (joints, joints / 2);
        self.work(size, DIRECT)
    }

    /// Loops fill the factor in as those of a flat net do. The figures are measured times over that of a contact.
    fn work(&self, island: IslandSize, mode: u8) -> Option<u32> {
        const JOINT_WORK: u32 = 16;
        const CONTACT_WORK: u32 = 40;
        const FEW_CONTACTS: u32 = 32;
        let sweeps = island.contacts + 2 * (island.joints + island.custom_joints);
        if mode == 0 {
            return Some(sweeps);
        }
        let root = |count: u32| (count as f32).sqrt() as u32;
        let filling = island.loops.saturating_mul(5 * root(island.loops));
        let rows =
            island.contacts.saturating_mul(CONTACT_WORK).saturating_add(island.joints.saturating_mul(JOINT_WORK));
        let factoring = rows.saturating_add(filling);
        // The more contacts there are, the more of Newton's steps it takes to find which of them push.
        let factoring = factoring
            .saturating_add((factoring / 8).saturating_mul(root(island.contacts.saturating_sub(FEW_CONTACTS))));
        (mode == DIRECT && self.direct && island.contacts + island.joints > 0).then(|| sweeps.saturating_add(factoring))
    }
}
