//! The flags that both programs take.

pub mod values;

use std::num::NonZeroUsize;
use std::time::Duration;

use sigprof_report::{Options, Regex};

use self::values::{percentage, time};

/// The flags that choose calls and rows.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Choosing rows", about = None, long_about = None)]
pub struct ChoosingRows {
    /// Show only scopes whose name matches, and in a tree those around them
    #[arg(long, value_name = "REGEX")]
    filter: Vec<Regex>,

    /// Take out scopes whose name matches; their parent gets their children and self time
    #[arg(long, value_name = "REGEX")]
    hide: Vec<Regex>,

    /// Keep only scopes whose name matches and all inside them, as if nothing else had run
    #[arg(long, value_name = "REGEX")]
    focus: Vec<Regex>,

    /// Keep only what ran after TIME, such as 9.9ms, as --view events counts it (needs a trace)
    #[arg(long, value_name = "TIME", value_parser = time)]
    from: Option<Duration>,

    /// Keep only what ran before TIME (needs a trace)
    #[arg(long, value_name = "TIME", value_parser = time)]
    to: Option<Duration>,

    /// Keep only calls whose detail matches and all inside them (needs a trace)
    #[arg(long, value_name = "REGEX")]
    detail: Vec<Regex>,

    /// Keep only the N longest top-level calls that remain and all inside them (needs a trace)
    #[arg(long, value_name = "N")]
    slowest: Option<NonZeroUsize>,

    /// Show N levels [default: 1024, or 8 for callers]
    #[arg(long, value_name = "N")]
    depth: Option<NonZeroUsize>,

    /// Leave out rows with less than P percent of the run
    #[arg(long, value_name = "P", value_parser = percentage)]
    min_percent: Option<f64>,
}

impl ChoosingRows {
    /// Options that take calls out of every figure as these flags say, and have nothing else set.
    #[must_use]
    pub fn narrowing(&self) -> Options {
        let mut options = Options::default();
        options.hide.clone_from(&self.hide);
        options.focus.clone_from(&self.focus);
        (options.from, options.to) = (self.from, self.to);
        options.detail.clone_from(&self.detail);
        options.slowest = self.slowest.map(NonZeroUsize::get);
        options.spell = Some(flag);
        options
    }

    /// Adds to `options` the rest of the flags, which say what is shown.
    #[must_use]
    pub fn showing(&self, mut options: Options) -> Options {
        options.filter.clone_from(&self.filter);
        options.depth = self.depth.map(NonZeroUsize::get);
        options.min_percent = self.min_percent;
        options.spell = Some(flag);
        options
    }

    /// Whether totals will not do.
    #[must_use]
    pub fn need_a_trace(&self) -> bool {
        self.from.or(self.to).is_some() || !self.detail.is_empty() || self.slowest.is_some()
    }
}

/// The flag that sets a field of the library's options or inputs.
fn flag(field: &str) -> String {
    match field {
        "output" => "-o".into(),
        "extra" => "-extra".into(),
        _ => format!("--{}", field.replace('_', "-")),
    }
}
