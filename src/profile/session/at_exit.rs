//! Finishes the sessions that a process leaves running when it ends without unwinding.

use std::sync::{Arc, Mutex, Once};

use super::finish_unattended;
use super::run::{Run, lock};

/// Whoever takes a run out of here is the one to finish it.
static UNFINISHED: Mutex<Vec<Arc<Run>>> = Mutex::new(Vec::new());

pub fn register(run: &Arc<Run>) {
    static HOOKS: Once = Once::new();
    HOOKS.call_once(|| {
        hook_exit();
        hook_aborting_panics();
    });
    lock(&UNFINISHED).push(run.clone());
}

/// Returns the run unless it has been finished already, or belongs to the parent of a `fork`.
pub fn unregister(run: &Arc<Run>) -> Option<Arc<Run>> {
    lock(&UNFINISHED)
        .extract_if(.., |other| Arc::ptr_eq(other, run))
        .next()
        .filter(is_ours)
}

fn is_ours(run: &Arc<Run>) -> bool {
    run.pid == std::process::id()
}

extern "C" fn finish_all() {
    // The child of a `fork` may find the lock held by a thread that it does not have.
    let Ok(runs) = UNFINISHED
        .try_lock()
        .map(|mut runs| std::mem::take(&mut *runs))
    else {
        return;
    };
    for run in runs {
        if is_ours(&run) {
            finish_unattended(&run);
        } else {
            std::mem::forget(run);
        }
    }
}

#[allow(unsafe_code)]
fn hook_exit() {
    #[cfg(any(unix, windows))]
    {
        unsafe extern "C" {
            /// The C library's. It only stores the pointer, which is valid for ever.
            safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
        }
        atexit(finish_all);
    }
}

/// A panic that unwinds drops the session instead, and may yet be caught.
fn hook_aborting_panics() {
    if cfg!(panic = "abort") {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            previous(panic);
            finish_all();
        }));
    }
}
