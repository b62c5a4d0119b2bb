//! Seeded mutations of scenes and snapshots. Each must be refused, or give a world that can be stepped and edited.

use fastrand::Rng;

use super::churn::{Churn, clear};
use super::*;

fn exercise(world: &mut World, seed: u64) {
    let mut churn = Churn::new(seed);
    for _ in 0..2 {
        let _refused = world.step(STEP);
        (0..3).for_each(|_| churn.edit(world));
    }
    let _read = (world.contacts().flat_map(|contact| contact.points()).count(), world.state_hash());
    let _read = world.cast_ray(&Ray::new([0.0, 9.0, 0.0], [0.0, -1.0, 0.0]), &QueryFilter::new());
    clear(world);
}

/// Keeps the length, so that most mutants get past the framing.
fn mutate_bytes(bytes: &mut [u8], dice: &mut Rng) {
    const SINGLES: [f32; 8] = [0.0, -1.0, 1e-40, 1e9, 1e30, f32::MAX, f32::INFINITY, f32::NEG_INFINITY];
    let [at, from] = [(); 2].map(|()| dice.usize(24..bytes.len() - 8));
    match dice.u8(0..8) {
        0 => bytes[at] ^= 1 << dice.u8(0..8),
        1 => bytes[at] = dice.u8(..),
        2 => bytes.copy_within(from..from + dice.usize(1..8), at),
        3 | 4 => {
            // Indices, counts and flags are small numbers.
            let small = bytes[at..].iter().position(|&byte| (1..48).contains(&byte)).unwrap_or(0);
            bytes[at + small] = if dice.bool() { dice.u8(0..3) } else { dice.u8(0..128) };
        }
        _ => {
            // The last byte of a common `f32` is one of these.
            let found = bytes[at + 3..].iter().position(|byte| (0x3c..0x46).contains(&(byte & 0x7f))).unwrap_or(0);
            bytes[at + found..][..4].copy_from_slice(&SINGLES[dice.usize(0..8)].to_le_bytes());
        }
    }
}

#[test]
fn a_snapshot_with_a_good_checksum_and_bad_contents_breaks_nothing() {
    let clean = yard(config("pgs"), "pgs", 45).snapshot().to_bytes().unwrap();
    let opened = std::sync::atomic::AtomicU32::new(0);
    for_seeds(400, |seed| {
        let (mut bytes, mut dice) = (clean.clone(), Rng::with_seed(seed));
        (0..dice.u8(1..4)).for_each(|_| mutate_bytes(&mut bytes, &mut dice));
        reseal(&mut bytes);
        if let Ok(snapshot) = Snapshot::from_bytes(&bytes) {
            let mut world = weightless("pgs");
            world.restore(&snapshot);
            world.set_solver(SolverConfig::named(if seed % 8 < 4 { EVERY[seed as usize % 8] } else { "pgs" })).unwrap();
            exercise(&mut world, seed);
            opened.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        }
    });
    assert!(opened.into_inner() > 40, "too few mutants got as far as a world");
}

fn mutate_text(text: &str, dice: &mut Rng) -> String {
    const NUMBERS: &str = "0 -1 1 2 7 0.5 1e-9 1e-30 40 1e9 1e17 -1e17 1e39 4294967295 nan inf";
    const OTHERS: &str = r#"[] {} [[]] "" "world" "ground" "link[0]" true [0,0,0] , " é"#;
    let is_word = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let mut pieces = Vec::from_iter(text.split_inclusive(|letter| !is_word(letter)).map(String::from));
    let numbers =
        Vec::from_iter((0..pieces.len()).filter(|&at| pieces[at].starts_with(|it: char| it.is_ascii_digit())));
    for _ in 0..dice.u8(1..4) {
        let [at, from] = [(); 2].map(|()| dice.usize(..pieces.len()));
        let (at, word) = match dice.u8(0..10) {
            0 => (at, dice.choice(Vec::from_iter(OTHERS.split(' '))).unwrap().to_owned()),
            1 => (at, pieces[from].trim_end_matches(|letter| !is_word(letter)).to_owned()),
            _ => (*dice.choice(&numbers).unwrap(), dice.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap().to_owned()),
        };
        pieces[at] = word + pieces[at].trim_start_matches(is_word);
    }
    pieces.concat()
}

#[test]
fn a_mangled_scene_is_refused_or_runs() {
    let json = Scene::parse("yard", YARD, Format::Toml).unwrap().to_text(Format::Json);
    let started = std::sync::atomic::AtomicU32::new(0);
    for_seeds(80, |seed| {
        let (clean, format) = if seed % 2 == 0 { (YARD, Format::Toml) } else { (json.as_str(), Format::Json) };
        let text = mutate_text(clean, &mut Rng::with_seed(seed));
        if let Ok(simulation) = Scene::parse("mutant", text, format).and_then(|scene| scene.start_with(config("pgs"))) {
            let mut world = simulation.into_world();
            let _refused = world.step(STEP);
            assert_finite(&world);
            exercise(&mut world, seed);
            started.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        }
    });
    assert!(started.into_inner() > 10, "too few mutants got as far as a world");
}
