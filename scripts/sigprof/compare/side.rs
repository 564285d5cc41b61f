//! One of the two commands, and the profile of one run of it.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};
use signal_hook::consts::SIGINT;
use signal_hook::flag;
use sigprof_cli::terminal::{Progress, quote, tell};
use sigprof_core::Profile;
use sigprof_report::{Format, Inputs, Request};

use super::Arguments;
use super::keep::Store;
use super::launch::Launch;

/// So much is shown of the end of what a command printed.
const SHOWN_BYTES: u64 = 16 << 10;

pub struct Side<'a> {
    command: &'a str,
    arguments: &'a Arguments,
    progress: &'a Progress,
    store: Option<Store>,
    /// Wrappers would also record what a program keeps outside its session, such as a warm-up.
    needs_wrappers: Cell<bool>,
    is_interrupted: Arc<AtomicBool>,
}

impl<'a> Side<'a> {
    /// The baseline, and the new side.
    pub fn both(arguments: &'a Arguments, progress: &'a Progress) -> Result<[Self; 2]> {
        // Ctrl-C ends the command, whose folder must then be removed. A second one ends us too.
        let is_interrupted = Arc::new(AtomicBool::new(false));
        flag::register_conditional_default(SIGINT, is_interrupted.clone())?;
        flag::register(SIGINT, is_interrupted.clone())?;
        let side = |name: &str, command| {
            let folder = arguments.keep.as_ref().map(|folder| folder.join(name));
            anyhow::Ok(Self {
                command,
                arguments,
                progress,
                store: folder.map(Store::create).transpose()?,
                needs_wrappers: Cell::new(false),
                is_interrupted: is_interrupted.clone(),
            })
        };
        Ok([side("old", &arguments.old)?, side("new", &arguments.new)?])
    }

    /// A run with no `number` is not kept, and has its warnings told, which the others repeat.
    pub fn run(&self, number: Option<usize>) -> Result<Profile> {
        let command = self.command;
        let folder = tempfile::tempdir().context("cannot make a folder for the profiles")?;
        self.record(folder.path(), number.is_none())?;

        let mut request = Request::new(Format::RAW);
        request.options = self.arguments.rows.narrowing();
        let report = (request.read(&Inputs::new([folder.path()])))
            .with_context(|| format!("cannot read the profile of `{command}`"))?;
        match (number, &self.store) {
            (None, _) => self
                .progress
                .hide_for(|| report.warnings().iter().for_each(|it| tell("warning", it))),
            (Some(number), Some(store)) => store.add(number, folder.path())?,
            (Some(_), None) => {}
        }
        let profile = report.into_profile();
        let has_rows = profile.rows().next().is_some();
        ensure!(has_rows, "`{command}` has no scopes to compare");
        Ok(profile)
    }

    fn record(&self, folder: &Path, is_warm_up: bool) -> Result<()> {
        let command = self.command;
        let log = tempfile::tempfile().context("cannot make a file for the output")?;
        let launch = Launch {
            command,
            is_traced: self.arguments.rows.need_a_trace(),
            folder,
            log: &log,
        };
        let status = match self.needs_wrappers.get() {
            true => launch.with_wrappers(),
            false => launch.with_own_sessions(),
        };
        let status = status.with_context(|| format!("cannot run `{command}`"))?;
        ensure!(!self.is_interrupted.load(Ordering::Relaxed), "interrupted");
        let fault = if !status.success() {
            format!("`{command}` failed ({status})")
        } else if folder.read_dir()?.next().is_some() {
            return Ok(());
        } else if is_warm_up && !self.needs_wrappers.replace(true) {
            return self.record(folder, is_warm_up);
        } else {
            format!("`{command}` wrote no profile, and made no call that could be wrapped")
        };
        self.progress
            .hide_for(|| end_of(log).map(|output| quote(&output)))?;
        bail!(fault)
    }
}

fn end_of(mut log: File) -> io::Result<String> {
    let start = log.metadata()?.len().saturating_sub(SHOWN_BYTES);
    log.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::from(if start > 0 { "…" } else { "" });
    log.take(SHOWN_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}
