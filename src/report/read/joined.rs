//! Reads a text that holds any number of profiles, in lines or in JSON, among other lines.

use std::io::{self, Read};

use super::fault::{Fault, Kind, Place, ReadResult};
use super::input::{TextInput, decoded};
use super::lines::for_each_line;
use super::text::{self, NO_TIMES, TextProfiles};
use super::{EXPECTED, Evidence, Reader, Start, chrome};
use crate::Options;
use crate::calls::CallStream;

/// How far into a line, and those after it, to look for the signs of a trace.
pub const LOOK_AHEAD: usize = 4096;

/// A text of sigprof or VSIPL++. A profile can follow any amount of a program's own output.
pub(super) struct Lines;

/// A text that begins with trace-event JSON.
pub(super) struct Json;

impl Reader for Lines {
    fn recognise(&self, start: &Start<'_>) -> Option<Evidence> {
        let is_text = !start.text.is_empty() && !start.text.contains(&0);
        (is_text || text::has_header(start.text)).then_some(Evidence::Possible)
    }

    fn read(
        &self,
        bytes: &mut dyn Read,
        _: &Start<'_>,
        _: &Options,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        read(&mut TextInput::new(&mut decoded(bytes)), stream)
    }
}

impl Reader for Json {
    fn recognise(&self, Start { text, .. }: &Start<'_>) -> Option<Evidence> {
        (chrome::recognises(text) && !text::has_header(text)).then_some(Evidence::Syntax)
    }

    fn read(
        &self,
        bytes: &mut dyn Read,
        _: &Start<'_>,
        _: &Options,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        read_from_json(&mut TextInput::new(&mut decoded(bytes)), stream)
    }
}

pub fn read(input: &mut TextInput<'_>, stream: &mut CallStream<'_>) -> ReadResult<()> {
    let runs_before = stream.runs.len();
    let mut text = TextProfiles::default();
    read_lines(&mut text, input, stream)?;
    if is_at_trace(input)? {
        return read_from_json(input, stream);
    }
    match (stream.runs.len() > runs_before, text.has_log) {
        (true, _) => Ok(()),
        (false, true) => Err(Fault::new(Kind::Foreign, NO_TIMES)),
        (false, false) => {
            Err(Fault::new(Kind::Foreign, format!("not a profile: {EXPECTED}")).at(Place::Line(1)))
        }
    }
}

/// The same for a text that begins with JSON.
fn read_from_json(input: &mut TextInput<'_>, stream: &mut CallStream<'_>) -> ReadResult<()> {
    chrome::read(input, stream)?;
    let mut first_left_out = None;
    while input.skip_blank()? {
        let (runs_before, line) = (stream.runs.len(), input.lines_read + 1);
        // Straight after a trace, any JSON is likely to be another, whatever its first key.
        let is_trace = is_at_trace(input)?;
        let is_json = is_trace || chrome::recognises(input.peek(LOOK_AHEAD)?);
        match is_json.then(|| chrome::read(input, stream)) {
            Some(Err(fault)) if is_trace => return Err(fault),
            Some(Ok(())) => continue,
            _ => read_lines(&mut TextProfiles::default(), input, stream)?,
        }
        if is_json || stream.runs.len() == runs_before {
            first_left_out.get_or_insert(line);
        }
    }
    if let Some(line) = first_left_out {
        (stream.warnings).say_at(line, "text after the end of the JSON is left out");
    }
    Ok(())
}

/// Whether `start` is that of a profile in lines or in JSON.
pub fn begins_profile(start: &[u8]) -> bool {
    text::begins_profile(start) || chrome::begins_trace(&start[..start.len().min(LOOK_AHEAD)])
}

/// Reads up to the next JSON trace.
fn read_lines(
    text: &mut TextProfiles,
    input: &mut TextInput<'_>,
    stream: &mut CallStream<'_>,
) -> ReadResult<()> {
    for_each_line(input, is_at_trace, |line| text.read_line(line, stream))?;
    text.finish(stream)
}

fn is_at_trace(input: &mut TextInput<'_>) -> io::Result<bool> {
    let start = input.peek(LOOK_AHEAD)?;
    Ok(chrome::begins_trace(&start[..start.len().min(LOOK_AHEAD)]))
}
