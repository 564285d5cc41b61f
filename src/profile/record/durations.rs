//! How many of one thread's calls of one row took each length of time.
//!
//! There are 64 buckets to an octave, so a bucket's middle is within 0.8% of any duration in it. A
//! row has buckets only in windows around the durations that it has met, and none at all until it
//! has repeated a few times.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicU16, AtomicU64, Ordering};
use std::{iter, ptr};

const BITS_PER_OCTAVE: u32 = 6;
const BUCKETS_PER_WINDOW: usize = 2 << BITS_PER_OCTAVE;

/// Added to every duration. The shortest then have a bucket each, all within one window.
const OFFSET: u64 = 1 << BITS_PER_OCTAVE;

/// In place of a duration. It is in no window.
const NO_CALL: u64 = u64::MAX;

/// The exponent and the first bits of the fraction of `ticks` as a float.
#[inline(always)]
fn bucket_of(ticks: u64) -> u64 {
    let float = ticks.wrapping_add(OFFSET) as i64 as f64;
    float.to_bits() >> (f64::MANTISSA_DIGITS - 1 - BITS_PER_OCTAVE)
}

fn middle_of(bucket: u64) -> u64 {
    let least =
        |bucket: u64| f64::from_bits(bucket << (f64::MANTISSA_DIGITS - 1 - BITS_PER_OCTAVE));
    (least(bucket).midpoint(least(bucket + 1)) as u64).saturating_sub(OFFSET)
}

#[derive(Debug)]
pub struct Durations {
    /// The last call's, which goes into its bucket only when the next call ends.
    ///
    /// On some processors, later loads wait for the address of a store. With an address that came from
    /// the clock just read, a scope took half as long again.
    latest: AtomicU64,
    /// The window that took the last call: [`NO_WINDOW`], or one of `windows`.
    recent: AtomicPtr<Window>,
    /// The buckets of the first calls, counted from 1 for that of no time.
    first_calls: [AtomicU16; 4],
    windows: OnceLock<Box<Window>>,
}

/// A duration that is not in the window that took the last one.
#[must_use]
pub struct UnusualDuration(u64);

/// Two octaves around the first duration that it took. Windows may overlap.
#[derive(Debug)]
struct Window {
    first_bucket: u64,
    calls: [AtomicU64; BUCKETS_PER_WINDOW],
    next: OnceLock<Box<Window>>,
}

static NO_WINDOW: Window = Window::new();

/// Windows that are allocated along with new rows, so that an unusual call need not allocate.
#[derive(Default)]
pub struct SpareWindows(#[allow(clippy::vec_box, reason = "they move to rows")] Vec<Box<Window>>);

impl Default for Durations {
    fn default() -> Self {
        Self {
            latest: AtomicU64::new(NO_CALL),
            recent: AtomicPtr::new(ptr::from_ref(&NO_WINDOW).cast_mut()),
            first_calls: Default::default(),
            windows: OnceLock::new(),
        }
    }
}

impl Durations {
    /// What it returns must be passed on to [`Self::add_unusual`], which may allocate.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn add(&self, ticks: u64) -> Option<UnusualDuration> {
        let previous = self.latest.load(Ordering::Relaxed);
        self.latest.store(ticks, Ordering::Relaxed);
        // SAFETY: it points to the static, or into a box that `self` keeps for good.
        let recent = unsafe { &*self.recent.load(Ordering::Relaxed) };
        (!recent.try_add(bucket_of(previous))).then_some(UnusualDuration(previous))
    }

    pub fn add_unusual(&self, UnusualDuration(ticks): UnusualDuration, spare: &mut SpareWindows) {
        if ticks == NO_CALL {
            return;
        }
        let bucket = bucket_of(ticks);
        let is_unused = |call: &&AtomicU16| call.load(Ordering::Relaxed) == 0;
        if let Some(call) = self.first_calls.iter().find(is_unused) {
            return call.store((bucket - bucket_of(0) + 1) as u16, Ordering::Relaxed);
        }
        let mut link = &self.windows;
        loop {
            let window = link.get_or_init(|| spare.take_for(bucket));
            if window.try_add(bucket) {
                let window = ptr::from_ref(&**window).cast_mut();
                return self.recent.store(window, Ordering::Relaxed);
            }
            link = &window.next;
        }
    }

    /// Durations, each with a number of calls. They are in no order, and one may come twice.
    pub fn read(&self) -> impl Iterator<Item = (u64, u64)> {
        let latest = Some(self.latest.load(Ordering::Relaxed)).filter(|&ticks| ticks != NO_CALL);
        let first_calls = self.first_calls.iter().filter_map(|call| {
            let above_first = call.load(Ordering::Relaxed).checked_sub(1)?;
            Some((bucket_of(0) + u64::from(above_first), 1))
        });
        let windows = iter::successors(self.windows.get(), |window| window.next.get());
        let later_calls = windows.flat_map(|window| {
            let calls = window.calls.iter();
            (window.first_bucket..).zip(calls.map(|calls| calls.load(Ordering::Relaxed)))
        });
        (latest
            .map(|ticks| (bucket_of(ticks), 1))
            .into_iter()
            .chain(first_calls)
            .chain(later_calls))
        .filter(|&(_, calls)| calls > 0)
        .map(|(bucket, calls)| (middle_of(bucket), calls))
    }
}

impl Window {
    /// One that no duration falls in.
    const fn new() -> Self {
        Self {
            first_bucket: 1 << 32,
            calls: [const { AtomicU64::new(0) }; BUCKETS_PER_WINDOW],
            next: OnceLock::new(),
        }
    }

    #[inline(always)]
    fn try_add(&self, bucket: u64) -> bool {
        let at = usize::try_from(bucket.wrapping_sub(self.first_bucket)).ok();
        let Some(calls) = at.and_then(|at| self.calls.get(at)) else {
            return false;
        };
        calls.store(calls.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        true
    }
}

impl SpareWindows {
    pub fn stock_for_new_row(&mut self) {
        const AT_FIRST: usize = 16;
        const FOR_EACH_ROW: usize = 4;
        const MOST: usize = 512;
        let wanted = (self.0.len() + FOR_EACH_ROW).clamp(AT_FIRST, MOST);
        self.0.resize_with(wanted, || Box::new(Window::new()));
    }

    fn take_for(&mut self, bucket: u64) -> Box<Window> {
        let mut window = self.0.pop().unwrap_or_else(|| Box::new(Window::new()));
        window.first_bucket = (bucket - BUCKETS_PER_WINDOW as u64 / 2).max(bucket_of(0));
        window
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_duration_comes_back_within_a_128th() {
        let mut random = fastrand::Rng::with_seed(1);
        let long = (0..100_000).map(|_| random.u64(..1 << 60) >> random.u32(..60));
        for ticks in (0..5000).chain(long) {
            let error = middle_of(bucket_of(ticks)).abs_diff(ticks);
            assert!(error <= (ticks + OFFSET) / 128, "{ticks}");
        }
    }
}
