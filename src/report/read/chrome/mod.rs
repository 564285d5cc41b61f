//! Reads Chrome trace-event JSON, as clang, sigprof, browsers and many tracers write it.

mod event;
mod json;
mod nest;
mod pair;
mod spans;
mod time;
mod tracks;

use sigprof_core::model::Header;

use self::event::Event;
use self::json::Json;
use self::nest::Outer;
use self::spans::Spans;
use super::Source;
use super::fault::{Fault, Kind, Result};
use super::text::EmbeddedTotals;
use crate::calls::{CallStream, Irregular, NANOSECONDS_PER_SECOND};

/// Looks at two tokens, since a program's log may begin with `[INFO]`.
pub fn recognises(start: &[u8]) -> bool {
    let mut bytes = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (bytes.next(), bytes.next()),
        (Some(b'{'), Some(b'"' | b'}') | None) | (Some(b'['), Some(b'{' | b']') | None)
    )
}

pub fn read(source: Source<'_>, stream: &mut CallStream<'_>) -> Result<()> {
    let mut json = Json::new(source.bytes);
    let mut document = Document {
        is_outer_first: false,
        spans: Spans::new(),
        totals: EmbeddedTotals::default(),
    };
    match document.read(&mut json, stream) {
        Ok(()) if json.peek().is_ok() => {
            (stream.warnings).say_at(json.line(), "text after the end of the JSON is left out");
        }
        // The recorder keeps its file valid as it goes, and adds the totals last.
        Ok(()) if document.spans.is_ours && !document.totals.is_whole() => {
            let message = "the trace has no totals (was the program killed?); adding up its events";
            stream.warnings.say_at(json.line(), message);
        }
        Ok(()) => {}
        Err(fault) if fault.kind() == Kind::CutShort && document.spans.events > 0 => {
            let message = "the JSON has no end (was the program killed?); showing what is whole";
            stream.warnings.say_at(json.line(), message);
        }
        Err(fault) => return Err(fault.at(json.place())),
    }
    document.play(stream)
}

struct Document {
    is_outer_first: bool,
    spans: Spans,
    totals: EmbeddedTotals,
}

impl Document {
    fn read(&mut self, json: &mut Json<'_>, stream: &mut CallStream<'_>) -> Result<()> {
        if json.peek()? == b'[' {
            return self.read_events(json, stream);
        }
        let mut cause = Some("not a profile: the JSON has no traceEvents array");
        let mut object = json.object()?;
        while let Some(key) = json.key(&mut object, <[u8]>::to_vec)? {
            match &*key {
                b"traceEvents" => {
                    self.read_events(json, stream)?;
                    cause = None;
                }
                b"sigprofOrder" => self.is_outer_first = json.scalar()? == b"outer first",
                b"sigprof" => self.spans.is_ours = !json.scalar()?.is_empty(),
                b"sigprofTotals" => {
                    let mut lines = json.array()?;
                    while json.has_item(&mut lines)? {
                        (self.totals)
                            .read_line(&String::from_utf8_lossy(json.scalar()?), stream)?;
                    }
                }
                b"rows" if cause.is_some() => {
                    cause = Some("this is a report, not a profile (keep one with --format raw)");
                    json.skip()?;
                }
                _ => json.skip()?,
            }
        }
        cause.map_or(Ok(()), |cause| Err(Fault::new(Kind::Foreign, cause)))
    }

    fn read_events(&mut self, json: &mut Json<'_>, stream: &mut CallStream<'_>) -> Result<()> {
        let mut events = json.array()?;
        let mut event = Event::default();
        while json.has_item(&mut events)? {
            event.read(json)?;
            match event.phase {
                Some(phase) => self.spans.add(phase, &event, stream)?,
                // Some tracers end with `{}`, so that every event can have a comma after it.
                None if event.is_empty => {}
                None if self.spans.events > 0 => stream.warnings.count(Irregular::NoPhase),
                None => {
                    let cause = "not a profile: the first event has no ph";
                    return Err(Fault::new(Kind::Foreign, cause));
                }
            }
        }
        Ok(())
    }

    fn play(self, stream: &mut CallStream<'_>) -> Result<()> {
        let Self {
            mut spans,
            totals,
            is_outer_first,
        } = self;
        let mut header = Header::nested_at(NANOSECONDS_PER_SECOND);
        stream.begin_run(&header);
        if totals.is_whole() && !stream.needs.calls {
            drop(spans);
            totals.end_run(stream);
            return Ok(());
        }
        pair::pair(&mut spans, &mut stream.warnings);
        let outer = if (spans.is_ours || spans.has_totals) && !is_outer_first {
            Outer::LastInFile
        } else {
            Outer::FirstInFile
        };
        let (threads, program) = spans.tracks.into_threads(stream);
        nest::play(&mut spans.whole, &spans.extras, outer, &threads, stream)?;
        header.program = program;
        if totals.is_whole() {
            totals.end_run(stream);
        } else {
            stream.end_run(header);
        }
        Ok(())
    }
}
