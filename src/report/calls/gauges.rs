//! Works out each gauge from its readings, where a file's totals will not do.

use std::collections::BTreeMap;

use sigprof_core::model::{Gauge, Header};

use super::{CallStream, Names, Reading, TextId};

/// Threads take turns in a file, so readings come a little out of order. So many wait to be sorted.
const MOST_WAITING: usize = 1 << 16;

#[derive(Debug, Default)]
pub(super) struct GaugeTally {
    gauges: BTreeMap<TextId, Followed>,
    /// The latest reading of each before the stretch of time that is kept.
    earlier: BTreeMap<TextId, Reading>,
}

#[derive(Debug, Default)]
struct Followed {
    gauge: Gauge,
    /// When its first and its last reading were taken.
    extent: Option<(u64, u64)>,
    waiting: Vec<(u64, f64)>,
}

impl CallStream<'_> {
    pub fn reading(&mut self, reading: Reading) {
        if reading.at < self.window.start {
            let latest = self.gauges.earlier.entry(reading.name).or_insert(reading);
            *latest = if latest.at > reading.at {
                *latest
            } else {
                reading
            };
        } else if self.window.contains(&reading.at) {
            self.listener.reading(&reading);
            // Calls that are picked say nothing of gauges.
            if self.accumulator.is_some() && self.excerpt.picks.is_none() {
                let followed = self.gauges.gauges.entry(reading.name).or_default();
                followed.waiting.push((reading.at, reading.value));
                if followed.waiting.len() == MOST_WAITING {
                    followed.settle(MOST_WAITING / 2, &Header::nested_at(self.ticks_per_second));
                }
            }
        }
    }

    /// A stretch of time begins with the value that was in force.
    pub(super) fn carry_readings_in(&mut self) {
        for reading in std::mem::take(&mut self.gauges.earlier).into_values() {
            self.reading(Reading {
                at: self.window.start,
                ..reading
            });
        }
    }
}

impl GaugeTally {
    /// Each last value stands until the tick `end`.
    pub fn finish(self, end: u64, ticks_per_second: u64, names: &Names) -> Vec<Gauge> {
        let header = Header::nested_at(ticks_per_second);
        let finish = |(name, mut followed): (TextId, Followed)| {
            followed.settle(followed.waiting.len(), &header);
            let (mut gauge, last) = (followed.gauge, followed.extent.map_or(end, |it| it.1));
            gauge.hold(gauge.last, header.duration(end.saturating_sub(last)));
            gauge.name = names[name].to_string();
            gauge
        };
        self.gauges.into_iter().map(finish).collect()
    }
}

impl Followed {
    /// Takes in the earliest `count` of the readings that wait.
    fn settle(&mut self, count: usize, header: &Header) {
        self.waiting.sort_by_key(|&(at, _)| at);
        for (at, value) in self.waiting.drain(..count) {
            let (first, last) = *self.extent.get_or_insert((at, at));
            let mut one = Gauge::default();
            (one.readings, one.sum, one.least, one.most) = (1, value, value, value);
            one.last = if at < last { self.gauge.last } else { value };
            one.hold(value, header.duration(first.saturating_sub(at)));
            one.hold(self.gauge.last, header.duration(at.saturating_sub(last)));
            self.gauge.add(&one);
            self.extent = Some((first.min(at), last.max(at)));
        }
    }
}
