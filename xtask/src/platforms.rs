//! `cargo xtask ci platforms`: the same jobs must get the same answers natively, on aarch64 under qemu and on wasm32
//! under Node.js, and each platform must go on exactly from another's snapshots. `xtask/probe` does the jobs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs, io, thread};

use crate::ci::succeed;
use crate::{cargo, root};

const ARM: &str = "aarch64-unknown-linux-gnu";
const WEB: &str = "wasm32-unknown-unknown";
const NEEDS: &str = "`.ci/platforms` installs what this needs, and docs/platforms.md lists it";

/// Each job's name, with the report on it and the job that its snapshot makes.
type Answers = BTreeMap<String, (String, Vec<u8>)>;

struct Platform {
    name: &'static str,
    /// The program that runs the probe, and its arguments.
    command: Vec<OsString>,
}

pub fn check() -> Result<(), String> {
    let target = root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let work = target.join("platforms");
    let platforms = build(&target)?;

    let (seed, effort) = (setting("PHYSICS_SEED", "platforms"), setting("PHYSICS_EFFORT", "1"));
    let jobs = empty_folder(&work.join("jobs"))?;
    succeed(Command::new(target.join("debug/examples/write-jobs")).arg(&jobs).args([seed, effort]))?;
    let answers = on_each(&platforms, |_, platform| platform.run(&jobs, &work.join(platform.name)))?;
    // Each opens the snapshots of the next, so they go from 64 bits to 32 and back.
    let resumed = on_each(&platforms, |index, platform| {
        let snapshots = empty_folder(&work.join(format!("{}-snapshots", platform.name)))?;
        for (name, (_, job)) in &answers[(index + 1) % platforms.len()] {
            fs::write(snapshots.join(name), job).map_err(|error| error.to_string())?;
        }
        platform.run(&snapshots, &work.join(format!("{}-resumed", platform.name)))
    })?;

    let mut faults = Vec::new();
    for (index, platform) in platforms.iter().enumerate() {
        let found = differences(&answers[0], &answers[index], &resumed[index]);
        faults.extend(found.iter().map(|fault| format!("{}: {fault}", platform.name)));
    }
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    if !faults.is_empty() || answers[0].is_empty() {
        return Err(format!(
            "{} faults in {} jobs, whose reports are in {}",
            faults.len(),
            answers[0].len(),
            work.display()
        ));
    }
    eprintln!("{} jobs have the same hashes on all three platforms, and so have their snapshots", answers[0].len());
    Ok(())
}

fn setting(name: &str, default: &str) -> OsString {
    env::var_os(name).unwrap_or(default.into())
}

fn build(target: &Path) -> Result<[Platform; 3], String> {
    let probe = ["--features", "physics-probe/programs", "--bin", "physics-probe"];
    // Only the cross compiler's failure can be for want of a tool, so it goes first.
    let cross = target.join("cross");
    let mut command = cross_cargo(&cross.join("rust/bin"));
    command.args(["build", "--package", "physics-probe", "--target", ARM, "--target", WEB]).args(probe);
    command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    command.env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", "-C target-feature=+simd128");
    succeed(command.env("CARGO_INCREMENTAL", "0").arg("--target-dir").arg(&cross))
        .map_err(|reason| format!("the cross build failed ({reason}). {NEEDS}"))?;
    // With the whole workspace chosen, this shares the tests' build of the engine.
    succeed(cargo(&["build", "--workspace", "--example", "write-jobs"]).args(probe))?;

    let (arm, web) = (cross.join(ARM).join("debug/physics-probe"), cross.join(WEB).join("debug/physics-probe.wasm"));
    Ok([
        Platform { name: "native", command: vec![target.join("debug/physics-probe").into()] },
        Platform {
            name: "aarch64",
            command: vec!["qemu-aarch64".into(), "-L".into(), "/usr/aarch64-linux-gnu".into(), arm.into()],
        },
        Platform {
            name: "wasm32",
            command: vec!["node".into(), root().join("xtask/probe/run.mjs").into(), web.into()],
        },
    ])
}

