//! Splits a stream into numbered lines of bounded length.

use std::io::{self, BufRead, Read};

use super::MAX_PIECE_MIB;
use super::fault::{Fault, Place, ReadResult};
use super::input::TextInput;

#[derive(Clone, Copy, Debug)]
pub struct TextLine<'a> {
    /// Without white space at its end.
    pub text: &'a str,
    pub number: u64,
    /// False if the file ends in this line.
    pub is_whole: bool,
}

/// Calls `visit` for each line that is not blank, and gives its faults the line's number.
///
/// It stops before a line at which `stops` holds.
pub fn for_each_line(
    input: &mut TextInput<'_>,
    stops: impl Fn(&mut TextInput<'_>) -> io::Result<bool>,
    mut visit: impl FnMut(TextLine<'_>) -> ReadResult<()>,
) -> ReadResult<()> {
    let limit = MAX_PIECE_MIB << 20;
    let mut buffer = Vec::new();
    while !stops(input)? {
        buffer.clear();
        let length = input
            .take(limit as u64 + 1)
            .read_until(b'\n', &mut buffer)?;
        if length == 0 {
            break;
        }
        input.lines_read += 1;
        let number = input.lines_read;
        if length > limit {
            let cause = format!("the line is longer than the limit of {MAX_PIECE_MIB} MiB");
            return Err(Fault::unusable(cause).at(Place::Line(number)));
        }
        let text = String::from_utf8_lossy(buffer.trim_ascii_end());
        let line = TextLine {
            text: &text,
            number,
            is_whole: buffer.ends_with(b"\n"),
        };
        if !text.is_empty() {
            visit(line).map_err(|fault| fault.at(Place::Line(number)))?;
        }
    }
    Ok(())
}
