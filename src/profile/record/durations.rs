//! How many of one thread's calls of one row took each length of time.
//!
//! There are 64 buckets to an octave, so a bucket's middle is within 0.8% of any duration in it. A
//! row has buckets only in windows around the durations that it has met, and none at all until it
//! has repeated a few times.

use std::sync::atomic::{AtomicPtr, AtomicU16, AtomicU64, Ordering};
use std::{iter, ptr};

use once_cell::race::OnceBox;

const BITS_PER_OCTAVE: u32 = 6;
const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 1 - BITS_PER_OCTAVE;
const BUCKETS_PER_WINDOW: u16 = 2 << BITS_PER_OCTAVE;

/// Added to every duration. The shortest then have a bucket each, all within one window.
const OFFSET: u64 = 1 << BITS_PER_OCTAVE;

/// A duration as a float, less the top bit of the exponent, which is always set, and all but the
/// first bits of the fraction.
type Bucket = u16;

/// In place of a bucket. It is in no window.
const NO_CALL: Bucket = 0;

#[inline(always)]
fn bucket_of(ticks: u64) -> Bucket {
    let float = ticks.wrapping_add(OFFSET) as i64 as f64;
    (float.to_bits() >> DROPPED_BITS) as Bucket
}

fn middle_of(bucket: Bucket) -> u64 {
    let least = |bucket: u64| f64::from_bits((bucket | 1 << Bucket::BITS) << DROPPED_BITS);
    let middle = least(bucket.into()).midpoint(least(u64::from(bucket) + 1));
    (middle as u64).saturating_sub(OFFSET)
}

#[derive(Debug)]
pub struct Durations {
    /// The last call, which is counted in its window only when the next call ends.
    ///
    /// On some processors, later loads wait for the address of a store. With an address that came from
    /// the clock just read, a scope took half as long again.
    latest: AtomicU16,
    first_calls: [AtomicU16; 3],
    /// The window that was last used: [`NO_WINDOW`], or one of `windows`.
    recent: AtomicPtr<Window>,
    windows: OnceBox<Window>,
}

/// A duration that is not in the window that took the last one.
#[must_use]
pub struct UnusualDuration(Bucket);

/// Two octaves around the first duration that it took. Windows may overlap.
#[derive(Debug)]
struct Window {
    first_bucket: usize,
    calls: [AtomicU64; BUCKETS_PER_WINDOW as usize],
    next: OnceBox<Window>,
}

static NO_WINDOW: Window = Window::new();

/// Windows that are allocated along with new rows, so that an unusual call need not allocate.
#[derive(Default)]
pub struct SpareWindows(#[allow(clippy::vec_box, reason = "they move to rows")] Vec<Box<Window>>);

impl Default for Durations {
    fn default() -> Self {
        Self {
            latest: AtomicU16::new(NO_CALL),
            first_calls: [const { AtomicU16::new(NO_CALL) }; 3],
            recent: AtomicPtr::new(ptr::from_ref(&NO_WINDOW).cast_mut()),
            windows: OnceBox::new(),
        }
    }
}

impl Durations {
    /// What it returns must be passed on to [`Self::add_unusual`], which may allocate.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn add(&self, ticks: u64) -> Option<UnusualDuration> {
        let previous = self.latest.load(Ordering::Relaxed);
        self.latest.store(bucket_of(ticks), Ordering::Relaxed);
        // SAFETY: it points to the static, or into a box that `self` keeps for good.
        let recent = unsafe { &*self.recent.load(Ordering::Relaxed) };
        (!recent.try_add(previous)).then_some(UnusualDuration(previous))
    }

    pub fn add_unusual(&self, UnusualDuration(bucket): UnusualDuration, spare: &mut SpareWindows) {
        let is_unused = |call: &&AtomicU16| call.load(Ordering::Relaxed) == NO_CALL;
        // The first call has none before it, and so leaves the first place unused.
        if let Some(call) = self.first_calls.iter().find(is_unused) {
            return call.store(bucket, Ordering::Relaxed);
        }
        let mut link = &self.windows;
        loop {
            let window = link.get_or_init(|| spare.take_for(bucket));
            if window.try_add(bucket) {
                return (self.recent).store(ptr::from_ref(window).cast_mut(), Ordering::Relaxed);
            }
            link = &window.next;
        }
    }

    /// Durations, each with a number of calls. They are in no order, and one may come twice.
    pub fn read(&self) -> impl Iterator<Item = (u64, u64)> {
        let single_calls = iter::once(&self.latest).chain(&self.first_calls);
        let single_calls = single_calls.map(|call| (call.load(Ordering::Relaxed), 1));
        let windows = iter::successors(self.windows.get(), |window| window.next.get());
        let other_calls = windows.flat_map(|window| {
            let calls = window.calls.iter().map(|it| it.load(Ordering::Relaxed));
            (window.first_bucket..).map(|it| it as Bucket).zip(calls)
        });
        (single_calls.chain(other_calls))
            .filter(|&(bucket, calls)| bucket != NO_CALL && calls > 0)
            .map(|(bucket, calls)| (middle_of(bucket), calls))
    }
}

impl Window {
    /// One that no duration falls in.
    const fn new() -> Self {
        Self {
            first_bucket: 1 << Bucket::BITS,
            calls: [const { AtomicU64::new(0) }; BUCKETS_PER_WINDOW as usize],
            next: OnceBox::new(),
        }
    }

    #[inline(always)]
    fn try_add(&self, bucket: Bucket) -> bool {
        let at = usize::from(bucket).wrapping_sub(self.first_bucket);
        let Some(calls) = self.calls.get(at) else {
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

    fn take_for(&mut self, bucket: Bucket) -> Box<Window> {
        let mut window = self.0.pop().unwrap_or_else(|| Box::new(Window::new()));
        let first = bucket.saturating_sub(BUCKETS_PER_WINDOW / 2);
        window.first_bucket = first.max(bucket_of(0).min(bucket)).into();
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
