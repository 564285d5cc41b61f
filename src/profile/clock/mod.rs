//! The clock that scopes read, and one for tests.
//!
//! It is the processor's counter on x86-64 and AArch64, where that can be trusted, and otherwise the
//! system's monotonic clock. `SIGPROF_CLOCK` can be `counter` or `monotonic` to choose.

mod choice;
pub(crate) mod cpu;
pub(crate) mod yardstick;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

pub(crate) use self::choice::ClockChoice;
pub(crate) use self::cpu::counter;

const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

#[derive(Clone, Debug)]
pub(crate) enum Clock {
    Counter,
    Monotonic(Instant),
    Fake(FakeClock),
}

/// A clock of nanoseconds that moves only when told to, so that a test can assert exact times.
///
/// ```
/// # use sigprof_core as sigprof;
/// let clock = sigprof::clock::FakeClock::default();
/// let ((), profile) = sigprof::Config::new().fake_clock(&clock).capture(|| {
///     sigprof::scope!("frame");
///     clock.advance(250);
/// })?;
/// assert_eq!(profile.row("frame").unwrap().total().as_nanos(), 250);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct FakeClock(Arc<AtomicU64>);

impl FakeClock {
    /// Moves the clock and all its clones on.
    pub fn advance(&self, nanoseconds: u64) {
        self.0.fetch_add(nanoseconds, Ordering::Relaxed);
    }
}

impl Clock {
    pub fn best() -> Self {
        if choice::uses_counter() {
            Self::Counter
        } else {
            Self::Monotonic(Instant::now())
        }
    }

    pub fn is_counter(&self) -> bool {
        matches!(self, Self::Counter)
    }

    pub fn is_fake(&self) -> bool {
        matches!(self, Self::Fake(_))
    }

    #[inline]
    pub fn now(&self) -> u64 {
        match self {
            Self::Counter => cpu::counter(),
            Self::Monotonic(origin) => origin.elapsed().as_nanos() as u64,
            Self::Fake(clock) => clock.0.load(Ordering::Relaxed),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Counter => cpu::COUNTER_NAMES.map_or("", |(name, _)| name),
            Self::Monotonic(_) => "monotonic",
            Self::Fake(_) => "fake",
        }
    }

    pub fn ticks_per_second(&self) -> u64 {
        static COUNTER_RATE: LazyLock<u64> = LazyLock::new(measure_counter_rate);
        match self {
            Self::Counter => *COUNTER_RATE,
            Self::Monotonic(_) | Self::Fake(_) => NANOSECONDS_PER_SECOND,
        }
    }

    pub fn duration(&self, ticks: u64) -> Duration {
        Duration::from_secs_f64(ticks as f64 / self.ticks_per_second().max(1) as f64)
    }

    pub fn ticks_in(&self, duration: Duration) -> u64 {
        (duration.as_secs_f64() * self.ticks_per_second() as f64 + 0.5) as u64
    }
}

fn measure_counter_rate() -> u64 {
    let (first_ticks, first_time) = simultaneous_readings();
    std::thread::sleep(Duration::from_millis(2));
    let (last_ticks, last_time) = simultaneous_readings();
    (last_ticks.saturating_sub(first_ticks) as f64 / (last_time - first_time).as_secs_f64()) as u64
}

/// Reads both clocks a few times and keeps the pair that was least disturbed.
fn simultaneous_readings() -> (u64, Instant) {
    let attempt = || {
        let (before, time, after) = (cpu::counter(), Instant::now(), cpu::counter());
        (after.abs_diff(before), before.midpoint(after), time)
    };
    let (_, ticks, time) = (0..16).fold(attempt(), |best, _| best.min(attempt()));
    (ticks, time)
}
