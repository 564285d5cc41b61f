//! The callers view: which parents each name's time came from.

use anyhow::{Result, bail};
use sigprof_core::__private::outline::Outline;

use super::{Print, View, runs, tree};
use crate::analyze::{Limits, callers, levels};
use crate::calls::Selection;
use crate::job::Job;

pub const VIEW: View = View {
    name: "callers",
    help: "Each name over the callers that its time came from",
    options: &["--depth", "--min-percent"],
    show,
};

/// Each row of the tree makes up to this many here.
const DEFAULT_DEPTH: usize = 8;

fn show(job: &Job<'_>, print: Print<'_>) -> Result<()> {
    let profile = job.tree()?;
    if let (false, [run, ..]) = (profile.tree.header.nested, &*profile.runs) {
        bail!(
            "{}: this profile is flat, so it does not say who calls what \
             (record it with nested-event-names on)",
            run.file
        );
    }
    let limits = Limits {
        depth: job.options.depth.map_or(DEFAULT_DEPTH, Into::into),
        min_share: job.options.min_share(),
        selection: &job.options.selection,
    };
    let inverted = callers(&profile.tree, &limits);
    let outline = Outline::new(&inverted);
    // The filter has picked the callees; all their callers stay.
    let selection = &Selection::default();
    let shown = Limits {
        selection,
        ..limits
    }
    .shown(&outline);

    let mut sheet = tree::nested_sheet(&outline, &shown, "name, then its callers");
    tree::add_times(&mut sheet, &inverted, outline.whole_ticks());
    sheet.notes = runs::profile_notes(&profile);
    if job.options.depth.is_none() && levels(&profile.tree) > DEFAULT_DEPTH {
        let note =
            format!("Chains of callers stop at {DEFAULT_DEPTH} levels (--depth shows more).");
        sheet.notes.push(note);
    }
    print(&sheet)
}
