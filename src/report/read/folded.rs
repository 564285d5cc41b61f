//! Reads folded stacks: `outer;inner COUNT` on each line.

use std::io::Read;
use std::time::Duration;

use foldhash::HashSet;
use sigprof_core::Profile;
use sigprof_core::internal::format::escape;
use sigprof_core::model::Header;

use super::fault::{Fault, Kind, ReadResult};
use super::input::{TextInput, decoded};
use super::lines::{NO_BREAK_SPACES, for_each_line};
use super::{Evidence, Provenance, Reader, Start, joined};
use crate::Options;
use crate::calls::{CallStream, NANOSECONDS_PER_SECOND, Names, ProfileBuilder, TextId};

/// A zero-width space, which follows a name such as `Fft 1024`. Flame graph tools take a line that
/// ends in two numbers for a comparison of two profiles.
pub const NUMBER_GUARD: char = '\u{200b}';

/// The row for samples that a profiler could not unwind.
const NO_STACK: &str = "(no stack)";

/// Counts are summed in these parts of one, so that fractions are kept.
const PARTS: u128 = 1_000_000_000;

/// Samples leave some stack with a few. Where all have this many, the counts are something else.
const TOO_MANY_SAMPLES: u128 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum CountColumns {
    One,
    /// Before and after a change, as `difffolded.pl` writes them.
    Two,
}

pub(super) struct Folded;

impl Reader for Folded {
    fn recognise(&self, start: &Start<'_>) -> Option<Evidence> {
        (count_columns(start).filter(|_| !start.text.contains(&0))).map(|_| Evidence::Pattern)
    }

    fn read(
        &self,
        bytes: &mut dyn Read,
        start: &Start<'_>,
        options: &Options,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        let columns = count_columns(start).unwrap_or(CountColumns::One);
        read(
            &mut TextInput::new(&mut decoded(bytes)),
            columns,
            options.period,
            stream,
        )
    }
}

/// The format has no header, so the lines at the start of the file must fit it.
fn count_columns(file: &Start<'_>) -> Option<CountColumns> {
    let start = file.text;
    let mut line_starts =
        std::iter::once(0).chain(memchr::memchr_iter(b'\n', start).map(|at| at + 1));
    let next_profile = line_starts.find(|&at| joined::begins_profile(&start[at..]));
    let start = &start[..next_profile.unwrap_or(start.len())];
    let is_whole = file.is_whole || next_profile.is_some();
    let end = memchr::memrchr(b'\n', start).filter(|_| !is_whole);
    let text = String::from_utf8_lossy(&start[..end.unwrap_or(start.len())]);
    let is_named = file.provenance == Provenance::Named;
    if !is_whole && end.is_none() {
        return (is_named && text.contains(';')).then_some(CountColumns::One);
    }
    let lines = text.lines().map(str::trim);
    let lines = Vec::from_iter(lines.filter(|line| !line.is_empty() && !is_comment(line)));
    let stacks = Vec::from_iter(lines.iter().filter_map(|line| Some(split(line)?.0)));
    let deep_stacks = stacks.iter().filter(|stack| stack.contains(';')).count();
    let fits = if stacks.len() == lines.len() {
        deep_stacks > 0 || (is_named && stacks.iter().any(|stack| !stack.is_empty()))
    } else {
        // Reading it then names the line that does not fit.
        is_named && next_profile.is_none() && deep_stacks * 2 > lines.len()
    };
    // A comparison has each stack once, unlike a file of names such as `frame 1` and `frame 2`.
    let mut seen = HashSet::default();
    let has_two =
        |stack: &&str| split(stack).is_some_and(|(stack, _)| seen.insert(stack.to_owned()));
    fits.then(|| match stacks.iter().all(has_two) {
        true => CountColumns::Two,
        false => CountColumns::One,
    })
}

/// A `#` alone makes no comment, since XRay's functions are named `#1` and so on.
fn is_comment(line: &str) -> bool {
    let is_setting = |(key, _): (&str, _)| key.ends_with([':', '=']) && !key.contains(';');
    line.starts_with("# ") || (line.starts_with('#') && split(line).is_none_or(is_setting))
}

