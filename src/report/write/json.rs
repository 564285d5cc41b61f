//! Writes a table as `{"rows": […], "notes": […], "warnings": […]}`, a row to a line.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use sigprof_core::internal::table::{Cell, Line, Table};

use super::{Format, Writer};
use crate::Options;

impl Format {
    /// The fields of each row, with times in seconds. Later releases may add keys.
    pub const JSON: Self = Self::new(
        "json",
        "Rows for programs, with times in seconds",
        Writer::Table(write),
    )
    .with_extension("json")
    .with_percentiles();
}

fn write(table: &Table<'_>, _: &Options, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(br#"{"rows":["#)?;
    for (position, &item) in table.items.iter().enumerate() {
        out.write_all(if position == 0 { b"\n" } else { b",\n" })?;
        let fields =
            (table.fields().iter()).map(|it| (it.name, JsonCell(it.cell(Line::Item(item)))));
        serde_json::Serializer::new(&mut *out).collect_map(fields)?;
    }
    out.write_all(b"\n],\"notes\":")?;
    serde_json::to_writer(&mut *out, &table.notes)?;
    out.write_all(b",\"warnings\":")?;
    serde_json::to_writer(&mut *out, &table.warnings)?;
    out.write_all(b"}\n")
}

struct JsonCell(Cell);

impl Serialize for JsonCell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Cell::Text(text) => serializer.serialize_str(text),
            Cell::Path(names) => serializer.collect_seq(names.iter().map(|name| &**name)),
            Cell::Threads(threads) => serializer.collect_seq(threads.iter().map(|(name, path)| {
                let path = Vec::from_iter(path.iter().map(|name| &**name));
                serde_json::json!({ "thread": name, "path": path })
            })),
            Cell::Flag(flag) => serializer.serialize_bool(*flag),
            Cell::Count(count) => serializer.serialize_u64(*count),
            other => other.as_f64().serialize(serializer),
        }
    }
}
