//! Sorts a table by a column, and keeps its first rows.

use std::cmp::Ordering;

use sigprof_core::internal::table::{Cell, Line, Table};

use super::columns;
use crate::Options;
use crate::error::{Error, Result};

/// The numbers in these columns are places in a sequence, and not amounts, so the least is first.
const RISING: [&str; 3] = ["start_s", "start", "rank"];

/// Sorts as `options` say, or else by `default`. Ties go by the first field.
pub fn rank(table: &mut Table<'_>, options: &Options, default: &str) -> Result<()> {
    rank_with_waits(table, options, default, |_| false)
}

/// As [`rank`]. Unless `options` say how to sort, the items that wait come after those that work.
pub fn rank_with_waits<'a>(
    table: &mut Table<'a>,
    options: &Options,
    default: &str,
    is_wait: impl Fn(usize) -> bool + 'a,
) -> Result<()> {
    let wanted = options.sort.as_deref().unwrap_or(default);
    let column = (table.find(&format!("{wanted}_s"))).or_else(|| table.find(wanted));
    let Some(column) = column else {
        let keys = table.fields().iter().map(|field| field.name);
        let known = Vec::from_iter(keys.map(|key| key.strip_suffix("_s").unwrap_or(key)));
        let known = known.join(", ");
        return Err(Error::new(format!(
            "cannot sort by `{wanted}`; this view has {known}"
        )));
    };
    let cells = |&item: &usize| {
        let line = Line::Item(item);
        (column.cell(line), table.fields()[0].cell(line), item)
    };
    let mut keyed = Vec::from_iter(table.items.iter().map(cells));
    let is_reversed = options.reverse != RISING.contains(&column.name);
    keyed.sort_by(|a, b| order(&a.0, &b.0, is_reversed).then_with(|| order(&a.1, &b.1, false)));
    if options.sort.is_none() {
        keyed.sort_by_key(|&(.., item)| is_wait(item));
    }
    keyed.truncate(options.top.unwrap_or(usize::MAX));
    table.items = keyed.into_iter().map(|(.., item)| item).collect();
    columns::mark_waits(table, is_wait);
    Ok(())
}

/// Texts go from A to Z, and numbers from the greatest down. Blanks come last either way.
fn order(a: &Cell, b: &Cell, is_reversed: bool) -> Ordering {
    let order = match (a, b) {
        (Cell::Absent, _) | (_, Cell::Absent) => {
            return (*a == Cell::Absent).cmp(&(*b == Cell::Absent));
        }
        (Cell::Text(a), Cell::Text(b)) => a.cmp(b),
        (Cell::Path(a), Cell::Path(b)) => a.cmp(b),
        _ => b.partial_cmp(a).unwrap_or(Ordering::Equal),
    };
    if is_reversed { order.reverse() } else { order }
}
