//! Takes a matrix through panels, a block of rows at a time, for an operation of one step.

use super::matrix::{GatherSource, ScatterTarget};
use crate::kernel::Kernels;
use crate::kernel::cache::{FIRST_LEVEL_BYTES, Lookahead, SECOND_LEVEL_BYTES};
use crate::{Real, scratch};

/// So many groups of strided rows share their cache lines and pages well, and twice as many gain
/// only a little more.
const STRIDED_GROUPS: usize = 4;

/// How rows go into a panel and come out again.
pub struct RoundTrip<'a, T> {
    pub input_slots: &'a [u32],
    pub output_slots: &'a [u32],
    /// The slots of a group, and those of the working space.
    pub slots: usize,
    pub spare_slots: usize,
    /// Whether slots that get no input must be zero.
    pub starts_clear: bool,
    /// Roughly the cycles that the work on one group takes.
    pub cycles: usize,
    pub scale: T,
}

impl<T: Real> RoundTrip<'_, T> {
    /// Gives `work` the number of each panel's first group, the panel, and the working space. An
    /// input of `None` stands for the output.
    pub fn run(
        &self,
        kernels: &dyn Kernels<T>,
        input: Option<GatherSource<'_, T>>,
        mut out: ScatterTarget<'_, T>,
        mut work: impl FnMut(usize, &mut [T], &mut [T], &mut Lookahead),
    ) {
        let (lanes, count) = (kernels.lanes(), out.layout.rows);
        let pitch = 2 * lanes * self.slots;
        let are_rows = out.layout.has_contiguous_rows()
            && input.is_none_or(|input| input.layout.has_contiguous_rows());
        let (all_groups, group_bytes) = (count.div_ceil(lanes), pitch * size_of::<T>());
        let is_cached = all_groups * group_bytes <= SECOND_LEVEL_BYTES;
        let groups = groups(group_bytes, are_rows, is_cached).min(all_groups);
        let (height, spare_len) = (groups * lanes, 2 * lanes * self.spare_slots);

        scratch::with(groups * pitch + spare_len, |memory: &mut [T]| {
            let (panel, spare) = memory.split_at_mut(groups * pitch);
            for first in (0..count).step_by(height) {
                let (rows, next) = (first..first + height, first + height..first + 2 * height);
                let groups = groups.min((count - first).div_ceil(lanes));
                let (panel, source) = (
                    &mut panel[..groups * pitch],
                    input.unwrap_or(out.as_source()),
                );
                let next = (!is_cached).then(|| source.slice(next).region());
                let mut ahead = Lookahead::new(next, groups * self.cycles);
                if self.starts_clear {
                    panel.fill(T::zero());
                }
                kernels.gather(source.slice(rows.clone()), self.input_slots, pitch, panel);
                work(first / lanes, panel, spare, &mut ahead);
                kernels.scatter(panel, pitch, self.output_slots, self.scale, out.slice(rows));
            }
        });
    }
}

/// How many groups to move at once. Where the rows are not contiguous, a wider panel uses more of
/// each cache line and page that it touches, for as long as it fits in the second-level cache.
fn groups(group_bytes: usize, are_rows_contiguous: bool, is_cached: bool) -> usize {
    let in_first_level = FIRST_LEVEL_BYTES / 2 / group_bytes;
    if are_rows_contiguous {
        return in_first_level.max(1);
    }
    let (in_second_level, wide) = (SECOND_LEVEL_BYTES / group_bytes, 2 * STRIDED_GROUPS);
    // The wider panel pays only if the next one, which is being fetched, fits beside it.
    let most = if !is_cached && 2 * wide <= in_second_level {
        wide
    } else {
        STRIDED_GROUPS
    };
    in_first_level.max(in_second_level.clamp(1, most))
}
