//! Undoes the overlaps that come from a tracer rounding `ts` and `dur` apart.

use super::spans::Span;

/// The coarsest clock that is looked for, in nanoseconds.
const MILLISECOND: i64 = 1_000_000;
const MICROSECOND: i64 = 1000;

/// With fewer spans, times that are all whole milliseconds may just be round numbers.
const FEWEST_SPANS_OF_COARSE_CLOCK: usize = 50;

/// The step between the times that a file can hold, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Resolution {
    /// The greatest power of ten that divides every `ts`, and the same for `dur`.
    steps: [i64; 2],
    spans: usize,
}

impl Default for Resolution {
    fn default() -> Self {
        Self {
            steps: [MILLISECOND; 2],
            spans: 0,
        }
    }
}

impl Resolution {
    #[inline]
    pub fn see(&mut self, span: &Span) {
        self.spans += 1;
        for (step, time) in (self.steps.iter_mut()).zip([span.start, span.end - span.start]) {
            // A constant divisor is far quicker, and the usual one.
            let is_usual = *step == MICROSECOND && time % MICROSECOND == 0;
            while !is_usual && *step > 1 && time % *step != 0 {
                *step /= 10;
            }
        }
    }

    /// How far rounding can move an end, if times are near `origin` and were doubles once.
    pub fn error(self, origin: i128) -> i64 {
        let microseconds = origin.unsigned_abs() as f64 / 1e3;
        let double_step = (microseconds.next_up() - microseconds) * 1e3;
        let [finer, coarser] = [i64::min, i64::max].map(|pick| pick(self.steps[0], self.steps[1]));
        let coarse_clock = (self.spans >= FEWEST_SPANS_OF_COARSE_CLOCK).then_some(finer);
        coarser.min(MICROSECOND).max(coarse_clock.unwrap_or(0))
            + (2.0 * double_step.min(1e3)) as i64
    }
}

/// Shortens a span that passes its parent's end or its neighbour's start by no more than `error`.
pub fn trim(track: &mut [Span], error: i64) {
    let mut open: Vec<usize> = Vec::new();
    for at in 0..track.len() {
        let Span { start, end, .. } = track[at];
        while let Some(&around) = open.last() {
            let (inside, outside) = (track[around].end - start, end - track[around].end);
            if inside <= 0 || (inside <= error && inside <= outside) {
                track[around].end = track[around].end.min(start);
                open.pop();
                continue;
            }
            if (1..=error).contains(&outside) {
                track[at].end = track[around].end;
            }
            break;
        }
        open.push(at);
    }
}
