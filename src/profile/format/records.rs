//! The lines of an accumulate file that hold durations, overruns, gauges and threads.
//!
//! They begin with `#`, so a reader that does not know them passes over them. Times are nanoseconds.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use super::durations;
use super::escape::{self, ABSENT};
use crate::Profile;
use crate::model::{Gauge, Histogram, Label, Overrun, Part, SystemUse, ThreadTime, Totals};

/// A line of an accumulate file that is neither a row nor a fact of the header.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SideRecord {
    /// How long the finished calls of the row before it took.
    Durations(Histogram),
    /// A late call of the row before it.
    Overrun(Overrun),
    /// A part of the overrun before it.
    Part(Part),
    /// A gauge of the run.
    Gauge(Gauge),
    /// A thread of the run.
    Thread(ThreadTime),
}

pub(super) fn of_row(totals: &Totals) -> impl Iterator<Item = String> {
    let has_calls = totals.durations.calls() > 0;
    let durations =
        has_calls.then(|| format!("# durations: {}", durations::write(&totals.durations)));
    durations.into_iter().chain(of_overruns(totals.overruns()))
}

fn of_overruns(overruns: &[Overrun]) -> impl Iterator<Item = String> {
    overruns.iter().flat_map(|it| {
        let [start, duration, budget] = [it.start, it.duration, it.budget].map(|it| it.as_nanos());
        let rank = it.rank.map_or(ABSENT.into(), |rank| rank.to_string());
        let (system, detail) = (system(it.system), text(&it.detail));
        let overrun = line(
            "overrun",
            &[&start, &duration, &budget, &rank, &system, &detail],
        );
        std::iter::once(overrun).chain(it.parts.iter().map(of_part))
    })
}

fn of_part(it: &Part) -> String {
    let (name, shape) = (text(&it.label.name), text(&it.label.shape));
    let (time, system) = (it.time.as_nanos(), system(it.system));
    line(
        "part",
        &[&it.depth, &name, &shape, &it.calls, &time, &system],
    )
}

pub(super) fn of_run(profile: &Profile) -> impl Iterator<Item = String> {
    let gauges = profile.gauges.iter().map(|it| {
        let name = text(&it.name);
        line(
            "gauge",
            &[&name, &it.readings, &it.sum, &it.least, &it.most, &it.last],
        )
    });
    gauges.chain(profile.threads.iter().map(|it| {
        let [present, busy, waiting] = [it.present, it.busy, it.waiting].map(|it| it.as_nanos());
        let (name, helper) = (text(&it.name), u8::from(it.is_helper));
        line(
            "thread_time",
            &[&name, &it.threads, &present, &busy, &waiting, &helper],
        )
    }))
}

fn line(key: &str, fields: &[&dyn Display]) -> String {
    let fields = Vec::from_iter(fields.iter().map(ToString::to_string));
    format!("# {key}: {}", fields.join(" : "))
}

fn text(text: &str) -> String {
    let mut field = String::new();
    escape::push_optional(&mut field, text);
    field
}

fn system(system: Option<SystemUse>) -> String {
    system.map_or(ABSENT.into(), |it| {
        let (cpu, kernel) = (it.cpu.as_nanos(), it.kernel.as_nanos());
        format!(
            "{cpu} {kernel} {} {} {}",
            it.page_faults, it.blocks, it.preemptions
        )
    })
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
        "overrun" => SideRecord::Overrun(Overrun {
            start: fields.time()?,
            duration: fields.time()?,
            budget: fields.time()?,
            rank: fields.optional(number)?,
            system: fields.optional(read_system)?,
            detail: fields.text()?,
            parts: Vec::new(),
        }),
        "part" => SideRecord::Part(Part {
            depth: fields.number()?,
            label: Label::new(&fields.text()?, &fields.text()?),
            calls: fields.number()?,
            time: fields.time()?,
            system: fields.optional(read_system)?,
        }),
        "gauge" => SideRecord::Gauge(Gauge {
            name: fields.text()?,
            readings: fields.number()?,
            sum: fields.number()?,
            least: fields.number()?,
            most: fields.number()?,
            last: fields.number()?,
        }),
        "thread_time" => SideRecord::Thread(ThreadTime {
            name: fields.text()?,
            threads: fields.number()?,
            present: fields.time()?,
            busy: fields.time()?,
            waiting: fields.time()?,
            is_helper: fields.number::<u8>()? == 1,
        }),
        _ => return Ok(None),
    }))
}

fn read_system(field: &str) -> Parsed<SystemUse> {
    let fields = &mut Fields(field.split(" "));
    Ok(SystemUse {
        cpu: fields.time()?,
        kernel: fields.time()?,
        page_faults: fields.number()?,
        blocks: fields.number()?,
        preemptions: fields.number()?,
    })
}

type Parsed<T> = Result<T, &'static str>;

struct Fields<'a>(std::str::Split<'a, &'static str>);

impl<'a> Fields<'a> {
    fn field(&mut self) -> Parsed<&'a str> {
        self.0.next().map(str::trim).ok_or("more fields")
    }

    fn number<T: FromStr>(&mut self) -> Parsed<T> {
        number(self.field()?)
    }

    fn time(&mut self) -> Parsed<Duration> {
        self.number().map(Duration::from_nanos)
    }

    fn text(&mut self) -> Parsed<String> {
        escape::unescape(self.field()?).ok_or("text with no malformed escape")
    }

    fn optional<T>(&mut self, read: fn(&str) -> Parsed<T>) -> Parsed<Option<T>> {
        let field = self.field()?;
        (field != ABSENT).then(|| read(field)).transpose()
    }
}

fn number<T: FromStr>(field: &str) -> Parsed<T> {
    field.parse().or(Err("a number in range"))
}
