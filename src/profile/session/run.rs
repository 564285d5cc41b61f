//! Joins a recording to its collector and its output.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, SystemTime};

use super::sampling::Sampling;
use super::scope_cost;
use super::unfinished::{self, with_locks};
use crate::Profile;
use crate::clock::Clock;
use crate::clock::cpu::cpu_name;
use crate::collect::Collector;
use crate::config::Process;
use crate::model::Header;
use crate::mutex::lock;
#[cfg(unix)]
use crate::output::background::giving_way;
use crate::output::{self, Destination, Output, StandardStream, TraceKind, TraceSource, warn};
use crate::record::journal::Tracing;
use crate::record::recording::Recording;
use crate::sample::Timers;
use crate::sample::builds::Copies;
use crate::usage::CounterSet;
use crate::wrappers::{Lease, is_part};
use crate::{Config, Error};

/// A program that has worked for so long has set up its signals, as Python does in its first 20 ms.
#[cfg(unix)]
const WORK_OF_STARTING: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    AllThreads,
    PinnedThreads,
}

pub struct LiveRun {
    recording: Arc<Recording>,
    collector: Arc<Mutex<Collector>>,
    /// Locked for as long as the run is finishing.
    state: Mutex<RunState>,
    sampling: Mutex<Option<Sampling>>,
    /// Whether this is a whole program's profile, and has no output.
    is_only_record: bool,
    pid: u32,
    /// In the child of a `fork`: whether it knows that this run is not its own.
    is_abandoned: AtomicBool,
    /// If it serves the wrappers of `sigprof run`.
    pub lease: Mutex<Option<Lease>>,
}

enum RunState {
    Recording(Option<Output>),
    Ended { at: u64 },
}

impl LiveRun {
    pub fn start(config: &Config, reach: Reach) -> Result<Arc<Self>, Error> {
        let process = Process::current();
        let trace = TraceKind::choose(config.mode, config.output_path())?;
        let clock = config.clock.clone().unwrap_or_else(Clock::best);
        let counters = config.counters.obtainable();
        let mut header = header(&clock, counters, &process, trace.is_some());
        header.run = config.run.clone().unwrap_or_default();

        let (to_writer, from_journals) = mpsc::channel();
        let tracing = trace.map(|kind| {
            let granularity = clock.ticks_in(config.granularity);
            Arc::new(Tracing::new(
                to_writer,
                granularity,
                kind != TraceKind::Log,
                config.trace_memory,
            ))
        });
        let (recording, messages) = Recording::new(clock, config.limits, counters, tracing.clone());
        if config.sample_rate > 0 && reach == Reach::AllThreads && !recording.clock.is_fake() {
            match Timers::new(config.sample_rate) {
                Ok(timers) => _ = recording.timers.set(Arc::new(timers)),
                Err(why) => header.notes.push(format!("There are no samples: {why}.")),
            }
        }
        // Before the output is opened, so that a session that is refused touches no file.
        if reach == Reach::AllThreads && !recording.become_process_wide() {
            return Err(Error::already_running());
        }
        let named = |pattern| Destination::named(pattern, &process, &mut header);
        let destination = config.output_path().map(named).transpose();
        let destination = destination.inspect_err(|_| recording.end())?;
        if header.run.is_empty() {
            header.run = output::new_run();
        }
        let collector = Collector::new(recording.clone(), messages, header.clone());
        let collector = collector.shared();

        let output = match (trace.zip(tracing), destination) {
            (Some((kind, tracing)), destination) => Some(Output::trace(
                kind,
                destination.unwrap_or_else(|| Destination::standard(StandardStream::Error)),
                with_granularity(header, config.granularity),
                TraceSource {
                    messages: from_journals,
                    tracing,
                    clock: recording.clock.clone(),
                    origin: lock(&collector).began(),
                },
            )),
            (None, Some(destination)) => {
                let (clock, collector) = (recording.clock.clone(), collector.clone());
                let flush_ticks = config.flush.map(|interval| clock.ticks_in(interval));
                let is_json = output::is_json(config.output_path());
                Some(Output::totals(
                    destination,
                    is_json,
                    config.flush,
                    move || {
                        let mut profile = snapshot(&collector, &clock);
                        profile.header.flush_ticks = flush_ticks;
                        profile
                    },
                ))
            }
            (None, None) => None,
        };
        let output = output.transpose().inspect_err(|_| recording.end())?;
        let run = Arc::new(Self {
            recording,
            collector,
            is_only_record: output.is_none() && reach == Reach::AllThreads,
            state: Mutex::new(RunState::Recording(output)),
            sampling: Mutex::default(),
            pid: process.pid,
            is_abandoned: AtomicBool::new(false),
            lease: Mutex::default(),
        });
        #[cfg(unix)]
        if reach == Reach::AllThreads {
            let started = super::keeper::start(&run).map_err(Error::no_thread);
            started.inspect_err(|_| run.recording.end())?;
        }
        run.start_sampling(config);
        run.recording.switch(config.categories, true);
        Ok(run)
    }

    /// With no thread to be had, only the threads that open a scope are sampled.
    fn start_sampling(&self, config: &Config) {
        if let Some(timers) = self.recording.timers.get() {
            // `sigprof run` names the functions of its parts at once.
            let is_named_later = !config.output_path().is_some_and(is_part);
            let copies = Copies::of_user().filter(|_| is_named_later);
            let started = Sampling::start(timers.clone(), self.collector.clone(), copies);
            *lock(&self.sampling) = started.ok();
        }
    }

