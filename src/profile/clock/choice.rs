//! Whether to trust the processor's counter.

use std::sync::LazyLock;
use std::{env, fs};

use super::cpu;

/// A row's state keeps its flags above this. Only a counter that was set on purpose comes near it.
const HIGHEST_TICK: u64 = 1 << 61;

/// A value of `SIGPROF_CLOCK`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClockChoice {
    Auto,
    Counter,
    Monotonic,
}

impl ClockChoice {
    pub fn named(name: &str) -> Option<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "counter" | "tsc" | "cntvct" => Some(Self::Counter),
            "monotonic" => Some(Self::Monotonic),
            _ => None,
        }
    }

    fn of_environment() -> Self {
        Self::named(&env::var("SIGPROF_CLOCK").unwrap_or_default()).unwrap_or(Self::Auto)
    }

    /// `is_trusted` is given the counter's name among Linux's clock sources.
    fn takes_counter(self, is_trusted: impl FnOnce(&str) -> bool) -> bool {
        cpu::COUNTER_NAMES.is_some_and(|(_, source)| match self {
            Self::Auto => is_trusted(source),
            Self::Counter => true,
            Self::Monotonic => false,
        })
    }
}

/// It is decided once, since `cpuid` takes microseconds in a virtual machine.
pub fn uses_counter() -> bool {
    static USES_COUNTER: LazyLock<bool> = LazyLock::new(|| {
        ClockChoice::of_environment().takes_counter(is_trusted) && cpu::counter() < HIGHEST_TICK
    });
    *USES_COUNTER
}

/// A counter with a steady rate can still differ between cores. Linux checks that, and keeps time by
/// something else if it does.
fn is_trusted(source: &str) -> bool {
    if cfg!(target_os = "linux") {
        fs::read_to_string("/sys/devices/system/clocksource/clocksource0/current_clocksource")
            .is_ok_and(|current| current.trim() == source)
    } else {
        cpu::counter_is_invariant()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_decides_unless_the_variable_does() {
        let has_counter = cpu::COUNTER_NAMES.is_some();
        for is_trusted in [false, true] {
            let takes = |choice: ClockChoice| choice.takes_counter(|_| is_trusted);
            assert_eq!(takes(ClockChoice::Auto), has_counter && is_trusted);
            assert_eq!(takes(ClockChoice::Counter), has_counter);
            assert!(!takes(ClockChoice::Monotonic));
        }
    }
}
