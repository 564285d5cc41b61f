//! Tells whether slow calls have become more common, by counting them.

use super::noise::{self, RunFigures};
use super::reading::{RunReading, usual_call};

/// The parts of the distribution that are looked at.
const FRACTIONS: [f64; 3] = [0.75, 0.9, 0.99];

/// A call is slow if it is this much beyond what the baseline had at such a fraction.
const BEYOND: f64 = 1.25;

/// The standard deviations that a count must rise by: 6 calls against none.
const CLEAR_DEVIATIONS: f64 = 2.33;

/// So many calls of a kind, and so many in all.
pub type Tally = [u64; 2];

/// Whether the new runs have clearly more calls that are long beside their own usual call.
/// Measuring against the usual call leaves out how slow the machine was.
pub fn has_grown(sides: [&[RunReading<'_>]; 2]) -> bool {
    let [Some(old), Some(new)] = sides.map(|side| {
        let durations = side.iter().map(|reading| reading.durations);
        (durations.map(|it| Some((it?, usual_call(it?))))).collect::<Option<Vec<_>>>()
    }) else {
        return false;
    };
    FRACTIONS.into_iter().any(|fraction| {
        let reaches = old
            .iter()
            .filter_map(|(it, usual)| Some(it.percentile(fraction)? / usual));
        let reach = reaches.fold(1.0, f64::max) * BEYOND;
        is_more_common([&old, &new].map(|side| {
            Vec::from_iter(side.iter().map(|(durations, usual)| {
                let slow = durations
                    .buckets()
                    .filter(|&(seconds, _)| seconds > reach * usual);
                let slow = slow.fold(0, |sum, (_, calls)| calls.saturating_add(sum));
                [slow, durations.calls()]
            }))
        }))
    })
}

/// Whether a kind of call is clearly more common on the second side: in its runs one by one, and
/// in all of them together by more than chance would give.
pub fn is_more_common(sides: [Vec<Tally>; 2]) -> bool {
    let share = |&[some, all]: &Tally| some as f64 / all.max(1) as f64;
    let [old, new] = sides
        .each_ref()
        .map(|side| RunFigures::new(side.iter().map(share)));
    let sum = |side: &[Tally], at: usize| side.iter().map(|it| it[at] as f64).sum::<f64>();
    let [[old_some, old_all], [new_some, new_all]] =
        sides.each_ref().map(|side| [sum(side, 0), sum(side, 1)]);
    // If nothing had changed, each such call would be on the new side with this chance.
    let (chance, some) = (new_all / (old_all + new_all), old_some + new_some);
    let deviation = (some * chance * (1.0 - chance)).sqrt();
    new.median() - old.median() > noise::margin(&old, &new).unwrap_or(0.0)
        && new_some - some * chance > CLEAR_DEVIATIONS * deviation
}
