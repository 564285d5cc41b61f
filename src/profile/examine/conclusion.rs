//! Turns the incidents' numbers into the labels and times of the model.

use std::iter;
use std::time::Duration;

use hashbrown::HashMap;

use super::incidents::Incident;
use super::path::{Path, Share};
use super::places::{Place, Places};
use super::verdict::Verdict;
use super::{Directory, Examiner, Window, window};
use crate::model::samples::{Hits, Samples};
use crate::model::span::{Outcome, Span, SpanKind, StoredCall, Stretches};
use crate::model::{Cause, Finding, Label, Meanwhile, Overrun, Part, Totals};

/// What an [`Examiner`] has found so far.
#[derive(Debug, Default)]
pub struct Conclusion {
    /// For each row that was late, its incidents and its causes, and nothing else.
    pub rows: Vec<(u32, Totals)>,
    /// The calls around those incidents.
    pub stretches: Stretches,
}

impl Examiner {
    /// What it has found so far.
    #[must_use]
    pub fn conclude(&self, names: &dyn Directory) -> Conclusion {
        let (mut rows, mut shown) = (Vec::new(), Vec::new());
        for (&row, (usual, incidents)) in self.rows.iter().filter(|(_, it)| !it.1.kept.is_empty()) {
            let mut totals = Totals::default();
            let mut verdicts = incidents.others.clone();
            for incident in &incidents.kept {
                let verdict = incident.final_verdict(usual, &self.places);
                totals.keep_overrun(overrun(incident, &verdict, &self.places, names));
                verdicts.push((verdict, incident.late_calls));
            }
            for (verdict, late_calls) in verdicts {
                if verdict.finding != Finding::NotExamined {
                    totals.count_cause(&cause(&verdict, names), late_calls);
                }
            }
            let is_kept = |it: &&Incident| {
                let start = Duration::from_nanos(it.first.counts_from);
                totals.overruns().iter().any(|kept| kept.start == start)
            };
            shown.extend(incidents.kept.iter().filter(is_kept));
            rows.push((row, totals));
        }
        Conclusion {
            rows,
            stretches: stretches(&shown, names),
        }
    }
}

fn overrun(
    incident: &Incident,
    verdict: &Verdict,
    places: &Places,
    names: &dyn Directory,
) -> Overrun {
    let (call, has_culprit) = (&incident.first, verdict.culprit.is_some());
    let others = (incident.stretch.iter().filter(|_| has_culprit))
        .flat_map(|stretch| stretch.meanwhile(&verdict.stretch));
    let meanwhile = |span: Span| Meanwhile {
        thread: names.thread(span.thread),
        path: path_of(span.row, names),
        is_wait: span.kind.waits(),
    };
    let thread = if has_culprit {
        verdict.stretch.thread
    } else {
        call.span.thread
    };
    Overrun {
        start: Duration::from_nanos(call.counts_from),
        duration: Duration::from_nanos(call.duration()),
        budget: Duration::from_nanos(call.budget),
        detail: match (call.span.outcome, &*call.detail) {
            (Outcome::Open, "") => "(still open)".to_owned(),
            (Outcome::Open, detail) => format!("{detail} (still open)"),
            (_, detail) => detail.to_owned(),
        },
        rank: None,
        system: verdict.system,
        parts: (incident
            .evidence
            .iter()
            .flat_map(|it| parts(&it.path, places, names)))
        .collect(),
        late_calls: incident.late_calls,
        worst_excess: Duration::from_nanos(incident.worst_excess),
        cause: cause(verdict, names),
        finding: verdict.finding,
        culprit_time: Duration::from_nanos(verdict.time),
        thread: names.thread(thread),
        meanwhile: others.map(meanwhile).collect(),
        samples: samples(incident, verdict, names),
    }
}

/// Those that were taken in the culprit, or with no culprit in the late call.
fn samples(incident: &Incident, verdict: &Verdict, names: &dyn Directory) -> Samples {
    let culprit = verdict
        .culprit
        .map_or(incident.first.span, |_| verdict.stretch);
    let levels = match verdict.culprit {
        Some(Place::QUEUE) => 0,
        Some(Place::CALL) => 1,
        _ => usize::MAX,
    };
    let mut samples = Samples::default();
    for seen in (incident.sightings.iter()).filter(|it| it.thread == culprit.thread) {
        let ancestry = iter::successors(Some(seen.row), |&row| names.parent(row));
        if ancestry.take(levels).any(|row| row == culprit.row) {
            samples.count(seen.site.clone(), Hits::one(seen.time));
        }
    }
    samples
}

