//! Turns a tree upside down: each name at the top, and under it the callers that its time came from.

use sigprof_core::Profile;
use sigprof_core::internal::Totals;
use sigprof_core::model::Label;

use super::Limits;
use crate::calls::{ProfileBuilder, outermost_rows};

/// Every row holds figures of the name at its top: those of the calls that came by that route.
/// Total time counts outermost calls only.
pub fn callers(profile: &Profile, limits: &Limits<'_>) -> Profile {
    let mut rows = ProfileBuilder::default();
    let is_outermost = outermost_rows(profile, |node| &*node.label.name);
    let is_wanted =
        |(row, _): &(sigprof_core::Row<'_>, _)| limits.selection.passes_filter(row.name());
    for (callee, is_outermost) in profile.rows().zip(is_outermost).filter(is_wanted) {
        // Durations and overruns are left behind, since each route would need a copy.
        let mut figures = Totals::default();
        (callee.totals().values()).for_each(|(metric, value)| figures.set(metric, value));
        let mut row = None;
        for caller in callee.ancestry().take(limits.depth) {
            let caller = *row.insert(rows.child(row, caller.name()));
            if is_outermost {
                rows[caller].add(&figures);
            } else {
                rows[caller].add_inner(&figures);
            }
        }
    }
    rows.finish_sums(profile.header.clone(), |name| Label::new(name, ""))
}
