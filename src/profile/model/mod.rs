//! The data of a [`Profile`](crate::Profile), for programs that make profiles or report on them.
//!
//! The recorder and every reader fill these types, and every view takes them. To print a profile
//! or assert on it, [`Profile`](crate::Profile) and [`Row`](crate::Row) are enough.
//!
//! ```
//! # use sigprof_core as sigprof;
//! use sigprof::model::{Header, Label, Metric, Node, Totals};
//!
//! let mut totals = Totals::default();
//! (totals.calls, totals.ticks, totals.self_ticks) = (2, 500, 500);
//! totals.set(Metric::Items, 8192);
//! let node = Node { depth: 0, label: Label::new("fft", "C 4096"), totals };
//! let profile = sigprof::Profile::new(Header::nested_at(1_000_000), vec![node]);
//! assert_eq!(profile.row("fft").unwrap().total().as_micros(), 500);
//! ```

mod diagnosis;
mod gauge;
mod header;
mod histogram;
mod metric;
mod overrun;
pub(crate) mod profile;
pub(crate) mod row;
mod since;
mod thread;
mod totals;

pub use self::diagnosis::{Diagnosis, Reason};
pub use self::gauge::Gauge;
pub use self::header::{Dropped, Header, convert_ticks};
pub use self::histogram::Histogram;
pub use self::metric::{Counts, Metric, Unit};
pub use self::overrun::{Overrun, Part, SystemUse};
pub use self::profile::{Label, Node};
pub use self::thread::ThreadTime;
pub use self::totals::Totals;
