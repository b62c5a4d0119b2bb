//! What `run.mjs` calls in place of `main`, since a module on the web has no files.

#![allow(unsafe_code, reason = "exported names must be unique, and these are the module's only ones")]

use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Gives the buffer this length, and says where it is.
#[unsafe(no_mangle)]
extern "C" fn probe_buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the job in the buffer with its answer, and gives the length of that.
#[unsafe(no_mangle)]
extern "C" fn probe_answer() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = crate::answer(buffer);
        buffer.len()
    })
}
