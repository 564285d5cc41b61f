//! The lines of an accumulate file that hold durations, incidents, samples, gauges and threads.
//!
//! They begin with `#`, so a reader that does not know them passes over them. Times are nanoseconds.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use super::escape::{self, ABSENT};
use super::samples::{self, Sampled};
use super::{durations, incidents};
use crate::Profile;
use crate::model::samples::{Hits, Site};
use crate::model::span::StoredCall;
use crate::model::{
    Cause, Gauge, Histogram, Label, Meanwhile, Overrun, Part, Scheduling, ThreadTime, Totals,
};

/// A line of an accumulate file that is neither a row nor a fact of the header.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SideRecord {
    /// How long the finished calls of the row before it took.
    Durations(Histogram),
    /// An incident of the row before it.
    Overrun(Overrun),
    /// A part of the overrun before it.
    Part(Part),
    /// Another thread during the overrun before it.
    Meanwhile(Meanwhile),
    /// A cause of the row before it, and how many calls it made late.
    Cause(Cause, u64),
    /// The next thread that the stored calls refer to.
    StretchThread(String),
    /// The next row that they refer to, with the position of its parent.
    StretchRow(Option<u32>, Label),
    /// A call around an incident.
    StretchCall(StoredCall),
    /// How many such calls were left out.
    StretchLeftOut(u64),
    /// The samples at one site.
    Samples(Sampled, Site, Hits),
    /// A gauge of the run.
    Gauge(Gauge),
    /// A thread of the run.
    Thread(ThreadTime),
}

pub(super) fn of_row(totals: &Totals) -> impl Iterator<Item = String> {
    let has_calls = totals.durations.calls() > 0;
    let durations =
        has_calls.then(|| format!("# durations: {}", durations::write(&totals.durations)));
    (durations.into_iter().chain(incidents::of_row(totals)))
        .chain(Sampled::Row.lines(totals.samples()))
}

pub(super) fn of_run(profile: &Profile) -> impl Iterator<Item = String> {
    let gauges = profile.gauges.iter().map(|it| {
        let name = text(&it.name);
        line(
            "gauge",
            &[
                &name,
                &it.readings,
                &it.sum,
                &it.least,
                &it.most,
                &it.last,
                &it.time.as_nanos(),
                &it.integral,
            ],
        )
    });
    let threads = profile.threads.iter().map(|it| {
        let [present, busy, waiting] = [it.present, it.busy, it.waiting].map(|it| it.as_nanos());
        let (name, helper) = (text(&it.name), u8::from(it.is_helper));
        let start = line(
            "thread_time",
            &[&name, &it.threads, &present, &busy, &waiting, &helper],
        );
        match it.scheduling {
            Some(it) => format!(
                "{start} : {} : {}",
                u8::from(it.is_real_time),
                optional(it.core)
            ),
            None => start,
        }
    });
    gauges
        .chain(threads)
        .chain(Sampled::Outside.lines(&profile.samples_outside))
        .chain(incidents::of_stretches(&profile.stretches))
}

pub(super) fn line(key: &str, fields: &[&dyn Display]) -> String {
    let fields = Vec::from_iter(fields.iter().map(ToString::to_string));
    format!("# {key}: {}", fields.join(" : "))
}

pub(super) fn text(text: &str) -> String {
    let mut field = String::new();
    escape::push_optional(&mut field, text);
    field
}

pub(super) fn optional(value: Option<impl Display>) -> String {
    value.map_or(ABSENT.into(), |value| value.to_string())
}

/// Reads the line `# key: value`, if `key` is that of a [`SideRecord`]. Fields past those that it knows
/// are passed over.
///
/// # Errors
///
/// If a field is missing or malformed. The error says what was expected.
pub fn read_record(key: &str, value: &str) -> Result<Option<SideRecord>, &'static str> {
    let fields = &mut Fields(value.split(" : "));
    Ok(Some(match key {
        "durations" => {
            SideRecord::Durations(durations::read(fields.field()?).ok_or("times with counts")?)
        }
        "gauge" => SideRecord::Gauge(Gauge {
            name: fields.text()?,
            readings: fields.number()?,
            sum: fields.number()?,
            least: fields.number()?,
            most: fields.number()?,
            last: fields.number()?,
            time: fields.if_more(Fields::time)?.unwrap_or_default(),
            integral: fields.if_more(Fields::number)?.unwrap_or_default(),
        }),
        "thread_time" => SideRecord::Thread(ThreadTime {
            name: fields.text()?,
            threads: fields.number()?,
            present: fields.time()?,
            busy: fields.time()?,
            waiting: fields.time()?,
            is_helper: fields.flag()?,
            scheduling: fields.if_more(|fields| {
                Ok(Scheduling {
                    is_real_time: fields.flag()?,
                    core: fields.optional(number)?,
                })
            })?,
        }),
        _ if key.starts_with("samples") => return samples::read(key, fields),
        _ => return incidents::read(key, fields),
    }))
}

pub(super) type Parsed<T> = Result<T, &'static str>;

#[derive(Clone)]
pub(super) struct Fields<'a>(std::str::Split<'a, &'static str>);

impl<'a> Fields<'a> {
    pub fn field(&mut self) -> Parsed<&'a str> {
        self.0.next().map(str::trim).ok_or("more fields")
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        number(self.field()?)
    }

    pub fn flag(&mut self) -> Parsed<bool> {
        Ok(self.number::<u8>()? == 1)
    }

    /// Reads fields that not every line has.
    pub fn if_more<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.clone().0.next().map(|_| read(self)).transpose()
    }

    pub fn time(&mut self) -> Parsed<Duration> {
        self.number().map(Duration::from_nanos)
    }

    pub fn text(&mut self) -> Parsed<String> {
        escape::unescape(self.field()?).ok_or("text with no malformed escape")
    }

    pub fn optional<T>(&mut self, read: fn(&str) -> Parsed<T>) -> Parsed<Option<T>> {
        let field = self.field()?;
        (field != ABSENT).then(|| read(field)).transpose()
    }
}

pub(super) fn number<T: FromStr>(field: &str) -> Parsed<T> {
    field.parse().or(Err("a number in range"))
}
