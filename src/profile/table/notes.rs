//! The sentences above and below the nested report.

use std::cmp::Reverse;
use std::time::{Duration, SystemTime};

use super::{Line, Table, Tone, text, tree};
use crate::model::{Gauge, Header, Overrun};
use crate::{Profile, Row};

/// Of rows that overran, and of gauges. Their own views list the rest.
const MOST_MENTIONED: usize = 5;

/// Such as `ssar ran for 1.25 s`, if the length of the run or its date is known.
pub(super) fn title(header: &Header) -> Option<String> {
    if header.run_ticks.is_none() && header.started.is_none() {
        return None;
    }
    let mut title = match &*header.program {
        "" => "The program".into(),
        program => program.to_owned(),
    };
    if let Some(rank) = header.rank {
        title += &format!(", rank {rank},");
    }
    title += " ran";
    if let Some(ticks) = header.run_ticks {
        title += &format!(" for {}", text::duration(header.seconds(ticks)));
    }
    if !header.cpu.is_empty() {
        title += &format!(" on {}", header.cpu);
    }
    if let Some(started) = header.started {
        title += &format!(", started {}", date_and_age(started, SystemTime::now()));
    }
    Some(title)
}

/// The date stays true in a report that is kept, and the age is what catches the eye.
fn date_and_age(date: SystemTime, now: SystemTime) -> String {
    const UNITS: [(u64, &str); 3] = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let seconds = now.duration_since(date).unwrap_or_default().as_secs();
    let age = match UNITS.iter().find(|(length, _)| seconds >= *length) {
        Some((length, unit)) if seconds < 2 * length => format!("1 {unit} ago"),
        Some((length, unit)) => format!("{} {unit}s ago", seconds / length),
        None => "just now".into(),
    };
    let date = humantime::format_rfc3339_seconds(date).to_string();
    format!("{age} ({} {} UTC)", &date[..10], &date[11..16])
}

/// What a reader of any view of `profile` must know: a sentence for each thing that the recorder
/// left out, and how to get it.
#[must_use]
pub fn caveats(profile: &Profile) -> Vec<String> {
    let header = &profile.header;
    let dropped = header.dropped;
    let counts = [
        (
            dropped.too_deep,
            "Calls nested too deep, booked to the enclosing row",
            "raise SIGPROF_MAX_DEPTH",
        ),
        (
            dropped.too_many_rows,
            "Calls with no row left, booked to the enclosing row",
            "raise SIGPROF_MAX_ROWS",
        ),
        (
            dropped.trace_full,
            "Calls in the totals but not in the full trace buffer",
            "raise SIGPROF_TRACE_MEMORY",
        ),
        (
            dropped.below_granularity,
            "Calls in the totals but too short for the trace",
            "lower SIGPROF_GRANULARITY",
        ),
        (dropped.details, "Details lost", "their closure panicked"),
    ];
    let omissions = (counts.into_iter().filter(|&(count, ..)| count > 0))
        .map(|(count, what, remedy)| format!("{what}: {} ({remedy}).", text::count(count)));
    let flat = "This profile is flat: time may be booked twice, to a scope and to one around it.";
    let is_flat = !header.nested && !profile.nodes().is_empty();
    let running = "The program was still running when this profile was taken.";
    (is_flat.then(|| flat.into()).into_iter())
        .chain(omissions)
        .chain(of_missed_samples(profile))
        .chain(header.notes.iter().cloned())
        .chain(header.running.then(|| running.into()))
        .collect()
}

/// A little is always missed, as threads begin and end.
fn of_missed_samples(profile: &Profile) -> Option<String> {
    let missed = Duration::from_nanos(profile.header.dropped.unsampled_ns);
    let is_much = missed > Duration::from_millis(100) && missed > profile.sampled().time / 10;
    is_much.then(|| {
        format!(
            "Processor time with no samples, as in threads that soon ended: {}.",
            text::duration(missed.as_secs_f64())
        )
    })
}

/// What the lines of functions rest on, if `table` has any.
pub(super) fn of_functions(table: &Table<'_>, profile: &Profile) -> Option<String> {
    let is_function = |line| matches!(line, Line::MadeUp(it) if it.caption.tone == Tone::Sampled);
    table.lines().any(is_function).then(|| {
        format!(
            "The times of functions are estimates, from {} samples. The functions view has them all.",
            text::count(profile.sampled().count)
        )
    })
}

/// For each row that overran its budget: how often, and the cause of the worst time.
pub(super) fn of_overruns(profile: &Profile) -> Vec<String> {
    let mut late = Vec::from_iter(profile.rows().filter(|row| row.overruns() > 0));
    late.sort_by_key(|row| Reverse(row.worst_overruns().first().map(Overrun::excess)));
    let diagnoses = profile.diagnoses();
    let sentences = |row: &Row<'_>| {
        let (overruns, calls) = (text::count(row.overruns()), text::count(row.calls()));
        let count = format!(
            "{} overran its budget in {overruns} of {calls} calls.",
            row.label()
        );
        let worst = diagnoses.iter().find(|it| it.row.index() == row.index());
        [count]
            .into_iter()
            .chain(worst.map(|it| format!("The worst: {it}.")))
    };
    let mentioned = late.iter().take(MOST_MENTIONED).flat_map(sentences);
    (mentioned.chain(more(late.len(), "Other rows with overruns"))).collect()
}

pub(super) fn of_gauges(profile: &Profile) -> Vec<String> {
    let sentence = |it: &Gauge| {
        let [least, mean, most, last] = [it.least, it.mean(), it.most, it.last].map(text::reading);
        format!(
            "Gauge {}: least {least}, mean {mean}, most {most}, last {last}.",
            it.name
        )
    };
    let mentioned = profile.gauges.iter().take(MOST_MENTIONED).map(sentence);
    (mentioned.chain(more(profile.gauges.len(), "Other gauges"))).collect()
}

fn more(all: usize, what: &str) -> Option<String> {
    (all > MOST_MENTIONED)
        .then(|| format!("{what}: {}.", text::count((all - MOST_MENTIONED) as u64)))
}

/// What the marks and columns of the rows that are `shown` mean.
pub(super) fn of_rows(profile: &Profile, shown: &[Row<'_>]) -> Vec<String> {
    let header = &profile.header;
    let mut notes = Vec::new();
    if !profile.has_one_time() {
        let note = "Busy time is what all threads worked under a row, without waits. Shares and \
                    rates rest on it, so a rate is that of one thread.";
        notes.push(note.into());
        if shown.iter().any(|row| !row.has_wall_time()) {
            notes.push("Calls that may have run side by side have no wall time.".into());
        }
    }
    if shown.iter().any(|row| row.open_calls() > 0) {
        notes.push("Open calls had not ended; their time so far is counted.".into());
    }
    if shown.iter().any(|&row| tree::is_distorted(row, profile)) {
        let each = header.scope_cost_ticks.unwrap_or(0.0) * header.seconds(1);
        notes.push(format!(
            "* Profiling, at {} a scope, is over a tenth of this row's time.",
            text::duration(each)
        ));
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_given_in_its_largest_whole_unit() {
        let date = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        for (seconds, age) in [
            (59, "just now"),
            (119, "1 minute ago"),
            (7200, "2 hours ago"),
            (400 * 86_400, "400 days ago"),
        ] {
            let text = date_and_age(date, date + Duration::from_secs(seconds));
            assert_eq!(text, format!("{age} (2001-09-09 01:46 UTC)"));
        }
    }
}
