//! The command line.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::analyze::{By, Recursive};
use crate::calls::Selection;
use crate::format::{FORMATS, Format};
use crate::load::STANDARD_INPUT;
use crate::view::{VIEWS, View};

const EXAMPLES: &str = "\
Examples:
  fmt-profile raw.txt                             Where did the time go?
  fmt-profile raw.txt --focus range --depth 3     The same, inside one stage
  fmt-profile raw.*.txt                           Which MPI rank is slowest?
  fmt-profile raw.txt --view callers --filter vmul
                                                  Who calls vmul?
  fmt-profile raw.txt -o report.html              A page with a flame graph
  fmt-profile --measure-machine -o machine.json   What can this machine do?
  fmt-profile raw.txt --machine machine.json      How near to that did it run?
  fmt-profile --baseline old.txt new.txt          What changed?
  fmt-profile --baseline old/ new/ --fail-above 10%
                                                  Fail CI on a clear slowdown
  fmt-profile trace.txt --view account --sort max What is the worst case?
  fmt-profile trace.txt --view gaps               Where is a scope missing?
  fmt-profile trace.txt --format chrome -o t.json Convert for Perfetto
  fmt-profile build/ --by detail --top 20         Which header slows clang most?
  fmt-profile xray-log --symbols map.yaml --recursive-calls-only
                                                  What recurses?

Exit status: 0 if all is well, 1 if --fail-above is exceeded, 2 for bad input or usage.";

const LONG_VERSION: &str = concat!(
    env!("CARGO_PKG_VERSION"),
    " (",
    env!("FMT_PROFILE_BUILD"),
    ")"
);

/// Reports on profiles from sigprof and VSIPL++, Chrome trace-event JSON such as clang's
/// -ftime-trace, and XRay logs
#[derive(Debug, Parser)]
#[command(name = "fmt-profile", version, long_version = LONG_VERSION, after_help = EXAMPLES, max_term_width = 100)]
pub struct Options {
    /// Profiles to merge, gzipped or not, or folders of them [default: standard input]
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,

    /// What to show [default: tree]
    #[arg(long, value_parser = one_of(VIEWS, |view| (view.name, view.help)))]
    pub view: Option<&'static View>,

    /// How to write it [default: by the extension of -o, or else text]
    #[arg(long, value_parser = one_of(FORMATS, |format| (format.name, format.help)))]
    pub format: Option<&'static Format>,

    /// Write to FILE, which may not be an input
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Name the functions of an XRay log, from `llvm-xray extract --symbolize PROGRAM`
    #[arg(long, value_name = "MAP.yaml")]
    pub symbols: Option<PathBuf>,

    /// What makes a row of the flat and account views [default: name]
    #[arg(long)]
    pub by: Option<By>,

    /// In the account view, count only calls that are inside or contain a call of the same name
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "all")]
    pub recursive_calls_only: Option<Recursive>,

    /// Leave times out of the events view, so that a test can assert on it
    #[arg(long)]
    pub no_times: bool,

    /// Show how near each row comes to the limits in a file from --measure-machine
    #[arg(long, value_name = "FILE")]
    pub machine: Option<PathBuf>,

    /// Measure this machine's peak arithmetic and bandwidth, which takes a few seconds
    #[arg(long, conflicts_with_all = ["inputs", "view", "format", "machine", "baseline", "completions"])]
    pub measure_machine: bool,

    /// Print the script that completes these options in SHELL
    #[arg(long, value_name = "SHELL", conflicts_with = "inputs")]
    pub completions: Option<Shell>,

    #[command(flatten)]
    pub selection: Selection,

    /// Show N levels [default: 1024, or 8 for callers]
    #[arg(long, value_name = "N")]
    pub depth: Option<NonZeroUsize>,

    /// Leave out rows with less than P percent of the run
    #[arg(long, value_name = "P", value_parser = percentage)]
    pub min_percent: Option<f64>,

    /// Order the flat and account views by a column, such as self, calls, max or name
    #[arg(long, value_name = "COLUMN")]
    pub sort: Option<String>,

    /// Show only the first N rows [default: all, or 20 for gaps]
    #[arg(long, value_name = "N")]
    pub top: Option<NonZeroUsize>,

    #[command(flatten)]
    pub comparing: Comparing,

    #[command(flatten)]
    pub classic: Classic,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Comparing runs", about = None, long_about = None)]
