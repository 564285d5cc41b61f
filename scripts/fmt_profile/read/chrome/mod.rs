//! Reads Chrome trace-event JSON, as clang, sigprof, browsers and many tracers write it.

mod event;
mod json;
mod nest;
mod pair;
mod spans;
mod time;
mod tracks;

use sigprof_core::__private::Header;

use self::event::Event;
use self::json::Json;
use self::nest::Outer;
use self::spans::Spans;
use super::Source;
use super::fault::{Fault, Kind, Result};
use super::text::Embedded;
use crate::calls::{Feed, Irregular, NANOSECONDS_PER_SECOND};

/// Looks at two tokens, since a program's log may begin with `[INFO]`.
pub fn recognises(start: &[u8]) -> bool {
    let mut bytes = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (bytes.next(), bytes.next()),
        (Some(b'{'), Some(b'"' | b'}') | None) | (Some(b'['), Some(b'{' | b']') | None)
    )
}

pub fn read(source: Source<'_>, feed: &mut Feed<'_>) -> Result<()> {
    let mut json = Json::new(source.bytes);
    let mut document = Document {
        spans: Spans::new(),
        totals: Embedded::default(),
    };
    match document.read(&mut json, feed) {
        Ok(()) if json.peek().is_ok() => {
            (feed.warnings).say_at(json.line(), "text after the end of the JSON is left out");
        }
        // The recorder keeps its file valid as it goes, and adds the totals last.
        Ok(()) if document.spans.is_ours && !document.totals.is_whole() => {
            let message = "the trace has no totals (was the program killed?); adding up its events";
            feed.warnings.say_at(json.line(), message);
        }
        Ok(()) => {}
        Err(fault) if fault.kind() == Kind::CutShort && document.spans.events > 0 => {
            let message = "the JSON has no end (was the program killed?); showing what is whole";
            feed.warnings.say_at(json.line(), message);
        }
        Err(fault) => return Err(fault.at(json.place())),
    }
    document.play(feed)
}

struct Document {
    spans: Spans,
    totals: Embedded,
}

impl Document {
    fn read(&mut self, json: &mut Json<'_>, feed: &mut Feed<'_>) -> Result<()> {
        if json.peek()? == b'[' {
            return self.read_events(json, feed);
        }
        let mut cause = Some("not a profile: the JSON has no traceEvents array");
        let mut object = json.object()?;
        while let Some(key) = json.key(&mut object, <[u8]>::to_vec)? {
            match &*key {
                b"traceEvents" => {
                    self.read_events(json, feed)?;
                    cause = None;
                }
                b"sigprof" => self.spans.is_ours = !json.scalar()?.is_empty(),
                b"sigprofTotals" => {
                    let mut lines = json.array()?;
                    while json.has_item(&mut lines)? {
                        (self.totals).read_line(&String::from_utf8_lossy(json.scalar()?), feed)?;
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

    fn read_events(&mut self, json: &mut Json<'_>, feed: &mut Feed<'_>) -> Result<()> {
        let mut events = json.array()?;
        let mut event = Event::default();
        while json.has_item(&mut events)? {
            event.read(json)?;
            match event.phase {
                Some(phase) => self.spans.add(phase, &event, feed)?,
                // Some tracers end with `{}`, so that every event can have a comma after it.
                None if event.is_empty => {}
                None if self.spans.events > 0 => feed.warnings.count(Irregular::NoPhase),
                None => {
                    let cause = "not a profile: the first event has no ph";
                    return Err(Fault::new(Kind::Foreign, cause));
                }
            }
        }
        Ok(())
    }

    fn play(self, feed: &mut Feed<'_>) -> Result<()> {
        let Self { mut spans, totals } = self;
        if totals.is_whole() && !feed.needs.calls {
            drop(spans);
            feed.begin_run(NANOSECONDS_PER_SECOND);
            return totals.finish(feed);
        }
        pair::pair(&mut spans, &mut feed.warnings);
        let outer = if spans.is_ours || spans.has_totals {
            Outer::LastInFile
        } else {
            Outer::FirstInFile
        };
        feed.begin_run(NANOSECONDS_PER_SECOND);
        let (threads, program) = spans.tracks.into_threads(feed);
        nest::play(&mut spans.whole, &spans.extras, outer, &threads, feed)?;
        if totals.is_whole() && feed.needs.totals {
            return totals.finish(feed);
        }
        let recorded = totals.header();
        feed.end_run(Header {
            nested: true,
            ticks_per_second: NANOSECONDS_PER_SECOND,
            program,
            rank: recorded.rank,
            dropped: recorded.dropped,
            ..Header::default()
        });
        Ok(())
    }
}
