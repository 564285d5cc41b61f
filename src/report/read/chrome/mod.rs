//! Reads Chrome trace-event JSON, as clang, sigprof, browsers and many tracers write it.

mod chains;
mod depth;
mod event;
mod handovers;
mod json;
mod links;
mod mend;
mod nest;
mod order;
mod pair;
mod rounding;
mod spans;
mod time;
mod tracks;

use std::sync::LazyLock;

use regex::bytes::Regex;
use sigprof_core::model::Header;

use self::event::TraceEvent;
use self::json::Json;
use self::order::Outer;
use self::spans::Spans;
use super::EXPECTED;
use super::fault::{Fault, Kind, ReadResult};
use super::input::TextInput;
use super::text::EmbeddedTotals;
use crate::calls::{CallStream, Irregular, NANOSECONDS_PER_SECOND};

const SHORT_CALLS_MISSING: &str = "clang left out its shortest calls, so the counts here are too low \
    and the percentiles too high (lower -ftime-trace-granularity).";

/// A first key that only traces have, or an array whose first object has a phase.
static TRACE_START: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x-u) ^ \{ \s* "(traceEvents|sigprof|displayTimeUnit|otherData|schemaVersion)"
                          | ^ \[ \s* \{ ([^{}] | \{ [^{}]* \})* "ph" \s* :"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Looks at two tokens, since a program's log may begin with `[INFO]`.
pub fn recognises(start: &[u8]) -> bool {
    let mut bytes = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (bytes.next(), bytes.next()),
        (Some(b'{'), Some(b'"' | b'}') | None) | (Some(b'['), Some(b'{' | b']') | None)
    )
}

/// Whether `start` is that of a trace, and not of other JSON that a program prints.
#[inline]
pub fn begins_trace(start: &[u8]) -> bool {
    matches!(start, [b'{' | b'[', ..]) && recognises(start) && TRACE_START.is_match(start)
}

/// Reads one trace, and leaves `input` at whatever follows it.
pub fn read(input: &mut TextInput<'_>, stream: &mut CallStream<'_>) -> ReadResult<()> {
    let lines_before = input.lines_read;
    let mut json = Json::new(input, lines_before);
    let mut document = Document {
        is_outer_first: false,
        has_only_totals: false,
        spans: Spans::new(),
        totals: EmbeddedTotals::default(),
    };
    let result = match document.read(&mut json, stream) {
        // The recorder keeps its file valid as it goes, and adds the totals last.
        Ok(()) if document.spans.is_ours && !document.totals.is_whole() => {
            let message = "the trace has no totals (was the program killed?); adding up its events";
            stream.warnings.say_at(json.line(), message);
            Ok(())
        }
        Err(fault) if fault.kind() == Kind::CutShort && document.spans.events > 0 => {
            let message = "the JSON has no end (was the program killed?); showing what is whole";
            stream.warnings.say_at(json.line(), message);
            return document.play(true, stream);
        }
        result => result.map_err(|fault| fault.at(json.place())),
    };
    let (line, rest) = (json.line(), json.into_rest());
    input.put_back(&rest);
    input.lines_read = line - 1;
    let is_cut = document.spans.is_ours && !document.totals.is_whole();
    result.and_then(|()| document.play(is_cut, stream))
}

struct Document {
    is_outer_first: bool,
    has_only_totals: bool,
    spans: Spans,
    totals: EmbeddedTotals,
}

impl Document {
    fn read(&mut self, json: &mut Json<'_>, stream: &mut CallStream<'_>) -> ReadResult<()> {
        if json.peek()? == b'[' {
            return self.read_events(json, true, stream);
        }
        let mut cause = Some(format!(
            "not a profile: the JSON has no traceEvents array; {EXPECTED}"
        ));
        let mut object = json.object()?;
        while let Some(key) = json.key(&mut object, <[u8]>::to_vec)? {
            match &*key {
                b"traceEvents" => {
                    self.read_events(json, false, stream)?;
                    cause = None;
                }
                b"sigprofOrder" => self.is_outer_first = json.scalar()? == b"outer first",
                b"sigprof" => self.spans.is_ours = !json.scalar()?.is_empty(),
                b"sigprofTotalsOnly" => self.has_only_totals = json.scalar()? == b"true",
                b"sigprofTotals" => {
                    let mut lines = json.array()?;
                    while json.has_item(&mut lines)? {
                        (self.totals)
                            .read_line(&String::from_utf8_lossy(json.scalar()?), stream)?;
                    }
                }
                b"rows" if cause.is_some() => {
                    cause =
                        Some("this is a report, not a profile (keep one with --format raw)".into());
                    json.skip()?;
                }
                _ => json.skip()?,
            }
        }
        cause.map_or(Ok(()), |cause| Err(Fault::new(Kind::Foreign, cause)))
    }

    fn read_events(
        &mut self,
        json: &mut Json<'_>,
        is_bare: bool,
        stream: &mut CallStream<'_>,
    ) -> ReadResult<()> {
        let mut events = json.array()?;
        let mut event = TraceEvent::default();
        while json.has_item(&mut events)? {
            // A tracer may leave its array open, so another trace can be joined on here.
            if json.peek()? == b'[' && is_bare && self.spans.events > 0 {
                break;
            }
            event.read(json)?;
            match event.phase {
                Some(phase) => self.spans.add(phase, &event, stream)?,
                // Some tracers end with `{}`, so that every event can have a comma after it.
                None if event.is_empty => {}
                None if self.spans.events > 0 => stream.warnings.count(Irregular::NoPhase),
                None => {
                    let cause = format!("not a profile: the first event has no ph; {EXPECTED}");
                    return Err(Fault::new(Kind::Foreign, cause));
                }
            }
        }
        Ok(())
    }

    fn play(self, is_cut: bool, stream: &mut CallStream<'_>) -> ReadResult<()> {
        let Self {
            mut spans,
            totals,
            is_outer_first,
            has_only_totals,
        } = self;
        if has_only_totals && totals.is_whole() {
            let profile = totals.into_profile(stream);
            return Ok(stream.run_of_totals(profile)?);
        }
        let mut header = Header::nested_at(NANOSECONDS_PER_SECOND);
        header.running = is_cut;
        stream.begin_run(&header);
        if totals.is_whole() && !stream.wants_calls() {
            drop(spans);
            totals.end_run(stream);
            return Ok(());
        }
        if spans.is_ours {
            stream.tally_threads();
        }
        let anchors = pair::pair(&mut spans, &mut stream.warnings);
        (spans.whole.iter_mut()).for_each(|span| span.track = spans.tracks.home(span.track));
        let outer = if (spans.is_ours || spans.has_totals) && !is_outer_first {
            Outer::LastInFile
        } else {
            Outer::FirstInFile
        };
        order::sort(&mut spans.whole, outer, &anchors);
        // Both sigprof and clang round each end of a span, so their overlaps are real.
        if let (false, Some(error)) = (spans.is_ours || spans.has_totals, spans.rounding_error()) {
            let tracks = spans.whole.chunk_by_mut(|a, b| a.track == b.track);
            tracks.for_each(|track| rounding::trim(track, error));
        }
        let (threads, program) = spans.tracks.add_threads(stream);
        nest::play(&spans, &anchors, &threads, stream)?;
        header.program = program;
        let lacks_calls = !spans.is_ours && spans.calls_in_totals > spans.whole.len() as u64;
        if lacks_calls {
            stream.note_short_calls_missing(&mut header, SHORT_CALLS_MISSING);
        }
        if totals.is_whole() {
            totals.end_run(stream);
        } else {
            stream.end_run(header);
        }
        Ok(())
    }
}