    pub fn recording(&self) -> &Arc<Recording> {
        &self.recording
    }

    /// False in the child of a `fork`.
    pub fn is_ours(&self) -> bool {
        self.pid == std::process::id()
    }

    pub fn snapshot(&self) -> Profile {
        with_locks(|| snapshot(&self.collector, &self.recording.clock))
    }

    /// For a thread of ours, which does not hurry over this.
    #[cfg(unix)]
    pub fn has_calls(&self) -> bool {
        let profile = snapshot(&self.collector, &self.recording.clock);
        let has_more = !profile.gauges.is_empty() || profile.sampled().time >= WORK_OF_STARTING;
        let nodes = profile.into_nodes().into_iter().inspect(giving_way);
        nodes.count() > 0 || has_more
    }

    pub fn reset(&self) {
        with_locks(|| lock(&self.collector).reset(self.recording.clock.now()));
    }

    /// Waits if another thread is finishing it, as one that exits does.
    pub fn finish(self: &Arc<Self>) -> Result<Profile, Error> {
        if !self.is_ours() {
            self.abandon();
            return Err(Error::forked(self.pid));
        }
        let finished = with_locks(|| self.end(&mut lock(&self.state)));
        unfinished::remove(self);
        finished
    }

    /// With nobody to return an error to, it is printed.
    pub fn finish_unattended(self: &Arc<Self>) {
        let is_news = self.is_ours() || self.abandon();
        if let Some(error) = self.finish_or_print().err().filter(|_| is_news) {
            warn(error);
        }
    }

    /// With nobody to return the profile to, it is printed unless it was stored.
    pub fn finish_or_print(self: &Arc<Self>) -> Result<(), Error> {
        if !self.is_ours() {
            return self.finish().map(drop);
        }
        let finished = with_locks(|| {
            let mut state = lock(&self.state);
            if !matches!(*state, RunState::Recording(_)) {
                return Ok(());
            }
            let ended = self.end(&mut state);
            let unstored = match &ended {
                Ok(profile) => self.is_only_record.then_some(profile),
                Err(error) => error.profile(),
            };
            unstored.inspect(|it| warn(format_args!("this profile was not stored\n{it}")));
            ended.map(drop)
        });
        unfinished::remove(self);
        finished
    }

    fn end(&self, state: &mut RunState) -> Result<Profile, Error> {
        self.recording.end();
        let (mut output, at) = match state {
            RunState::Recording(output) => (output.take(), self.recording.clock.now()),
            RunState::Ended { at } => (None, *at),
        };
        *state = RunState::Ended { at };
        (self.recording.timers.get()).inspect(|timers| timers.stop());
        (lock(&self.sampling).take().into_iter()).for_each(Sampling::stop);
        output.iter_mut().for_each(Output::stop_flushing);
        let mut profile = lock(&self.collector).snapshot(at);
        // A panic ends the run before the program's work is done, which no gate may pass.
        profile.header.running = std::thread::panicking();
        (lock(&self.lease).iter()).for_each(|lease| lease.keep_copy(&profile));
        match output.map_or(Ok(()), |output| output.finish(&mut profile, at)) {
            Ok(()) => Ok(profile),
            Err(error) => Err(error.with_profile(profile)),
        }
    }

    /// Leaks a parent process's run, whose threads, locks and files are not this one's to end.
    /// Returns whether this was the first time.
    pub fn abandon(self: &Arc<Self>) -> bool {
        std::mem::forget(self.clone());
        !self.is_abandoned.swap(true, Ordering::Relaxed)
    }
}

/// A trace that is killed has no totals to count the calls that it left out.
fn with_granularity(mut header: Header, granularity: Duration) -> Header {
    if !granularity.is_zero() {
        let note = format!("Calls shorter than {granularity:?} are not among this trace's events.");
        header.notes.push(note);
    }
    header
}

fn snapshot(collector: &Mutex<Collector>, clock: &Clock) -> Profile {
    let mut profile = lock(collector).snapshot(clock.now());
    profile.header.running = true;
    profile
}

fn header(clock: &Clock, counters: CounterSet, process: &Process, traced: bool) -> Header {
    let executable = std::env::current_exe().unwrap_or_default();
    let launch = process.launch.as_ref();
    Header {
        // A test's profile is the same every time.
        started: (!matches!(clock, Clock::Fake(_))).then(now_as_stored),
        nested: cfg!(feature = "nested-event-names"),
        timer: clock.name().to_owned(),
        ticks_per_second: clock.ticks_per_second(),
        scope_cost_ticks: Some(scope_cost::measure(clock, counters, traced)),
        program: executable
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        pid: Some(process.pid),
        host: process.host.clone(),
        rank: launch.map(|launch| launch.rank),
        ranks: launch.and_then(|launch| launch.ranks),
        job: launch.map(|it| it.job.clone()).unwrap_or_default(),
        cpu: cpu_name().to_owned(),
        build: crate::internal::BUILD.to_owned(),
        ..Header::default()
    }
}

/// A file has whole microseconds, and no date before 1970.
fn now_as_stored() -> SystemTime {
    let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    SystemTime::UNIX_EPOCH + Duration::from_micros(since.as_micros() as u64)
}
