//! Reads the `# key: value` lines that describe a run, and the line that names the columns.

use sigprof_core::internal::format::raw::{self, SideRecord};
use sigprof_core::model::Header;

use super::NO_TIMES;
use super::fields::number;
use crate::read::fault::{Fault, ReadResult, quoted};
use crate::read::lines::NO_BREAK_SPACES;

const MAX_COLUMNS: usize = 1024;

pub const FORMAT_LINE: &str = "# format: sigprof ";
pub const MODE_LINE: &str = "# mode: pm_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Accumulate,
    Trace,
}

#[derive(Debug, Default)]
pub struct Head {
    pub header: Header,
    /// Whether the dialect is sigprof's, not VSIPL++'s.
    pub is_ours: bool,
    pub columns: Vec<String>,
    mode: Option<FileKind>,
}

/// The part of `line` that begins a profile. A program's unfinished line may come before it.
pub fn opening(line: &str) -> Option<&str> {
    let (before, _) = line.rsplit_once('#')?;
    let opening = &line[before.len()..];
    let value = (opening.strip_prefix(FORMAT_LINE)).or_else(|| opening.strip_prefix(MODE_LINE))?;
    // Neither a trace's copy of its totals nor a row that only quotes such a line.
    let is_quoted = before.ends_with("#| ") || before.ends_with('\\') || before.contains(" : ");
    (!is_quoted && value.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(opening)
}

/// VSIPL++ does not escape a tag such as `#1`, so a `#` alone makes no comment.
pub fn is_comment(line: &str) -> bool {
    matches!(line.as_bytes(), [b'#'] | [b'#', b' ' | b'\t' | b'|', ..])
}

impl Head {
    pub fn repeats(&self, opening: &str) -> bool {
        if opening.starts_with(MODE_LINE) {
            self.mode.is_some()
        } else {
            self.is_ours || self.has_columns()
        }
    }

    pub fn is_of_trace(&self) -> bool {
        self.mode == Some(FileKind::Trace)
    }

    pub fn has_rate(&self) -> bool {
        self.header.ticks_per_second > 0
    }

    pub fn has_columns(&self) -> bool {
        !self.columns.is_empty()
    }

    /// Fails unless all that it takes to read rows is known.
    pub fn mode(&self) -> ReadResult<FileKind> {
        let missing = |key| Fault::unusable(format!("the header has no `# {key}:` line"));
        if !self.has_rate() {
            return Err(missing("clocks_per_sec"));
        }
        self.mode.ok_or_else(|| missing("mode"))
    }

    /// Returns a record, if the line is one and so belongs to the rows.
    pub fn read_comment(&mut self, line: &str) -> ReadResult<Option<SideRecord>> {
        let line = line.trim_start_matches('#');
        let Some((key, value)) = line.split_once(':') else {
            return Ok(None);
        };
        let (key, value) = (key.trim(), value.trim());
        match key {
            "tag" | "index" if !self.has_columns() && value.contains(':') => {
                if line.split(':').nth(MAX_COLUMNS).is_some() {
                    let cause = format!("there are more columns than the limit of {MAX_COLUMNS}");
                    return Err(Fault::unusable(cause));
                }
                let name = |name: &str| name.trim().replace(NO_BREAK_SPACES, " ");
                self.columns = line.split(':').map(name).collect();
            }
            "mode" if value.starts_with("pm_") => self.mode = Some(mode(value)?),
            "clocks_per_sec" if !self.has_rate() => self.header.ticks_per_second = rate(value)?,
            "timer" if !self.is_ours => self.header.timer = value.into(),
            "format" if value == raw::FORMAT => {
                self.is_ours = true;
                self.header.nested = true;
            }
            "format" if value.starts_with("sigprof ") => {
                let (found, known) = (quoted(value), raw::FORMAT);
                let cause = format!("the format is {found}, and this release reads `{known}`");
                return Err(Fault::unusable(cause));
            }
            "clocks_per_sec" => {}
            _ if self.is_ours => {
                let expected = |what| {
                    Fault::unusable(format!(
                        "expected {what} for {key}, found {}",
                        quoted(value)
                    ))
                };
                raw::read_fact(&mut self.header, key, value).map_err(expected)?;
                return raw::read_record(key, value).map_err(expected);
            }
            _ => {}
        }
        Ok(None)
    }
}

fn mode(value: &str) -> ReadResult<FileKind> {
    match value {
        "pm_accum" => Ok(FileKind::Accumulate),
        "pm_trace" => Ok(FileKind::Trace),
        "pm_log" => Err(Fault::unusable(NO_TIMES)),
        _ => Err(Fault::unusable(format!("unknown mode {}", quoted(value)))),
    }
}

fn rate(value: &str) -> ReadResult<u64> {
    // With some timers VSIPL++ prints the rate as a float, such as 1e+09.
    let rate = (value.parse())
        .or_else(|_| number::<f64>(value, "clocks_per_sec").map(|rate| rate.round() as u64))?;
    if rate == 0 {
        return Err(Fault::unusable("clocks_per_sec must be 1 or more"));
    }
    Ok(rate)
}
