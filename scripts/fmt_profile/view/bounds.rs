//! What the tree says with `--machine`: each row's distance from the machine's limits.

use sigprof_core::__private::outline::Outline;
use sigprof_core::__private::text;

use super::{Sheet, Value, tree};
use crate::machine::{Roofline, Standing};

const MOST_NAMED: usize = 3;

pub fn add_columns<'a>(sheet: &mut Sheet<'a>, roofline: &'a Roofline<'a>) {
    let of = |value: fn(Standing<'_>) -> Value| {
        move |row: usize| Value::from(roofline.standings[row].map(value))
    };
    sheet
        .figure(
            "gb_per_second",
            "GB/s",
            of(|row| {
                row.bytes_per_second
                    .map(|rate| Value::Rate(rate / 1e9))
                    .into()
            }),
        )
        .figure("bound", "bound", of(|row| Value::Text(row.bound.into())))
        .figure(
            "share_of_bound",
            "of bound",
            of(|row| Value::Share(row.share_of_bound())),
        )
        .figure(
            "saving_s",
            "to save",
            of(|row| Value::Seconds(row.saving_seconds())),
        );
}

pub fn notes(roofline: &Roofline<'_>, outline: &Outline<'_>) -> Vec<String> {
    let mut rows = roofline.innermost(outline);
    if rows.is_empty() {
        return vec![
            "No row has counts to set against the machine: give scopes `ops` or `bytes`.".into(),
        ];
    }
    rows.sort_by(|(_, a), (_, b)| b.saving_seconds().total_cmp(&a.saving_seconds()));
    let far_from_bound = rows.iter().filter(|(_, row)| row.saving_seconds() > 0.0);
    let mut notes = Vec::from_iter(far_from_bound.take(MOST_NAMED).map(|&(node, row)| {
        format!(
            "To save: up to {} in {}, now at {} of its {} bound.",
            text::duration(row.saving_seconds()),
            tree::path(outline, node),
            text::percent(row.share_of_bound()),
            row.bound,
        )
    }));
    if (rows.iter()).all(|(_, row)| row.bytes_per_second.is_none()) {
        notes.push("No row counts bytes, so only arithmetic can be seen to bound one.".into());
    }
    notes.push(
        "Counts are nominal (5 N log₂ N for an FFT), so a bound is a yardstick that not every \
         operation can reach."
            .into(),
    );
    notes
}
