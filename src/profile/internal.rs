//! What sigprof's own macros and packages need from this one.
//!
//! **None of this is API.** It changes in any release, and so does every item that is hidden from
//! the documentation.

pub use crate::clock::cpu::cpu_name;
pub use crate::clock::yardstick::read_twice;
pub use crate::model::counts::Counts;
pub use crate::model::header::convert_ticks;
pub use crate::model::histogram::Histogram;
pub use crate::model::metric::Unit;
pub use crate::model::profile::Node;
pub use crate::model::samples::{Function, Hits, Samples, Site};
pub use crate::model::time::{PoolWait, ThreadPart, infer_side_by_side};
pub use crate::model::totals::Totals;
pub use crate::output::background::Periodic;
pub use crate::sample::{USUAL_SAMPLE_RATE, builds};
pub use crate::usage::allocator::{count_in_malloc, uncounted};

/// The compiler, target and optimisation level of this build.
pub const BUILD: &str = env!("SIGPROF_BUILD");

/// The examination of late calls.
pub mod examine {
    pub use crate::examine::{
        Conclusion, Directory, Examiner, LateCall, Loss, Window, judge_by_sums,
    };
    pub use crate::model::samples::Sighting;
    pub use crate::model::span::{Outcome, Span, SpanKind, StoredCall, Stretches};
}

/// How the files are spelled.
pub mod format {
    pub use crate::format::{chrome, escape, raw};
}

/// The table that every view makes.
pub mod table {
    pub use crate::table::{Caption, Cell, Column, Line, MadeUpLine, Table, Tone};
    pub use crate::table::{caveats, parts_of, text};
}

/// What the macros expand to.
pub mod expansion {
    pub use crate::record::arguments::{Count, GaugeValue, IntoCount, ShapeArg, function_name};
    pub use crate::record::call::{MacroSite, Naming, NewCall};
    pub use crate::record::detail::DescribedGuard;
    pub use crate::record::gate::is_on;
    pub use crate::record::guard::{ScopeGuard, instant};
}

/// What `sigprof run` and its wrappers need.
pub mod wrappers {
    pub use crate::wrappers::interface::*;
    pub use crate::wrappers::{OutputFile, PARTS_VARIABLE, is_under_run, offer_to_serve};
}
