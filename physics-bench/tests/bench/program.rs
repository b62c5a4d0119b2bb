//! Runs the real program in a folder of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A crate falls half a metre onto a floor.
pub const DROP: &str = r#"
[world]
duration = 1

[[body]]
name = "floor"
kind = "static"
collider = [{ shape = "plane" }]

[[body]]
name = "crate"
position = [0, 1, 0]
collider = [{ shape = "box", size = [1, 1, 1] }]
"#;

pub struct Desk(TempDir);

pub struct Done {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    /// It holds `drop.toml`.
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap()).with("drop.toml", DROP)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    /// `line` is split at its spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_physics-bench"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn try_run(&self, line: &str) -> Done {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Done { status: output.status.code().unwrap(), out, err }
    }

    /// Returns the standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let done = self.try_run(line);
        assert_eq!(done.status, 0, "{line}: {}", done.err);
        done.out
    }

    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, words: &[&str]) {
        let done = self.try_run(line);
        assert_eq!(done.status, status, "{line}: {}", done.err);
        assert!(words.iter().all(|word| done.err.contains(word)), "{line}: {} lacks one of {words:?}", done.err);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Each line of a file, as JSON.
    pub fn lines(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
