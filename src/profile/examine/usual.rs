//! What is usual for a row with a budget: the kinds of call that it has.
//!
//! Calls are of one kind if they spend about the same time in the same places. A dwell that searches
//! and one that tracks are two kinds, and so is a frame that also calibrates. A late call is set
//! against the kind that it is nearest to.

use std::cmp::Reverse;
use std::sync::Arc;

use super::path::{Path, Share};
use super::places::{Place, Places};

/// The rarest gives way to a new one.
const MOST_KINDS: usize = 24;

/// A kind is the median of its first calls, so a slow drift cannot become usual.
const CALLS_IN_MEDIAN: usize = 15;

/// A call is of a kind if it differs by no more than the kind's time over this.
const LIKENESS: u64 = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct Usual {
    kinds: Vec<Kind>,
}

#[derive(Clone, Debug)]
pub(super) struct Kind {
    pub median: Arc<Path>,
    pub is_late: bool,
    calls: u64,
    /// Emptied once the median is final.
    first_calls: Vec<Arc<Path>>,
}

impl Usual {
    pub fn learn(&mut self, call: &Path, is_late: bool) {
        let alike = self.kinds.iter_mut().filter(|kind| kind.is_late == is_late);
        let nearest = alike
            .map(|kind| (distance(call, &kind.median, |_| true), kind))
            .min_by_key(|&(distance, _)| distance);
        if let Some((distance, kind)) = nearest
            && distance <= kind.median.work() / LIKENESS
        {
            return kind.add(call);
        }
        let alike = (0..self.kinds.len()).filter(|&at| self.kinds[at].is_late == is_late);
        if alike.clone().count() >= MOST_KINDS
            && let Some(rarest) = alike.min_by_key(|&at| self.kinds[at].calls)
        {
            self.kinds.remove(rarest);
        }
        let call = Arc::new(call.clone());
        self.kinds.push(Kind {
            median: call.clone(),
            is_late,
            calls: 1,
            first_calls: vec![call],
        });
    }

    /// The commonest kind that keeps to `budget`, or else the commonest of all.
    pub fn commonest(&self, budget: u64) -> Option<&Kind> {
        let rank = |kind: &&Kind| {
            (
                kind.keeps_to(budget),
                kind.calls,
                Reverse(kind.median.work()),
            )
        };
        self.kinds.iter().max_by_key(rank)
    }

    /// The kind that `call` is nearest to, of those that are no accident.
    pub fn nearest(&self, call: &Path, budget: u64) -> Option<&Kind> {
        (self.regular(budget)).min_by_key(|kind| distance(call, &kind.median, |_| true))
    }

    /// The commonest kind that `call` is as near to as to `nearest`, apart from its `culprit`.
    ///
    /// The nearest may be that of calls with the same fault, which were only just on time.
    pub fn apart_from<'a>(
        &'a self,
        culprit: Place,
        (call, nearest): (&Path, &'a Kind),
        budget: u64,
        places: &Places,
    ) -> &'a Kind {
        let is_outside = |place| places.ancestry(place).all(|it| it != culprit);
        let distance = |kind: &Kind| distance(call, &kind.median, is_outside);
        let near = distance(nearest) + nearest.median.work() / LIKENESS;
        let has_it = |kind: &Kind| kind.median.shares.contains_key(&culprit);
        let is_like = |kind: &&Kind| {
            kind.keeps_to(budget) && has_it(kind) == has_it(nearest) && distance(kind) <= near
        };
        let like = self.regular(budget).filter(is_like);
        like.max_by_key(|kind| kind.calls).unwrap_or(nearest)
    }

    fn regular(&self, budget: u64) -> impl Iterator<Item = &Kind> {
        let commonest = self.commonest(budget);
        let is_regular = move |kind: &&Kind| {
            let Some(commonest) = commonest.filter(|&it| !std::ptr::eq(it, *kind)) else {
                return true;
            };
            let (ours, theirs) = (&*kind.median, &*commonest.median);
            let is_new = |place| !theirs.shares.contains_key(&place);
            let has_other_work =
                distance(ours, theirs, is_new) * 2 > distance(ours, theirs, |_| true);
            if !kind.keeps_to(budget) {
                return has_other_work && kind.calls > 2;
            }
            let ready = waited_for_core(ours).saturating_sub(waited_for_core(theirs));
            let was_preempted = ready * 3 > distance(ours, theirs, |_| true) * 2;
            has_other_work || (kind.calls > 1 && !was_preempted)
        };
        self.kinds.iter().filter(is_regular)
    }
}

impl Kind {
    pub fn keeps_to(&self, budget: u64) -> bool {
        !self.is_late && self.median.work() <= budget
    }

    fn add(&mut self, call: &Path) {
        self.calls += 1;
        if self.first_calls.is_empty() {
            return;
        }
        self.first_calls.push(Arc::new(call.clone()));
        let mut median = Path::default();
        for (&place, _) in self.first_calls.iter().flat_map(|call| &call.shares) {
            median
                .shares
                .entry(place)
                .or_insert_with(|| self.median_of(place));
        }
        median.shares.retain(|_, share| share.time > 0);
        median.shortest = self.median.shortest.max(call.shortest);
        self.median = Arc::new(median);
        if self.first_calls.len() == CALLS_IN_MEDIAN {
            self.first_calls = Vec::new();
        }
    }

    fn median_of(&self, place: Place) -> Share {
        let mut shares = Vec::from_iter(self.first_calls.iter().map(|call| call.get(place)));
        let middle = (shares.len() - 1) / 2;
        *shares
            .select_nth_unstable_by_key(middle, |share| share.time)
            .1
    }
}

/// How much two calls' own times differ, over the places that count. Queues never do.
fn distance(a: &Path, b: &Path, counts: impl Fn(Place) -> bool) -> u64 {
    let only_in_b = b
        .shares
        .keys()
        .filter(|place| !a.shares.contains_key(place));
    let places = a.shares.keys().chain(only_in_b).copied();
    let places = places.filter(|&place| place != Place::QUEUE && counts(place));
    (places.map(|place| a.get(place).own.abs_diff(b.get(place).own))).sum()
}

fn waited_for_core(call: &Path) -> u64 {
    let each = call.shares.values().filter_map(|share| share.system?.ready);
    each.max().unwrap_or_default().as_nanos() as u64
}
