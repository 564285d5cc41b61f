//! Reads one trace event, whose keys come in any order, into buffers that are used again.

use sigprof_core::internal::Counts;
use sigprof_core::model::Metric;

use super::json::Json;
use super::time::nanoseconds;
use crate::read::fault::ReadResult;

#[derive(Debug, Default)]
pub struct TraceEvent {
    pub is_empty: bool,
    pub phase: Option<u8>,
    pub name: Vec<u8>,
    pub category: Vec<u8>,
    pub pid: Vec<u8>,
    pub tid: Vec<u8>,
    pub id: Vec<u8>,
    /// Whether the id means the same in every process.
    pub has_global_id: bool,
    /// What tells equal ids of one category apart.
    pub id_scope: Vec<u8>,
    /// Whether it has the key `.line`, which only tracing-chrome writes.
    pub has_source_line: bool,
    pub time: Time,
    pub duration: Time,
    pub args: Args,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Time {
    #[default]
    Absent,
    Malformed,
    Nanoseconds(i128),
}

#[derive(Debug, Default)]
pub struct Args {
    pub name: Vec<u8>,
    pub detail: Vec<u8>,
    pub shape: Vec<u8>,
    pub counts: Counts,
    /// The path of the row that the event's own is under.
    pub within: Option<Vec<u8>>,
    /// Of a counter: each key whose value is a number. Their room is used again.
    series: Vec<[Vec<u8>; 2]>,
    series_len: usize,
    /// The thread whose overlapping calls a side track holds.
    pub overlaps: Vec<u8>,
    pub budget: Time,
    /// What the system counted, and the id of the flow that it is a stage of.
    pub system: Vec<u8>,
    pub flow: Vec<u8>,
    pub is_abandoned: bool,
    pub is_open: bool,
    pub has_average: bool,
    /// The calls that a total is of.
    pub calls: u64,
}

enum Key {
    Phase,
    Name,
    Category,
    Pid,
    Tid,
    Id,
    IdScope,
    SourceLine,
    Time,
    Duration,
    Args,
    Other,
}

enum ArgKey {
    Name,
    Detail,
    Shape,
    Count(Metric),
    Within,
    Overlaps,
    Budget,
    System,
    Flow,
    Abandoned,
    Open,
    Average,
    Calls,
    Other,
}

impl TraceEvent {
    pub fn read(&mut self, json: &mut Json<'_>) -> ReadResult<()> {
        self.clear();
        let mut object = json.object()?;
        while let Some(key) = json.key(&mut object, Key::of)? {
            self.is_empty = false;
            match key {
                Key::Phase => {
                    self.phase = match json.scalar()? {
                        &[phase] => Some(phase),
                        _ => Some(b'?'),
                    }
                }
                Key::Name => json.scalar()?.clone_into(&mut self.name),
                Key::Category => json.scalar()?.clone_into(&mut self.category),
                Key::Pid => json.scalar()?.clone_into(&mut self.pid),
                Key::Tid => json.scalar()?.clone_into(&mut self.tid),
                Key::Id => self.read_id(json)?,
                Key::IdScope => json.scalar()?.clone_into(&mut self.id_scope),
                Key::SourceLine => self.has_source_line = !json.scalar()?.is_empty(),
                Key::Time => self.time = Time::of(json.scalar()?),
                // `null`, `NaN` or `Infinity`, from an end that was never stamped.
                Key::Duration if matches!(json.peek()?, b'n' | b'N' | b'I') => json.skip()?,
                Key::Duration => self.duration = Time::of(json.scalar()?),
                Key::Args if json.peek()? == b'{' => {
                    let may_be_counter = self.phase.is_none_or(|phase| phase == b'C');
                    self.args.read(json, may_be_counter)?;
                }
                Key::Args | Key::Other => json.skip()?,
            }
        }
        Ok(())
    }

    /// `id2` wraps the id in an object: `{"local": "0x1"}`.
    fn read_id(&mut self, json: &mut Json<'_>) -> ReadResult<()> {
        if json.peek()? != b'{' {
            json.scalar()?.clone_into(&mut self.id);
            return Ok(());
        }
        let mut object = json.object()?;
        while let Some(scope) = json.key(&mut object, |key| key.first().copied())? {
            self.has_global_id = scope == Some(b'g');
            self.id.extend(scope);
            self.id.extend(json.scalar()?);
        }
        Ok(())
    }

    /// A sum that clang or sigprof wrote in the form of an event.
    pub fn is_total(&self) -> bool {
        self.args.has_average
            && self.phase == Some(b'X')
            && self.time == Time::Nanoseconds(0)
            && self.name.starts_with(b"Total ")
    }

    /// The span that PyTorch's profiler draws for as long as it was on. It is no work.
    pub fn is_profiling_window(&self) -> bool {
        self.name.starts_with(b"PyTorch Profiler (")
            && (self.category == b"Trace" || self.pid == b"Spans")
    }

