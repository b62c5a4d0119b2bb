//! The command line, for the `physics-bench` program and for programs that add solvers or cases of their own.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     // Register your solvers here, and add your cases to the list.
//!     physics_bench::cli::main(physics_bench::catalogue())
//! }
//! ```

mod bench;
mod list;
mod options;
mod progress;
mod run;
mod solvers;
mod tune;
mod units;
mod view;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::{Case, Result};

/// Runs physics scenes, compares solvers on them, and finds the best settings.
///
/// Exit status: 0 done; 1 the simulation failed, a regression was found or no setting meets the limits; 2 bad input.
#[derive(Parser)]
#[command(name = "physics-bench", version)]
enum Command {
    /// Run one scene
    Run(run::Run),
    /// Compare the solvers, print a table and write a report
    Bench(bench::Bench),
    /// Write a 3D replay of a scene, with the solvers side by side
    View(view::View),
    /// Find the cheapest solver settings that meet your limits
    Tune(tune::Tune),
    /// Name the built-in scenes, the laws and the solvers
    List,
}

/// Carries out the command in the program's arguments. `cases` are the scenes that it knows by name.
pub fn main(cases: Vec<Case>) -> ExitCode {
    physics_avbd::register();
    let outcome = match Command::parse() {
        Command::Run(run) => run.execute(&cases),
        Command::Bench(bench) => bench.execute(&cases),
        Command::View(view) => view.execute(&cases),
        Command::Tune(tune) => tune.execute(&cases),
        Command::List => say(list::text(&cases)),
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(error.exit_status())
    })
}

/// Prints a line. Unlike `println!`, it does not mind a reader such as `head` that has stopped listening.
fn say(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(crate::Error::failed(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}