pub(super) fn queue_label() -> Label {
    Label::new("(queued)", "")
}

fn cause(verdict: &Verdict, names: &dyn Directory) -> Cause {
    let mut culprit =
        (verdict.culprit).map_or_else(Vec::new, |_| path_of(verdict.stretch.row, names));
    culprit.extend((verdict.culprit == Some(Place::QUEUE)).then(queue_label));
    Cause {
        culprit,
        reason: verdict.reason,
    }
}

fn path_of(row: u32, names: &dyn Directory) -> Vec<Label> {
    let ancestry = iter::successors(Some(row), |&row| names.parent(row));
    let mut path = Vec::from_iter(ancestry.map(|row| names.label(row)));
    path.reverse();
    path
}

fn parts(path: &Path, places: &Places, names: &dyn Directory) -> Vec<Part> {
    let part = |(&place, share): (&Place, &Share)| {
        let when = |it: Place| (it != Place::QUEUE, path.get(it).longest.start, it);
        let mut route = Vec::from_iter(
            places
                .ancestry(place)
                .filter(|&it| it != Place::CALL)
                .map(when),
        );
        route.reverse();
        let part = Part {
            depth: route.len().checked_sub(1)?,
            label: match place {
                Place::QUEUE => queue_label(),
                _ => names.label(share.longest.row),
            },
            calls: share.calls.max(1),
            time: Duration::from_nanos(share.time),
            system: None,
        };
        Some((route, part))
    };
    let mut parts = Vec::from_iter(path.shares.iter().filter_map(part));
    parts.sort_by(|(a, _), (b, _)| a.cmp(b));
    parts.into_iter().map(|(_, part)| part).collect()
}

/// All their stretches as one, with threads and rows numbered afresh.
fn stretches(incidents: &[&Incident], names: &dyn Directory) -> Stretches {
    let mut stored = Stretches::default();
    // A span that was open in one stretch may be longer in the next.
    let identity = |it: &Span| {
        // A flow is on the thread that began it while it is open, and then on the one that ended it.
        let thread = (!it.kind.is_flow()).then_some(it.thread);
        (thread, it.row, it.start, it.kind)
    };
    let mut places = HashMap::new();
    for (first, stretch) in incidents
        .iter()
        .filter_map(|it| Some((&it.first, it.stretch.as_ref()?)))
    {
        stored.left_out += stretch.left_out;
        for &span in stretch
            .spans
            .iter()
            .filter(|span| span.row != Window::NO_ROW)
        {
            let at = *places.entry(identity(&span)).or_insert_with(|| {
                stored.calls.push(StoredCall {
                    span,
                    ..StoredCall::default()
                });
                stored.calls.len() - 1
            });
            let call = &mut stored.calls[at];
            if span.end > call.span.end
                || span.outcome != Outcome::Open && span.end == call.span.end
            {
                call.span = span;
            }
            if identity(&span) == identity(&first.span) {
                (call.budget, call.detail) = (Some(first.budget), first.detail.clone());
            }
        }
    }
    stored.calls.sort_by_key(|call| window::order(&call.span));
    let (mut threads, mut rows) = (HashMap::new(), HashMap::new());
    for StoredCall { span, .. } in &mut stored.calls {
        span.thread = *threads.entry(span.thread).or_insert_with(|| {
            stored.threads.push(names.thread(span.thread));
            stored.threads.len() as u32 - 1
        });
        let ancestry = Vec::from_iter(iter::successors(Some(span.row), |&row| names.parent(row)));
        let renumbered = ancestry.into_iter().rev().fold(None, |parent, row| {
            Some(*rows.entry(row).or_insert_with(|| {
                stored.rows.push((parent, names.label(row)));
                stored.rows.len() as u32 - 1
            }))
        });
        span.row = renumbered.unwrap_or_default();
        // A file says neither who handed out a task, nor which calls were on time.
        if let SpanKind::Task(owner) = &mut span.kind {
            *owner = None;
        }
        if span.outcome == Outcome::OnTime {
            span.outcome = Outcome::Ended;
        }
    }
    stored
}
