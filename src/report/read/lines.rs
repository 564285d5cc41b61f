//! Splits a stream into numbered lines of bounded length.

use std::io::{BufRead, Read};

use super::MAX_PIECE_MIB;
use super::fault::{Fault, Place, Result};

#[derive(Clone, Copy, Debug)]
pub struct TextLine<'a> {
    /// Without white space at its end.
    pub text: &'a str,
    pub number: u64,
    /// False if the file ends in this line.
    pub is_whole: bool,
}

/// Calls `visit` for each line that is not blank, and gives its faults the line's number.
pub fn for_each_line(
    bytes: &mut dyn BufRead,
    mut visit: impl FnMut(TextLine<'_>) -> Result<()>,
) -> Result<()> {
    let limit = MAX_PIECE_MIB << 20;
    let mut buffer = Vec::new();
    for number in 1.. {
        buffer.clear();
        let length = bytes
            .take(limit as u64 + 1)
            .read_until(b'\n', &mut buffer)?;
        if length == 0 {
            break;
        }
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
