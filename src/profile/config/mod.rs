//! The settings of a session.

mod launcher;
mod output_name;
mod parse;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use self::output_name::{Process, with_infix};
use crate::clock::{Clock, FakeClock};
use crate::record::gate::COMPILED_OUT;
use crate::record::recording::RowLimits;
use crate::usage::CounterSet;
use crate::{Category, Counter, Error, Profile, Session};

/// What to record.
///
/// ```
/// # use sigprof_core as sigprof;
/// assert!(!sigprof::Config::new().mode(sigprof::Mode::Off).is_on());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Nothing.
    Off,
    /// Totals for each parent, name and shape. Memory does not grow with the length of the run.
    Accumulate,
    /// Totals, and every call, written while the program runs.
    Trace,
    /// Totals, and an indented line without times for each entry and exit.
    Log,
}

/// Settings for a [`Session`] or a [capture](Config::capture).
///
/// ```
/// # use sigprof_core as sigprof;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("trace.json");
/// use std::time::Duration;
///
/// let session = sigprof::Config::new()
///     .mode(sigprof::Mode::Trace)
///     .output(&path)
///     .granularity(Duration::from_micros(50))
///     .with_env()? // the user's SIGPROF_* variables have the last word
///     .start()?;
/// session.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is recorded until `start` or `capture` is called"]
pub struct Config {
    pub(crate) mode: Mode,
    /// Whether the user named the mode. If not, naming an output switches recording on.
    is_mode_given: bool,
    pub(crate) output: Option<PathBuf>,
    pub(crate) run: Option<String>,
    pub(crate) flush: Option<Duration>,
    pub(crate) granularity: Duration,
    pub(crate) categories: u8,
    pub(crate) counters: CounterSet,
    /// 0 for none.
    pub(crate) sample_rate: u32,
    pub(crate) limits: RowLimits,
    pub(crate) trace_memory: usize,
    pub(crate) clock: Option<Clock>,
}

impl Default for Config {
    fn default() -> Self {
        Self::new()
    }
}

impl Config {
    /// Accumulate mode, every category, and no output file.
    pub fn new() -> Self {
        Self {
            mode: Mode::Accumulate,
            is_mode_given: false,
            output: None,
            run: None,
            flush: None,
            granularity: Duration::ZERO,
            categories: Category::mask(Category::NAMED.map(|(_, category)| category)),
            counters: CounterSet::EMPTY,
            sample_rate: 0,
            limits: RowLimits {
                depth: 1024,
                rows: 1 << 20,
            },
            trace_memory: 256 << 20,
            clock: None,
        }
    }

    /// Sets what to record, as `SIGPROF_MODE` does.
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Sets the file to write, as `SIGPROF_OUTPUT` does. `-` is standard output.
    ///
    /// The file that is there is kept, with `.old` after its name. A name that ends in `.json` gets
    /// Chrome's format, which has each call in trace mode and only the totals otherwise.
    ///
    /// `%r`, `%p` and `%h` stand for the MPI rank, the process id and the host, and `%%` for `%`.
    /// Where ranks could still overwrite one another, the rank is put before the extension:
    /// `raw.3.txt`. A child process, or any other that finds the file in use, writes
    /// `raw.pid4182.txt`.
    ///
    /// With no output, a trace or log goes to standard error.
    pub fn output(self, path: impl Into<PathBuf>) -> Self {
        Self {
            output: Some(path.into()),
            ..self
        }
    }

    /// Names the run that this process is part of, as `SIGPROF_RUN` does. Processes of one run never
    /// replace one another's files, and a report adds them up. By default each session is a new run.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let ((), profile) = sigprof::Config::new().run("night 7").capture(|| ())?;
    /// assert_eq!(profile.header.run, "night 7");
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    pub fn run(self, name: impl Into<String>) -> Self {
        Self {
            run: Some(name.into()),
            ..self
        }
    }

