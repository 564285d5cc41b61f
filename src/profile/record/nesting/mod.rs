//! Which calls enclose the next one. This is all that `nested-event-names` changes.

cfg_if::cfg_if! {
    if #[cfg(feature = "nested-event-names")] {
        mod on;
        pub use on::{Nesting, VisitTicket};
    } else {
        mod off;
        pub use off::{Nesting, VisitTicket};
    }
}

/// Why a thread works for a while under a row other than its innermost open call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visitor {
    /// It runs work that another thread handed out.
    Guest,
    /// It runs work that it handed out itself, or resumes a section.
    Owner,
}
