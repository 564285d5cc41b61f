//! The recorder through its public API, on a clock that moves only when a test says so.

mod arguments;
mod budgets;
mod caps;
mod chrome;
mod details;
mod distributions;
mod flows;
mod guards;
#[cfg(feature = "tracing")]
mod layer;
mod model;
mod settings;
mod sites;
mod threads;
mod totals;
mod traces;
mod waits;

use std::fs;

use sigprof_core::clock::FakeClock;
use sigprof_core::model::Overrun;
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

/// Depth, name, calls and ticks of the scopes inside a late call.
fn parts(late: &Overrun) -> Vec<(usize, &str, u64, u128)> {
    let parts = late.parts.iter();
    (parts.map(|it| (it.depth, &*it.label.name, it.calls, it.time.as_nanos()))).collect()
}

/// Makes 64 page faults, even where pages are huge, and takes long enough to be asked why.
#[cfg(target_os = "linux")]
fn touch_fresh_pages() {
    let mut memory = vec![0_u8; 64 << 22];
    memory
        .iter_mut()
        .step_by(1 << 22)
        .for_each(|byte| *byte = 1);
    std::hint::black_box(&memory);
    std::thread::sleep(std::time::Duration::from_millis(1));
}

/// The lines of a raw file that are no comments.
fn records(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.starts_with('#')).collect()
}
