//! Writes a sheet as `{"rows": […], "notes": […]}`, a row to a line.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::{Format, Writer};
use crate::view::{Sheet, Value};

pub const FORMAT: Format = Format {
    name: "json",
    help: "Rows for programs, with times in seconds",
    extension: Some("json"),
    writer: Writer::Sheet(write),
};

fn write(sheet: &Sheet<'_>, out: &mut dyn Write, _colour: bool) -> io::Result<()> {
    out.write_all(br#"{"rows":["#)?;
    for (position, &row) in sheet.rows.iter().enumerate() {
        out.write_all(if position == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &Row(sheet, row))?;
    }
    out.write_all(b"\n],\"notes\":")?;
    serde_json::to_writer(&mut *out, &sheet.notes)?;
    out.write_all(b"}\n")
}

struct Row<'a>(&'a Sheet<'a>, usize);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(sheet, row) = *self;
        serializer.collect_map(
            sheet
                .fields()
                .map(|(key, column)| (key, (column.value)(row))),
        )
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Absent => serializer.serialize_none(),
            Self::Text(ref text) => serializer.serialize_str(text),
            Self::Path(ref names) => serializer.collect_seq(names.iter().map(|name| &**name)),
            Self::Flag(flag) => serializer.serialize_bool(flag),
            Self::Count(count) => serializer.serialize_u64(count),
            Self::Seconds(value)
            | Self::Difference(value)
            | Self::Share(value)
            | Self::Change(value)
            | Self::Rate(value) => serializer.serialize_f64(value),
        }
    }
}
