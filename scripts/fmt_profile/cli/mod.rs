//! The flags and their help.

mod request;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use sigprof_cli::flags::ChoosingRows;
use sigprof_cli::flags::values::{growth, one_of, period};
use sigprof_core::internal::BUILD;
use sigprof_report::{By, Format, Recursive, View};

const BY: &[(&str, &str, By)] = &[
    ("name", "A row for each name", By::Name),
    (
        "shape",
        "A row for each name and shape, such as each size of FFT",
        By::Shape,
    ),
    (
        "detail",
        "A row for each name and detail, such as each header or template",
        By::Detail,
    ),
];

const RECURSIVE: &[(&str, &str, Recursive)] = &[
    (
        "all",
        "The outermost call too, as llvm-xray 19 counts",
        Recursive::All,
    ),
    ("inner", "Only the calls inside it", Recursive::Inner),
];

/// `--watch` has its own columns and keys, and follows totals.
const NOT_WITH_WATCH: [&str; 24] = [
    "view",
    "format",
    "output",
    "symbols",
    "period",
    "by",
    "recursive_calls_only",
    "no_times",
    "percentiles",
    "machine",
    "measure_machine",
    "completions",
    "from",
    "to",
    "detail",
    "slowest",
    "sort",
    "reverse",
    "top",
    "baseline",
    "fail_above",
    "no_allocations",
    "noise",
    "Classic",
];

const EXAMPLES: &str = "\
Examples:
  fmt-profile raw.txt                             Where did the time go?
  fmt-profile raw.txt --focus range --depth 3     The same, inside one stage
  fmt-profile raw.*.txt                           Which MPI rank is slowest?
  fmt-profile raw.txt --view callers --filter vmul
                                                  Who calls vmul?
  fmt-profile --watch raw.txt                     What is it doing right now?
  fmt-profile raw.txt -o report.html              A page with a flame graph
  fmt-profile --measure-machine -o machine.json   What can this machine do?
  fmt-profile raw.txt --machine machine.json      How near to that did it run?
  fmt-profile --baseline old.txt new.txt          What changed?
  fmt-profile --baseline old/ new/ --fail-above 10%
                                                  Fail CI on a clear slowdown
  fmt-profile raw.txt --view account --sort max   What is the worst case?
  fmt-profile raw.txt --view overruns             Which frame was late, and why?
  fmt-profile raw.txt --view threads              Which stage limits the chain?
  fmt-profile trace.txt --focus frame --slowest 1 --view events
                                                  What went on in the worst frame?
  fmt-profile trace.txt --view gaps               Where is a scope missing?
  fmt-profile trace.txt --format chrome -o t.json Convert for Perfetto
  fmt-profile build/ --by detail --top 20         Which header slows clang most?
  fmt-profile xray-log --symbols map.yaml --recursive-calls-only
                                                  What recurses?

Exit status: 0 if all is well, 1 if --fail-above is exceeded, 2 for bad input or usage, or
if --fail-above cannot judge. `sigprof compare` makes the runs of a comparison by itself.";

static LONG_VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{} ({BUILD})", env!("CARGO_PKG_VERSION")));

/// Reports on profiles from sigprof and VSIPL++, Chrome trace-event JSON such as clang's
/// -ftime-trace, and XRay logs
#[derive(Debug, Parser)]
#[command(name = "fmt-profile", version, long_version = LONG_VERSION.as_str(), after_help = EXAMPLES, max_term_width = 100)]
pub struct Arguments {
    /// Profiles to merge, gzipped or not, or folders of them [default: standard input]
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,

    /// What to show [default: tree]
    #[arg(long, value_parser = one_of(View::ALL, |&it| (it.name(), it.help(), it)))]
    view: Option<View>,

    /// How to write it [default: by the extension of -o, or else text]
    #[arg(long, value_parser = one_of(Format::ALL, |&it| (it.name(), it.help(), it)))]
    format: Option<Format>,

