//! Reads folded stacks: `outer;inner NANOSECONDS` on each line.

use sigprof_core::__private::{Header, escape};

use super::Source;
use super::fault::{Fault, Result};
use super::lines::for_each_line;
use crate::calls::{Feed, NANOSECONDS_PER_SECOND, Rows};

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

pub fn read(source: Source<'_>, feed: &mut Feed<'_>) -> Result<()> {
    if feed.needs.refuses_totals_alone() {
        return Err(Fault::totals_only());
    }
    let mut rows = Rows::default();
    for_each_line(source.bytes, |line| {
        let (stack, weight) =
            split(line.text).ok_or_else(|| Fault::unusable("expected a stack and a number"))?;
        let mut row = None;
        let mut frames = stack.split(';').peekable();
        while let Some(frame) = frames.next() {
            let frame = frame.strip_suffix(NUMBER_GUARD).unwrap_or(frame);
            let name = escape::unescape(frame).unwrap_or_else(|| frame.into());
            let id = rows.child(row, feed.names.intern(&name).into());
            row = Some(id);
            let totals = &mut rows[id].totals;
            totals.ticks = totals.ticks.saturating_add(weight);
            if frames.peek().is_none() {
                totals.self_ticks = totals.self_ticks.saturating_add(weight);
            }
        }
        Ok(())
    })?;
    (feed.warnings).say("folded stacks have no call counts and no unit; read as nanoseconds");
    feed.begin_run(NANOSECONDS_PER_SECOND);
    feed.totals(&rows)?;
    feed.end_run(Header {
        nested: true,
        ticks_per_second: NANOSECONDS_PER_SECOND,
        ..Header::default()
    });
    Ok(())
}
