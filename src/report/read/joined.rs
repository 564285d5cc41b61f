//! Reads a text that holds any number of profiles, in lines or in JSON, among other lines.

use std::io;

use super::fault::{Fault, Kind, Place, ReadResult};
use super::input::TextInput;
use super::lines::for_each_line;
use super::text::{NO_TIMES, TextProfiles};
use super::{EXPECTED, chrome};
use crate::calls::CallStream;

/// How far into a line, and those after it, to look for the signs of a trace.
const LOOK_AHEAD: usize = 4096;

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
pub fn read_from_json(input: &mut TextInput<'_>, stream: &mut CallStream<'_>) -> ReadResult<()> {
    chrome::read(input, stream)?;
    while input.skip_blank()? {
        let (runs_before, line) = (stream.runs.len(), input.lines_read + 1);
        let has_left_out = if chrome::recognises(input.peek(LOOK_AHEAD)?) {
            match chrome::read(input, stream) {
                Err(fault) if fault.kind() == Kind::Unusable => return Err(fault),
                result => result.is_err(),
            }
        } else {
            read_lines(&mut TextProfiles::default(), input, stream)?;
            stream.runs.len() == runs_before
        };
        if has_left_out {
            (stream.warnings).say_at(line, "text after the end of the JSON is left out");
        }
    }
    Ok(())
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
