//! Writes Chrome trace-event JSON, one event at a time, into a buffer that the caller empties.
//!
//! A file is [`open`], any events, then [`close`]. It is written by hand because serde_json
//! spends most of its time on keys and floats that are known here to be constants and integers.
//! A thread's calls go through its [`ThreadTracks`].

mod json;
mod tracks;

use std::io::{self, Write};

use self::json::{push_exact_duration, push_integer, push_microseconds, push_text};
pub use self::tracks::{Pending, ThreadTracks};
use super::raw;
use crate::Profile;
use crate::model::{Counts, SystemUse};

/// Where an event ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Track {
    /// The process id.
    pub pid: u64,
    /// The thread id.
    pub tid: u64,
}

/// What a thread was doing for the length of an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    /// A call.
    #[default]
    Call,
    /// A call that only waited.
    Wait,
    /// Work for the row of that name, under a context or a flow. It is no call of that row.
    Visit,
    /// Waiting for the pool that works for the row of that name.
    PoolWait,
}

impl Activity {
    /// Every activity.
    pub const ALL: [Self; 4] = [Self::Call, Self::Wait, Self::Visit, Self::PoolWait];

    /// The event's `cat`.
    #[must_use]
    pub fn category(self) -> &'static str {
        match self {
            Self::Call => "",
            Self::Wait => "wait",
            Self::Visit => "visit",
            Self::PoolWait => "visit,wait",
        }
    }

    /// Follows the event's name, so that no viewer counts it among the calls of that name.
    #[must_use]
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Call | Self::Wait => "",
            Self::Visit => " (part)",
            Self::PoolWait => " (waiting)",
        }
    }
}

/// One stretch of time, or one instant. Empty text and zero counts are left out of the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Event<'a> {
    /// Where it ran.
    pub track: Track,
    /// What was called.
    pub name: &'a str,
    /// Element types and sizes.
    pub shape: &'a str,
    /// Free text about this call.
    pub detail: &'a str,
    /// Operations, bytes and items.
    pub counts: Counts,
    /// When it began.
    pub start_ns: u64,
    /// How long it took; `None` for an instant.
    pub duration_ns: Option<u64>,
    /// What the thread was doing.
    pub activity: Activity,
    /// Whether it had not ended when it was written.
    pub open: bool,
    /// How long it was allowed.
    pub budget_ns: Option<u64>,
    /// The id of the flow that it is a stage of.
    pub flow: Option<u64>,
    /// Whether it is a flow that was given up.
    pub is_abandoned: bool,
    /// What the system counted for its thread.
    pub system: Option<&'a SystemUse>,
    /// The [path](super::escape::push_level) of the row that its own row is under, if that is not
    /// the row of the event around it.
    pub within: Option<&'a str>,
}

impl<'a> Event<'a> {
    /// A call with nothing but its place, name and times.
    #[must_use]
    pub fn new(track: Track, name: &'a str, start_ns: u64, duration_ns: Option<u64>) -> Self {
        Self {
            track,
            name,
            start_ns,
            duration_ns,
            ..Self::default()
        }
    }

    /// When it ended.
    #[must_use]
    pub fn end_ns(&self) -> u64 {
        self.start_ns.saturating_add(self.duration_ns.unwrap_or(0))
    }
}

