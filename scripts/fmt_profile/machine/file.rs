//! A machine as JSON, and as a summary for people.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use sigprof_core::__private::grid::{Grid, GridRow};
use sigprof_core::__private::text;

use super::{Bandwidth, Limit, Machine};

/// Hundreds of times the size of a real one.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Version {
    #[serde(rename = "sigprof machine 1")]
    First,
}

impl Machine {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .with_context(|| name.to_string())?;
        let advice = "not a machine file (make one with --measure-machine -o FILE)";
        ensure!(bytes.len() <= MAX_BYTES, "{name}: {advice}: over 1 MiB");
        let text = String::from_utf8_lossy(&bytes);
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .with_context(|| format!("{name}: {advice}"))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |limit: Limit, name: &str, unit: &str| GridRow {
            cells: Vec::from(
                [limit.one_thread, limit.all_threads]
                    .map(|rate| format!("{} {unit}", text::figure(rate / 1e9))),
            ),
            name: name.into(),
            ..GridRow::default()
        };
        let rows = || {
            self.peaks()
                .map(|(name, limit)| row(limit, name, "GFLOP/s"))
                .into_iter()
                .chain((self.levels()).map(|at| row(at.bytes_per_second, &at.level, "GB/s")))
        };
        let all_threads = format!("all {}", self.threads);
        let grid = Grid {
            headings: vec!["one thread", &all_threads, "limit"],
            colour: false,
        };
        grid.write(f, rows)
    }
}

pub(super) fn positive<'de, D: Deserializer<'de>>(json: D) -> Result<f64, D::Error> {
    let rate = f64::deserialize(json)?;
    (Some(rate).filter(|&rate| rate > 0.0)).ok_or_else(|| Error::custom("a rate must be positive"))
}

pub(super) fn ascending<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<Bandwidth>, D::Error> {
    let mut bandwidths = Vec::<Bandwidth>::deserialize(json)?;
    if bandwidths.is_empty() {
        return Err(Error::custom("there are no bandwidths"));
    }
    bandwidths.sort_by_key(|bandwidth| bandwidth.working_set_bytes);
    Ok(bandwidths)
}
