//! Puts the durations of calls into the histograms of their rows.

use super::{LabelId, ProfileBuilder, RowId};

/// The histograms of more rows than this do not stay in the cache.
const CACHED_ROWS: usize = 1 << 10;

/// So many calls are then sorted by their row first, which fetches each histogram once for all.
const BATCH: usize = 1 << 19;

/// Rows and seconds that no histogram has yet.
#[derive(Debug, Default)]
pub(super) struct PendingDurations(Vec<(RowId, f64)>);

impl PendingDurations {
    #[inline]
    pub fn add(&mut self, row: RowId, seconds: f64, rows: &mut ProfileBuilder<LabelId>) {
        self.0.push((row, seconds));
        if rows.len() <= CACHED_ROWS || self.0.len() == BATCH {
            self.flush(rows);
        }
    }

    pub fn flush(&mut self, rows: &mut ProfileBuilder<LabelId>) {
        self.0.sort_unstable_by_key(|&(row, _)| row);
        for (row, seconds) in self.0.drain(..) {
            rows[row].durations.record(seconds, 1);
        }
    }
}
