//! A machine as JSON, and as a summary for people.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use sigprof_core::internal::table::{Caption, Cell, Table, text};

use super::{Bandwidth, Limit, Machine};
use crate::Error;
use crate::read::decoded;

/// Hundreds of times the size of a real one.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Version {
    #[serde(rename = "sigprof machine 1")]
    First,
}

impl Machine {
    /// Reads a file that [`write`](Self::write) made.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is no such file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display();
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| {
                decoded(file)
                    .take(MAX_BYTES as u64 + 1)
                    .read_to_end(&mut bytes)
            })
            .map_err(|cause| Error::io(&name, &cause))?;
        let refuse = |cause: &dyn fmt::Display| {
            let advice = "make one with fmt-profile --measure-machine -o FILE";
            Error::new(format!("{name}: not a machine file ({advice}): {cause}"))
        };
        if bytes.len() > MAX_BYTES {
            return Err(refuse(&"over 1 MiB"));
        }
        serde_json::from_str(&String::from_utf8_lossy(&bytes)).map_err(|cause| refuse(&cause))
    }

    /// Writes it as JSON, which every later release reads.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let peaks = self.peaks().map(|(name, limit)| (name, limit, "GFLOP/s"));
        let levels = (self.levels()).map(|at| (&*at.level, at.bytes_per_second, "GB/s"));
        let rows = &Vec::from_iter(peaks.into_iter().chain(levels));
        let rate = |pick: fn(Limit) -> f64| {
            move |at: usize| {
                let (_, limit, unit) = rows[at];
                Cell::Text(format!("{} {unit}", text::figure(pick(limit) / 1e9)).into())
            }
        };
        let mut table = Table::new(0..rows.len(), "limit", |at| Caption::named(rows[at].0));
        table.figure("one thread", rate(|limit| limit.one_thread));
        table.figure("all threads", rate(|limit| limit.all_threads));
        table
            .notes
            .push(format!("All threads are {}.", self.threads));
        table.fmt(f)
    }
}

pub(super) fn positive<'de, D: Deserializer<'de>>(json: D) -> Result<f64, D::Error> {
    let rate = f64::deserialize(json)?;
    (Some(rate).filter(|&rate| rate > 0.0))
        .ok_or_else(|| D::Error::custom("a rate must be positive"))
}

pub(super) fn ascending<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<Bandwidth>, D::Error> {
    let mut bandwidths = Vec::<Bandwidth>::deserialize(json)?;
    if bandwidths.is_empty() {
        return Err(D::Error::custom("there are no bandwidths"));
    }
    bandwidths.sort_by_key(|bandwidth| bandwidth.working_set_bytes);
    Ok(bandwidths)
}