pub struct Comparing {
    /// Show what changed since this run; repeat it, or name a folder, to measure noise
    #[arg(long, value_name = "FILE")]
    pub baseline: Vec<PathBuf>,

    /// Exit with status 1 if a row is clearly more than P percent slower than in the baseline
    #[arg(long, value_name = "P", requires = "baseline", value_parser = growth)]
    pub fail_above: Option<f64>,
}

#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[command(
    next_help_heading = "As in fmt-profile.pl (one dash will do; each implies --format vsipl)"
)]
pub struct Classic {
    /// Show seconds, not ticks
    #[arg(long)]
    pub sec: bool,

    /// Give a row with no op count the operations of its children
    #[arg(long)]
    pub sum: bool,

    /// Add a row for the time that the children of TAG don't cover
    #[arg(long, value_name = "TAG")]
    pub extra: Vec<String>,
}

impl Options {
    /// Exits with a message if the command line is wrong.
    pub fn from_command_line() -> Self {
        let mut options = Self::parse_from(std::env::args_os().map(with_two_dashes));
        if options.inputs.is_empty() && options.completions.is_none() && !options.measure_machine {
            if io::stdin().is_terminal() {
                let message = "name a profile, as in `fmt-profile raw.txt`, or pipe one in";
                (Self::command().error(ErrorKind::MissingRequiredArgument, message)).exit();
            }
            options.inputs.push(STANDARD_INPUT.into());
        }
        options.output.take_if(|path| path.as_os_str() == "-");
        options
    }

    /// The options given that only some views take.
    pub fn view_options(&self) -> impl Iterator<Item = &'static str> {
        let options = [
            ("--by", self.by.is_some()),
            (
                "--recursive-calls-only",
                self.recursive_calls_only.is_some(),
            ),
            ("--no-times", self.no_times),
            ("--depth", self.depth.is_some()),
            ("--min-percent", self.min_percent.is_some()),
            ("--sort", self.sort.is_some()),
            ("--top", self.top.is_some()),
            ("--machine", self.machine.is_some()),
            ("--baseline", self.comparing.is_given()),
        ];
        (options.into_iter()).filter_map(|(name, is_given)| is_given.then_some(name))
    }

    /// `--min-percent` as a fraction.
    pub fn min_share(&self) -> f64 {
        self.min_percent.unwrap_or(0.0) / 100.0
    }
}

impl Comparing {
    pub fn is_given(&self) -> bool {
        !self.baseline.is_empty()
    }
}

impl Classic {
    pub fn is_given(&self) -> bool {
        self.sec || self.sum || !self.extra.is_empty()
    }
}

/// The script that completes the options in `shell`.
pub fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Options::command(), "fmt-profile", &mut script);
    script
}

fn with_two_dashes(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(flag @ ("-sec" | "-sum" | "-extra")) => format!("-{flag}").into(),
        _ => argument,
    }
}

/// Picks an item of `list` by the name that `describe` gives it, and lists them all in the help.
fn one_of<T: Sync>(
    list: &'static [T],
    describe: fn(&T) -> (&'static str, &'static str),
) -> impl TypedValueParser<Value = &'static T> {
    let values = list.iter().map(describe);
    PossibleValuesParser::new(values.map(|(name, help)| PossibleValue::new(name).help(help)))
        .try_map(move |name| (list.iter().find(|item| describe(item).0 == name)).ok_or("unknown"))
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    (growth(text).ok().filter(|&value| value <= 100.0)).ok_or("expected a number from 0 to 100")
}

/// A percentage that may be over 100.
fn growth(text: &str) -> Result<f64, &'static str> {
    let value = text.strip_suffix('%').unwrap_or(text).parse().ok();
    (value.filter(|value| (0.0..f64::INFINITY).contains(value)))
        .ok_or("expected a percentage of 0 or more, such as 10%")
}
