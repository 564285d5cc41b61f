//! What to call a thread.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::usage::system;

/// The hashes of the system's names for the threads that Rust has named. It takes no lock, which a
/// `fork` could leave held.
static NAMED_BY_RUST: [AtomicU64; 256] = [const { AtomicU64::new(0) }; 256];

/// Rust's name for the calling thread, or else the system's.
///
/// On Linux a thread starts with the system's name for the thread that made it. So such a name says
/// nothing if it is that of the process, or of a thread that Rust has named.
pub fn of_this_thread() -> Option<String> {
    let systems = system::thread_name();
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&systems);
    let place = &NAMED_BY_RUST[hash as usize % NAMED_BY_RUST.len()];
    if let Some(name) = std::thread::current().name() {
        place.store(hash, Ordering::Relaxed);
        return Some(name.to_owned());
    }
    let of_process = std::fs::read_to_string("/proc/self/comm").unwrap_or_default();
    systems.filter(|name| {
        place.load(Ordering::Relaxed) != hash && name != of_process.trim_end_matches('\n')
    })
}
