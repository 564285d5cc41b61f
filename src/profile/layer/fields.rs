//! Turns the fields of a span into counts and a detail.

use std::collections::BTreeMap;
use std::fmt;
use std::mem;

use tracing_core::field::{Field, Visit};

use crate::model::Counts;
use crate::record::detail;

pub struct SpanFields {
    /// Recorded, and not yet given to a call.
    fresh: Counts,
    /// The highest values that have been given, since each was last set for an entry.
    given: Counts,
    /// Each of the other fields with its latest value, in order. `None` if no trace wants them.
    others: Option<BTreeMap<usize, String>>,
}

impl SpanFields {
    pub fn new(wants_detail: bool) -> Self {
        Self {
            fresh: Counts::default(),
            given: Counts::default(),
            others: wants_detail.then(BTreeMap::new),
        }
    }

    pub fn detail(&self) -> String {
        let fields = self.others.iter().flat_map(BTreeMap::values);
        Vec::from_iter(fields.map(String::as_str)).join(" ")
    }

    /// The counts of an entry. A future enters its span at every poll, but does its work once.
    pub fn take_for_entry(&mut self) -> Counts {
        (self.fresh.iter()).for_each(|(metric, count)| self.given.set(metric, count));
        mem::take(&mut self.fresh)
    }

    /// How far the values that came too late for an entry are above those already given.
    pub fn take_increase(&mut self) -> Counts {
        let mut increase = Counts::default();
        for (metric, count) in mem::take(&mut self.fresh).iter() {
            let given = self.given.get(metric);
            increase.set(metric, count.saturating_sub(given));
            self.given.set(metric, count.max(given));
        }
        increase
    }

    /// `count` is `None` for a number that cannot be one.
    fn record_number(&mut self, field: &Field, count: Option<u64>, value: &dyn fmt::Debug) {
        match Counts::metric_named(field.name().as_bytes()).zip(count) {
            Some((metric, count)) => self.fresh.set(metric, count),
            None => self.record_debug(field, value),
        }
    }
}

impl Visit for SpanFields {
    fn record_u64(&mut self, field: &Field, value: u64) {
        self.record_u128(field, value.into());
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.record_i128(field, value.into());
    }

    fn record_u128(&mut self, field: &Field, value: u128) {
        self.record_number(field, Some(value.try_into().unwrap_or(u64::MAX)), &value);
    }

    fn record_i128(&mut self, field: &Field, value: i128) {
        match value.try_into() {
            Ok(count) => self.record_u128(field, count),
            Err(_) => self.record_debug(field, &value),
        }
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.record_number(field, (value >= 0.0).then_some(value as u64), &value);
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if let Some(others) = &mut self.others
            && let Some(text) = detail::run_detail(|| format!("{field}={value:?}"))
        {
            others.insert(field.index(), text);
        }
    }
}