    fn clear(&mut self) {
        let Self { args, .. } = self;
        (args.calls, args.within) = (0, None);
        (args.budget, args.is_abandoned) = (Time::Absent, false);
        (args.counts, args.is_open, args.has_average) = (Counts::default(), false, false);
        for text in [
            &mut args.name,
            &mut args.detail,
            &mut args.shape,
            &mut args.overlaps,
            &mut args.system,
            &mut args.flow,
        ] {
            text.clear();
        }
        for text in [
            &mut self.name,
            &mut self.category,
            &mut self.id,
            &mut self.id_scope,
        ] {
            text.clear();
        }
        for id in [&mut self.pid, &mut self.tid] {
            id.clear();
            id.push(b'0');
        }
        (
            self.args.series_len,
            self.has_global_id,
            self.has_source_line,
        ) = (0, false, false);
        (self.is_empty, self.phase) = (true, None);
        (self.time, self.duration) = (Time::Absent, Time::Absent);
    }
}

impl Args {
    /// A counter's values, each with its name.
    pub fn series(&self) -> impl Iterator<Item = (&[u8], f64)> + Clone {
        self.series[..self.series_len]
            .iter()
            .filter_map(|[name, value]| {
                let value = String::from_utf8_lossy(value).parse::<f64>().ok();
                Some((&**name, value.filter(|value| value.is_finite())?))
            })
    }

    fn read(&mut self, json: &mut Json<'_>, may_be_counter: bool) -> ReadResult<()> {
        let mut object = json.object()?;
        loop {
            if self.series.len() == self.series_len {
                self.series.push(Default::default());
            }
            let [name, value] = &mut self.series[self.series_len];
            let read_key = |key: &[u8]| {
                if may_be_counter {
                    key.clone_into(name);
                }
                ArgKey::of(key)
            };
            let Some(key) = json.key(&mut object, read_key)? else {
                return Ok(());
            };
            let is_series = may_be_counter && matches!(json.peek()?, b'-' | b'0'..=b'9');
            if !is_series && matches!(key, ArgKey::Other) {
                json.skip()?;
                continue;
            }
            let text = json.scalar()?;
            if is_series {
                text.clone_into(value);
                self.series_len += 1;
            }
            self.set(key, text);
        }
    }

    #[inline]
    fn set(&mut self, key: ArgKey, text: &[u8]) {
        let count = || String::from_utf8_lossy(text).parse().unwrap_or(0);
        match key {
            ArgKey::Name => text.clone_into(&mut self.name),
            ArgKey::Detail => text.clone_into(&mut self.detail),
            ArgKey::Shape => text.clone_into(&mut self.shape),
            ArgKey::Count(metric) => self.counts.set(metric, count()),
            ArgKey::Within => self.within = Some(text.to_vec()),
            ArgKey::Overlaps => text.clone_into(&mut self.overlaps),
            ArgKey::Budget => self.budget = Time::of(text),
            ArgKey::System => text.clone_into(&mut self.system),
            ArgKey::Flow => text.clone_into(&mut self.flow),
            ArgKey::Abandoned => self.is_abandoned = text == b"true",
            ArgKey::Open => self.is_open = text == b"true",
            ArgKey::Average => self.has_average = true,
            ArgKey::Calls => self.calls = count(),
            ArgKey::Other => {}
        }
    }
}

impl Time {
    #[inline]
    fn of(text: &[u8]) -> Self {
        nanoseconds(text).map_or(Self::Malformed, Self::Nanoseconds)
    }
}

impl Key {
    #[inline]
    fn of(key: &[u8]) -> Self {
        match key {
            b"ph" => Self::Phase,
            b"name" => Self::Name,
            b"cat" => Self::Category,
            b"pid" => Self::Pid,
            b"tid" => Self::Tid,
            b"id" | b"id2" => Self::Id,
            b"scope" => Self::IdScope,
            b".line" => Self::SourceLine,
            b"ts" => Self::Time,
            b"dur" => Self::Duration,
            b"args" => Self::Args,
            _ => Self::Other,
        }
    }
}

impl ArgKey {
    #[inline]
    fn of(key: &[u8]) -> Self {
        match key {
            b"name" => Self::Name,
            b"detail" => Self::Detail,
            b"shape" => Self::Shape,
            b"within" => Self::Within,
            b"overlaps" => Self::Overlaps,
            b"budget" => Self::Budget,
            b"system" => Self::System,
            b"flow" => Self::Flow,
            b"abandoned" => Self::Abandoned,
            b"open" => Self::Open,
            b"avg ms" => Self::Average,
            b"count" => Self::Calls,
            _ => Counts::metric_named(key).map_or(Self::Other, Self::Count),
        }
    }
}
