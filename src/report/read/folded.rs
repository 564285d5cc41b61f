//! Reads folded stacks: `outer;inner NANOSECONDS` on each line.

use sigprof_core::format::escape;
use sigprof_core::model::Header;

use super::Source;
use super::fault::{Fault, Result};
use super::lines::for_each_line;
use crate::calls::{CallStream, NANOSECONDS_PER_SECOND, ProfileBuilder};

/// A zero-width space, which follows a name such as `Fft 1024`. Flame graph tools take a line that
/// ends in two numbers for a comparison of two profiles.
pub const NUMBER_GUARD: char = '\u{200b}';

/// The format has no header, so every line must fit it, and one must have a stack of two.
pub fn recognises(start: &[u8]) -> bool {
    let whole_lines = memchr::memrchr(b'\n', start).filter(|_| start.len() > super::CHUNK / 2);
    let text = String::from_utf8_lossy(&start[..whole_lines.unwrap_or(start.len())]);
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    text.contains(';') && lines.all(|line| split(line).is_some())
}

fn split(line: &str) -> Option<(&str, u64)> {
    let (stack, weight) = line.rsplit_once(' ')?;
    (!stack.contains('\r')).then_some((stack.trim(), weight.parse().ok()?))
}

pub fn read(source: Source<'_>, stream: &mut CallStream<'_>) -> Result<()> {
    stream.check_totals_will_do()?;
    let mut rows = ProfileBuilder::default();
    for_each_line(source.bytes, |line| {
        let (stack, weight) =
            split(line.text).ok_or_else(|| Fault::unusable("expected a stack and a number"))?;
        CallStream::check_depth(stack.split(';').count())?;
        let innermost = stack.split(';').fold(None, |parent, frame| {
            let frame = frame.strip_suffix(NUMBER_GUARD).unwrap_or(frame);
            let name = escape::unescape(frame).unwrap_or_else(|| frame.into());
            Some(rows.child(parent, stream.names.intern(&name)))
        });
        if let Some(row) = innermost {
            rows[row].self_ticks = rows[row].self_ticks.saturating_add(weight);
        }
        Ok(())
    })?;
    (stream.warnings).say("folded stacks have no call counts and no unit; read as nanoseconds");
    rows.derive_totals(|_, _| true);
    let header = Header::nested_at(NANOSECONDS_PER_SECOND);
    let profile = rows.finish(header, |&name| stream.names.label(name.into()));
    Ok(stream.run_of_totals(profile)?)
}
