//! The made-up lines with which a row's children add up to it.

use super::nest::{Remainder, Weight};
use super::times::{BUSY, SHARE, TOTAL, WAITING, WALL};
use super::{Caption, Cell, MadeUpLine, Tone, text};
use crate::model::time::differ;
use crate::{Profile, Row};

pub(super) struct Remainders<'a> {
    pub profile: &'a Profile,
    pub whole_ticks: u64,
    pub has_one_time: bool,
}

impl Remainders<'_> {
    /// The lines beside the children of `parent`, of which `hidden` are not shown.
    pub fn under(&self, parent: Option<Row<'_>>, hidden: &[Row<'_>]) -> Vec<Remainder> {
        let in_turn = self.are_in_turn(parent);
        let line =
            |name: &str, tone, weight| (Some(weight), self.line(name, tone, weight, in_turn));
        let mut lines = match parent.map(Row::totals) {
            Some(it) => vec![
                line(
                    "(unexplained)",
                    Tone::Unexplained,
                    Weight::working(it.self_ticks),
                ),
                line(
                    "(waiting)",
                    Tone::Waiting,
                    Weight::waiting(it.self_waiting_ticks()),
                ),
                line(
                    "(queued)",
                    Tone::Waiting,
                    Weight::waiting(it.queued_ticks()),
                ),
            ],
            None => {
                let weight = Weight::working(self.outside_ticks());
                let mut outside = line("(outside any scope)", Tone::Unexplained, weight);
                if let count @ 2.. = self.own_threads() {
                    outside.1.caption.remark =
                        format!("summed over {} threads", text::count(count));
                }
                vec![outside]
            }
        };
        lines.retain(|(weight, _)| *weight != Some(Weight::default()));
        if !hidden.is_empty() {
            let name = format!("({} more)", text::count(hidden.len() as u64));
            let weight = hidden.iter().copied().map(Weight::of).sum();
            lines.push((None, self.line(&name, Tone::Remainder, weight, in_turn)));
        }
        lines
    }

    /// Whether all that is under `parent` took turns, so that each part is a part of its wall time.
    fn are_in_turn(&self, parent: Option<Row<'_>>) -> bool {
        let Some(parent) = parent else {
            return self.own_threads() <= 1 && self.profile.top_level().all(Row::is_serial);
        };
        parent.is_serial() && parent.children().all(Row::has_wall_time)
    }

    fn own_threads(&self) -> u64 {
        let own = self.profile.threads.iter().filter(|it| !it.is_helper);
        own.fold(0, |sum, thread| sum.saturating_add(thread.threads))
    }

    fn outside_ticks(&self) -> u64 {
        let header = &self.profile.header;
        // Flat rows overlap, so their sum says nothing about what is left.
        if header.run_ticks.is_none() || !header.nested {
            return 0;
        }
        let in_scopes = self.profile.top_level().map(Row::busy_ticks);
        in_scopes.fold(self.whole_ticks, u64::saturating_sub)
    }

    fn line(&self, name: &str, tone: Tone, weight: Weight, is_wall_time: bool) -> MadeUpLine {
        let Weight { busy, waiting } = weight;
        let seconds = |ticks| self.profile.header.seconds(ticks);
        let elapsed = Cell::Seconds(seconds(busy.saturating_add(waiting)));
        let mut cells = vec![
            (BUSY, Cell::Seconds(seconds(busy))),
            (WAITING, Cell::Seconds(seconds(waiting))),
            (
                SHARE,
                Cell::Share(busy as f64 / self.whole_ticks.max(1) as f64),
            ),
        ];
        match self.has_one_time {
            true => cells.push((TOTAL, elapsed)),
            false => cells.extend(is_wall_time.then_some((WALL, elapsed))),
        }
        MadeUpLine {
            caption: Caption {
                tone,
                ..Caption::named(name)
            },
            cells,
            busy_seconds: seconds(busy),
        }
    }
}

impl Row<'_> {
    /// Whether its work and its waits just fill its wall time.
    fn is_serial(self) -> bool {
        let spent = (self.busy_ticks()).saturating_add(self.totals().waiting_ticks);
        self.has_wall_time() && !differ(self.totals().ticks, spent)
    }
}
