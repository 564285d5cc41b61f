//! Samples a program that is linked statically, and so cannot load the recorder.
//!
//! Only perf events can do that from outside with no system call interrupted, and a container or the
//! system's settings may refuse them.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use perf_event::data::{Mmap, Record};
use perf_event::events::Software;
use perf_event::{Builder, SampleFlag, Sampler};
use sigprof_core::Config;
use sigprof_core::internal::{Hits, Samples, Site, USUAL_SAMPLE_RATE, builds};

/// For each core. It holds five seconds of samples, and is within what any user may have.
const BUFFER_BYTES: usize = 128 << 10;

pub struct StaticProgram {
    /// One for each core.
    events: Vec<Sampler>,
    period: Duration,
    code: Code,
    samples: Samples,
}

/// Tells the program's code from that of the others which it starts. They sample themselves.
struct Code {
    file: Site,
    /// Where it was last mapped, and the offset of that.
    mapped: Option<(Range<u64>, u64)>,
    /// The processes that have something else there.
    others: HashSet<u32>,
}

impl StaticProgram {
    /// Comes just before `command` is started. It is `None` unless that is static and to be sampled.
    pub fn of(command: &Command) -> Option<io::Result<Self>> {
        let config = Config::new().sample(USUAL_SAMPLE_RATE).with_env().ok()?;
        let period =
            Duration::from_secs(1).checked_div(config.sample_rate().min(USUAL_SAMPLE_RATE))?;
        let path =
            find(command.get_program().as_ref()).filter(|it| sigprof_symbols::is_static(it))?;
        let file = Site {
            build: builds::of_file(&path)?.into(),
            ..Site::within(path.to_string_lossy().into())
        };
        Some(open_events(period).map(|events| Self {
            events,
            period,
            code: Code {
                file,
                mapped: None,
                others: HashSet::new(),
            },
            samples: Samples::default(),
        }))
    }

    /// All so far.
    pub fn samples(&mut self) -> &Samples {
        // One core's buffer may have samples in code that another's tells of.
        let mut taken = Vec::new();
        for events in &mut self.events {
            while let Some(record) = events.next_record() {
                match record.parse_record() {
                    Ok(Record::Mmap(mapping)) => self.code.note(&mapping),
                    Ok(Record::Sample(sample)) => taken.extend(sample.pid().zip(sample.ip())),
                    _ => {}
                }
            }
        }
        for site in taken.into_iter().filter_map(|it| self.code.site(it)) {
            self.samples.count(Arc::new(site), Hits::one(self.period));
        }
        &self.samples
    }
}

impl Code {
    fn note(&mut self, mapping: &Mmap<'_>) {
        let new = mapping.addr..mapping.addr.saturating_add(mapping.len);
        let overlaps = |(old, _): &(Range<u64>, u64)| old.start < new.end && new.start < old.end;
        if *mapping.filename == *self.file.library.as_bytes() {
            self.others.remove(&mapping.pid);
            self.mapped = Some((new, mapping.pgoff));
        } else if self.mapped.as_ref().is_some_and(overlaps) {
            self.others.insert(mapping.pid);
        }
    }

    fn site(&self, (process, address): (u32, u64)) -> Option<Site> {
        let (addresses, offset) = self.mapped.as_ref()?;
        (addresses.contains(&address) && !self.others.contains(&process)).then(|| Site {
            offset: Some(address - addresses.start + offset),
            ..self.file.clone()
        })
    }
}

/// As a shell finds a program.
fn find(name: &Path) -> Option<PathBuf> {
    let folders = match name.components().count() {
        1 => Vec::from_iter(env::split_paths(&env::var_os("PATH")?)),
        _ => vec![PathBuf::new()],
    };
    let mut paths = folders.into_iter().map(|folder| folder.join(name));
    paths.find(|path| path.is_file())?.canonicalize().ok()
}

/// They are off in this process, and on in a child from its `exec`.
fn open_events(period: Duration) -> io::Result<Vec<Sampler>> {
    let mut builder = Builder::new(Software::TASK_CLOCK);
    builder
        .sample_period(period.as_nanos() as u64)
        .sample(SampleFlag::IP | SampleFlag::TID)
        .mmap(true)
        .inherit(true)
        .enable_on_exec(true);
    let online = fs::read_to_string("/sys/devices/system/cpu/online")?;
    let ranges = online.trim().split(',').filter_map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(first.parse().ok()?..=last.parse().ok()?)
    });
    (ranges.flatten())
        .map(|core: usize| builder.one_cpu(core).build()?.sampled(BUFFER_BYTES))
        .collect()
}
