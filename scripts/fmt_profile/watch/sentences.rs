//! What stands above and below the table: the program's state, threads, gauges and overruns.

use std::path::PathBuf;

use sigprof_core::Profile;
use sigprof_core::internal::table::{Cell, caveats, text};
use sigprof_core::model::Diagnosis;

use super::followed::{Followed, State, seconds};

/// Of threads, gauges and files, which each get a few words.
const MOST_LISTED: usize = 8;
const MOST_OVERRUNS: usize = 3;

pub fn waiting_for(paths: &[PathBuf]) -> String {
    let names = paths.iter().map(|path| path.display().to_string());
    format!("Waiting for {}", listed(names))
}

/// `files` must each have a snapshot, and there must be one.
pub fn title(files: &[&Followed], window_seconds: f64) -> String {
    let latest = || files.iter().filter_map(|file| file.latest());
    let mut names = latest().map(|it| &*it.header.program);
    let mut program = (names.find(|it| !it.is_empty()).unwrap_or("The program")).to_owned();
    if files.len() > 1 {
        program += &format!(" ({} files)", files.len());
    }
    let run_seconds = latest().map(seconds).fold(0.0, f64::max);
    let [run, window] = [run_seconds, window_seconds].map(text::duration);
    let all_are = |state| files.iter().all(|file| file.state == state);
    let state = if all_are(State::Running) {
        format!("has been running for {run}")
    } else if all_are(State::Finished) {
        format!("has stopped: it finished after {run}")
    } else {
        format!("has stopped: it has written no profile since {run}")
    };
    let span = match files.iter().find_map(|file| file.fresh_start) {
        _ if run != window => format!("the last {window}"),
        Some(cause) => format!("the time since it {cause}"),
        None => "all of that".into(),
    };
    format!("{program} {state}. Showing {span}.")
}

/// The files that cannot be read, and those that are not running while others are.
pub fn of_files(files: &[(&PathBuf, &Followed)]) -> Vec<String> {
    let errors = files.iter().filter_map(|(_, file)| match &file.state {
        State::Unreadable(error) => Some(format!("Cannot read {error}")),
        _ => None,
    });
    let mut sentences = Vec::from_iter(errors.take(MOST_LISTED));
    if files.iter().any(|(_, file)| file.state == State::Running) {
        let named = |heading, states: &[State]| {
            let files = files
                .iter()
                .filter(|(_, file)| states.contains(&file.state));
            list(heading, files.map(|(path, _)| path.display().to_string()))
        };
        sentences.extend(named(
            "Stopped, and left out",
            &[State::Finished, State::Silent],
        ));
        sentences.extend(named("Not there yet", &[State::Awaited]));
    }
    sentences
}

pub fn of_threads(recent: &Profile) -> Option<String> {
    let threads = recent.threads.iter();
    let mut shares = Vec::from_iter(threads.filter_map(|it| Some((&it.name, it.utilisation()?))));
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let words = |(name, share)| format!("{name} {}", text::percent(share));
    list("Utilisation", shares.into_iter().map(words))
}

pub fn of_gauges(recent: &Profile) -> Option<String> {
    let words = recent.gauges.iter().map(|it| {
        let [last, mean] = [it.last, it.mean()].map(Cell::Reading);
        match it.readings {
            0 => format!("{} {last}", it.name),
            _ => format!("{} {last} (mean {mean})", it.name),
        }
    });
    list("Gauges", words)
}

/// `overruns` has the latest first.
pub fn of_overruns(overruns: &[Diagnosis<'_>]) -> impl Iterator<Item = String> {
    overruns.iter().take(MOST_OVERRUNS).map(|it| {
        let start = text::duration(it.overrun.start.as_secs_f64());
        format!("Late at {start}: {it}")
    })
}

/// The title already says whether the program is running.
pub fn of_omissions(whole: &Profile) -> Vec<String> {
    let mut header = whole.header.clone();
    header.running = false;
    caveats(&Profile::new(header, Vec::new()))
}

fn list(heading: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items = listed(items);
    (!items.is_empty()).then(|| format!("{heading}: {items}"))
}

fn listed(mut items: impl Iterator<Item = String>) -> String {
    let first = Vec::from_iter(items.by_ref().take(MOST_LISTED)).join(", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
