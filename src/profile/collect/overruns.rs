//! Turns a late call's row numbers and ticks into the labels and times of an [`Overrun`].

use super::Collector;
use super::merged::MergedId;
use crate::model::{Label, Overrun, Part};
use crate::record::budget::{LateCall, RowInCall};

impl Collector {
    /// `positions` has each merged row's place, depth first.
    pub(super) fn overrun(&self, call: &LateCall, row: MergedId, positions: &[u32]) -> Overrun {
        let duration = self.header.duration(call.ticks);
        let queued = call.queued.map(|ticks| Part {
            label: Label::new("(queued)", ""),
            calls: 1,
            time: self.header.duration(ticks),
            ..Part::default()
        });
        Overrun {
            start: (self.header).duration(call.start.saturating_sub(self.began)),
            duration,
            budget: self.header.duration(call.budget),
            detail: call.detail.clone(),
            system: (call.inside.system).map(|own| call.inside.with_busiest_helper(own, duration)),
            parts: (queued.into_iter().chain(self.parts(call, row, positions))).collect(),
            ..Overrun::default()
        }
    }

    /// Leaves out what a thread did meanwhile for others, which is under other rows.
    fn parts(&self, call: &LateCall, row: MergedId, positions: &[u32]) -> Vec<Part> {
        let merged_id = |calls: &RowInCall| {
            let thread = self.threads.get(&calls.recorder)?;
            Some((*thread.merged_ids.get(calls.row as usize)?, *calls))
        };
        let mut rows = Vec::from_iter(call.inside.rows.iter().filter_map(merged_id));
        rows.sort_unstable_by_key(|&(id, _)| positions[id as usize]);
        let is_nested = cfg!(feature = "nested-event-names");
        let mut ancestors = vec![if is_nested {
            row
        } else {
            self.merged.parent(row)
        }];
        let part = |threads: &[(MergedId, RowInCall)]| {
            let (id, each) = (threads[0].0, threads.iter().map(|(_, calls)| calls));
            let depth = (ancestors.iter()).rposition(|&it| it == self.merged.parent(id))?;
            ancestors.splice(depth + 1.., [id]);
            let systems = each.clone().map(|calls| calls.system);
            Some(Part {
                depth,
                label: self.merged.label(id).clone(),
                calls: each.clone().map(|calls| calls.calls).sum(),
                time: self.header.duration(each.map(|calls| calls.ticks).sum()),
                system: systems.reduce(|a, b| Some(a?.plus(b?))).flatten(),
            })
        };
        (rows.chunk_by(|(a, _), (b, _)| a == b).filter_map(part)).collect()
    }
}
