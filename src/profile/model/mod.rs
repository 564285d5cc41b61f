//! What a [`Profile`](crate::Profile) holds besides its rows' times.
//!
//! To print a profile or assert on it, [`Profile`](crate::Profile) and [`Row`](crate::Row) are
//! enough.

pub(crate) mod counts;
mod diagnosis;
mod gauge;
pub(crate) mod header;
pub(crate) mod histogram;
pub(crate) mod metric;
pub(crate) mod overrun;
pub(crate) mod profile;
pub(crate) mod row;
pub(crate) mod samples;
mod since;
pub(crate) mod span;
mod system_use;
mod thread;
pub(crate) mod time;
pub(crate) mod totals;

pub(crate) use self::counts::Counts;
pub use self::diagnosis::Diagnosis;
pub use self::gauge::Gauge;
pub(crate) use self::header::convert_ticks;
pub use self::header::{Dropped, Header};
pub(crate) use self::histogram::Histogram;
pub use self::metric::Metric;
pub(crate) use self::metric::{Source, Unit};
pub use self::overrun::{Cause, Finding, Meanwhile, Overrun, Part, Reason};
pub use self::profile::Label;
pub(crate) use self::profile::Node;
pub use self::system_use::{Scheduling, SystemUse};
pub use self::thread::ThreadTime;
pub(crate) use self::totals::Totals;
