//! Turns calls and visits into events that have no track yet.

use std::cmp::Reverse;

use sigprof_core::format::chrome::{Activity, Event, Track};

use crate::analyze::{Findings, TimedCall};
use crate::calls::{Ending, LabelId, Visit};

/// A thread's events, each before those inside it.
pub fn merged<'a>(
    calls: &'a [TimedCall],
    visits: &'a [&Visit],
    findings: &'a Findings,
) -> impl Iterator<Item = Event<'a>> {
    let (mut calls, mut visits) = (calls.iter().peekable(), visits.iter().peekable());
    std::iter::from_fn(move || {
        let next_call = calls.peek().map(|call| (call.start, Reverse(call.end())));
        let is_next =
            |it: &&&Visit| next_call.is_none_or(|call| (it.start, Reverse(it.end)) <= call);
        let Some(visit) = visits.next_if(is_next) else {
            return calls.next().map(|call| call_event(call, findings));
        };
        let mut event = labelled(
            visit.label,
            visit.start,
            Some(visit.end - visit.start),
            findings,
        );
        event.activity = Activity::Visit;
        Some(event)
    })
}

pub fn extent(event: &Event<'_>) -> (u64, u64) {
    (
        event.start_ns,
        event
            .start_ns
            .saturating_add(event.duration_ns.unwrap_or(0)),
    )
}

pub fn call_event<'a>(call: &TimedCall, findings: &'a Findings) -> Event<'a> {
    let duration = (call.ending != Ending::Instant).then_some(call.duration);
    let mut event = labelled(call.label, call.start, duration, findings);
    event.detail = &findings.names[call.detail];
    event.counts = findings.timeline.counts(call);
    event.open = call.ending == Ending::Open;
    if call.is_wait {
        event.activity = Activity::Wait;
    }
    event
}

fn labelled(label: LabelId, start: u64, duration: Option<u64>, findings: &Findings) -> Event<'_> {
    let mut event = Event::new(
        Track::default(),
        &findings.names[label.name],
        start,
        duration,
    );
    event.shape = &findings.names[label.shape];
    event
}
