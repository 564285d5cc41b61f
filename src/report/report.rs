//! A report that is ready to be written.

use std::io::Write;
use std::path::Path;

use sigprof_core::Profile;
use sigprof_core::file;
use sigprof_core::internal::table::Table;

use crate::analyze::{Comparison, Findings};
use crate::choice::Choice;
use crate::error::{Error, Result};
use crate::options::DEFAULT_DEPTH;
use crate::view::changes::gate;
use crate::write::{Writer, vsipl};
use crate::{Format, Options, View};

/// What a [`Request`](crate::Request) found, ready to be written.
///
/// ```
/// # mod sigprof { pub use {sigprof_core::*, sigprof_report as report}; }
/// use sigprof::report::{Request, View};
///
/// let mut request = Request::default();
/// request.view = Some(View::FLAT);
/// let report = request.read_from("stacks", &mut &b"main;fft 700\nmain 300\n"[..])?;
/// report.write(&mut std::io::stdout())?;
/// assert!(report.warnings()[0].contains("no unit"));
/// # Ok::<(), sigprof::report::Error>(())
/// ```
#[derive(Debug)]
pub struct Report {
    findings: Findings,
    view: View,
    format: Format,
    options: Options,
}

/// Draws a report whose table, if it needs one, has been made.
type Draw<'a> = Box<dyn FnOnce(&mut dyn Write) -> std::io::Result<()> + 'a>;

impl Report {
    pub(crate) fn new(
        mut findings: Findings,
        view: View,
        format: Format,
        options: Options,
    ) -> Result<Self> {
        if let Some(name_functions) = options.name_functions {
            (findings.warnings).extend(name_functions(&mut findings.profile));
        }
        (view.prepare)(&mut findings, &options)?;
        gate::check(&findings, &options)?;
        let levels = findings.levels();
        if options.depth.is_none() && levels > DEFAULT_DEPTH {
            findings.warnings.push(format!(
                "calls nest {levels} deep; showing {DEFAULT_DEPTH} levels ({} shows more)",
                options.name(Choice::Depth)
            ));
        }
        if let Some(machine) = &options.machine {
            let cpus = findings.runs.iter().map(|run| &*run.header.cpu);
            findings.warnings.extend(machine.doubts_for(cpus));
        }
        (findings.warnings).extend(vsipl::unknown_tags(&findings.profile, &options));
        let mut limits = options.limits();
        // The page leaves out the calls of small rows, and not each short call.
        if matches!(format.writer, Writer::Page(_)) {
            limits.min_share = 0.0;
        }
        findings.timeline.apply(&limits);
        (format.prepare)(&mut findings);
        Ok(Self {
            findings,
            view,
            format,
            options,
        })
    }

    /// The view's table, as every tabular format draws it. It is no API.
    ///
    /// # Errors
    ///
    /// If it is to be sorted by a column that it lacks.
    #[doc(hidden)]
    pub fn table(&self) -> Result<Table<'_>> {
        let mut table = (self.view.table)(&self.findings, &self.options)?;
        table.warnings.clone_from(&self.findings.warnings);
        Ok(table)
    }

    /// What was wrong with the input and had to be worked around.
    #[must_use]
    pub fn warnings(&self) -> &[String] {
        &self.findings.warnings
    }

    /// Why the gate fails, if it does.
    #[must_use]
    pub fn failure(&self) -> Option<String> {
        gate::failure(&self.findings, &self.options)
    }

    /// Why a gate on pairs of runs neither passes nor fails, if so. It is no API.
    #[doc(hidden)]
    #[must_use]
    pub fn indecision(&self) -> Option<String> {
        gate::indecision(self.findings.comparison.as_ref()?)
    }

    /// Whether more runs would hardly change the outcome of a comparison. It is no API.
    #[doc(hidden)]
    #[must_use]
    pub fn is_settled(&self) -> bool {
        (self.findings.comparison.as_ref()).is_none_or(Comparison::is_settled)
    }

    /// Writes the report, and returns the notes that its format has no place for.
    ///
    /// # Errors
    ///
    /// If it is to be sorted by a column that it lacks, or `out` fails.
    pub fn write(&self, out: &mut dyn Write) -> Result<Vec<String>> {
        let (draw, notes) = self.drawing()?;
        (draw(out).and_then(|()| out.flush()))
            .map_err(|cause| Error::io("cannot write the report", &cause))?;
        Ok(notes)
    }

    /// As [`write`](Self::write), to a file that appears whole or not at all.
    ///
    /// # Errors
    ///
    /// As for `write`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let (path, (draw, notes)) = (path.as_ref(), self.drawing()?);
        file::replace(path, draw)
            .map_err(|cause| Error::io(format_args!("cannot write {}", path.display()), &cause))?;
        Ok(notes)
    }

    fn drawing(&self) -> Result<(Draw<'_>, Vec<String>)> {
        let (findings, options) = (&self.findings, &self.options);
        Ok(match self.format.writer {
            Writer::Table(write) => {
                let table = self.table()?;
                let notes = (self.format == Format::CSV).then(|| table.notes.clone());
                let draw = move |out: &mut dyn Write| write(&table, options, out);
                (Box::new(draw), notes.unwrap_or_default())
            }
            Writer::Profile(write) | Writer::Page(write) => (
                Box::new(move |out| write(findings, options, out)),
                Vec::new(),
            ),
        })
    }

    /// The sum of the runs, with the warnings among its notes. It may lack what the report does not
    /// show, such as the percentiles of a trace. A request for [`Format::RAW`] keeps everything.
    #[must_use]
    pub fn into_profile(self) -> Profile {
        let Findings {
            mut profile,
            mut warnings,
            ..
        } = self.findings;
        profile.header.notes.append(&mut warnings);
        profile
    }
}
