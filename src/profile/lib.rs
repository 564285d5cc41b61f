//! The recorder of sigprof: nested scopes with operation counts, at little more than the cost of
//! two clock reads each, and under a nanosecond when switched off.
//!
//! ```
//! # use sigprof_core as sigprof;
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let session = sigprof::Config::from_env()?.start()?; // off unless SIGPROF_OUTPUT or SIGPROF_MODE is set
//!     work(1024);
//!     let profile = session.finish()?; // writes SIGPROF_OUTPUT
//!     eprintln!("{profile}");
//!     Ok(())
//! }
//!
//! fn work(n: u64) {
//!     sigprof::scope!("work", ops = 6 * n); // open to the end of the block
//! }
//! ```
//!
//! The `sigprof` package re-exports all of this, and adds profiled vector operations and reports.

mod category;
pub mod clock;
mod collect;
mod config;
mod context;
mod error;
mod examine;
pub mod file;
mod flow;
mod format;
#[doc(hidden)]
pub mod internal;
#[cfg(feature = "tracing")]
mod layer;
mod macros;
pub mod model;
mod mutex;
mod output;
mod record;
mod sample;
mod scope;
mod section;
mod session;
mod table;
mod usage;
mod wrappers;

pub use category::Category;
pub use config::{Config, Mode};
pub use context::{Context, Entered};
pub use error::Error;
pub use flow::Flow;
#[cfg(feature = "tracing")]
pub use layer::Layer;
pub use model::profile::Profile;
pub use model::row::Row;
pub use record::gauge::set_gauge;
pub use scope::{CallSite, Scope, ScopeBuilder};
pub use section::Section;
pub use session::Session;
pub use usage::{Counter, CountingAllocator};
