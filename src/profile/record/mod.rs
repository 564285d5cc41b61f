//! What runs on the measured threads. Nothing here waits for another thread or does I/O.
//!
//! A [`scope`] passes the [`gate`], finds its [`thread`]'s [`lane`] of the current [`recording`],
//! looks up its row in the lane's [`rows`] and adds to that row's [`counters`]. In trace mode it
//! also appends to the lane's [`journal`].

pub mod call;
pub mod counters;
pub mod gate;
pub mod journal;
pub mod lane;
pub mod nesting;
pub mod recording;
pub mod rows;
pub mod scope;
mod site_cache;
pub mod thread;
pub mod ticket;

/// Moves the branch that calls it out of the straight path.
#[cold]
#[inline(always)]
fn rarely() {}
