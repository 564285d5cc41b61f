//! Which calls enclose the next one. This is all that `nested-event-names` changes.

cfg_if::cfg_if! {
    if #[cfg(feature = "nested-event-names")] {
        mod on;
        pub use on::{Detour, Nesting};
    } else {
        mod off;
        pub use off::{Detour, Nesting};
    }
}

/// Why a thread works for a while under a row other than its innermost open call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visitor {
    /// It runs a task, a stage of a flow, or a section that was resumed.
    Worker,
    /// It waits for a pool, which may give it unrelated work meanwhile.
    Waiter,
}

/// How many calls that outlived their parent are remembered. Older ones were surely forgotten.
pub const MOST_ORPHANS: usize = 1024;
