//! Finds the profiles of sigprof and of VSIPL++ in a text that may hold other things too.

mod accumulate;
mod embedded;
mod fields;
mod flows;
mod head;
mod pairing;
mod rows;
mod trace;
mod vsipl;

use memchr::memmem;
use sigprof_core::internal::format::raw;
use sigprof_core::internal::table::text;

use self::accumulate::TotalsReader;
use self::head::{FileKind, Head};
use self::trace::TraceReader;
use super::fault::{Fault, Kind, Place, ReadResult};
use super::lines::TextLine;
use crate::calls::CallStream;

pub use self::embedded::EmbeddedTotals;

pub const NO_TIMES: &str = "this is the output of log mode, which has no times \
                        (record with SIGPROF_MODE=accum or trace)";

pub fn has_header(start: &[u8]) -> bool {
    start.starts_with(b"# mode: pm_") || memmem::find(start, b"\n# mode: pm_").is_some()
}

pub fn begins_profile(start: &[u8]) -> bool {
    [head::FORMAT_LINE, head::MODE_LINE]
        .iter()
        .any(|line| start.starts_with(line.as_bytes()))
}

/// Is given every line that is no part of a JSON trace.
#[derive(Default)]
pub struct TextProfiles {
    current: Option<RunText>,
    /// Whether a line has looked like the output of log mode.
    pub has_log: bool,
}

impl TextProfiles {
    pub fn read_line(
        &mut self,
        mut line: TextLine<'_>,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        if let Some(opening) = head::opening(line.text) {
            line.text = opening;
            if (self.current.as_ref()).is_some_and(|profile| profile.is_past(opening)) {
                self.finish(stream)?;
            }
            self.current.get_or_insert_default();
        }
        let Some(profile) = &mut self.current else {
            self.has_log |= line.text.ends_with(" (entered)");
            return Ok(());
        };
        profile.read_line(line, stream)?;
        if profile.has_end {
            self.finish(stream)?;
        }
        Ok(())
    }

    /// Ends the profile that is being read, if there is one.
    pub fn finish(&mut self, stream: &mut CallStream<'_>) -> ReadResult<()> {
        (self.current.take()).map_or(Ok(()), |profile| profile.finish(stream))
    }
}

/// The lines from one header to its end.
#[derive(Default)]
struct RunText {
    head: Head,
    body: Option<Body>,
    rows: u64,
    has_end: bool,
    last_line: u64,
    /// How many lines had some columns but were no rows, and the first with its number.
    strays: u64,
    first_stray: Option<(u64, Fault)>,
}

enum Body {
    Accumulate(Box<TotalsReader>),
    Trace(Box<TraceReader>),
}

impl RunText {
    /// Whether `opening` must belong to another profile, as when files are joined with `cat`.
    fn is_past(&self, opening: &str) -> bool {
        self.body.is_some() || self.head.repeats(opening)
    }

    fn read_line(&mut self, line: TextLine<'_>, stream: &mut CallStream<'_>) -> ReadResult<()> {
        self.last_line = line.number;
        let text = line.text.trim_ascii_start();
        if text == raw::END {
            self.has_end = true;
            return Ok(());
        }
        // A row of ours that is cut in its last field would look whole.
        if self.head.is_ours && !line.is_whole {
            return Ok(());
        }
        if head::is_comment(text) {
            if !(self.head.is_of_trace() && trace::is_declaration(text)) {
                if let Some(record) = self.head.read_comment(text)?
                    && let (_, Body::Accumulate(rows)) = self.body(stream)?
                {
                    rows.add_record(record)?;
                }
                return Ok(());
            }
            return match self.body(stream)? {
                (head, Body::Trace(trace)) if head.is_ours => trace.declare(text, stream),
                _ => Ok(()),
            };
        }
        let result = if text.contains(" :") {
            match self.body(stream)? {
                (head, Body::Accumulate(rows)) => rows.read_row(line.text, head, stream),
                (_, Body::Trace(trace)) => trace.read_record(text, stream),
            }
        } else if line.is_whole {
            // Nothing here was ever a row, so this is the program's own output.
            return Ok(());
        } else {
            Err(Fault::new(Kind::Foreign, "no columns"))
        };
        match result {
            Ok(()) => self.rows += 1,
            Err(fault) if fault.kind() == Kind::Unusable && line.is_whole => return Err(fault),
            Err(fault) => {
                self.strays += 1;
                self.first_stray.get_or_insert((line.number, fault));
            }
        }
        Ok(())
    }

    fn body(&mut self, stream: &mut CallStream<'_>) -> ReadResult<(&Head, &mut Body)> {
        let body = match self.body.take() {
            Some(body) => body,
            None => self.begin_body(stream)?,
        };
        Ok((&self.head, self.body.insert(body)))
    }

    fn begin_body(&self, stream: &mut CallStream<'_>) -> ReadResult<Body> {
        let mode = self.head.mode()?;
        stream.begin_run(&self.head.header);
        if self.head.is_ours {
            stream.tally_threads();
        }
        Ok(match mode {
            FileKind::Accumulate => Body::Accumulate(Box::new(TotalsReader::new(&self.head))),
            FileKind::Trace => Body::Trace(Box::new(TraceReader::new(&self.head))),
        })
    }

    fn finish(mut self, stream: &mut CallStream<'_>) -> ReadResult<()> {
        let end = Place::Line(self.last_line);
        let is_cut = self.head.is_ours && !self.has_end;
        if self.rows == 0 && !self.has_end {
            if let Some((line, fault)) = self.first_stray.take_if(|_| !is_cut) {
                let cause = format!("{fault}, and no row is whole (is the file cut short?)");
                return Err(Fault::unusable(cause).at(Place::Line(line)));
            }
            if is_cut || !self.head.has_columns() {
                return Err(Fault::unusable("the file is cut short before its first row").at(end));
            }
        }
        let body = match self.body.take() {
            Some(body) => body,
            None => self.begin_body(stream).map_err(|fault| fault.at(end))?,
        };
        if let Some((line, fault)) = &self.first_stray {
            let count = text::count(self.strays);
            let message = format!("not a row ({fault}); such lines left out: {count}");
            stream.warnings.say_at(*line, message);
        }
        if is_cut {
            let message = "the file is cut short, with no `# end` (was the program killed?); \
                           showing what is whole";
            stream.warnings.say_at(self.last_line, message);
        }
        match body {
            Body::Accumulate(rows) => {
                let profile = rows.finish(self.head.header, stream);
                stream.end_run_of_totals(profile)?;
            }
            Body::Trace(trace) => trace.end_run(self.head.header, stream)?,
        }
        Ok(())
    }
}
