//! What runs on the measured threads. Nothing here waits for another thread or does I/O.
//!
//! A [`call`] passes the [`gate`], finds its [`thread`]'s [`recorder`] for the current
//! [`recording`], looks up its [`row`] among that recorder's [`rows`], and adds to the row's
//! [`counters`] and [`durations`]. In trace mode it also appends to the recorder's [`journal`].
//! Its [`guard`] ends it. In a program with budgets, it then joins the [`recent`] calls.

pub mod arguments;
pub mod call;
pub mod counters;
pub mod detail;
pub mod durations;
pub mod extras;
pub mod flow_progress;
pub mod fork;
pub mod gate;
pub mod gauge;
pub mod guard;
pub mod journal;
pub mod nesting;
pub mod recent;
pub mod recorder;
pub mod recording;
pub mod repeats;
pub mod row;
mod rows;
mod single_writer;
mod site_cache;
pub mod stopwatch;
pub mod summary;
pub mod thread;
mod thread_end;
mod thread_name;

/// Moves the branch that calls it out of the straight path.
#[cold]
#[inline(always)]
fn rarely() {}
