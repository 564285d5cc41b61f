//! Names the culprit of one late call.

use std::time::Duration;

use super::path::{Evidence, Path, Share};
use super::places::{Place, Places};
use super::reason;
use super::usual::{Kind, Usual};
use crate::model::span::Span;
use crate::model::{Finding, Reason, SystemUse};

/// A culprit explains at least this much of a delay. It is under half so that of two causes at once,
/// the greater is named.
const LEAST_SHARE: f64 = 0.4;

/// A stage that takes this much longer than usual is named for a backlog that grows slowly.
const LEAST_SLOWDOWN: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Verdict {
    pub finding: Finding,
    pub culprit: Option<Place>,
    pub reason: Option<Reason>,
    /// The time that the finding speaks of.
    pub time: u64,
    /// The culprit's longest stretch, which has its row and its thread.
    pub stretch: Span,
    pub system: Option<SystemUse>,
    /// Whether it rests on the late calls before this one.
    pub is_inherited: bool,
}

/// What tells one cause from another.
pub(super) type CauseKey = (Option<Place>, Option<Reason>);

pub(super) struct Judge<'a> {
    pub usual: &'a Usual,
    pub places: &'a Places,
    pub budget: u64,
    /// For each cause of the late calls just before, its verdict with the longest time.
    pub ongoing: &'a [Verdict],
}

impl Verdict {
    pub fn cause(&self) -> CauseKey {
        (self.culprit, self.reason)
    }

    /// For a culprit that took `time`, over what it takes in a `usual` call.
    pub fn new(
        finding: Finding,
        culprit: Option<Place>,
        time: u64,
        [share, usual]: [Share; 2],
    ) -> Self {
        let excess = Duration::from_nanos(share.time.saturating_sub(usual.time));
        Self {
            finding,
            culprit,
            reason: (share.system).and_then(|system| reason::find(system, usual.system, excess)),
            time,
            stretch: share.longest,
            system: share.system,
            is_inherited: false,
        }
    }

    /// For a call that is no slower than those like it.
    pub fn of_usual(path: &Path, places: &Places) -> Self {
        let culprit = deepest(path, places, path.work(), |_, share| {
            [share.time, share.own]
        });
        let share = path.get(culprit.unwrap_or(Place::CALL));
        let time = if culprit == Some(Place::CALL) {
            share.own
        } else {
            share.time
        };
        Self::new(
            Finding::Usual,
            culprit,
            time,
            [Share { time, ..share }, Share::default()],
        )
    }

    /// For a call whose work took longer than that of `like`.
    pub fn of_stall(path: &Path, like: &Path, places: &Places) -> Self {
        let excess = |place, share: &Share| {
            let usual = like.get(place);
            // What is missing from `like` for being too short is not known to be new.
            let is_known = usual.time > 0 || share.longest.duration() >= like.shortest;
            [(share.time, usual.time), (share.own, usual.own)]
                .map(|(time, usual)| time.saturating_sub(usual) * u64::from(is_known))
        };
        let culprit = deepest(
            path,
            places,
            path.work().saturating_sub(like.work()),
            excess,
        );
        Self::against(culprit, path, like)
    }

    fn against(culprit: Option<Place>, path: &Path, like: &Path) -> Self {
        let shares = [path, like].map(|path| match culprit {
            Some(Place::CALL) => Share {
                time: path.get(Place::CALL).own,
                ..path.get(Place::CALL)
            },
            _ => path.get(culprit.unwrap_or(Place::CALL)),
        });
        Self::new(
            Finding::Stalled,
            culprit,
            shares[0].time.saturating_sub(shares[1].time),
            shares,
        )
    }
}

