//! Collects what was odd about the input, so that nothing is dropped in silence.

use std::collections::BTreeMap;
use std::fmt::Display;

use sigprof_core::internal::table::text;

/// A fault that a reader can work around, and that may occur millions of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Irregular {
    BeginWithoutEnd,
    EndWithoutBegin,
    EndNameDiffers,
    EndBeforeBegin,
    PartialOverlap,
    SkippedFrame,
    NoDuration,
    NegativeDuration,
    SharedId,
    SharedIdAndName,
    NoPhase,
    MissingParent,
    WrappedCount,
    Unnamed,
}

impl Irregular {
    fn description(self) -> &'static str {
        match self {
            Self::BeginWithoutEnd => "calls that begin but never end, marked as open",
            Self::EndWithoutBegin => "ends with no begin, left out",
            Self::EndNameDiffers => "ends whose name differs from that of the call they close",
            Self::EndBeforeBegin => "calls that end before they begin, timed by the difference",
            Self::PartialOverlap => "partial overlaps, with both calls kept whole",
            Self::SkippedFrame => {
                "calls with no exit, as after an exception, ended with their caller"
            }
            Self::NoDuration => "X events with no dur, left out",
            Self::NegativeDuration => "X events with a negative dur, left out",
            Self::SharedId => "async spans that do not nest within their id, put at the top level",
            Self::SharedIdAndName => {
                "async spans that overlap one with the same id and name, taken to end in the \
                 order they began (counts and sums hold in any order)"
            }
            Self::NoPhase => "events with no ph, left out",
            Self::MissingParent => "parents with no row of their own, given their children's time",
            Self::WrappedCount => "negative op counts, read as unsigned 32-bit values",
            Self::Unnamed => "functions that the symbol map lacks, shown by number",
        }
    }
}

#[derive(Debug, Default)]
pub struct Warnings {
    file: String,
    counts: BTreeMap<Irregular, u64>,
    messages: Vec<String>,
}

impl Warnings {
    /// Makes later warnings be about `file`.
    pub fn begin_file(&mut self, file: String) {
        self.flush_counts();
        self.file = file;
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    #[cold]
    pub fn count(&mut self, irregular: Irregular) {
        *self.counts.entry(irregular).or_default() += 1;
    }

    pub fn say(&mut self, message: impl Display) {
        self.messages.push(format!("{}: {message}", self.file));
    }

    pub fn say_at(&mut self, line: u64, message: impl Display) {
        (self.messages).push(format!("{}:{line}: {message}", self.file));
    }

    pub fn into_messages(mut self) -> Vec<String> {
        self.flush_counts();
        self.messages
    }

    fn flush_counts(&mut self) {
        for (irregular, count) in std::mem::take(&mut self.counts) {
            let what = irregular.description();
            self.say(format_args!("{what}: {}", text::count(count)));
        }
    }
}