/// The stack, and the count in [`PARTS`].
fn split(line: &str) -> Option<(&str, u128)> {
    let is_space = |it| it == ' ' || it == '\t' || NO_BREAK_SPACES.contains(&it);
    let (stack, count) = line.rsplit_once(is_space).unwrap_or(("", line));
    let parts = count.parse::<u64>().map(|whole| u128::from(whole) * PARTS);
    let parts = parts.ok().or_else(|| {
        let count = count
            .parse::<f64>()
            .ok()
            .filter(|it| (0.0..1e19).contains(it))?;
        Some((count * PARTS as f64).round() as u128)
    })?;
    (!stack.contains('\r')).then_some((stack.trim(), parts))
}

fn read(
    input: &mut TextInput<'_>,
    columns: CountColumns,
    period: Option<Duration>,
    stream: &mut CallStream<'_>,
) -> ReadResult<()> {
    let mut rows = ProfileBuilder::default();
    let mut self_times = Vec::<u128>::new();
    let nanoseconds = period.map_or(1, |period| period.as_nanos());
    let result = for_each_line(
        input,
        |input| Ok(joined::begins_profile(input.peek(joined::LOOK_AHEAD)?)),
        |line| {
            let text = line.text.trim_start_matches([' ', '\t', '\u{feff}']);
            if text.is_empty() || is_comment(text) {
                return Ok(());
            }
            let (mut stack, count) =
                split(text).ok_or_else(|| Fault::unusable("expected a stack and a number"))?;
            if columns == CountColumns::Two {
                stack = split(stack).map_or(stack, |(stack, _before)| stack);
            }
            CallStream::check_depth(memchr::memchr_iter(b';', stack.as_bytes()).count() + 1)?;
            let frames = stack.split(';').map(str::trim).filter(|it| !it.is_empty());
            let innermost = frames.fold(None, |parent, frame| {
                let frame = frame.strip_suffix(NUMBER_GUARD).unwrap_or(frame);
                let name = escape::unescape(frame).unwrap_or_else(|| frame.into());
                Some(rows.child(parent, stream.names.intern(&name)))
            });
            let row = innermost.unwrap_or_else(|| rows.child(None, stream.names.intern(NO_STACK)));
            self_times.resize(rows.len(), 0);
            self_times[row] = self_times[row].saturating_add(count.saturating_mul(nanoseconds));
            Ok(())
        },
    );
    let has_more = result.is_err() || !input.peek(1)?.is_empty();
    if has_more && (0..rows.len()).all(|row| rows.parent(row).is_none()) {
        // Lines such as `pulse 17` were the program's own output, if a profile follows them.
        return match (joined::read(input, stream), result) {
            (Err(fault), Err(first)) if fault.kind() == Kind::Foreign => Err(first),
            (result, _) => result,
        };
    }
    result?;
    if columns == CountColumns::Two {
        (stream.warnings).say("each stack has two counts, as in a comparison; showing the second");
    }
    if period.is_none() {
        stream.warnings.say(
            "folded stacks have no call counts and no unit; read as nanoseconds \
             (if they are samples, give their period)",
        );
    }
    let least = self_times.iter().filter(|&&time| time > 0).min();
    let least = least.map_or(0, |time| time / nanoseconds.max(1) / PARTS);
    if period.is_some() && least >= TOO_MANY_SAMPLES {
        stream.warnings.say(format_args!(
            "the least count is {least}, so these may be no samples; perf's stack collapsers add \
             up periods, which for `-e cpu-clock` are nanoseconds already"
        ));
    }
    let profile = into_profile(rows, self_times, &stream.names);
    stream.run_of_totals(profile)?;
    if has_more {
        joined::read(input, stream)
    } else {
        Ok(())
    }
}

fn into_profile(mut rows: ProfileBuilder<TextId>, self_times: Vec<u128>, names: &Names) -> Profile {
    let tick = tick_for(&self_times);
    for (row, time) in self_times.into_iter().enumerate() {
        let ticks = time.saturating_add(tick / 2) / tick;
        rows[row].self_ticks = ticks.try_into().unwrap_or(u64::MAX);
    }
    rows.derive_totals(|_, _| true);
    let header = Header::nested_at(NANOSECONDS_PER_SECOND * (PARTS / tick) as u64);
    rows.finish(header, |&name| names.label(name.into()))
}

/// A nanosecond in [`PARTS`], or less where rounding to that would show in the rows' shares.
fn tick_for(times: &[u128]) -> u128 {
    let sum = times
        .iter()
        .fold(0_u128, |sum, &time| sum.saturating_add(time));
    let will_do = |&tick: &u128| sum / tick >= PARTS || times.iter().all(|time| time % tick == 0);
    [PARTS, 1_000_000, 1_000]
        .into_iter()
        .find(will_do)
        .unwrap_or(1)
}
