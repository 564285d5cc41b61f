//! Cuts a row into fields, and turns fields into values.

use std::borrow::Cow;
use std::str::FromStr;

use sigprof_core::internal::format::escape::{self, ABSENT};

use crate::read::fault::{Fault, Kind, ReadResult, quoted};

/// Both dialects begin a row with this many columns, in a fixed order.
const FIXED_COLUMNS: usize = 5;

/// Picks `N` wanted fields out of sigprof's rows. One that the file lacks comes out empty.
#[derive(Debug)]
pub struct Layout<const N: usize> {
    /// For each column of the file, its place among the wanted.
    places: Vec<Option<usize>>,
}

impl<const N: usize> Layout<N> {
    pub fn new(columns: &[String], wanted: [&str; N]) -> Self {
        let further = columns.iter().skip(FIXED_COLUMNS);
        let further = further.map(|column| wanted.iter().position(|name| name == column));
        Self {
            places: (0..FIXED_COLUMNS).map(Some).chain(further).collect(),
        }
    }

    /// Leaves in `fields` those that come after the last column.
    pub fn pick<'a>(&self, fields: &mut impl Iterator<Item = &'a str>) -> ReadResult<[&'a str; N]> {
        let mut picked = [""; N];
        let mut found = 0;
        for (place, field) in self.places.iter().zip(fields) {
            found += 1;
            if let Some(place) = *place {
                picked[place] = field;
            }
        }
        if found < self.places.len() {
            return Err(too_few(self.places.len(), found));
        }
        Ok(picked)
    }
}

/// The fields between the ` : ` separators of `row`.
pub fn split(row: &str) -> impl Iterator<Item = &str> {
    let bytes = row.as_bytes();
    let separators = memchr::memchr_iter(b':', bytes)
        .filter(|&at| at > 0 && bytes[at - 1] == b' ' && bytes.get(at + 1) == Some(&b' '));
    let mut start = 0;
    separators.chain([row.len()]).map(move |end| {
        let field = row[start..end].trim_ascii();
        start = end + 1;
        field
    })
}

/// Cuts the last `N` fields off a row of VSIPL++, whose tags can hold anything, even ` : `.
pub fn split_numbers<const N: usize>(row: &str) -> ReadResult<(&str, [&str; N])> {
    let mut rest = row;
    let mut numbers = [""; N];
    for number in numbers.iter_mut().rev() {
        let Some((before, field)) = rest.rsplit_once(" :") else {
            return Err(too_few(FIXED_COLUMNS, split(row).count()));
        };
        (rest, *number) = (before, field.trim_ascii());
    }
    Ok((rest, numbers))
}

/// Such a line is taken for the program's own output.
pub fn too_few(expected: usize, found: usize) -> Fault {
    let cause = format!("expected {expected} columns, found {found}");
    Fault::new(Kind::Foreign, cause)
}

pub fn number<T: FromStr>(field: &str, column: &str) -> ReadResult<T> {
    field.parse().map_err(|_| {
        let found = quoted(field);
        Fault::unusable(format!(
            "expected a number in range for {column}, found {found}"
        ))
    })
}

pub fn optional_number(field: &str, column: &str) -> ReadResult<Option<u64>> {
    match field {
        "" | ABSENT => Ok(None),
        _ => number(field, column).map(Some),
    }
}

pub fn unescape(field: &str) -> ReadResult<Cow<'_, str>> {
    if field != ABSENT && !field.contains('\\') {
        return Ok(field.into());
    }
    let malformed = || Fault::unusable(format!("malformed escape in {}", quoted(field)));
    escape::unescape(field).map(Cow::from).ok_or_else(malformed)
}
