//! The recorder through its public API, on a clock that moves only when a test says so.

mod arguments;
mod caps;
mod chrome;
mod details;
mod guards;
#[cfg(feature = "tracing")]
mod layer;
mod model;
mod settings;
mod threads;
mod totals;
mod traces;

use std::fs;

use sigprof_core::clock::FakeClock;
use sigprof_core::{Config, Mode, Profile, Row};

const NESTED: bool = cfg!(feature = "nested-event-names");

/// Captures `work` on a fake clock, whose ticks are nanoseconds.
fn record(config: Config, work: impl FnOnce(&FakeClock)) -> Profile {
    let clock = FakeClock::default();
    config
        .fake_clock(&clock)
        .capture(|| work(&clock))
        .unwrap()
        .1
}

/// Also returns what was written to a file of this name.
fn record_to(name: &str, config: Config, work: impl FnOnce(&FakeClock)) -> (Profile, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let profile = record(config.output(&path), work);
    (profile, fs::read_to_string(path).unwrap())
}

fn tracing() -> Config {
    Config::new().mode(Mode::Trace)
}

/// The tag that this nested one has in this build.
fn tag(nested: &str) -> &str {
    if NESTED {
        nested
    } else {
        nested.rsplit(':').next().unwrap()
    }
}

#[track_caller]
fn row<'a>(profile: &'a Profile, nested: &str) -> Row<'a> {
    profile
        .row(tag(nested))
        .unwrap_or_else(|| panic!("no row {nested} in\n{profile}"))
}

/// Calls, total ticks and self ticks.
#[track_caller]
fn figures(profile: &Profile, nested: &str) -> (u64, u128, u128) {
    let row = row(profile, nested);
    (
        row.calls(),
        row.total().as_nanos(),
        row.self_time().as_nanos(),
    )
}

/// The lines of a raw file that are no comments.
fn records(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.starts_with('#')).collect()
}
