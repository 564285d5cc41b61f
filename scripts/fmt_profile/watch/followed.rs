//! One file that a program rewrites, and its recent snapshots.

use std::collections::VecDeque;
use std::fs::{File, Metadata};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use sigprof_core::Profile;
use sigprof_report::{Format, Inputs, Request};

/// What is shown covers at least this much of the program's time.
const WINDOW_SECONDS: f64 = 5.0;

/// A program has stopped if it misses this many writes, and is silent for at least this long.
const MISSED_WRITES: u32 = 3;
const LEAST_SILENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// There is no such file yet.
    Awaited,
    Unreadable(String),
    Running,
    Finished,
    /// It was running, and the file has not changed since.
    Silent,
}

pub struct Followed {
    pub state: State,
    /// Why the snapshots begin anew, for as long as that shortens the window.
    pub fresh_start: Option<&'static str>,
    /// Oldest first. Each goes on from the one before it.
    snapshots: VecDeque<Profile>,
    /// What happened between the last two.
    pub step: Option<Profile>,
    stamp: Option<(Option<SystemTime>, u64)>,
    last_change: Instant,
}

impl Followed {
    pub fn new() -> Self {
        Self {
            state: State::Awaited,
            fresh_start: None,
            snapshots: VecDeque::new(),
            step: None,
            stamp: None,
            last_change: Instant::now(),
        }
    }

    /// Returns whether there is anything new to show.
    pub fn look_at(&mut self, path: &Path) -> bool {
        let metadata = fresh_metadata(path);
        let stamp = (metadata.as_ref()).map(|it| (it.modified().ok(), it.len()));
        if stamp.is_none() || stamp == self.stamp {
            let told =
                (self.latest()).and_then(|it| Some(it.header.seconds(it.header.flush_ticks?)));
            let step = (self.step.as_ref().map_or(0.0, seconds)).max(told.unwrap_or(0.0));
            let patience = LEAST_SILENCE
                .as_secs_f64()
                .max(step * f64::from(MISSED_WRITES));
            let has_stopped = self.last_change.elapsed().as_secs_f64() > patience;
            let falls_silent = self.state == State::Running && has_stopped;
            if falls_silent {
                self.state = State::Silent;
            }
            return falls_silent;
        }
        (self.stamp, self.last_change) = (stamp, Instant::now());
        // Opening a pipe would wait for a writer.
        if !metadata.is_some_and(|it| it.is_file()) {
            self.state = State::Unreadable(format!("{}: not a regular file", path.display()));
            return true;
        }
        match Request::new(Format::RAW).read(&Inputs::new([path])) {
            Ok(report) => {
                // A file that lacks its end has a warning, and says nothing of its program.
                let is_whole = report.warnings().is_empty();
                let profile = report.into_profile();
                let has_finished = is_whole && !profile.header.running;
                self.state = if has_finished {
                    State::Finished
                } else {
                    State::Running
                };
                self.add(profile);
            }
            Err(error) => self.state = State::Unreadable(error.to_string()),
        }
        true
    }

    fn add(&mut self, profile: Profile) {
        let same_run = (self.latest()).filter(|it| it.header.started == profile.header.started);
        self.step = same_run.and_then(|latest| profile.since(latest));
        if let (None, Some(latest)) = (&self.step, self.latest()) {
            let (now, then) = (&profile.header, &latest.header);
            let is_reset = now.pid == then.pid && now.reset_ticks > then.reset_ticks;
            self.fresh_start = Some(if is_reset {
                "was reset"
            } else {
                "started again"
            });
            self.snapshots.clear();
        } else if seconds(&profile) > WINDOW_SECONDS {
            self.fresh_start = None;
        }
        let begins_window = |it: &Profile| seconds(&profile) - seconds(it) >= WINDOW_SECONDS;
        while self.snapshots.get(1).is_some_and(begins_window) {
            self.snapshots.pop_front();
        }
        // A file that is only touched must not fill the memory.
        if self.step.as_ref().is_some_and(|step| seconds(step) == 0.0) {
            self.snapshots.pop_back();
        }
        self.snapshots.push_back(profile);
    }

    pub fn latest(&self) -> Option<&Profile> {
        self.snapshots.back()
    }

    /// The last few seconds, or all of the run until there is a snapshot to take from it.
    pub fn recent(&self) -> Option<Profile> {
        let (first, latest) = (self.snapshots.front()?, self.latest()?);
        let has_window = self.snapshots.len() > 1 && seconds(latest) > WINDOW_SECONDS;
        let window = has_window.then(|| latest.since(first)).flatten();
        Some(window.unwrap_or_else(|| latest.clone()))
    }
}

/// NFS answers from its cache for up to a minute, unless the file is opened.
fn fresh_metadata(path: &Path) -> Option<Metadata> {
    let cached = path.metadata().ok()?;
    let opened = cached.is_file().then(|| File::open(path)?.metadata());
    opened.and_then(Result::ok).or(Some(cached))
}

/// How much of a run `profile` covers.
pub fn seconds(profile: &Profile) -> f64 {
    profile
        .header
        .seconds((profile.header.run_ticks).unwrap_or_else(|| profile.whole_ticks()))
}
