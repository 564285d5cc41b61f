//! The made-up lines with which a row's children add up to it.

use super::nest::{Remainder, Weight};
use super::times::{BUSY, SHARE, TOTAL, WAITING, WALL};
use super::{Caption, Cell, MadeUpLine, Tone, functions, text};
use crate::model::samples::Samples;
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
        let line = |name: &str, tone, weight| Remainder {
            weight: Some(weight),
            line: self.line(name, tone, weight, in_turn),
            inside: Vec::new(),
        };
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
                if self.has_threads_without_scopes() {
                    outside.line.caption.remark = "summed over threads".into();
                } else if let count @ 2.. = self.own_threads() {
                    outside.line.caption.remark =
                        format!("summed over {} threads", text::count(count));
                }
                vec![outside]
            }
        };
        lines[0].inside = self.functions(parent);
        lines.retain(|it| it.weight != Some(Weight::default()));
        if !hidden.is_empty() {
            let name = format!("({} more)", text::count(hidden.len() as u64));
            let weight = hidden.iter().copied().map(Weight::of).sum();
            lines.push(Remainder {
                weight: None,
                ..line(&name, Tone::Remainder, weight)
            });
        }
        lines
    }

    /// The lines under `parent` if none of its children is shown: its functions, if it has no children.
    pub fn alone(&self, parent: Option<Row<'_>>, hidden: &[Row<'_>]) -> Vec<Remainder> {
        match parent {
            None if !self.profile.samples_outside.is_empty() => self.under(None, hidden),
            // That a library's call ran in that library is no news.
            Some(row) if hidden.is_empty() && !is_one_library(row.totals().samples()) => {
                let remainder = |line| Remainder {
                    weight: None,
                    line,
                    inside: Vec::new(),
                };
                self.functions(parent).into_iter().map(remainder).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The lines for the busiest functions in the self time of `row`, or outside any scope.
    fn functions(&self, row: Option<Row<'_>>) -> Vec<MadeUpLine> {
        let (samples, ticks) = match row.map(Row::totals) {
            Some(totals) => (totals.samples(), totals.self_ticks),
            None => (&self.profile.samples_outside, self.outside_ticks()),
        };
        let top = functions::top(samples, [ticks, self.whole_ticks], self.profile);
        let line = |(function, ticks)| MadeUpLine {
            caption: Caption::from(function),
            ..self.line("", Tone::Sampled, Weight::working(ticks), false)
        };
        top.into_iter().map(line).collect()
    }

    /// Whether all that is under `parent` took turns, so that each part is a part of its wall time.
    fn are_in_turn(&self, parent: Option<Row<'_>>) -> bool {
        let Some(parent) = parent else {
            return self.own_threads() <= 1
                && !self.has_threads_without_scopes()
                && self.profile.top_level().all(Row::is_serial);
        };
        parent.is_serial() && parent.children().all(Row::has_wall_time)
    }

    /// Whether the samples outside any scope are more than the known threads had time for.
    fn has_threads_without_scopes(&self) -> bool {
        let room = self.profile.ticks_of_threads().unwrap_or(u64::MAX);
        !self.profile.samples_outside.is_empty()
            && self.whole_ticks > room.saturating_add(room / 10)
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

/// Whether nearly all of them are in one library, at no known function.
fn is_one_library(samples: &Samples) -> bool {
    let busiest = samples.functions().into_iter().next();
    busiest
        .is_none_or(|it| it.site.function.is_empty() && it.hits.time >= samples.sum().time / 10 * 9)
}

impl Row<'_> {
    /// Whether its work and its waits just fill its wall time.
    fn is_serial(self) -> bool {
        let spent = (self.busy_ticks()).saturating_add(self.totals().waiting_ticks);
        self.has_wall_time() && !differ(self.totals().ticks, spent)
    }
}
