//! The profiles of a program's sessions, in a folder of their own, and their sum.
#![cfg_attr(not(has_wrappers), allow(dead_code))]

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{io, mem};

use anyhow::{Context, Result};
use sigprof_core::Profile;
use sigprof_core::internal::Samples;
use sigprof_core::internal::wrappers::PARTS_VARIABLE;
use sigprof_report::{Format, Inputs, Request};
use tempfile::TempDir;

use super::trace_totals;

/// A process with no calls and less work than this adds only its samples to the run.
const LEAST_WORK: Duration = Duration::from_millis(100);

/// What each part holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Totals,
    Trace,
    ChromeTrace,
}

/// The parts of one run. They are removed when this is dropped.
pub struct Parts {
    folder: TempDir,
    kind: Kind,
    /// The totals that are final. Their files are gone, so that they are read only once.
    finished: Sum,
    /// The traces in which something was recorded.
    traces: BTreeSet<PathBuf>,
}

#[derive(Clone, Default)]
struct Sum {
    /// Of the parts in which something was recorded.
    recorded: Option<Profile>,
    processes: BTreeSet<(String, Option<u32>)>,
    /// The longest of the others, such as that of a shell.
    idle: Option<Profile>,
    /// The samples of all the others.
    idle_samples: Samples,
}

impl Parts {
    /// Makes a hidden folder for them in `parent`.
    pub fn new(parent: &Path, kind: Kind) -> Result<Self> {
        let folder = path::absolute(parent)
            .and_then(|parent| TempDir::with_prefix_in(".sigprof-", parent))
            .with_context(|| format!("cannot make a folder in {}", parent.display()))?;
        Ok(Self {
            folder,
            kind,
            finished: Sum::default(),
            traces: BTreeSet::new(),
        })
    }

    /// Makes `command`, and each process that it starts, leave its parts here. Where there are no
    /// wrappers, only a program that starts a session does.
    pub fn prepare(&self, command: &mut Command) -> Result<()> {
        let (mode, name) = match self.kind {
            Kind::Totals => ("accum", "%h-%p.txt"),
            Kind::Trace => ("trace", "%h-%p.txt"),
            Kind::ChromeTrace => ("trace", "%h-%p.json"),
        };
        let folder = self.folder.path();
        let pattern = match folder.to_str() {
            Some(folder) => Path::new(&folder.replace('%', "%%")).join(name),
            None => folder.join(name),
        };
        command
            .env("SIGPROF_MODE", mode)
            .env("SIGPROF_OUTPUT", &pattern)
            .env(PARTS_VARIABLE, &pattern);
        #[cfg(has_wrappers)]
        super::wrappers::load_into(command)?;
        Ok(())
    }

    /// The sum of all that has been written so far. `None` if no process had a session.
    pub fn profile(&mut self) -> Result<Option<Profile>> {
        let mut others = Vec::new();
        for path in self.files(&["txt", "json"]) {
            let mut part = sigprof_report::load(&path)?;
            // At once, since a script may go on to rebuild the program.
            let warnings = sigprof_symbols::name_functions(&mut part);
            part.header.notes.extend(warnings);
            if self.kind == Kind::Totals && !part.header.running {
                fs::remove_file(&path)?;
                self.finished.add(part);
                continue;
            }
            if self.kind != Kind::Totals && !is_idle(&part) {
                if !part.header.running && part.sampled().count > 0 {
                    trace_totals::replace(&path, self.kind == Kind::ChromeTrace, &part)
                        .with_context(|| format!("cannot write {}", path.display()))?;
                }
                self.traces.insert(path);
            }
            others.push(part);
        }
        let mut sum = self.finished.clone();
        others.into_iter().for_each(|part| sum.add(part));
        Ok(sum.into_profile())
    }

    /// The traces in which something was recorded, as [`Self::profile`] found them.
    pub fn traces(&self) -> impl Iterator<Item = &Path> {
        self.traces.iter().map(PathBuf::as_path)
    }

    /// Writes those traces into one file. Traces in text can simply follow one another.
    pub fn join_traces(&self, joined: &Path) -> Result<()> {
        if self.kind == Kind::ChromeTrace {
            let inputs = Inputs::new(self.traces());
            Request::new(Format::CHROME).read(&inputs)?.save(joined)?;
        } else {
            let mut out = File::create(joined)?;
            for trace in self.traces() {
                io::copy(&mut File::open(trace)?, &mut out)?;
            }
        }
        Ok(())
    }

    /// Those with one of these extensions.
    pub fn files(&self, extensions: &[&str]) -> BTreeSet<PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let is_wanted = |path: &PathBuf| {
            (path.extension()).is_some_and(|found| extensions.iter().any(|it| found == *it))
        };
        entries.map(|it| it.path()).filter(is_wanted).collect()
    }

    /// Leaves the folder to the processes that are still writing into it.
    pub fn keep(self) -> PathBuf {
        self.folder.keep()
    }
}

fn is_idle(part: &Profile) -> bool {
    part.rows().len() == 0 && part.gauges.is_empty() && part.sampled().time < LEAST_WORK
}

impl Sum {
    fn add(&mut self, mut part: Profile) {
        if is_idle(&part) {
            self.idle_samples.add(&mem::take(&mut part.samples_outside));
            let seconds = |it: &Profile| it.header.seconds(it.header.run_ticks.unwrap_or(0));
            self.idle = (self.idle.take().into_iter().chain([part]))
                .max_by(|a, b| seconds(a).total_cmp(&seconds(b)));
            return;
        }
        (self.processes).insert((part.header.host.clone(), part.header.pid));
        self.recorded = Some(sigprof_report::sum(
            self.recorded.take().into_iter().chain([part]),
        ));
    }

    fn into_profile(self) -> Option<Profile> {
        let mut profile = self.recorded.or(self.idle)?;
        profile.samples_outside.add(&self.idle_samples);
        if let processes @ 2.. = self.processes.len() {
            let note =
                format!("Each time is a sum over {processes} processes, that of the run too.");
            profile.header.notes.push(note);
        }
        Some(profile)
    }
}
