//! Writes Chrome trace-event JSON, one event at a time, into a buffer that the caller empties.
//!
//! A file is [`open`], any events, then [`close`]. It is written by hand because serde_json
//! spends most of its time on keys and floats that are known here to be constants and integers.

use std::io::{self, Write};

use super::raw;
use crate::Profile;

/// Where an event ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Track {
    /// The process id.
    pub pid: u64,
    /// The thread id.
    pub tid: u64,
}

/// One call, or one instant. Empty text and a zero count are left out of the file.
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
    /// Arithmetic operations.
    pub ops: u64,
    /// When it began.
    pub start_ns: u64,
    /// How long it took; `None` for an instant.
    pub duration_ns: Option<u64>,
    /// Whether it had not ended when it was written.
    pub open: bool,
}

/// Begins a file with the name of its first process, so that every later event follows a comma.
pub fn open(out: &mut Vec<u8>, pid: u64, process: &str) {
    out.extend_from_slice(b"{\"sigprof\":1,\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    push_metadata(out, "process_name", Track { pid, tid: 0 }, process);
}

/// Names a further process.
pub fn process_name(out: &mut Vec<u8>, pid: u64, name: &str) {
    out.extend_from_slice(b",\n");
    push_metadata(out, "process_name", Track { pid, tid: 0 }, name);
}

/// Names a thread.
pub fn thread_name(out: &mut Vec<u8>, track: Track, name: &str) {
    out.extend_from_slice(b",\n");
    push_metadata(out, "thread_name", track, name);
}

/// Appends an event. As in clang's files, a call must come after those inside it.
pub fn event(out: &mut Vec<u8>, event: &Event<'_>) {
    out.extend_from_slice(b",\n{\"name\":\"");
    push_text(out, event.name);
    out.extend_from_slice(b"\",\"ts\":");
    push_microseconds(out, event.start_ns);
    if let Some(duration) = event.duration_ns {
        out.extend_from_slice(b",\"ph\":\"X\",\"dur\":");
        push_microseconds(out, duration);
    } else {
        out.extend_from_slice(b",\"ph\":\"i\",\"s\":\"t\"");
    }
    push_track(out, event.track);
    push_args(out, event);
    out.push(b'}');
}

/// Appends the sum of a name's outermost calls as clang does, on a thread of its own.
pub fn total(out: &mut Vec<u8>, track: Track, name: &str, calls: u64, total_ns: u64) {
    out.extend_from_slice(b",\n{\"name\":\"Total ");
    push_text(out, name);
    out.extend_from_slice(b"\",\"ts\":0,\"ph\":\"X\",\"dur\":");
    push_microseconds(out, total_ns);
    push_track(out, track);
    out.extend_from_slice(b",\"args\":{\"count\":");
    push_integer(out, calls);
    out.extend_from_slice(b",\"avg ms\":");
    push_integer(out, total_ns / calls.max(1) / 1_000_000);
    out.extend_from_slice(b"}}");
}

/// Ends a file, with the lines of the accumulate file of `totals` if there are any.
pub fn close(out: &mut dyn Write, totals: Option<&Profile>) -> io::Result<()> {
    if let Some(tree) = totals {
        let mut buffer = b"\n],\"sigprofTotals\":[".to_vec();
        raw::for_each_line(tree, |line| {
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

fn push_metadata(out: &mut Vec<u8>, kind: &str, track: Track, name: &str) {
    out.extend_from_slice(b"{\"name\":\"");
    push_text(out, kind);
    out.extend_from_slice(b"\",\"ph\":\"M\",\"ts\":0");
    push_track(out, track);
    out.extend_from_slice(b",\"args\":{\"name\":\"");
    push_text(out, name);
    out.extend_from_slice(b"\"}}");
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
    if !event.shape.is_empty() {
        out.extend_from_slice(b"\"shape\":\"");
        push_text(out, event.shape);
        out.extend_from_slice(b"\",");
    }
    if !event.detail.is_empty() {
        out.extend_from_slice(b"\"detail\":\"");
        push_text(out, event.detail);
        out.extend_from_slice(b"\",");
    }
    if event.ops > 0 {
        out.extend_from_slice(b"\"ops\":");
        push_integer(out, event.ops);
        out.push(b',');
    }
    if event.open {
        out.extend_from_slice(b"\"open\":true,");
    }
    out.pop_if(|last| *last == b',');
    out.push(b'}');
}

#[inline]
fn push_integer(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

#[inline]
fn push_microseconds(out: &mut Vec<u8>, nanoseconds: u64) {
    push_integer(out, nanoseconds / 1000);
    let fraction = (nanoseconds % 1000) as u32;
    let digit = |place: u32| b'0' + (fraction / place % 10) as u8;
    out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1)]);
}

/// Appends the inside of a JSON string.
#[inline]
fn push_text(out: &mut Vec<u8>, text: &str) {
    let needs_escape = |byte: u8| byte < 0x20 || byte == b'"' || byte == b'\\';
    if !text.bytes().any(needs_escape) {
        return out.extend_from_slice(text.as_bytes());
    }
    for byte in text.bytes() {
        match byte {
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            ..0x20 => out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
            _ => out.push(byte),
        }
    }
}
