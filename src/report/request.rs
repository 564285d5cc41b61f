//! Settles which view and format are asked for, and gathers what they need.

use std::io::Read;

use sigprof_core::Profile;

use crate::analyze::{Findings, Plan, Supply};
use crate::calls::{CallStream, Rows};
use crate::choice::Choice;
use crate::error::{Error, Result};
use crate::inputs::{self, Inputs};
use crate::spool::Spool;
use crate::write::Writer;
use crate::{Format, Options, Report, View};

/// What to report, and how. The default is the tree as text.
///
/// ```
/// # mod sigprof { pub use {sigprof_core::*, sigprof_report as report}; }
/// use sigprof::report::{Format, Request};
///
/// let run = || sigprof::Config::new().capture(|| { sigprof::scope!("frame"); });
/// let (yesterday, today) = (run()?.1, run()?.1);
///
/// let mut request = Request::new(Format::MARKDOWN);
/// request.options.fail_above = Some(10.0);
/// // Several runs on a side would measure this.
/// request.options.noise = Some(2.0);
/// let report = request.compare([yesterday], [today])?;
/// report.write(&mut std::io::stdout())?;
/// if let Some(failure) = report.failure() {
///     eprintln!("{failure}");
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Without one, it is the first of [`View::ALL`] that takes all the options given.
    pub view: Option<View>,
    /// How to write it.
    pub format: Format,
    /// All other choices.
    pub options: Options,
    is_paired: bool,
}

impl Request {
    /// The tree view in this format, with no options.
    #[must_use]
    pub fn new(format: Format) -> Self {
        Self {
            format,
            ..Self::default()
        }
    }

    /// Reads files, keeping no more of them than the report needs.
    ///
    /// # Errors
    ///
    /// If an input is bad, or the options do not go with the view, the format or the input.
    pub fn read(self, inputs: &Inputs) -> Result<Report> {
        let options = self.options.clone();
        let supply = |paths| {
            let (options, mut spool) =
                (&options, options.picking().is_given().then(Spool::default));
            move |stream: &mut CallStream<'_>| inputs.read(paths, spool.as_mut(), options, stream)
        };
        let baseline: Supply<'_> = &mut supply(&inputs.baseline);
        let baseline = (!inputs.baseline.is_empty()).then_some(baseline);
        self.gather(&mut supply(&inputs.paths), baseline)
    }