    /// Sets how often an accumulate file is rewritten, as `SIGPROF_FLUSH` does, so that a killed
    /// program leaves a profile. Traces and logs are always written as they go.
    ///
    /// The default is every second, or less often if that would take over 5% of a core.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("raw.txt");
    /// let config = sigprof::Config::new().output(&path);
    /// assert_eq!(config.output_path(), Some(&*path));
    /// let _session = config.flush_every(std::time::Duration::from_secs(10)).start()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn flush_every(self, interval: Duration) -> Self {
        Self {
            flush: Some(interval),
            ..self
        }
    }

    /// Leaves shorter calls out of a trace or log, as `SIGPROF_GRANULARITY` does. Totals stay exact.
    pub fn granularity(self, shortest: Duration) -> Self {
        Self {
            granularity: shortest,
            ..self
        }
    }

    /// Records only these categories, as `SIGPROF_CATEGORIES` does.
    pub fn categories(self, categories: impl IntoIterator<Item = Category>) -> Self {
        Self {
            categories: Category::mask(categories),
            ..self
        }
    }

    /// Adds these counters to each row, as `SIGPROF_COUNTERS` does. [`Counter`] has an example.
    pub fn counters(self, counters: impl IntoIterator<Item = Counter>) -> Self {
        Self {
            counters: counters.into_iter().map(Counter::metric).collect(),
            ..self
        }
    }

    /// Samples each thread this often in a second of its work, as `SIGPROF_SAMPLE` does, so that
    /// reports can name the functions in a row's self time. 0 is off, and `on` stands for 1,000.
    ///
    /// It needs Linux, and is never more often than the kernel ticks. A capture takes no samples.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let session = sigprof::Config::new().sample(100).start()?;
    /// session.finish()?;
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    pub fn sample(self, per_second: u32) -> Self {
        Self {
            sample_rate: per_second,
            ..self
        }
    }

    /// Caps nesting, as `SIGPROF_MAX_DEPTH` does; 1,024 by default. Deeper calls are counted, and
    /// their time stays in the enclosing row.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let ((), profile) = sigprof::Config::new().max_depth(1).capture(|| {
    ///     sigprof::scope!("outer");
    ///     sigprof::scope!("inner");
    /// })?;
    /// # #[cfg(feature = "nested-event-names")]
    /// assert_eq!((profile.rows().count(), profile.dropped_calls()), (1, 1));
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    pub fn max_depth(mut self, levels: usize) -> Self {
        self.limits.depth = levels.min(RowLimits::MOST_ROWS as usize) as u32;
        self
    }

    /// Caps the rows of all threads together, as `SIGPROF_MAX_ROWS` does; 1,048,576 by default and
    /// 16,777,215 at most. Calls that need another are counted, and their time stays in the
    /// enclosing row.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let ((), profile) = sigprof::Config::new().max_rows(10).capture(|| {
    ///     for track in 0..25 {
    ///         sigprof::scope!(format!("track {track}"));
    ///     }
    /// })?;
    /// assert_eq!((profile.rows().count(), profile.dropped_calls()), (10, 15));
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    pub fn max_rows(mut self, rows: usize) -> Self {
        self.limits.rows = rows.min(RowLimits::MOST_ROWS as usize) as u32;
        self
    }

    /// Caps the events that wait to be written, as `SIGPROF_TRACE_MEMORY` does; 256 MiB by default.
    /// While that much is waiting, calls are counted and added to the totals, but not traced.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let config = sigprof::Config::new().mode(sigprof::Mode::Trace).trace_memory(16 << 20);
    /// let _session = config.start()?;
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    pub fn trace_memory(self, bytes: usize) -> Self {
        Self {
            trace_memory: bytes,
            ..self
        }
    }

    /// Reads this clock and not a real one, for a test. [`FakeClock`] has an example.
    pub fn fake_clock(self, clock: &FakeClock) -> Self {
        Self {
            clock: Some(Clock::Fake(clock.clone())),
            ..self
        }
    }

    /// Whether anything would be recorded. Never in a build with `SIGPROF_OFF`.
    #[inline]
    #[must_use]
    pub fn is_on(&self) -> bool {
        !COMPILED_OUT && self.mode != Mode::Off
    }

    /// Samples a second, or 0.
    #[doc(hidden)]
    #[must_use]
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// The output's name as it was given, placeholders and all.
    #[must_use]
    pub fn output_path(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    /// Starts recording on all threads. With the mode off, the session does nothing.
    ///
    /// # Errors
    ///
    /// If the output cannot be written, or another session is running.
    #[inline]
    pub fn start(self) -> Result<Session, Error> {
        Session::process_wide(&self)
    }

    /// Records what `work` does on this thread, and what it hands out with a
    /// [`Context`](crate::Context), and nothing else.
    ///
    /// Any number of captures can run side by side, as tests do, and beside a session, which then
    /// does not see their scopes.
    ///
    /// ```
    /// # use sigprof_core as sigprof;
    /// let (sum, profile) = sigprof::Config::new().capture(|| {
    ///     sigprof::scope!("sum", ops = 99);
    ///     (1..=100).sum::<u32>()
    /// })?;
    /// assert_eq!((sum, profile.row("sum").unwrap().ops()), (5050, 99));
    /// # Ok::<(), sigprof::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is an output and it cannot be written. The error then has the
    /// [totals](Error::profile).
    pub fn capture<T>(self, work: impl FnOnce() -> T) -> Result<(T, Profile), Error> {
        let (session, pinned) = Session::on_this_thread(&self)?;
        let value = work();
        drop(pinned);
        Ok((value, session.finish()?))
    }
}
