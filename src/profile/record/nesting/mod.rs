//! Which calls are open on a thread. This is all that `nested-event-names` changes.

use super::rows::RowId;

cfg_if::cfg_if! {
    if #[cfg(feature = "nested-event-names")] {
        mod on;
        pub use on::{Nesting, Ticket, VisitTicket};
    } else {
        mod off;
        pub use off::{Nesting, Ticket, VisitTicket};
    }
}

/// A call that has begun.
#[derive(Clone, Copy, Debug)]
pub struct OpenCall {
    pub row: RowId,
    pub start: u64,
    /// Whether its entry is in the journal, so that its exit must follow.
    pub traced: bool,
}

/// Why a thread works for a while under a row other than its innermost open call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visitor {
    /// It runs work that another thread handed out.
    Guest,
    /// It runs work that it handed out itself, or resumes a section.
    Owner,
}
