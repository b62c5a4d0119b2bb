//! The `physics-bench` program.

fn main() -> std::process::ExitCode {
    physics_bench::register_example_solver();
    physics_bench::cli::main(physics_bench::catalogue())
}