impl Judge<'_> {
    pub fn verdict(&self, evidence: &Evidence) -> Verdict {
        let path = &evidence.path;
        let kinds = (self.usual.commonest(self.budget)).zip(self.usual.nearest(path, self.budget));
        let Some((commonest, nearest)) = kinds else {
            return Verdict::of_usual(path, self.places);
        };
        let usual_queue = commonest.median.queued() * u64::from(commonest.keeps_to(self.budget));
        let queued = path.queued().saturating_sub(usual_queue);
        let excess = path.work().saturating_sub(nearest.median.work());
        if queued > excess && path.work() + usual_queue <= self.budget {
            return self.of_queue(evidence, &commonest.median, queued);
        }
        let is_stall = match nearest.keeps_to(self.budget) {
            true => excess > 0,
            false => excess > nearest.median.work() / 4,
        };
        match is_stall {
            true => self.of_stall(path, nearest),
            false => Verdict::of_usual(path, self.places),
        }
    }

    fn of_stall(&self, path: &Path, nearest: &Kind) -> Verdict {
        let verdict = Verdict::of_stall(path, &nearest.median, self.places);
        let Some(culprit) = verdict.culprit.filter(|&place| place != Place::CALL) else {
            return verdict;
        };
        let like = (self.usual).apart_from(culprit, (path, nearest), self.budget, self.places);
        Verdict::against(Some(culprit), path, &like.median)
    }

    /// For a flow that would have been on time, had it not been `queued` for so much longer.
    fn of_queue(&self, evidence: &Evidence, usual: &Path, queued: u64) -> Verdict {
        let holders = &evidence.holders;
        if evidence.held < queued / 2 {
            return Self::of_idle_queue(evidence.path.get(Place::QUEUE), queued);
        }
        let slowed = Verdict::of_stall(holders, &self.as_many(holders, usual), self.places);
        let held_up = |verdict: Verdict, is_inherited| Verdict {
            finding: Finding::HeldUp,
            time: queued,
            is_inherited,
            ..verdict
        };
        let slowed_by = |least: f64| {
            let is_it = slowed.culprit.is_some() && slowed.time as f64 >= least;
            is_it.then(|| held_up(slowed, false))
        };
        // A backlog drains through stages that are as quick as ever.
        let inherited = |least: u64| {
            let causes = self
                .ongoing
                .iter()
                .filter(|it| it.time >= least && it.culprit.is_some());
            let time_here = |it: &&Verdict| it.culprit.map(|place| holders.get(place).time);
            Some(held_up(*causes.max_by_key(time_here)?, true))
        };
        (slowed_by(queued as f64 / 2.0).or_else(|| inherited(queued - queued / 3)))
            .or_else(|| slowed_by(holders.work() as f64 * LEAST_SLOWDOWN))
            .or_else(|| inherited(0))
            .unwrap_or_else(|| held_up(Verdict::of_usual(holders, self.places), false))
    }

    /// The next stage's thread had nothing else to do.
    fn of_idle_queue(queue: Share, queued: u64) -> Verdict {
        let ready = queue.system.and_then(|system| system.ready_before);
        let was_preempted = ready.is_some_and(|it| it > Duration::from_nanos(queued / 2));
        Verdict {
            finding: Finding::Stalled,
            culprit: Some(Place::QUEUE),
            reason: was_preempted.then_some(Reason::Preempted),
            time: queued,
            stretch: queue.longest,
            system: (queue.system).map(|_| SystemUse {
                ready,
                ..SystemUse::default()
            }),
            is_inherited: false,
        }
    }

    /// What the calls of `holders` take as a rule.
    fn as_many(&self, holders: &Path, usual: &Path) -> Path {
        let mut expected = Path {
            shortest: usual.shortest,
            ..Path::default()
        };
        for (&place, share) in holders.shares.iter().rev() {
            let usual = usual.get(place);
            let times = share.calls as f64 / usual.calls.max(1) as f64;
            let own = (usual.own as f64 * times) as u64;
            let entry = expected.shares.entry(place).or_default();
            (entry.own, entry.time, entry.system) = (own, entry.time + own, usual.system);
            if let (time, Some(parent)) = (entry.time, self.places.parent(place)) {
                expected.shares.entry(parent).or_default().time += time;
            }
        }
        expected
    }
}

/// The deepest place that has enough of `whole`. `measure` gives a place's part of that, with the
/// places inside it and without.
fn deepest(
    path: &Path,
    places: &Places,
    whole: u64,
    measure: impl Fn(Place, &Share) -> [u64; 2],
) -> Option<Place> {
    let least = ((whole as f64 * LEAST_SHARE) as u64).max(1);
    let mut culprit = Place::CALL;
    loop {
        let [_, own] = measure(culprit, &path.get(culprit));
        let inside = path
            .shares
            .iter()
            .filter(|&(&it, _)| places.parent(it) == Some(culprit));
        match inside
            .map(|(&place, share)| (measure(place, share)[0], place))
            .max()
        {
            Some((part, place)) if part >= least && part >= own => culprit = place,
            _ => return (culprit != Place::CALL || own >= least).then_some(culprit),
        }
    }
}
