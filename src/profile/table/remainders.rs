//! The made-up lines that account for the time which a tree's rows do not show.

use super::nest::Remainder;
use super::{Caption, Cell, MadeUpLine, Tone, text, tree};
use crate::model::Metric;
use crate::{Profile, Row};

pub(super) struct Remainders<'a> {
    pub profile: &'a Profile,
    pub whole_ticks: u64,
    pub wall_heading: &'static str,
}

/// The times of a made-up line. It has a cell for those that are given.
struct Times {
    wall: Option<u64>,
    busy: Option<u64>,
}

impl Remainders<'_> {
    /// The lines beside the children of `parent`, of which `hidden` are not shown.
    pub fn under(&self, parent: Option<Row<'_>>, hidden: &[Row<'_>]) -> Vec<Remainder> {
        let unexplained = match parent {
            Some(parent) => self.unexplained(parent),
            None => self.outside(),
        };
        let queued = parent.and_then(|parent| self.queued(parent));
        let lines = [unexplained, queued, self.not_shown(hidden)];
        lines.into_iter().flatten().collect()
    }

    fn unexplained(&self, parent: Row<'_>) -> Option<Remainder> {
        let ticks = Some(parent.totals().self_ticks).filter(|&ticks| ticks > 0)?;
        // The self time of several threads is no part of one thread's wall time.
        let is_busy_time = tree::threads(parent).is_some();
        let times = Times {
            wall: (!is_busy_time).then_some(ticks),
            busy: is_busy_time.then_some(ticks),
        };
        let mut line = self.line("(unexplained)", Tone::Unexplained, &times);
        if parent.is_wait() {
            line.busy_seconds = 0.0;
        }
        Some((Some(ticks), line))
    }

    fn queued(&self, flow: Row<'_>) -> Option<Remainder> {
        let wall = Some(flow.totals().get(Metric::Queued).filter(|&it| it > 0)?);
        let mut line = self.line("(queued)", Tone::Waiting, &Times { wall, busy: None });
        line.busy_seconds = 0.0;
        Some((wall, line))
    }

    fn outside(&self) -> Option<Remainder> {
        let Profile {
            header, threads, ..
        } = self.profile;
        // Flat rows overlap, so their sum says nothing about what is left.
        let run_ticks = header.run_ticks.filter(|_| header.nested)?;
        let own_threads = || threads.iter().filter(|thread| !thread.is_helper);
        let ticks = if threads.len() > 1 || threads.iter().any(|it| it.threads > 1) {
            let seconds: f64 = own_threads().map(|it| it.outside().as_secs_f64()).sum();
            (seconds * header.ticks_per_second as f64).round() as u64
        } else {
            let in_scopes = self.profile.top_level().map(|row| {
                let queued = row.totals().get(Metric::Queued).unwrap_or(0);
                row.totals().ticks.saturating_sub(queued)
            });
            in_scopes.fold(run_ticks, u64::saturating_sub)
        };
        let wall = Some(Some(ticks).filter(|&ticks| ticks > 0)?);
        let times = Times { wall, busy: None };
        let mut line = self.line("(outside any scope)", Tone::Unexplained, &times);
        if let count @ 2.. = own_threads().fold(0_u64, |sum, it| sum.saturating_add(it.threads)) {
            line.caption.remark = format!("summed over {} threads", text::count(count));
        }
        Some((wall, line))
    }

    fn not_shown(&self, hidden: &[Row<'_>]) -> Option<Remainder> {
        let sum = |of: fn(&Row<'_>) -> u64| hidden.iter().map(of).fold(0, u64::saturating_add);
        let (wall, busy) = (sum(|row| row.totals().ticks), sum(|row| row.busy_ticks()));
        let times = Times {
            wall: Some(wall),
            busy: tree::differ(wall, busy).then_some(busy),
        };
        let name = format!("({} more)", text::count(hidden.len() as u64));
        (!hidden.is_empty()).then(|| (None, self.line(&name, Tone::Remainder, &times)))
    }

    fn line(&self, name: &str, tone: Tone, &Times { wall, busy }: &Times) -> MadeUpLine {
        let seconds = |ticks| self.profile.header.seconds(ticks);
        let time = |ticks: Option<u64>| Cell::from(ticks.map(seconds).map(Cell::Seconds));
        let share = wall.or(busy).unwrap_or(0) as f64 / self.whole_ticks.max(1) as f64;
        MadeUpLine {
            caption: Caption {
                tone,
                ..Caption::named(name)
            },
            cells: vec![
                (self.wall_heading, time(wall)),
                ("busy", time(busy)),
                ("share", Cell::Share(share)),
            ],
            busy_seconds: seconds(busy.or(wall).unwrap_or(0)),
        }
    }
}
