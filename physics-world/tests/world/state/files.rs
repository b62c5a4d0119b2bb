//! Snapshot files: this release's, older ones, damaged ones, and those with users' own types.

use physics_world::solvers::{Problem, Report, Solver, Workers};
use physics_world::{Error, ForceField, Probe, Result, register_field, register_joint, register_solver};

use super::*;

#[test]
fn a_file_has_the_same_future_on_other_threads_and_lanes() {
    for solver in EVERY {
        let mut whole = yard(config(solver).simd(Simd::Baseline), solver, 0);
        let mut resumed = yard(config(solver).threads(2), solver, 0);
        while whole.step_count() < 48 {
            if whole.step_count().is_multiple_of(9) {
                resumed.restore(&through_bytes(&whole.snapshot())).unwrap();
            }
            whole.step().and(resumed.step()).unwrap();
            let [a, b] = [&whole, &resumed].map(|it| (it.world().state_hash(), it.world().events()));
            assert_eq!(a, b, "{solver}, step {}", whole.step_count());
        }
    }
}

/// What the yard has after 45 steps, and does from then on, whatever the bits.
fn check_yard(snapshot: &Snapshot) {
    let mut simulation = yard(config("pgs"), "pgs", 0);
    simulation.restore(snapshot).unwrap();
    let body = |name| simulation.bodies().id(name).unwrap();
    let [litter, lower, upper, hero] = ["litter", "sleeper[0]", "sleeper[1]", "hero"].map(body);
    let [winch, fuse] = ["winch", "fuse"].map(|name| simulation.joints().id(name).unwrap());
    let [rag, strut] = ["rag", "strut"].map(|name| simulation.soft_bodies().id(name).unwrap());
    let world = simulation.world();
    assert_eq!((simulation.step_count(), world.joint_count(), world.soft_body_count()), (45, 13, 5));
    assert!(world.body(litter).is_err() && world.joint(fuse).unwrap().is_broken());
    assert!(world.body(upper).is_ok_and(|body| body.is_asleep() && body.user_data() == 77));
    near("the winch's angle", world.joint(winch).unwrap().position(), 14.7, 0.4);
    near("the hero's walk", position(world, hero).x, -1.25, 0.02);
    assert!(world.soft_body(rag).unwrap().vertex_count() > 16);
    let stretched = |world: &World| 3.0 - world.soft_body(strut).unwrap().position(1).unwrap().y;
    let before = stretched(world);
    assert!(before > 0.515, "the beam has not yielded: {before}");

    let mut events = Vec::new();
    while !simulation.is_finished() {
        simulation.step().unwrap();
        events.extend_from_slice(simulation.world().events());
    }
    let world = simulation.world();
    assert_finite(world);
    near("the winch's angle", world.joint(winch).unwrap().position(), 39.7, 0.5);
    near("the beam's length", stretched(world), before, 0.02);
    near("the box that lost its support", position(world, upper).y, 0.25, 0.01);
    // Its contacts had begun before the snapshot, so they only end.
    let of_lower =
        |event: &&Event| matches!(event, Event::ContactBegin(it) | Event::ContactEnd(it) if it.bodies.contains(&lower));
    let of_lower = Vec::from_iter(events.iter().filter(of_lower));
    assert!(matches!(of_lower[..], [Event::ContactEnd(_), Event::ContactEnd(_)]), "{of_lower:?}");
}

#[test]
fn the_files_of_version_1_open() {
    check_yard(&Snapshot::from_bytes(include_bytes!("../../fixtures/v1/yard.snapshot")).unwrap());
}

#[test]
fn a_release_that_cannot_read_the_caches_loses_only_the_warm_start() {
    let bytes = yard(config("pgs"), "pgs", 45).snapshot().to_bytes().unwrap();
    // The file ends in the hash of the caches' layout.
    let mut reshaped = bytes.clone();
    reshaped[bytes.len() - 2] ^= 1;
    reseal(&mut reshaped);
    for bytes in [from_another_release(bytes), reshaped] {
        let snapshot = Snapshot::from_bytes(&bytes).unwrap();
        assert!(!snapshot.is_exact());
        check_yard(&snapshot);
    }
}

#[test]
fn a_loaded_stack_keeps_its_height_without_its_caches() {
    let (mut world, _) = with_floor(config("pgs").sleep(false).solver(SolverConfig::pgs().substeps(4)));
    let top = *pyramid(&mut world, 12).last().unwrap();
    // A stack that is at rest would start with its preloads.
    world.body_mut(top).unwrap().set_velocity([0.0, -0.01, 0.0]).unwrap();
    run(&mut world, 1.0);
    let sunk = position(&world, top).y;
    run(&mut world, 10.0);
    let risen = position(&world, top).y;
    assert!(risen > sunk + 0.002, "no preload has built up: from {sunk} to {risen}");
    world.restore(&Snapshot::from_bytes(&from_another_release(world.snapshot().to_bytes().unwrap())).unwrap());
    run(&mut world, 1.0);
    near("the top", position(&world, top).y, risen, (risen - sunk) / 3.0);
}

