//! The scheduler's own board, compiled against loom's atomics, which tries every order and every stale read that
//! the memory model allows. Run it with `cargo test --release --manifest-path physics-core/loom/Cargo.toml`.
#![cfg(test)]

#[path = "../../src/scheduler/board.rs"]
mod board;

mod sync {
    pub use loom::cell::UnsafeCell;
    pub use loom::hint::spin_loop;
    pub use loom::sync::Mutex;
    pub use loom::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
    pub use loom::thread::yield_now;
}

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use board::Board;
use sync::UnsafeCell;

#[derive(Default)]
struct Padded<T>(T);

/// Plain memory. Loom fails if two threads use a cell with nothing to order them.
#[derive(Default)]
struct Cells([UnsafeCell<u32>; 2]);

// SAFETY: that the board orders every use is what is being checked.
unsafe impl Sync for Cells {}

impl Cells {
    fn add(&self, place: usize, amount: u32) -> u32 {
        // SAFETY: as above.
        self.0[place].with_mut(|value| unsafe {
            *value += amount;
            *value
        })
    }
}

fn check(helpers: usize, preemptions: usize, post: fn(&Board)) {
    let mut model = loom::model::Builder::new();
    (model.preemption_bound, model.max_branches) = (Some(preemptions), 100_000);
    model.check(move || {
        let board = Arc::new(Board::new(1 + helpers));
        let help = |thread| {
            let board = board.clone();
            loom::thread::spawn(move || board.help(thread))
        };
        let helpers = Vec::from_iter((1..=helpers).map(help));
        post(&board);
        board.close();
        helpers.into_iter().for_each(|helper| helper.join().unwrap());
    });
}

/// The second stage has each cell written by the other piece.
fn two_stages(board: &Board) {
    let cells = Cells::default();
    board.run(2, &|_, piece| _ = cells.add(piece, 1));
    board.run(2, &|_, piece| _ = cells.add(1 - piece, 10));
    assert_eq!([cells.add(0, 0), cells.add(1, 0)], [11; 2]);
}

#[test]
fn each_piece_runs_once_and_sees_the_stage_before() {
    check(1, 3, two_stages);
}

#[test]
fn a_panic_in_any_piece_reaches_the_poster_and_the_board_goes_on() {
    check(1, 2, |board| {
        let cells = Cells::default();
        let job = |_, piece| if piece == 1 { resume_unwind(Box::new(7)) } else { _ = cells.add(0, 1) };
        let panic = catch_unwind(AssertUnwindSafe(|| board.run(2, &job))).unwrap_err();
        board.run(2, &|_, piece| _ = cells.add(piece, 1));
        assert_eq!((panic.downcast_ref(), cells.add(0, 0), cells.add(1, 0)), (Some(&7), 2, 1));
    });
}
