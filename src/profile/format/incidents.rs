//! The lines of an accumulate file that hold its incidents, their causes and the calls around them.

use std::iter;

use super::escape::{self, ABSENT};
use super::records::{Fields, Parsed, SideRecord, line, number, optional, text};
use super::samples::Sampled;
use crate::model::span::{Outcome, Span, SpanKind, StoredCall, Stretches};
use crate::model::{Cause, Finding, Label, Meanwhile, Overrun, Part, Reason, SystemUse, Totals};

const OUTCOMES: [(&str, Outcome); 3] = [
    (ABSENT, Outcome::Ended),
    ("open", Outcome::Open),
    ("abandoned", Outcome::Abandoned),
];

pub(super) fn of_row(totals: &Totals) -> impl Iterator<Item = String> {
    let incidents = totals.overruns().iter().flat_map(|it| {
        let others = it.meanwhile.iter().map(|it| {
            let (thread, path) = (text(&it.thread), path(&it.path));
            line("meanwhile", &[&thread, &u8::from(it.is_wait), &path])
        });
        (iter::once(of_overrun(it)).chain(it.parts.iter().map(of_part)))
            .chain(others)
            .chain(Sampled::Incident.lines(&it.samples))
    });
    incidents.chain(totals.causes().iter().map(|(cause, late_calls)| {
        line(
            "cause",
            &[late_calls, &optional(cause.reason), &path(&cause.culprit)],
        )
    }))
}

fn of_overrun(it: &Overrun) -> String {
    let times = [
        it.start,
        it.duration,
        it.budget,
        it.worst_excess,
        it.culprit_time,
    ];
    let [start, duration, budget, worst, time] = times.map(|it| it.as_nanos());
    let (rank, system) = (optional(it.rank), optional(it.system.map(write_system)));
    let (detail, thread) = (text(&it.detail), text(&it.thread));
    let call = line(
        "overrun",
        &[&start, &duration, &budget, &rank, &system, &detail],
    );
    let (late_calls, finding) = (it.late_calls, name_of(it.finding, &Finding::NAMED));
    let (reason, culprit) = (optional(it.cause.reason), path(&it.cause.culprit));
    format!(
        "{call} : {late_calls} : {worst} : {finding} : {time} : {thread} : {reason} : {culprit}"
    )
}

fn of_part(it: &Part) -> String {
    let (name, shape) = (text(&it.label.name), text(&it.label.shape));
    let (time, system) = (it.time.as_nanos(), optional(it.system.map(write_system)));
    line(
        "part",
        &[&it.depth, &name, &shape, &it.calls, &time, &system],
    )
}

pub(super) fn of_stretches(stretches: &Stretches) -> impl Iterator<Item = String> {
    let threads = (stretches.threads.iter()).map(|name| line("stretch_thread", &[&text(name)]));
    let rows = stretches.rows.iter().map(|(parent, label)| {
        line(
            "stretch_row",
            &[&optional(*parent), &text(&label.name), &text(&label.shape)],
        )
    });
    let calls = stretches.calls.iter().map(
        |StoredCall {
             span,
             budget,
             detail,
         }| {
            let kind = match span.kind {
                SpanKind::Call => ABSENT.to_owned(),
                SpanKind::Wait => "wait".to_owned(),
                SpanKind::Task(_) => "task".to_owned(),
                SpanKind::PoolWait => "pool".to_owned(),
                SpanKind::Stage(flow) => format!("stage {flow}"),
                SpanKind::Flow(flow) => format!("flow {flow}"),
            };
            let (outcome, budget) = (name_of(span.outcome, &OUTCOMES), optional(*budget));
            let Span {
                thread,
                row,
                start,
                end,
                ..
            } = span;
            line(
                "stretch",
                &[
                    thread,
                    row,
                    start,
                    end,
                    &kind,
                    &outcome,
                    &budget,
                    &text(detail),
                ],
            )
        },
    );
    let left_out =
        (stretches.left_out > 0).then(|| line("stretch_left_out", &[&stretches.left_out]));
    threads.chain(rows).chain(calls).chain(left_out)
}

