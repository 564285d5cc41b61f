//! The columns of a row's times and rates, which mean the same in every view.

use super::{Cell, Table};
use crate::model::Metric;
use crate::{Profile, Row};

/// The headings. Where every row's [total is its busy time](Profile::has_one_time), the first stands
/// for the other three.
pub(super) const TOTAL: &str = "total";
pub(super) const WALL: &str = "wall";
pub(super) const BUSY: &str = "busy";
pub(super) const WAITING: &str = "waiting";
pub(super) const SHARE: &str = "share";

impl Cell {
    /// The value of `metric` for `row`.
    #[must_use]
    pub fn of(metric: Metric, row: Row<'_>) -> Self {
        Self::of_metric(metric, row.totals(), &row.profile.header)
    }

    /// The busy time of `row`, as a part of [`Profile::whole_ticks`].
    #[must_use]
    pub fn share(row: Row<'_>, whole_ticks: u64) -> Self {
        let busy = row.totals().busy_ticks;
        (busy.map(|busy| Self::Share(busy as f64 / whole_ticks.max(1) as f64))).into()
    }

    /// `count` for each second that a thread worked under `row`.
    #[must_use]
    pub fn rate_of(count: f64, row: Row<'_>) -> Self {
        Self::rate(count, row.profile.header.seconds(row.busy_ticks()))
    }

    pub(super) fn wall(row: Row<'_>) -> Self {
        (row.has_wall_time().then(|| Self::of(Metric::Time, row))).into()
    }
}

/// An item is the [index](Row::index) of a row of `profile`.
impl<'a> Table<'a> {
    /// Adds the figures of busy and waiting time, unless they would only repeat the total.
    pub fn show_busy_time(&mut self, profile: &'a Profile) {
        if !profile.has_one_time() {
            self.figure(BUSY, cells(Metric::Busy, profile));
        }
        if profile.rows().any(|row| row.totals().waiting_ticks > 0) {
            self.figure(WAITING, cells(Metric::Waiting, profile));
        }
    }
}

pub(super) fn cells(metric: Metric, profile: &Profile) -> impl Fn(usize) -> Cell {
    move |at| Cell::of(metric, profile.row_at(at))
}
