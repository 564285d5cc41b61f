//! The source of ticks: the time-stamp counter where it is steady, else the system's clock.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

pub(crate) use self::cpu::counter;

const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;

#[derive(Clone, Debug)]
pub(crate) enum Clock {
    TimeStampCounter,
    Monotonic(Instant),
    Fake(FakeClock),
}

/// A clock of nanoseconds that moves only when told to, so that tests can assert exact ticks.
#[derive(Clone, Debug, Default)]
pub struct FakeClock(Arc<AtomicU64>);

impl FakeClock {
    /// Moves the clock on.
    pub fn advance(&self, ticks: u64) {
        self.0.fetch_add(ticks, Ordering::Relaxed);
    }
}

impl Clock {
    pub fn best() -> Self {
        // `cpuid` takes microseconds in a virtual machine.
        static IS_INVARIANT: LazyLock<bool> = LazyLock::new(cpu::counter_is_invariant);
        if *IS_INVARIANT {
            Self::TimeStampCounter
        } else {
            Self::Monotonic(Instant::now())
        }
    }

    #[inline]
    pub fn now(&self) -> u64 {
        match self {
            Self::TimeStampCounter => cpu::counter(),
            Self::Monotonic(origin) => origin.elapsed().as_nanos() as u64,
            Self::Fake(clock) => clock.0.load(Ordering::Relaxed),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::TimeStampCounter => "tsc",
            Self::Monotonic(_) => "monotonic",
            Self::Fake(_) => "fake",
        }
    }

    pub fn ticks_per_second(&self) -> u64 {
        static COUNTER_RATE: LazyLock<u64> = LazyLock::new(measure_counter_rate);
        match self {
            Self::TimeStampCounter => *COUNTER_RATE,
            Self::Monotonic(_) | Self::Fake(_) => NANOSECONDS_PER_SECOND,
        }
    }

    pub fn ticks_in(&self, duration: Duration) -> u64 {
        (duration.as_secs_f64() * self.ticks_per_second() as f64).round() as u64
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

/// The least that `count` scopes could cost: the yardstick of the benchmarks.
pub fn read_clock_twice(count: u64) {
    fn repeat<T>(count: u64, read: impl Fn() -> T) {
        (0..count).for_each(|_| _ = std::hint::black_box((read(), read())));
    }
    match Clock::best() {
        Clock::TimeStampCounter => repeat(count, cpu::counter),
        _ => repeat(count, Instant::now),
    }
}

/// The processor's model name, or nothing where it does not say.
pub fn cpu_name() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(cpu::name);
    &NAME
}

cfg_if::cfg_if! {
    if #[cfg(all(target_arch = "x86_64", not(miri)))] {
        #[allow(unsafe_code)]
        mod cpu {
            use std::arch::x86_64::{__cpuid, _rdtsc};

            #[inline(always)]
            pub fn counter() -> u64 {
                // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
                unsafe { _rdtsc() }
            }

            /// Whether the counter keeps its rate through frequency changes and sleep states.
            pub fn counter_is_invariant() -> bool {
                extended_leaf(7).is_some_and(|[.., edx]| edx & (1 << 8) != 0)
            }

            pub fn name() -> String {
                let words = (2..=4).filter_map(extended_leaf).flatten();
                let bytes = words.flat_map(u32::to_le_bytes).take_while(|&byte| byte != 0);
                bytes.map(char::from).collect::<String>().trim().to_owned()
            }

            #[allow(unused_unsafe, reason = "older compilers have `__cpuid` as unsafe")]
            fn extended_leaf(number: u32) -> Option<[u32; 4]> {
                const FIRST: u32 = 0x8000_0000;
                // SAFETY: every x86-64 processor has the instruction, and it accepts any leaf.
                let (highest, leaf) = unsafe { (__cpuid(FIRST).eax, __cpuid(FIRST + number)) };
                (FIRST + number <= highest).then_some([leaf.eax, leaf.ebx, leaf.ecx, leaf.edx])
            }
        }
    } else {
        /// No counter is known to be steady here, so none is ever read.
        mod cpu {
            pub fn counter() -> u64 {
                0
            }

            pub fn counter_is_invariant() -> bool {
                false
            }

            pub fn name() -> String {
                String::new()
            }
        }
    }
}
