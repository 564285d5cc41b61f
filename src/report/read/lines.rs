//! Splits a stream into numbered lines of bounded length.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use super::MAX_PIECE_MIB;
use super::fault::{Fault, Place, ReadResult};
use super::input::TextInput;

/// Text that was pasted from a web page or a mail has these for spaces.
pub const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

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
        let mut text = String::from_utf8_lossy(buffer.trim_ascii_end());
        if !text.is_ascii() && is_pasted(&text) {
            text = Cow::Owned(text.replace(NO_BREAK_SPACES, " ").trim_ascii_end().into());
        }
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

/// Whether a no-break space stands where no name can have one: at an end, or beside a separator.
fn is_pasted(line: &str) -> bool {
    line.match_indices(NO_BREAK_SPACES).any(|(at, space)| {
        let (before, after) = (&line[..at], &line[at + space.len()..]);
        let ends_key = |key: &str| key.starts_with('#') && !key.contains(':');
        let is_after_colon = (before.strip_suffix(':'))
            .is_some_and(|it| it.ends_with(char::is_whitespace) || ends_key(it));
        let is_before_colon =
            (after.strip_prefix(':')).is_some_and(|it| it.starts_with(char::is_whitespace));
        matches!(before, "" | "#" | "#|" | "#| #")
            || after.is_empty()
            || is_after_colon
            || is_before_colon
    })
}
