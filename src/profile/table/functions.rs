//! The made-up lines that name the functions inside a row's self time.

use super::{Caption, Tone, text};
use crate::Profile;
use crate::model::samples::{Function, Samples};

/// A function with less of the run, or fewer samples, gets no line.
const LEAST_SHARE: f64 = 0.01;
const LEAST_SAMPLES: u64 = 3;

/// In one row.
const MOST_NAMED: usize = 8;

/// The functions of `samples`, busiest first, each with its part of `self_ticks`.
///
/// That is the processor time that its samples stand for, so a wait is put down to no function.
/// Where by chance they stand for more than there was, they are all cut to fit.
#[must_use]
pub fn parts_of<'a>(
    samples: &'a Samples,
    self_ticks: u64,
    profile: &Profile,
) -> Vec<(Function<'a>, u64)> {
    let ticks = |time| u128::from(profile.header.ticks_in(time));
    let all = ticks(samples.sum().time).max(self_ticks.into()).max(1);
    let part = |it: Function<'a>| {
        (
            it,
            (ticks(it.hits.time) * u128::from(self_ticks) / all) as u64,
        )
    };
    samples.functions().into_iter().map(part).collect()
}

/// Those that are worth a line of the tree.
pub(super) fn top<'a>(
    samples: &'a Samples,
    [self_ticks, whole_ticks]: [u64; 2],
    profile: &Profile,
) -> Vec<(Function<'a>, u64)> {
    let share = |ticks| ticks as f64 / whole_ticks.max(1) as f64;
    let mut parts = parts_of(samples, self_ticks, profile);
    parts.retain(|(it, ticks)| it.hits.count >= LEAST_SAMPLES && share(*ticks) >= LEAST_SHARE);
    parts.truncate(MOST_NAMED);
    parts
}

/// Such as `agc  rx.c:52 [310 samples]`.
impl From<Function<'_>> for Caption {
    fn from(Function { site, hits }: Function<'_>) -> Self {
        let file = site.file.rsplit('/').next().unwrap_or_default();
        let mut caption = Self {
            remark: match site.line {
                _ if site.function.is_empty() => String::new(),
                Some(line) => format!("{file}:{line}"),
                None => site.library_name().into(),
            },
            tone: Tone::Sampled,
            ..Self::named(site.name())
        };
        let plural = if hits.count == 1 { "" } else { "s" };
        caption.add_remark(&format!("[{} sample{plural}]", text::count(hits.count)));
        caption
    }
}
