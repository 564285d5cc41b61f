//! What the tree says of a machine: each row's distance from the machine's limits.

use std::rc::Rc;

use sigprof_core::internal::table::{Cell, Table, text};

use super::columns;
use crate::analyze::innermost;
use crate::machine::{Roofline, Standing};

const MOST_NAMED: usize = 3;

pub fn add_columns<'a>(table: &mut Table<'a>, roofline: Roofline<'a>) {
    let standings = Rc::new(roofline.standings);
    let of = |value: fn(Standing<'_>) -> Cell| {
        let standings = standings.clone();
        move |row: usize| Cell::from(standings[row].map(value))
    };
    table
        .column(
            "gb_per_second",
            "GB/s",
            of(|row| {
                row.bytes_per_second
                    .map(|rate| Cell::Number(rate / 1e9))
                    .into()
            }),
        )
        .column("bound", "bound", of(|row| Cell::Text(row.bound.into())))
        .column(
            "share_of_bound",
            "of bound",
            of(|row| Cell::Share(row.share_of_bound())),
        )
        .column(
            "saving_s",
            "to save",
            of(|row| Cell::Seconds(row.saving_seconds())),
        );
}

pub fn notes<'a>(roofline: &Roofline<'a>) -> Vec<String> {
    // The savings of these do not overlap.
    let rows = innermost(roofline.profile, |row| {
        roofline.standings[row.index()].is_some()
    });
    let with_standing = |row: sigprof_core::Row<'a>| Some((row, roofline.standings[row.index()]?));
    let mut rows = Vec::from_iter(rows.into_iter().rev().filter_map(with_standing));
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
            columns::path(node),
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
