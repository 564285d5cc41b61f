//! The flags of `sigprof compare`, and their help.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use sigprof_cli::flags::ChoosingRows;
use sigprof_cli::flags::values::{growth, one_of, time};
use sigprof_cli::terminal;
use sigprof_report::{Format, Options, Request};

use super::FEWEST_PAIRS;

const FORMATS: &[Format] = &[
    Format::TEXT,
    Format::MARKDOWN,
    Format::JSON,
    Format::CSV,
    Format::HTML,
];

const EXAMPLES: &str = "\
Examples:
  sigprof compare './radar-old input.bin' './radar input.bin'
  sigprof compare --fail-above 10% -o comment.md old/radar new/radar
  sigprof compare 'RAYON_NUM_THREADS=1 ./radar' './radar'

Exit status: 0 if all is well, 1 if --fail-above is exceeded, 2 if a command fails, for bad usage,
or if --fail-above cannot judge.";

/// Runs two commands in turn, and says which rows changed.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, max_term_width = 100)]
pub struct Arguments {
    /// The baseline, as a command for the shell
    pub old: String,

    /// The command to compare with it
    pub new: String,

    /// Exit with status 1 if a row is clearly more than P percent slower
    #[arg(long, value_name = "P", value_parser = growth)]
    fail_above: Option<f64>,

    /// Write the report to FILE
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// How to write it [default: by the extension of -o, or else text]
    #[arg(long, value_parser = one_of(FORMATS, |&it| (it.name(), it.help(), it)))]
    format: Option<Format>,

    /// Stop after N runs of each command, even if rows are undecided
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(FEWEST_PAIRS as u64..))]
    pub max_pairs: usize,

    /// Start no pair after TIME, once three have run
    #[arg(long, value_name = "TIME", default_value = "300s", value_parser = time)]
    pub max_time: Duration,

    /// Keep each run's profile in FOLDER/old or FOLDER/new
    #[arg(long, value_name = "FOLDER")]
    pub keep: Option<PathBuf>,

    #[command(flatten)]
    pub rows: ChoosingRows,
}

impl Arguments {
    /// `None` for standard output.
    pub fn output(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| path.as_os_str() != "-")
    }

    /// For profiles that were narrowed as they were read.
    pub fn request(&self) -> Request {
        let by_extension = || Format::for_file(self.output()?);
        let mut request = Request::new(self.format.or_else(by_extension).unwrap_or_default());
        request.options = self.rows.showing(Options::default());
        request.options.fail_above = self.fail_above;
        request.options.colour = self.output().is_none() && terminal::has_colour();
        request
    }
}
