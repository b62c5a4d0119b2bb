//! What a world's bits depend on, and what is refused.

use physics_world::Simd;

use super::*;

/// Gives each world the masses, friction and controls of its number, and returns all that can be read of it. Some turn
/// so fast that they take more substeps.
fn play(batch: &mut Batch, numbers: &[u64], step: impl Fn(&mut Batch)) -> Vec<Vec<u64>> {
    let (model, mut randoms) = (batch.model().clone(), Vec::from_iter(numbers.iter().map(|&number| Random(number))));
    for (world, random) in randoms.iter_mut().enumerate() {
        let masses = Vec::from_iter(model.links.iter().map(|link| link.mass * random.within(0.5, 2.0)));
        batch.set(world, List::Masses, &masses).unwrap();
        batch.set(world, List::Frictions, &vec![random.within(0.0, 1.5); model.geoms.len()]).unwrap();
        let speeds = random.list(model.velocity_count(), if numbers[world] % 5 == 4 { 300.0 } else { 2.0 });
        let speeds = Vec::from_iter(speeds.iter().enumerate().map(|(dof, &speed)| if dof < 3 { 0.0 } else { speed }));
        batch.set(world, List::Velocities, &speeds).unwrap();
    }
    for _ in 0..25 {
        for (world, random) in randoms.iter_mut().enumerate() {
            batch.set(world, List::Controls, &random.list(model.actuators.len(), 2.0)).unwrap();
        }
        step(batch);
    }
    let read = |world: WorldRef<'_>| {
        let loads = Vec::from_iter(world.contact_loads().iter().flatten().flatten().map(|&part| f64::from(part)));
        [world.positions(), world.velocities(), loads].concat().into_iter().map(f64::to_bits).collect()
    };
    batch.worlds().map(read).collect()
}

#[test]
fn a_world_has_the_same_bits_in_any_lane_at_any_width_on_any_threads() {
    for seed in seeds().take(seeds().count() / 4) {
        let model = creature(&mut Random(seed), true);
        let batch = |size, simd| Batch::new(model.clone(), size, BatchConfig::default().simd(simd)).unwrap();
        let all = Vec::from_iter(0..19);
        let whole = play(&mut batch(19, Simd::Avx512), &all, |batch| batch.step_in_parallel(20));
        assert!(whole.windows(2).all(|pair| pair[0] != pair[1]));
        for (picked, simd) in [(&[17, 4, 11, 9, 2][..], Simd::Baseline), (&[6, 18], Simd::Avx2), (&[3], Simd::Avx512)] {
            let own = play(&mut batch(picked.len(), simd), picked, |batch| (0..20).for_each(|_| batch.step(1)));
            assert!(picked.iter().zip(own).all(|(&world, own)| whole[world as usize] == own), "seed {seed}, {simd}");
        }
    }
}

#[test]
fn bytes_and_resets_are_exact() {
    let mut batch = Batch::new(creature(&mut Random(1), true), 3, BatchConfig::default().substeps(2)).unwrap();
    let straight = play(&mut batch, &[0, 1, 2], |batch| batch.step(20));
    (0..3).for_each(|world| batch.reset(world).unwrap());
    let stored = play(&mut batch, &[0, 1, 2], |batch| {
        batch.step(20);
        *batch = Batch::from_bytes(&batch.to_bytes().unwrap()).unwrap();
    });
    assert_eq!(straight, stored);
}

#[test]
fn damaged_bytes_are_refused_or_safe() {
    let mut one = One::new(&format!(r#"{FLOOR}<body pos="0 0 .1"><freejoint/><geom size=".1"/></body>"#), "");
    one.run(0.01);
    let (bytes, mut refused) = (one.0.to_bytes().unwrap(), 0);
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x41;
        match Batch::from_bytes(&damaged) {
            Ok(mut batch) => batch.step(1),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0 && Batch::from_bytes(&bytes[..bytes.len() / 2]).is_err());
}

#[test]
fn a_world_that_runs_away_stops_alone_and_stays_finite() {
    let model = creature(&mut Random(2), true);
    let mut batch = Batch::new(model.clone(), 3, BatchConfig::default()).unwrap();
    batch.set(0, List::Forces, &vec![1e8; model.velocity_count()]).unwrap();
    batch.set(2, List::Velocities, &vec![1e8; model.velocity_count()]).unwrap();
    batch.step(250);
    assert_eq!(Vec::from_iter(batch.worlds().map(|world| world.is_whole())), [false, true, false]);
    assert!(batch.worlds().flat_map(|world| world.positions()).all(f64::is_finite) && batch.to_bytes().is_ok());
    let clean = One::with(model, BatchConfig::default()).run(0.5).positions();
    assert_eq!(batch.world(1).unwrap().positions(), clean);
    batch.reset(0).unwrap();
    batch.step(250);
    assert_eq!(batch.world(0).unwrap().positions(), clean);
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let ball = model(r#"<body><freejoint/><geom size=".1"/></body>"#, "");
    let mut batch = Batch::new(ball.clone(), 2, BatchConfig::default()).unwrap();
    let (before, config) = (batch.to_bytes().unwrap(), BatchConfig::default());
    let mut afloat = ball.clone().with_floor(1.0);
    afloat.geoms[1].link = 1;
    for (outcome, message) in [
        (batch.set(2, List::Controls, &[]), "world is 2, but must be under 2"),
        (batch.set(1, List::Positions, &[0.0; 7]), "world 1: positions[3..7]"),
        (batch.set(0, List::Velocities, &[f64::NAN; 6]), "velocities[0] is NaN"),
        (batch.set(0, List::Forces, &[0.0]), "the count of forces is 1, but must be 6"),
        (batch.set(0, List::Masses, &[0.0; 2]), "mass is 0"),
        (batch.reset_to(0, "home"), "keyframe"),
        (Batch::new(ball.clone(), 1, config.substeps(0)).map(drop), "substeps is 0"),
        (Batch::new(ball.clone(), 1, config.time_step(0.0)).map(drop), "time_step is 0"),
        (Batch::new(ball, usize::MAX, config).map(drop), "size"),
        (Batch::new(afloat, 1, config).map(drop), "a plane"),
    ] {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(batch.to_bytes().unwrap(), before);
}