/// Begins a file with the name of its first process, so that every later event follows a comma.
pub fn open(out: &mut Vec<u8>, pid: u64, process: &str) {
    out.extend_from_slice(b"{\"sigprof\":1,\"sigprofOrder\":\"outer first\",");
    out.extend_from_slice(b"\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    push_metadata(out, "process_name", Track { pid, tid: 0 }, process, None);
}

/// Names a further process.
pub fn process_name(out: &mut Vec<u8>, pid: u64, name: &str) {
    out.extend_from_slice(b",\n");
    push_metadata(out, "process_name", Track { pid, tid: 0 }, name, None);
}

fn thread_name(out: &mut Vec<u8>, track: Track, name: &str) {
    out.extend_from_slice(b",\n");
    push_metadata(out, "thread_name", track, name, None);
}

/// Appends an event with no regard to the others, as suits an instant.
pub fn event(out: &mut Vec<u8>, event: &Event<'_>) {
    push_description(out, event);
    if event.duration_ns.is_some() {
        return push_times(out, event.track, event.start_ns, event.end_ns(), true);
    }
    out.extend_from_slice(b",\"ph\":\"i\",\"s\":\"t\"");
    push_track(out, event.track);
    out.push(b'}');
}

/// Opens an event with all but its length and its track.
#[inline]
fn push_description(out: &mut Vec<u8>, event: &Event<'_>) {
    push_start(out, [event.name, event.activity.suffix()], event.start_ns);
    if event.activity != Activity::Call {
        for piece in [",\"cat\":\"", event.activity.category(), "\""] {
            out.extend_from_slice(piece.as_bytes());
        }
    }
    push_args(out, event);
}

/// Closes it. If it `shares_its_end` with an edge of another, the duration gets as many digits as it
/// takes for a viewer that adds in floating point to keep their order.
#[inline]
fn push_times(out: &mut Vec<u8>, track: Track, start_ns: u64, end_ns: u64, shares_its_end: bool) {
    out.extend_from_slice(b",\"ph\":\"X\",\"dur\":");
    let duration_ns = end_ns.saturating_sub(start_ns);
    match shares_its_end {
        true => push_exact_duration(out, start_ns, duration_ns),
        false => push_microseconds(out, duration_ns),
    }
    push_track(out, track);
    out.push(b'}');
}

/// Appends a flow's whole life, and arrows from each of its stages to the next.
///
/// `id` must be the flow's alone. `stages` are the track and start of each stage's own
/// [event](event()), earliest first.
pub fn flow(out: &mut Vec<u8>, id: u64, whole: &Event<'_>, stages: &[(Track, u64)]) {
    let push_step = |out: &mut Vec<u8>, phase: &str, (track, at_ns)| {
        push_start(out, [whole.name], at_ns);
        out.extend(*b",\"cat\":\"flow\",\"id\":");
        push_integer(out, id);
        out.extend_from_slice(b",\"ph\":");
        out.extend_from_slice(phase.as_bytes());
        push_track(out, track);
    };
    push_step(out, "\"b\"", (whole.track, whole.start_ns));
    push_args(out, whole);
    out.push(b'}');
    push_step(out, "\"e\"", (whole.track, whole.end_ns()));
    out.push(b'}');
    if let [first, between @ .., last] = stages {
        let between = between.iter().map(|stage| ("\"t\"", stage));
        let steps = [("\"s\"", first)].into_iter().chain(between);
        for (phase, stage) in steps.chain([("\"f\",\"bp\":\"e\"", last)]) {
            push_step(out, phase, *stage);
            out.push(b'}');
        }
    }
}

/// Appends a point of a counter track, unless `value` is not finite, which JSON cannot say.
pub fn gauge(out: &mut Vec<u8>, track: Track, name: &str, at_ns: u64, value: f64) {
    if value.is_finite() {
        push_start(out, [name], at_ns);
        out.extend_from_slice(b",\"ph\":\"C\"");
        push_track(out, track);
        out.extend(format!(",\"args\":{{\"value\":{value:?}}}}}").bytes());
    }
}

/// Appends the sum of a name's outermost calls as clang does, on a thread of its own.
pub(crate) fn total(out: &mut Vec<u8>, track: Track, name: &str, calls: u64, total_ns: u64) {
    push_start(out, ["Total ", name], 0);
    out.extend_from_slice(b",\"ph\":\"X\",\"dur\":");
    push_microseconds(out, total_ns);
    push_track(out, track);
    let mean_ms = total_ns / calls.max(1) / 1_000_000;
    out.extend(format!(",\"args\":{{\"count\":{calls},\"avg ms\":{mean_ms}}}}}").bytes());
}

/// Ends a file, with the lines of the accumulate file of `totals` if there are any.
///
/// # Errors
///
/// Those of `out`.
pub fn close(out: &mut dyn Write, totals: Option<&Profile>) -> io::Result<()> {
    if let Some(profile) = totals {
        let mut buffer = b"\n],\"sigprofTotals\":[".to_vec();
        raw::for_each_line(profile, |line| {
            buffer.extend_from_slice(b"\n\"");
            push_text(&mut buffer, line);
            buffer.push(b'"');
            out.write_all(&buffer)?;
            buffer.splice(.., [b',']);
            Ok(())
        })?;
    }
    out.write_all(b"\n]}\n")
}

fn push_metadata(out: &mut Vec<u8>, kind: &str, track: Track, name: &str, overlaps: Option<u64>) {
    out.extend_from_slice(b"{\"name\":\"");
    push_text(out, kind);
    out.extend_from_slice(b"\",\"ph\":\"M\",\"ts\":0");
    push_track(out, track);
    out.extend_from_slice(b",\"args\":{\"name\":\"");
    push_text(out, name);
    out.push(b'"');
    if let Some(home_tid) = overlaps {
        out.extend_from_slice(b",\"overlaps\":");
        push_integer(out, home_tid);
    }
    out.extend_from_slice(b"}}");
}

#[inline]
fn push_start<const N: usize>(out: &mut Vec<u8>, name: [&str; N], at_ns: u64) {
    out.extend_from_slice(b",\n{\"name\":\"");
    name.iter().for_each(|piece| push_text(out, piece));
    out.extend_from_slice(b"\",\"ts\":");
    push_microseconds(out, at_ns);
}

#[inline]
fn push_track(out: &mut Vec<u8>, track: Track) {
    out.extend_from_slice(b",\"pid\":");
    push_integer(out, track.pid);
    out.extend_from_slice(b",\"tid\":");
    push_integer(out, track.tid);
}

#[inline]
fn push_args(out: &mut Vec<u8>, event: &Event<'_>) {
    out.extend_from_slice(b",\"args\":{");
    let mut push = |key: &str, text: Option<&str>| {
        if let Some(text) = text {
            out.extend_from_slice(key.as_bytes());
            push_text(out, text);
            out.extend_from_slice(b"\",");
        }
    };
    push(
        "\"shape\":\"",
        Some(event.shape).filter(|it| !it.is_empty()),
    );
    push(
        "\"detail\":\"",
        Some(event.detail).filter(|it| !it.is_empty()),
    );
    push("\"within\":\"", event.within);
    if let Some(&system) = event.system {
        push("\"system\":\"", Some(&raw::write_system(system)));
    }
    if let Some(budget_ns) = event.budget_ns {
        out.extend_from_slice(b"\"budget\":");
        push_microseconds(out, budget_ns);
        out.push(b',');
    }
    if let Some(flow) = event.flow {
        out.extend_from_slice(b"\"flow\":");
        push_integer(out, flow);
        out.push(b',');
    }
    if event.is_abandoned {
        out.extend_from_slice(b"\"abandoned\":true,");
    }
    for (metric, count) in event.counts.iter() {
        out.push(b'"');
        out.extend_from_slice(metric.key().as_bytes());
        out.extend_from_slice(b"\":");
        push_integer(out, count);
        out.push(b',');
    }
    if event.open {
        out.extend_from_slice(b"\"open\":true,");
    }
    out.pop_if(|last| *last == b',');
    out.push(b'}');
}
