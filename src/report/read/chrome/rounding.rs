//! Undoes the overlaps that come from a tracer rounding `ts` and `dur` apart.

use super::spans::Span;

/// The step between the times that a file can hold, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Resolution {
    /// Of `ts` and of `dur`: a microsecond if none has a fraction, and so on.
    steps: [i64; 2],
}

impl Default for Resolution {
    fn default() -> Self {
        Self { steps: [1000; 2] }
    }
}

impl Resolution {
    #[inline]
    pub fn see(&mut self, span: &Span) {
        for (step, time) in self
            .steps
            .iter_mut()
            .zip([span.start, span.end - span.start])
        {
            while *step > 1 && time % 1000 != 0 && time % *step != 0 {
                *step /= 10;
            }
        }
    }

    /// How far rounding can move an end, if times are near `origin` and were doubles once.
    pub fn error(self, origin: i128) -> i64 {
        let microseconds = origin.unsigned_abs() as f64 / 1e3;
        let double_step = (microseconds.next_up() - microseconds) * 1e3;
        self.steps[0].max(self.steps[1]) + (2.0 * double_step.min(1e3)) as i64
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
