//! One of the two commands, and the profile of one run of it.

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

use super::keep::Store;
use super::{Arguments, launch};

/// So much is shown of the end of what a command printed.
const SHOWN_BYTES: u64 = 16 << 10;

pub struct Side<'a> {
    command: &'a str,
    arguments: &'a Arguments,
    progress: &'a Progress,
    store: Option<Store>,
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
                is_interrupted: is_interrupted.clone(),
            })
        };
        Ok([side("old", &arguments.old)?, side("new", &arguments.new)?])
    }

    /// A run with no `number` is not kept, and has its warnings told, which the others repeat.
    pub fn run(&self, number: Option<usize>) -> Result<Profile> {
        let command = self.command;
        let folder = tempfile::tempdir().context("cannot make a folder for the profiles")?;
        self.record(folder.path())?;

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

    fn record(&self, folder: &Path) -> Result<()> {
        let (command, is_traced) = (self.command, self.arguments.rows.need_a_trace());
        let log = tempfile::tempfile().context("cannot make a file for the output")?;
        let status = launch::record(command, is_traced, folder, &log)
            .with_context(|| format!("cannot run `{command}`"))?;
        ensure!(!self.is_interrupted.load(Ordering::Relaxed), "interrupted");
        let fault = if !status.success() {
            format!("`{command}` failed ({status})")
        } else if folder.read_dir()?.next().is_none() {
            format!("`{command}` wrote no profile to SIGPROF_OUTPUT")
        } else {
            return Ok(());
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