/// The toolchain that `.ci/platforms` has put in `programs`, or else the usual one.
fn cross_cargo(programs: &Path) -> Command {
    if !programs.is_dir() {
        return cargo(&[]);
    }
    let mut command = Command::new(programs.join("cargo"));
    // cargo passes its own toolchain's libraries on to what it runs.
    command.env("RUSTC", programs.join("rustc")).env_remove("LD_LIBRARY_PATH");
    command
}

fn on_each(
    platforms: &[Platform],
    work: impl Fn(usize, &Platform) -> Result<Answers, String> + Sync,
) -> Result<Vec<Answers>, String> {
    let work = &work;
    thread::scope(|scope| {
        let runs = platforms.iter().enumerate().map(|(index, platform)| scope.spawn(move || work(index, platform)));
        runs.collect::<Vec<_>>().into_iter().map(|run| run.join().map_err(|_| "a run panicked")?).collect()
    })
}

impl Platform {
    fn run(&self, jobs: &Path, answers: &Path) -> Result<Answers, String> {
        let start = Instant::now();
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).arg(jobs).arg(empty_folder(answers)?);
        succeed(&mut command).map_err(|reason| format!("{}: {reason}. {NEEDS}", self.name))?;
        eprintln!("{} took {:.0?}", answers.file_name().unwrap_or_default().display(), start.elapsed());
        read_answers(answers).map_err(|error| format!("{}: {error}", answers.display()))
    }
}

fn read_answers(folder: &Path) -> io::Result<Answers> {
    let read = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        let bytes = fs::read(entry.path())?;
        let mut parts = bytes.splitn(2, |&byte| byte == 0);
        let (report, job) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        Ok((entry.file_name().to_string_lossy().into(), (String::from_utf8_lossy(report).into(), job.to_vec())))
    };
    fs::read_dir(folder)?.map(read).collect()
}

fn empty_folder(path: &Path) -> Result<PathBuf, String> {
    let emptied = if path.exists() { fs::remove_dir_all(path) } else { Ok(()) };
    emptied.and_then(|()| fs::create_dir_all(path)).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(path.into())
}

/// The first thing that is wrong with each of a platform's jobs.
fn differences(native: &Answers, own: &Answers, resumed: &Answers) -> Vec<String> {
    let fault = |name: &str, expected: &str| {
        let (Some((report, _)), Some((end, _))) = (own.get(name), resumed.get(name)) else {
            return Some("there is no answer".into());
        };
        if let Some(error) = report.lines().find(|line| line.starts_with("error")) {
            Some(error.into())
        } else if report != expected {
            let (found, wanted) = report.lines().zip(expected.lines()).find(|(a, b)| a != b).unwrap_or_default();
            Some(format!("`{found}`, but natively `{wanted}`"))
        } else {
            (end.is_empty() || !expected.ends_with(end)).then(|| format!("another platform's snapshot gives {end:?}"))
        }
    };
    native.iter().filter_map(|(name, (report, _))| Some(format!("{name}: {}", fault(name, report)?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults(native: &str, own: &str, resumed: &str) -> Vec<String> {
        let answers = |report: &str| Answers::from([("job".into(), (report.into(), Vec::new()))]);
        differences(&answers(native), &answers(own), &answers(resumed))
    }

    #[test]
    fn only_equal_reports_with_an_equal_end_pass() {
        let report = "built: 1\nsaved: 2\n";
        assert!(faults(report, report, "saved: 2\n").is_empty());
        assert_eq!(faults(report, "built: 3\nsaved: 2\n", "saved: 2\n"), ["job: `built: 3`, but natively `built: 1`"]);
        assert_eq!(faults(report, report, "saved: 3\n").len(), 1);
        assert_eq!(faults(report, report, "").len(), 1);
    }

    #[test]
    fn an_error_fails_even_if_every_platform_has_it() {
        assert_eq!(faults("error: no\n", "error: no\n", "error: no\n"), ["job: error: no"]);
    }
}
