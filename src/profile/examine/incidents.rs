//! Gathers one row's late calls into incidents, counts them by cause, and keeps the worst.

use std::sync::Arc;

use super::path::Evidence;
use super::places::Places;
use super::stretch::Stretch;
use super::usual::Usual;
use super::verdict::{Judge, Verdict};
use super::{Directory, LateCall};
use crate::model::overrun::least_needed;
use crate::model::samples::Sighting;
use crate::model::totals::MOST_CAUSES;
use crate::model::{Finding, Overrun};

/// So many causes can take turns in one run of late calls. With more, the oldest is over.
const MOST_ONGOING: usize = 8;

/// A stall that is so many times as long as those before it begins an incident of its own.
const NEW_STALL: u64 = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Incidents {
    pub kept: Vec<Incident>,
    /// The late calls of the incidents that are no longer kept.
    pub others: Vec<(Verdict, u64)>,
    /// The causes of the present run of late calls, each with its longest time.
    ongoing: Vec<Verdict>,
}

#[derive(Clone, Debug)]
pub(super) struct Incident {
    pub first: LateCall,
    pub evidence: Option<Arc<Evidence>>,
    /// It may change when more is known of what is usual.
    pub verdict: Verdict,
    pub late_calls: u64,
    pub worst_excess: u64,
    /// `None` until the end of the round in which it began.
    pub stretch: Option<Arc<Stretch>>,
    /// The samples during the first call.
    pub sightings: Arc<[Sighting]>,
    is_ongoing: bool,
}

impl Incidents {
    pub fn add(
        &mut self,
        call: LateCall,
        evidence: Option<Evidence>,
        usual: &Usual,
        places: &Places,
        names: &dyn Directory,
    ) {
        if !call.follows_late {
            self.end_where(|_| true);
        }
        let judge = Judge {
            usual,
            places,
            budget: call.budget,
            ongoing: &self.ongoing,
        };
        let verdict = (evidence.as_ref()).map_or_else(Verdict::default, |it| judge.verdict(it));
        let verdict = self.carry_on(verdict);
        if call.is_left_out {
            return;
        }
        let is_same = |it: &&mut Incident| it.is_ongoing && is_same_cause(&it.verdict, &verdict);
        if let Some(incident) = self.kept.iter_mut().find(is_same) {
            incident.late_calls += 1;
            incident.worst_excess = incident.worst_excess.max(call.excess());
            return;
        }
        self.make_room();
        self.kept.push(Incident {
            late_calls: 1,
            worst_excess: call.excess(),
            sightings: names.sightings(call.counts_from..call.span.end).into(),
            first: call,
            evidence: evidence.map(Arc::new),
            verdict,
            stretch: None,
            is_ongoing: true,
        });
    }

    /// Notes the cause as ongoing. A verdict with no reason of its own takes that of its run.
    fn carry_on(&mut self, mut verdict: Verdict) -> Verdict {
        let has_no_say = verdict.reason.is_none() || verdict.finding == Finding::HeldUp;
        let is_alike = |it: &&Verdict| {
            is_same_cause(
                it,
                &Verdict {
                    reason: it.reason,
                    ..verdict
                },
            )
        };
        let alike = self.ongoing.iter().filter(is_alike);
        if let Some(run) = alike
            .max_by_key(|it| it.reason == verdict.reason)
            .filter(|_| has_no_say)
        {
            verdict.reason = run.reason;
        }
        let is_new_stall = |it: &Verdict| {
            verdict.finding == Finding::Stalled && verdict.time / NEW_STALL > it.time
        };
        self.end_where(|it| is_same_cause(it, &verdict) && is_new_stall(it));
        match self
            .ongoing
            .iter_mut()
            .find(|it| is_same_cause(it, &verdict))
        {
            Some(_) if verdict.is_inherited => {}
            Some(run) => run.time = run.time.max(verdict.time),
            None => self.ongoing.push(verdict),
        }
        if self.ongoing.len() > MOST_ONGOING {
            let oldest = self.ongoing[0];
            self.end_where(|it| is_same_cause(it, &oldest));
        }
        verdict
    }

    fn end_where(&mut self, is_over: impl Fn(&Verdict) -> bool) {
        self.ongoing.retain(|it| !is_over(it));
        for incident in &mut self.kept {
            incident.is_ongoing &= self
                .ongoing
                .iter()
                .any(|it| is_same_cause(it, &incident.verdict));
        }
    }

    /// An incident that goes on may yet become the worst, so those are kept besides.
    fn make_room(&mut self) {
        loop {
            let over = Vec::from_iter((0..self.kept.len()).filter(|&at| !self.kept[at].is_ongoing));
            if over.len() <= Overrun::MOST_KEPT {
                return;
            }
            let each = over.iter().map(|&at| &self.kept[at]);
            let spare = least_needed(each.map(|it| (it.verdict.cause(), it.worst_excess)));
            let Incident {
                verdict,
                late_calls,
                ..
            } = self.kept.remove(over[spare.unwrap_or(0)]);
            match self
                .others
                .iter()
                .position(|(it, _)| is_same_cause(it, &verdict))
            {
                Some(at) => self.others[at].1 += late_calls,
                None if self.others.len() < MOST_CAUSES => self.others.push((verdict, late_calls)),
                None => {}
            }
        }
    }
}

impl Incident {
    /// Its verdict by all that is now known of what is usual.
    pub fn final_verdict(&self, usual: &Usual, places: &Places) -> Verdict {
        let judge = Judge {
            usual,
            places,
            budget: self.first.budget,
            ongoing: &[],
        };
        let evidence = self
            .evidence
            .as_ref()
            .filter(|_| !self.verdict.is_inherited);
        evidence.map_or(self.verdict, |evidence| judge.verdict(evidence))
    }
}

fn is_same_cause(a: &Verdict, b: &Verdict) -> bool {
    let key = |it: &Verdict| (it.cause(), it.finding == Finding::NotExamined);
    key(a) == key(b)
}
