//! Joins a recording to its collector and its output.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use super::scope_cost;
use crate::Profile;
use crate::clock::{self, Clock};
use crate::collect::Collector;
use crate::config::Process;
use crate::model::Header;
use crate::output::{Destination, Output, Stream};
use crate::record::journal::Tracing;
use crate::record::recording::Recording;
use crate::{Config, Error};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    AllThreads,
    PinnedThreads,
}

pub struct Run {
    recording: Arc<Recording>,
    collector: Arc<Mutex<Collector>>,
    output: Mutex<Option<Output>>,
    is_only_record: bool,
    pub pid: u32,
}

impl Run {
    pub fn start(config: &Config, reach: Reach) -> Result<Arc<Self>, Error> {
        let process = Process::current();
        let destination = config
            .output
            .as_deref()
            .map(|pattern| Destination::named(pattern, &process));
        let stream = Stream::choose(config.mode, destination.as_ref())?;
        let clock = config.clock.clone().unwrap_or_else(Clock::best);
        let header = header(&clock, &process, stream.is_some());

        let (to_writer, from_journals) = mpsc::channel();
        let tracing = stream.map(|stream| {
            let granularity = clock.ticks_in(config.granularity);
            Arc::new(Tracing::new(
                to_writer,
                granularity,
                stream != Stream::Log,
                config.trace_memory,
            ))
        });
        let (recording, messages) = Recording::new(clock, config.limits, tracing.clone());
        // Before the output is opened, which would empty the file of a running session.
        if reach == Reach::AllThreads && !recording.become_process_wide() {
            return Err(Error::already_running());
        }
        let collector = Arc::new(Mutex::new(Collector::new(
            messages,
            header.clone(),
            recording.clock.now(),
        )));

        let output = match (stream.zip(tracing), destination) {
            (Some((stream, tracing)), destination) => {
                let destination = destination.unwrap_or(Destination::StandardError);
                Some(Output::stream(
                    stream,
                    destination,
                    header,
                    &recording.clock,
                    tracing,
                    from_journals,
                ))
            }
            (None, Some(destination)) => {
                let (clock, collector) = (recording.clock.clone(), collector.clone());
                Some(Output::totals(destination, config.flush, move || {
                    snapshot(&collector, &clock)
                }))
            }
            (None, None) => None,
        };
        let output = output.transpose().inspect_err(|_| recording.end())?;
        recording.switch(config.categories, true);
        Ok(Arc::new(Self {
            recording,
            collector,
            is_only_record: output.is_none() && reach == Reach::AllThreads,
            output: Mutex::new(output),
            pid: process.pid,
        }))
    }

    pub fn recording(&self) -> &Arc<Recording> {
        &self.recording
    }

    /// Whether this is a whole program's profile, and has no output.
    pub fn is_only_record(&self) -> bool {
        self.is_only_record
    }

    pub fn snapshot(&self) -> Profile {
        snapshot(&self.collector, &self.recording.clock)
    }

    pub fn reset(&self) {
        lock(&self.collector).reset(self.recording.clock.now());
    }

    pub fn finish(&self) -> (Profile, Result<(), Error>) {
        self.recording.end();
        let end = self.recording.clock.now();
        let mut profile = lock(&self.collector).snapshot(end);
        let written = lock(&self.output)
            .take()
            .map_or(Ok(()), |output| output.finish(&mut profile, end));
        (profile, written)
    }
}

fn snapshot(collector: &Mutex<Collector>, clock: &Clock) -> Profile {
    let mut profile = lock(collector).snapshot(clock.now());
    profile.header.running = true;
    profile
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn header(clock: &Clock, process: &Process, traced: bool) -> Header {
    let executable = std::env::current_exe().unwrap_or_default();
    Header {
        nested: cfg!(feature = "nested-event-names"),
        timer: clock.name().to_owned(),
        ticks_per_second: clock.ticks_per_second(),
        scope_cost_ticks: Some(scope_cost::measure(clock, traced)),
        program: executable
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        pid: Some(process.pid),
        host: process.host.clone(),
        rank: process.rank,
        cpu: clock::cpu_name().to_owned(),
        build: crate::__private::BUILD.to_owned(),
        ..Header::default()
    }
}