    /// As [`read`](Self::read), from bytes that messages call `name`.
    ///
    /// # Errors
    ///
    /// As for `read`.
    pub fn read_from(self, name: &str, bytes: &mut dyn Read) -> Result<Report> {
        let options = self.options.clone();
        let mut spool = options.picking().is_given().then(Spool::default);
        let mut read = |stream: &mut CallStream<'_>| {
            let bytes: &mut dyn Read = match &mut spool {
                Some(spool) => (spool.rewound(name.as_ref(), || Ok(&mut *bytes)))
                    .map_err(|cause| Error::io(name, &cause))?,
                None => bytes,
            };
            inputs::read_one(name, bytes, &options, stream).map_err(|fault| fault.in_file(name))
        };
        self.gather(&mut read, None)
    }

    /// Reports on a profile that is in memory.
    ///
    /// # Errors
    ///
    /// If the options do not go with the view or the format, or these need a trace.
    pub fn report(self, profile: Profile) -> Result<Report> {
        let is_picked = self.options.picking().is_given();
        self.gather(&mut supply("the profile", [profile], is_picked), None)
    }

    /// Reports on what changed. Each profile is one run, and several on a side measure the noise.
    ///
    /// # Errors
    ///
    /// If the view or the format shows no comparison, a side has no scopes, or a gate cannot judge
    /// these runs.
    pub fn compare(
        self,
        baseline: impl IntoIterator<Item = Profile>,
        new: impl IntoIterator<Item = Profile>,
    ) -> Result<Report> {
        let is_picked = self.options.picking().is_given();
        let baseline: Supply<'_> = &mut supply("the baseline", baseline, is_picked);
        self.gather(&mut supply("the new run", new, is_picked), Some(baseline))
    }

    /// As [`compare`](Self::compare), for runs that were made in pairs, each in random order.
    /// It is no API.
    #[doc(hidden)]
    pub fn compare_pairs(mut self, pairs: &[[Profile; 2]]) -> Result<Report> {
        let [old, new] = [0, 1].map(|side| pairs.iter().map(move |pair| pair[side].clone()));
        self.is_paired = true;
        self.compare(old, new)
    }

    fn gather(self, inputs: Supply<'_>, baseline: Option<Supply<'_>>) -> Result<Report> {
        let (options, is_compared) = (&self.options, baseline.is_some());
        let view = self.choose_view(is_compared)?;
        if options
            .to
            .is_some_and(|to| to <= options.from.unwrap_or_default())
        {
            let (from, to) = (options.name(Choice::From), options.name(Choice::To));
            return Err(Error::new(format!("{to} must be later than {from}")));
        }
        if options.noise.is_some() && !is_compared {
            let [noise, baseline] = [Choice::Noise, Choice::Baseline].map(|it| options.name(it));
            return Err(Error::new(format!("{noise} needs a {baseline}")));
        }
        let mut plan = self.format.plan.unwrap_or_else(|| (view.plan)(options));
        if self.format.has_percentiles || options.percentiles || is_compared {
            plan.add_percentiles();
        }
        plan.keeps_each_run = is_compared;
        let mut findings = Findings::gather(plan, options.selection(), options.picking(), inputs)?;
        if let Some(baseline) = baseline {
            let plan = Plan {
                keeps_each_run: true,
                ..Plan::rows(Rows::WithPercentiles)
            };
            let baseline =
                Findings::gather(plan, options.selection(), options.picking(), baseline)?;
            findings.compare_with(baseline, options.rules(self.is_paired))?;
        }
        findings
            .profile
            .header
            .notes
            .extend(options.picking().note());
        Report::new(findings, view, self.format, self.options)
    }

    fn choose_view(&self, is_compared: bool) -> Result<View> {
        let Self {
            format, options, ..
        } = self;
        let mut given = Vec::from_iter(
            options
                .given()
                .chain(is_compared.then_some(Choice::Baseline)),
        );
        given.retain(|choice| View::ALL.iter().any(|view| choice.is_taken_by(view)));
        // The page has totals by detail beside its tree.
        if matches!(format.writer, Writer::Page(_)) && options.by == Some(crate::By::Detail) {
            given.retain(|&choice| choice != Choice::By);
        }
        let takes_all = |view: &View| given.iter().all(|field| field.is_taken_by(view));
        let shows_any_view = matches!(format.writer, Writer::Table(_));
        let implied = View::ALL.iter().copied().find(takes_all);
        let view = (self.view.or(implied.filter(|_| shows_any_view))).unwrap_or(View::TREE);

        let format_name = format!("the {} format", format.name());
        if let Some(field) = given.iter().find(|field| !field.is_taken_by(&view)) {
            let takers = View::ALL.iter().filter(|view| field.is_taken_by(view));
            let takers = Vec::from_iter(takers.map(|view| view.name())).join(", ");
            let field = options.name(*field);
            return Err(Error::new(if shows_any_view {
                format!(
                    "the {} view takes no {field}; these do: {takers}",
                    view.name()
                )
            } else {
                format!("{format_name} takes no {field}, which is for these views: {takers}")
            }));
        }
        let (baseline, machine) = (
            options.name(Choice::Baseline),
            options.name(Choice::Machine),
        );
        let has_machine = options.machine.is_some();
        Err(Error::new(match format.writer {
            Writer::Table(_) if is_compared && has_machine => {
                format!("only the html format shows both {baseline} and {machine}")
            }
            Writer::Profile(_) if is_compared => {
                format!("{format_name} writes one profile, not a comparison with {baseline}")
            }
            Writer::Profile(_) if has_machine => {
                format!("{format_name} has no place for the figures of {machine}")
            }
            Writer::Profile(_) | Writer::Page(_) if view != View::TREE => {
                let view = view.name();
                format!("{format_name} writes the profile itself, not the {view} view")
            }
            _ => return Ok(view),
        }))
    }
}

/// Hands over profiles that are in memory.
fn supply(
    name: &str,
    profiles: impl IntoIterator<Item = Profile>,
    is_read_again: bool,
) -> impl FnMut(&mut CallStream<'_>) -> Result<()> {
    let mut profiles = Vec::from_iter(profiles);
    move |stream| {
        stream.warnings.begin_file(name.into());
        let copies = if is_read_again {
            profiles.clone()
        } else {
            Vec::new()
        };
        for profile in std::mem::replace(&mut profiles, copies) {
            (stream.run_of_totals(profile)).map_err(|it| Error::new(format!("{name}: {it}")))?;
        }
        if stream.runs.is_empty() {
            return Err(Error::new(format!("{name} has no profile")));
        }
        Ok(())
    }
}
