//! Shows on standard error how far the work has come.

use std::io::{IsTerminal, stderr};

use crate::Progress;

const BAR: usize = 20;
/// A longer line could wrap, and could then not be redrawn.
const WIDTH: usize = 76;

/// One line that is redrawn on a terminal, and wiped at the end. A log gets a line for each scene instead.
#[derive(Default)]
pub struct Status {
    logged: Option<usize>,
}

impl Status {
    pub fn show(&self, text: &str) {
        if stderr().is_terminal() {
            eprint!("\r{:WIDTH$.WIDTH$}\r", text.replace(char::is_control, " "));
        }
    }

    pub fn comparison(&mut self, Progress { done, scenes, scene, solver }: Progress) {
        let bar = "#".repeat(BAR * done / scenes);
        self.show(&format!("[{bar:BAR$}] {}/{scenes} {scene} under {solver}", done + 1));
        if !stderr().is_terminal() && self.logged.replace(done) != Some(done) {
            eprintln!("[{}/{scenes}] {scene}", done + 1);
        }
    }
}

impl Drop for Status {
    fn drop(&mut self) {
        self.show("");
    }
}
