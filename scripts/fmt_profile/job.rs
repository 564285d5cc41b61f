//! Settles which view and format the options ask for, and runs them.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};

use crate::analyze::{Comparison, Limits, Profile, Rules};
use crate::calls::{Names, Sink};
use crate::cli::{self, Options};
use crate::format::{self, Format, Writer};
use crate::load::Loader;
use crate::output::Output;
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
}

pub fn run(options: &Options) -> Result<()> {
    let output = options.output.as_deref();
    if let Some(shell) = options.completions {
        return Output(output).write(|out| out.write_all(&cli::completions(shell)));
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
    let job = Job {
        options,
        loader: Loader::new(&options.selection, options.symbols.as_deref(), output)?,
        output: Output(output),
    };
    match format.writer {
        Writer::Sheet(write) => (view.show)(&job, &|sheet| {
            (job.output).write(|out| write(sheet, out, job.output.has_colour()))
        }),
        Writer::Profile(_) if !options.comparing.baseline.is_empty() => bail!(
            "--format {} writes one profile, not a comparison with --baseline",
            format.name
        ),
        Writer::Profile(write) if view.name == view::DEFAULT.name => write(&job),
        Writer::Profile(_) => bail!(
            "--format {} writes the profile itself, not the {} view",
            format.name,
            view.name
        ),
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
        let extension = options.output.as_ref()?.extension()?.to_str();
        (format::FORMATS.iter()).find(|format| extension.is_some() && format.extension == extension)
    };
    Ok((options.format.or_else(by_extension)).unwrap_or(format::DEFAULT))
}

impl Job<'_> {
    pub fn tree(&self) -> Result<Profile> {
        self.loader.tree(&self.options.inputs)
    }

    /// The inputs against `--baseline`.
    pub fn comparison(&self) -> Result<Comparison> {
        let Options {
            comparing,
            inputs,
            min_percent,
            ..
        } = self.options;
        let rules = Rules {
            limit: comparing.fail_above.map(|percent| percent / 100.0),
            min_share: min_percent.unwrap_or(DEFAULT_JUDGED_PERCENT) / 100.0,
        };
        let (old, new) = (
            self.loader.each_run(&comparing.baseline)?,
            self.loader.each_run(inputs)?,
        );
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
            crate::output::warn(&format!(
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