pub(super) fn read(key: &str, fields: &mut Fields<'_>) -> Parsed<Option<SideRecord>> {
    Ok(Some(match key {
        "overrun" => SideRecord::Overrun(read_overrun(fields)?),
        "part" => SideRecord::Part(Part {
            depth: fields.number()?,
            label: Label::new(&fields.text()?, &fields.text()?),
            calls: fields.number()?,
            time: fields.time()?,
            system: fields.optional(read_system)?,
        }),
        "meanwhile" => SideRecord::Meanwhile(Meanwhile {
            thread: fields.text()?,
            is_wait: fields.flag()?,
            path: read_path(fields)?,
        }),
        "cause" => {
            let late_calls = fields.number()?;
            SideRecord::Cause(read_cause(fields)?, late_calls)
        }
        "stretch_thread" => SideRecord::StretchThread(fields.text()?),
        "stretch_row" => {
            let parent = fields.optional(number)?;
            SideRecord::StretchRow(parent, Label::new(&fields.text()?, &fields.text()?))
        }
        "stretch" => SideRecord::StretchCall(StoredCall {
            span: Span {
                thread: fields.number()?,
                row: fields.number()?,
                start: fields.number()?,
                end: fields.number()?,
                kind: read_kind(fields.field()?)?,
                outcome: named(fields.field()?, &OUTCOMES).unwrap_or_default(),
            },
            budget: fields.optional(number)?,
            detail: fields.text()?,
        }),
        "stretch_left_out" => SideRecord::StretchLeftOut(fields.number()?),
        _ => return Ok(None),
    }))
}

/// One that ends at its detail has no verdict, and so no late calls yet.
fn read_overrun(fields: &mut Fields<'_>) -> Parsed<Overrun> {
    let mut overrun = Overrun {
        start: fields.time()?,
        duration: fields.time()?,
        budget: fields.time()?,
        rank: fields.optional(number)?,
        system: fields.optional(read_system)?,
        detail: fields.text()?,
        ..Overrun::default()
    };
    overrun.worst_excess = overrun.excess();
    fields.if_more(|fields| {
        (overrun.late_calls, overrun.worst_excess) = (fields.number()?, fields.time()?);
        overrun.finding = named(fields.field()?, &Finding::NAMED).unwrap_or_default();
        (overrun.culprit_time, overrun.thread) = (fields.time()?, fields.text()?);
        overrun.cause = read_cause(fields)?;
        Ok(())
    })?;
    Ok(overrun)
}

fn read_cause(fields: &mut Fields<'_>) -> Parsed<Cause> {
    Ok(Cause {
        reason: named(fields.field()?, &Reason::NAMED),
        culprit: read_path(fields)?,
    })
}

fn read_kind(field: &str) -> Parsed<SpanKind> {
    Ok(match field.split_once(' ').unwrap_or((field, "")) {
        ("wait", _) => SpanKind::Wait,
        ("task", _) => SpanKind::Task(None),
        ("pool", _) => SpanKind::PoolWait,
        ("stage", flow) => SpanKind::Stage(number(flow)?),
        ("flow", flow) => SpanKind::Flow(number(flow)?),
        _ => SpanKind::Call,
    })
}

/// What the system counted, as numbers with spaces between.
#[must_use]
pub fn write_system(system: SystemUse) -> String {
    system.numbers().map(optional).join(" ")
}

/// The reverse of [`write_system`].
///
/// # Errors
///
/// If it does not begin with five numbers. The error says what was expected.
pub fn read_system(field: &str) -> Result<SystemUse, &'static str> {
    let mut words = field.split(' ');
    let numbers = std::array::from_fn(|_| words.next()?.parse().ok());
    SystemUse::from_numbers(numbers).ok_or("five numbers from the system")
}

fn path(labels: &[Label]) -> String {
    let mut path = String::new();
    (labels.iter()).for_each(|label| escape::push_level(&mut path, &label.name, &label.shape));
    optional(Some(path).filter(|path| !path.is_empty()))
}

fn read_path(fields: &mut Fields<'_>) -> Parsed<Vec<Label>> {
    let levels = escape::split_path(fields.field()?);
    Ok(levels
        .map(|(name, shape)| Label::new(&name, &shape))
        .collect())
}

fn name_of<T: PartialEq>(value: T, names: &[(&'static str, T)]) -> &'static str {
    names
        .iter()
        .find(|(_, it)| *it == value)
        .map_or(ABSENT, |&(name, _)| name)
}

/// A later release may have more names.
fn named<T: Copy>(name: &str, names: &[(&str, T)]) -> Option<T> {
    names
        .iter()
        .find(|&&(it, _)| it == name)
        .map(|&(_, value)| value)
}
