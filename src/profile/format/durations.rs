//! Spells a histogram as text, such as `25.06*980 31.02 1004000*2`.
//!
//! Each word is a time in nanoseconds, and the number of calls if that is not one.

use std::fmt::Write;

use super::raw::push_rounded;
use crate::model::Histogram;

pub fn write(durations: &Histogram) -> String {
    let mut field = String::new();
    for (seconds, calls) in durations.buckets() {
        // Four digits are enough to find the same bucket again.
        push_rounded(&mut field, seconds * 1e9, 4);
        if calls > 1 {
            let _ = write!(field, "*{calls}");
        }
        field.push(' ');
    }
    field.pop();
    field
}

/// `None` if `field` is malformed.
pub fn read(field: &str) -> Option<Histogram> {
    let mut durations = Histogram::default();
    for bucket in field.split_ascii_whitespace() {
        let (nanoseconds, calls) = bucket.split_once('*').unwrap_or((bucket, "1"));
        // No clock counts past 2⁶⁴ seconds or finer than 2⁻⁶⁴, which bounds the buckets of a row.
        let is_possible = |&time: &f64| time == 0.0 || (1e-11..1e29).contains(&time);
        let nanoseconds = nanoseconds.parse().ok().filter(is_possible)?;
        durations.record(nanoseconds / 1e9, calls.parse().ok()?);
    }
    Some(durations)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bucket_survives_being_written() {
        let mut durations = Histogram::default();
        let seconds = std::iter::successors(Some(1e-10), |seconds| Some(seconds * 1.002));
        for (seconds, calls) in seconds.take_while(|&it| it < 1e5).chain([0.0]).zip(1..) {
            durations.record(seconds, calls % 3);
        }
        assert_eq!(read(&write(&durations)), Some(durations));
    }
}
