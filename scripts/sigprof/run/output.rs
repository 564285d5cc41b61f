//! Keeps the output up to date with the parts, and reports on it.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use sigprof_core::Profile;
use sigprof_core::internal::wrappers::OutputFile;
use sigprof_preload::{NOTE_EXTENSION, is_library_call};
use sigprof_report::Request;

use super::parts::{Kind, Parts};
use super::static_program::StaticProgram;

const POLL: Duration = Duration::from_millis(200);

/// Pausing for this many times what a sum took keeps the adding up to 5% of a core.
const PAUSE_PER_COST: u32 = 19;

/// A report of more rows than this leaves out those with less than this percentage of the time.
const MOST_ROWS: usize = 60;
const LEAST_PERCENT: f64 = 0.2;

const WHAT_CANNOT_BE_WRAPPED: &str = "A library that is linked statically cannot be wrapped, and \
    nor can NumPy's built-in FFT.";

pub struct Output {
    file: OutputFile,
    kind: Kind,
    pub parts: Parts,
    /// It leaves no parts, so it is sampled from here.
    static_program: Option<io::Result<StaticProgram>>,
}

impl Output {
    /// It changes no file yet.
    pub fn claim(pattern: &Path, is_traced: bool) -> Result<Self> {
        let file = OutputFile::claim(pattern)?;
        let kind = match (is_traced, file.is_json()) {
            (false, _) => Kind::Totals,
            (true, false) => Kind::Trace,
            (true, true) => Kind::ChromeTrace,
        };
        // Beside the output, a trace can take its place, and other hosts of a job can reach them.
        let beside = file.path().and_then(Path::parent);
        let parts = Parts::new(beside.unwrap_or(&env::temp_dir()), kind)?;
        Ok(Self {
            file,
            kind,
            parts,
            static_program: None,
        })
    }

    /// Has `command` recorded when it starts.
    pub fn prepare(&mut self, command: &mut Command) -> Result<()> {
        self.parts.prepare(command)?;
        self.static_program = StaticProgram::of(command);
        Ok(())
    }

    /// Rewrites the totals as the parts change, for `--watch` and in case we are killed, until
    /// `running` is closed. A failure comes again at the end, and is told then.
    pub fn follow(&mut self, running: &Receiver<()>) {
        let _ = self.file.begin();
        let (mut pause, mut seen, mut last_cost) = (POLL, Vec::new(), Duration::ZERO);
        let is_followed = self.kind == Kind::Totals && self.file.path().is_some();
        while running.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let began = Instant::now();
            pause = POLL;
            // The kernel's buffers must be emptied.
            (self.static_program.iter_mut().flatten()).for_each(|it| _ = it.samples());
            let stamps = self.stamps();
            if is_followed
                && stamps != seen
                && let Ok(Some(mut profile)) = self.parts.profile()
            {
                profile.header.running = true;
                self.file.label(&mut profile);
                let _ = self.file.write(&profile);
                // One slow round is most likely the reading of a library's symbols.
                let cost = began.elapsed();
                (pause, last_cost) = (POLL.max(cost.min(last_cost) * PAUSE_PER_COST), cost);
            }
            seen = stamps;
        }
    }

    fn stamps(&self) -> Vec<SystemTime> {
        let parts = self.parts.files(&["txt"]).into_iter();
        parts
            .filter_map(|it| it.metadata().ok()?.modified().ok())
            .collect()
    }

    /// Writes the whole profile, and prints its report. `program` ran for the time `run`.
    pub fn finish(&mut self, program: &Path, run: Duration) -> Result<()> {
        let found = self.parts.profile()?;
        let note = found
            .as_ref()
            .map_or_else(|| Some(without_session()), without_library_calls);
        let mut profile = found.unwrap_or_else(|| {
            let mut empty = self.file.empty_profile();
            empty.header.run_ticks = Some(empty.header.ticks_in(run));
            empty
        });
        if profile.header.program.is_empty() {
            profile.header.program = program
                .file_name()
                .unwrap_or_default()
                .display()
                .to_string();
        }
        let of_wrappers = self.parts.files(&[NOTE_EXTENSION]).into_iter();
        let of_wrappers = of_wrappers.filter_map(|path| fs::read_to_string(path).ok());
        profile.header.notes.extend(of_wrappers.chain(note));

        self.add_samples_of_static_program(&mut profile);

        self.file.label(&mut profile);

        let stored = self.store(&profile);
        // The reports of many ranks would bury one another.
        if profile.header.rank.is_none_or(|rank| rank == 0) || stored.is_err() {
            report(profile)?;
        }
        stored
    }

    fn add_samples_of_static_program(&mut self, profile: &mut Profile) {
        let notes = match &mut self.static_program {
            None => return,
            Some(Ok(program)) => {
                profile.samples_outside.add(program.samples());
                sigprof_symbols::name_functions(profile)
            }
            Some(Err(error)) => vec![format!(
                "There are no samples, since a static program needs perf events for them: {error}."
            )],
        };
        profile.header.notes.extend(notes);
    }

    fn store(&self, profile: &Profile) -> Result<()> {
        match *Vec::from_iter(self.parts.traces()) {
            [] => self.file.write(profile)?,
            [only] => self.file.take(only)?,
            [first, ..] => {
                let joined = first.with_extension("joined");
                (self.parts.join_traces(&joined)).context("cannot join the traces")?;
                self.file.take(&joined)?;
            }
        }
        Ok(())
    }
}

fn without_session() -> String {
    "Nothing could be wrapped, since the program did not load the wrappers. One that is linked \
     statically or is set-user-ID does not."
        .into()
}

/// NumPy calls BLAS once as it is imported, so a few calls are as good as none.
fn without_library_calls(profile: &Profile) -> Option<String> {
    let calls = profile.rows().filter(|row| is_library_call(row.name()));
    let finding = match calls
        .map(|row| row.totals().ticks)
        .reduce(u64::saturating_add)
    {
        None => "No call of FFTW, VOLK or BLAS could be wrapped.",
        Some(ticks) if ticks < profile.whole_ticks() / 1000 => {
            "Next to nothing could be wrapped: FFTW, VOLK and BLAS took under 0.1% of the time."
        }
        Some(_) => return None,
    };
    Some(format!("{finding} {WHAT_CANNOT_BE_WRAPPED}"))
}

fn report(profile: Profile) -> Result<()> {
    let mut request = Request::default();
    request.options.min_percent = (profile.rows().len() > MOST_ROWS).then_some(LEAST_PERCENT);
    request.options.colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    let mut text = Vec::new();
    (request.report(profile).and_then(|it| it.write(&mut text)))
        .context("cannot make the report")?;
    // If standard error is closed, there is nobody to tell.
    let _ = io::stderr().write_all(&text);
    Ok(())
}
