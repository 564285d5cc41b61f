//! Judges the overruns of a file that has the sums of each late call, and no verdicts.
//!
//! What is usual can then come only from the rows' totals, as the mean of the other calls.

use std::time::Duration;

use hashbrown::HashMap;

use super::conclusion::queue_label;
use super::path::{Path, Share};
use super::places::{Place, Places};
use super::verdict::Verdict;
use crate::model::span::Span;
use crate::model::{Cause, Label, Overrun, SystemUse};
use crate::{Profile, Row};

/// Gives a verdict to each overrun that has none. Each is then an incident of one call.
pub fn judge_by_sums(profile: &mut Profile) {
    for at in 0..profile.nodes.len() {
        let row = profile.row_at(at);
        if row.worst_overruns().iter().all(|it| it.late_calls > 0) {
            continue;
        }
        let judged = judged(row, profile);
        let totals = &mut profile.nodes[at].totals;
        (judged.iter()).for_each(|overrun| totals.count_cause(&overrun.cause, 1));
        totals.overruns_mut().clone_from_slice(&judged);
    }
}

fn judged(row: Row<'_>, profile: &Profile) -> Vec<Overrun> {
    let (kept, mut places) = (row.worst_overruns(), Places::default());
    let mut routes = HashMap::new();
    let paths = Vec::from_iter(kept.iter().map(|it| path(it, &mut places, &mut routes)));
    let finished = row.calls().saturating_sub(row.open_calls());
    let mut usual = Path::default();
    if let Some(others @ 1..) = finished.checked_sub(kept.len() as u64) {
        for (&place, route) in &routes {
            let all = total(row, route, profile).as_nanos() as u64;
            let in_kept = paths
                .iter()
                .fold(0_u64, |sum, it| sum.saturating_add(it.get(place).time));
            usual.shares.entry(place).or_default().time = all.saturating_sub(in_kept) / others;
        }
        find_own_times(&mut usual, &places);
    }
    let judge = |(overrun, path): (&Overrun, &Path)| {
        let is_queued = path.queued() > path.work().saturating_sub(usual.work()) + usual.queued();
        let verdict = match usual.work() {
            _ if is_queued => {
                let shares = [path, &usual].map(|it| Share {
                    system: None,
                    ..it.get(Place::QUEUE)
                });
                let time = shares[0].time - shares[1].time;
                Verdict::new(
                    crate::model::Finding::Stalled,
                    Some(Place::QUEUE),
                    time,
                    shares,
                )
            }
            work if work > 0 && path.work() > work + work / 8 => {
                Verdict::of_stall(path, &usual, &places)
            }
            _ => Verdict::of_usual(path, &places),
        };
        let inside = verdict.culprit.map(|place| &routes[&place]);
        let is_under_it = profile.header.nested || inside.is_some_and(|it| it.is_empty());
        let mut culprit = Vec::from_iter(row.ancestry().map(|it| it.label().clone()));
        culprit.retain(|_| is_under_it && inside.is_some());
        culprit.reverse();
        culprit.extend(inside.into_iter().flatten().cloned());
        Overrun {
            late_calls: 1,
            cause: Cause {
                culprit,
                reason: verdict.reason,
            },
            finding: verdict.finding,
            culprit_time: Duration::from_nanos(verdict.time),
            ..overrun.clone()
        }
    };
    kept.iter().zip(&paths).map(judge).collect()
}

/// `routes` gets the labels that lead from the late call to each place.
fn path(overrun: &Overrun, places: &mut Places, routes: &mut HashMap<Place, Vec<Label>>) -> Path {
    let share = |time: Duration, system: Option<SystemUse>| Share {
        time: time.as_nanos() as u64,
        longest: Span::default(),
        system: system.map(|system| SystemUse {
            elapsed: time,
            ..system
        }),
        ..Share::default()
    };
    let mut path = Path::default();
    path.shares
        .insert(Place::CALL, share(overrun.duration, overrun.system));
    routes.insert(Place::CALL, Vec::new());
    let mut around = vec![Place::CALL];
    for part in &overrun.parts {
        around.truncate(part.depth.saturating_add(1));
        let parent = around.last().copied().unwrap_or_default();
        let mut new = share(part.time, part.system);
        new.system = new.system.or(path.get(parent).system);
        let place = match part.label == queue_label() {
            true => Place::QUEUE,
            false => places.of_name(parent, part.label.name.clone()),
        };
        new.time = new.time.saturating_add(path.get(place).time);
        path.shares.insert(place, new);
        let route = [&routes[&parent][..], std::slice::from_ref(&part.label)].concat();
        routes.entry(place).or_insert(route);
        around.extend((around.len() < DEEPEST).then_some(place));
    }
    let queued = path.queued();
    (path.shares.entry(Place::CALL))
        .and_modify(|call| call.time = call.time.saturating_sub(queued));
    find_own_times(&mut path, places);
    // Scopes that ran side by side cannot be told from those that made the call late.
    let sums = path.clone();
    path.shares.retain(|&place, _| {
        let parents = places.ancestry(place).skip(1);
        let mut inside =
            parents.map(|parent| (sums.get(parent).time, time_inside(&sums, parent, places)));
        inside.all(|(time, inside)| inside <= time.saturating_add(time / 100))
    });
    path
}

/// Deeper parts count as being at this depth.
const DEEPEST: usize = 64;

fn time_inside(path: &Path, parent: Place, places: &Places) -> u64 {
    let inside = path
        .shares
        .iter()
        .filter(|&(&place, _)| places.parent(place) == Some(parent));
    inside.fold(0, |sum, (_, share)| sum.saturating_add(share.time))
}

fn find_own_times(path: &mut Path, places: &Places) {
    let sums = path.clone();
    for (&place, share) in &mut path.shares {
        share.own = share.time.saturating_sub(time_inside(&sums, place, places));
    }
}

/// The time of all calls at the end of `route`, whatever their shapes.
fn total(late: Row<'_>, route: &[Label], profile: &Profile) -> Duration {
    let queued = late.queued().unwrap_or_default();
    let mut rows = vec![late];
    for label in route {
        rows = match profile.header.nested {
            true => rows.into_iter().flat_map(Row::children).collect(),
            false => profile.top_level().collect(),
        };
        rows.retain(|row| row.name() == &*label.name);
    }
    match route {
        [] => late.total().saturating_sub(queued),
        [label] if *label == queue_label() => queued,
        _ => rows
            .iter()
            .fold(Duration::ZERO, |sum, row| sum.saturating_add(row.total())),
    }
}