    /// Write to FILE, which may not be an input
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Follow the accumulate files that a running program rewrites, and show its last few seconds
    #[arg(long, conflicts_with_all = NOT_WITH_WATCH)]
    pub watch: bool,

    /// Name the functions of an XRay log, from `llvm-xray extract --symbolize PROGRAM`
    #[arg(long, value_name = "MAP.yaml")]
    pub symbols: Option<PathBuf>,

    /// The time that one count of folded stacks stands for, such as 10ms [default: 1ns]
    #[arg(long, value_name = "TIME", value_parser = period)]
    period: Option<Duration>,

    /// What makes a row of the flat and account views [default: name]
    #[arg(long, value_parser = one_of(BY, |&it| it))]
    by: Option<By>,

    /// In the account view, count only calls that are inside or contain a call of the same name
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "all", value_parser = one_of(RECURSIVE, |&it| it))]
    recursive_calls_only: Option<Recursive>,

    /// Leave times out of the events view, so that a test can assert on it
    #[arg(long)]
    no_times: bool,

    /// In the tree, show each row's median, 90%, 99%, 99.9% and longest call
    #[arg(long, conflicts_with = "baseline")]
    percentiles: bool,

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
    rows: ChoosingRows,

    #[command(flatten)]
    ordering: Ordering,

    #[command(flatten)]
    comparing: Comparing,

    #[command(flatten)]
    classic: Classic,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Ordering rows", about = None, long_about = None)]
struct Ordering {
    /// Order a view that is no tree by a column, such as self, calls, max, start or name
    #[arg(long, value_name = "COLUMN")]
    sort: Option<String>,

    /// Turn the order around: the least first, the latest start first, or names from Z to A
    #[arg(long)]
    reverse: bool,

    /// Show only the first N rows [default: all, or 20 for gaps]
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Comparing runs", about = None, long_about = None)]
struct Comparing {
    /// Show what changed since this run; repeat it, or name a folder, to measure noise
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,

    /// Exit with status 1 if a row is clearly more than P percent slower than in the baseline; with
    /// no baseline, if more than P percent of its calls passed their budget or were abandoned
    #[arg(long, value_name = "P", value_parser = growth)]
    fail_above: Option<f64>,

    /// Exit with status 1 if a call with a budget allocated memory
    #[arg(long)]
    no_allocations: bool,

    /// Take runs of the same code to differ by P percent, which a gate needs with one run a side
    #[arg(long, value_name = "P", value_parser = growth)]
    noise: Option<f64>,
}

#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[command(
    next_help_heading = "As in fmt-profile.pl (one dash will do; each implies --format vsipl)"
)]
struct Classic {
    /// Show seconds, not ticks
    #[arg(long)]
    sec: bool,

    /// Give a row with no op count the operations of its children
    #[arg(long)]
    sum: bool,

    /// Add a row for the time that the children of TAG don't cover
    #[arg(long, value_name = "TAG")]
    extra: Vec<String>,
}

impl Arguments {
    /// Exits with a message if the command line is wrong.
    pub fn from_command_line() -> Self {
        let mut arguments = Self::parse_from(std::env::args_os().map(with_two_dashes));
        if arguments.inputs.is_empty()
            && arguments.completions.is_none()
            && !arguments.measure_machine
        {
            if io::stdin().is_terminal() {
                let message = "name a profile, as in `fmt-profile raw.txt`, or pipe one in";
                (Self::command().error(ErrorKind::MissingRequiredArgument, message)).exit();
            }
            arguments.inputs.push("-".into());
        }
        arguments.output.take_if(|path| path.as_os_str() == "-");
        arguments
    }
}

/// The script that completes the options in `shell`.
pub fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "fmt-profile", &mut script);
    script
}

fn with_two_dashes(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(flag @ ("-sec" | "-sum" | "-extra")) => format!("-{flag}").into(),
        _ => argument,
    }
}
