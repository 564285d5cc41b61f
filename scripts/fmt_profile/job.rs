//! Settles which view and format the options ask for, and runs them.

use std::io::{self, Write};
use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use sigprof_core::__private::outline::Outline;

use crate::analyze::{Comparison, Limits, Profile, Rules};
use crate::calls::{Names, Run, Sink};
use crate::cli::{self, Options};
use crate::format::{self, Format, Writer};
use crate::load::Loader;
use crate::machine::{self, Machine, Roofline};
use crate::output::{self, Output};
use crate::view::{self, View};

/// As deep as the recorder goes by default. Formats that spell out each row's path grow with the
/// square of the depth.
const DEFAULT_DEPTH: usize = 1024;

/// Rows smaller than this are too noisy to judge, and matter too little.
const DEFAULT_JUDGED_PERCENT: f64 = 1.0;

/// What a view or a format needs to do its work.
pub struct Job<'a> {
    pub options: &'a Options,
    pub loader: Loader<'a>,
    pub output: Output<'a>,
    machine: Option<Machine>,
}

pub fn run(options: &Options) -> Result<()> {
    let output = options.output.as_deref();
    if let Some(shell) = options.completions {
        return Output(output).write(|out| out.write_all(&cli::completions(shell)));
    }
    if options.measure_machine {
        return measure_machine(Output(output));
    }
    let (view, format) = (choose_view(options), choose_format(options)?);
    if let Some(option) = (options.view_options()).find(|option| !view.options.contains(option)) {
        let takers = view::VIEWS
            .iter()
            .filter(|view| view.options.contains(&option));
        let takers = takers.map(|view| view.name).collect::<Vec<_>>().join(", ");
        bail!(
            "the {} view takes no {option}; these do: {takers}",
            view.name
        );
    }
    check_format(format, view, options)?;
    let loader = Loader::new(&options.selection, options.symbols.as_deref(), output)?;
    let read_machine = |path| loader.protect(path).and_then(|()| Machine::read(path));
    let job = Job {
        options,
        machine: options.machine.as_deref().map(read_machine).transpose()?,
        loader,
        output: Output(output),
    };
    match format.writer {
        Writer::Sheet(write) => (view.show)(&job, &|sheet| {
            (job.output).write(|out| write(sheet, out, job.output.has_colour()))
        }),
        Writer::Profile(write) | Writer::Page(write) => write(&job),
    }
}

fn measure_machine(output: Output<'_>) -> Result<()> {
    let machine = machine::measure();
    output.write(|out| machine.write(out))?;
    // If standard error is closed, there is nobody to tell.
    let _ = write!(io::stderr(), "{machine}");
    machine
        .doubts([])
        .iter()
        .for_each(|doubt| output::warn(doubt));
    Ok(())
}

/// Refuses what the format could not show.
fn check_format(format: &Format, view: &View, options: &Options) -> Result<()> {
    let name = format.name;
    let is_compared = options.comparing.is_given();
    match format.writer {
        Writer::Sheet(_) if is_compared && options.machine.is_some() => {
            bail!("only --format html shows both --baseline and --machine")
        }
        Writer::Profile(_) if is_compared => {
            bail!("--format {name} writes one profile, not a comparison with --baseline")
        }
        Writer::Profile(_) if options.machine.is_some() => {
            bail!("--format {name} has no place for the figures of --machine")
        }
        Writer::Profile(_) | Writer::Page(_) if view.name != view::DEFAULT.name => {
            bail!(
                "--format {name} writes the profile itself, not the {} view",
                view.name
            )
        }
        _ => Ok(()),
    }
}

/// With no `--view`, the first that takes all the options given.
fn choose_view(options: &Options) -> &'static View {
    let takes_all = |view: &&View| (options.view_options()).all(|o| view.options.contains(&o));
    (options.view.or_else(|| view::VIEWS.iter().find(takes_all))).unwrap_or(view::DEFAULT)
}

fn choose_format(options: &Options) -> Result<&'static Format> {
    if options.classic.is_given() {
        if (options.format).is_some_and(|format| format.name != format::VSIPL.name) {
            bail!("-sec, -sum and -extra belong to --format vsipl");
        }
        return Ok(&format::VSIPL);
    }
    let by_extension = || {
        let extension = options.output.as_ref()?.extension()?.to_ascii_lowercase();
        let extension = extension.to_str()?;
        (format::FORMATS.iter()).find(|format| format.extension == Some(extension))
    };
    Ok((options.format.or_else(by_extension)).unwrap_or(format::DEFAULT))
}

impl Job<'_> {
    pub fn tree(&self) -> Result<Profile> {
        self.loader.tree(&self.options.inputs)
    }

    /// The rows of `outline` against `--machine`, with a warning if it may not be theirs.
    pub fn roofline(&self, outline: &Outline<'_>, runs: &[Run]) -> Option<Roofline<'_>> {
        let machine = self.machine.as_ref()?;
        for doubt in machine.doubts(runs.iter().map(|run| &*run.header.cpu)) {
            output::warn(&doubt);
        }
        Some(Roofline::new(machine, outline))
    }

    /// The inputs, a profile for each run, against `--baseline`.
    pub fn compare(&self, new: Vec<Profile>) -> Result<Comparison> {
        let Options {
            comparing,
            min_percent,
            ..
        } = self.options;
        let rules = Rules {
            limit: comparing.fail_above.map(|percent| percent / 100.0),
            min_share: min_percent.unwrap_or(DEFAULT_JUDGED_PERCENT) / 100.0,
        };
        let old = self.loader.each_run(&comparing.baseline)?;
        // A gate must not pass because a run recorded nothing, or `--focus` is misspelt.
        if let Some(empty) = old.iter().chain(&new).find(|run| run.tree.nodes.is_empty()) {
            bail!("{}: there are no scopes to compare", empty.runs[0].file);
        }
        Ok(Comparison::new(old, new, rules))
    }

    pub fn stream(&self, sink: &mut dyn Sink) -> Result<Names> {
        self.loader.stream(&self.options.inputs, sink)
    }

    /// `--depth`, `--min-percent` and `--filter`, for input that is `levels` deep.
    pub fn limits(&self, levels: usize) -> Limits<'_> {
        if self.options.depth.is_none() && levels > DEFAULT_DEPTH {
            output::warn(&format!(
                "calls nest {levels} deep; showing {DEFAULT_DEPTH} levels (--depth shows more)"
            ));
        }
        Limits {
            depth: self.options.depth.map_or(DEFAULT_DEPTH, NonZeroUsize::get),
            min_share: self.options.min_share(),
            selection: &self.options.selection,
        }
    }
}