#[test]
fn damage_is_a_clear_error() {
    let clean = yard(config("pgs"), "pgs", 5).snapshot().to_bytes().unwrap();
    let refusal = |bytes: &[u8]| Snapshot::from_bytes(bytes).unwrap_err().to_string();
    for place in (0..32).chain((32..clean.len()).step_by(97)) {
        let mut flipped = clean.clone();
        flipped[place] ^= 1 << (place % 8);
        assert!(Snapshot::from_bytes(&flipped).is_err() && Snapshot::from_bytes(&clean[..place]).is_err());
    }
    assert!(refusal(YARD.as_bytes()).contains("not a snapshot"));
    assert!(refusal(&clean[..clean.len() / 2]).contains("damaged"));
    let mut newer = clean.clone();
    newer[12] = 99;
    assert!(refusal(&newer).contains("checksum"));
    reseal(&mut newer);
    assert!(refusal(&newer).contains("version 99, and needs a newer release"));
}

#[test]
fn a_file_is_replaced_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut world) = (folder.path().join("world.snapshot"), weightless("pgs"));
    world.snapshot().write(&path).unwrap();
    world.step(STEP).unwrap();
    world.snapshot().write(&path).unwrap();
    world.add_field(|_: &Probe| Vector::zeros()).unwrap();
    let message = world.snapshot().write(&path).unwrap_err().to_string();
    assert!(message.contains("world.snapshot") && message.contains("register_field"), "{message}");
    assert!(weightless("pgs").snapshot().write(folder.path()).is_err());
    assert_eq!(Snapshot::read(&path).unwrap().world().step_count(), 1);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_scene_takes_only_its_own_snapshots_and_keeps_its_overrides() {
    let snapshot = yard(config("pgs"), "pgs", 2).snapshot();
    let start = |text: String| Scene::parse("other", text, Format::Toml).unwrap().start().unwrap();
    assert!(start(YARD.replace("\"drum\"", "\"tub\"")).restore(&snapshot).is_err());
    assert!(start(YARD.replace("duration = 2", "rate = 30")).restore(&snapshot).is_err());
    let mut other = yard(config("pgs"), "xpbd", 0);
    other.restore(&snapshot).unwrap();
    assert_eq!((other.step_count(), other.world().solver().kind()), (2, "xpbd"));
}

/// Holds a body at the greatest height that it has reached, less some slack.
#[derive(Clone)]
struct Ratchet(f32);

impl Joint for Ratchet {
    fn rows(&self, rows: &mut Rows<'_>) {
        let height = rows.body(0).centre_of_mass.y;
        rows.state()[0] = rows.state()[0].max(height);
        let gap = (height - rows.state()[0]) as f32 + self.0;
        rows.add_limit(gap).linear(0, [0.0, 1.0, 0.0]);
    }

    fn initial_state(&self) -> Vec<f64> {
        vec![f64::MIN]
    }
}

struct Breeze(f32);

impl ForceField for Breeze {
    fn force(&self, _: &Probe) -> Vector {
        Vector::x() * self.0
    }
}

/// Ignores every constraint, and takes one more substep in each step.
#[derive(Clone)]
struct Counting(u8);

impl Solver for Counting {
    fn solve(&self, problem: &mut Problem<'_>, workers: &Workers<'_>) -> Result<Report> {
        problem.cut(self.0.into(), workers);
        for _ in 0..self.0 {
            problem.accelerate(workers);
            problem.advance(workers);
        }
        Ok(Report::new(self.0.into(), 0, 0.0))
    }

    fn begin_step(&mut self, _: f32) {
        self.0 += 1;
    }

    fn save(&self) -> Vec<u8> {
        vec![self.0]
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        self.0 = *state.first().ok_or_else(|| Error::snapshot("the count is missing"))?;
        Ok(())
    }
}

#[test]
fn joints_fields_solvers_and_hooks_of_ones_own_take_part() -> Result<()> {
    let number = |bytes: &[u8]| bytes.try_into().map(f32::from_le_bytes).map_err(Error::snapshot);
    register_joint("ratchet", |it: &Ratchet| it.0.to_le_bytes().into(), move |bytes| number(bytes).map(Ratchet))?;
    register_field("breeze", |it: &Breeze| it.0.to_le_bytes().into(), move |bytes| number(bytes).map(Breeze))?;
    register_solver("counting", &[], |_| Ok(Counting(0)))?;
    for solver in ["pgs", "counting"] {
        let hooked = || {
            let mut world = with_floor(config(solver)).0;
            world.set_contact_hook(|contact| contact.ignore());
            world
        };
        let (mut world, mut other) = (hooked(), hooked());
        let body = world.add_body(ball([0.0, 2.0, 0.0]).velocity([0.0, 2.0, 0.0]))?;
        world.add_body(Body::dynamic().at([5.0, 1.5, 0.0]).collider(Collider::sphere(0.5).hooked(true)))?;
        world.add_joint(Ratchet(0.1).joining([body]))?;
        world.add_field(Breeze(100.0))?;
        run(&mut world, 0.3);
        let snapshot = world.snapshot();
        let future = (run(&mut world, 0.4), world.state_hash());
        other.restore(&through_bytes(&snapshot));
        world.restore(&snapshot);
        for world in [&mut world, &mut other] {
            assert_eq!((run(world, 0.4), world.state_hash()), future, "{solver}");
        }
    }
    Ok(())
}
