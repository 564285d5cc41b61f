//! liquid-dsp's rational resampler and its channelizer, for complex samples and real taps.

use std::ffi::{c_int, c_uint, c_void};

use sigprof::num_complex::Complex32;

const ANALYZER: c_int = 0;

#[link(name = "liquid")]
unsafe extern "C" {
    fn rresamp_crcf_create(
        up: c_uint,
        down: c_uint,
        delay: c_uint,
        taps: *const f32,
    ) -> *mut c_void;
    fn rresamp_crcf_execute_block(
        plan: *mut c_void,
        input: *const Complex32,
        periods: c_uint,
        out: *mut Complex32,
    );
    fn firpfbch_crcf_create(
        kind: c_int,
        channels: c_uint,
        taps_each: c_uint,
        taps: *const f32,
    ) -> *mut c_void;
    fn firpfbch_crcf_analyzer_execute(
        plan: *mut c_void,
        input: *const Complex32,
        out: *mut Complex32,
    ) -> c_int;
}

/// It takes a multiple of `2 * up` taps, and frames of whole periods.
pub fn resampler(
    taps: &[f32],
    up: usize,
    down: usize,
) -> impl FnMut(&[Complex32], &mut [Complex32]) + use<> {
    assert!(taps.len().is_multiple_of(2 * up));
    let delay = taps.len() / (2 * up);
    // SAFETY: it copies `2 * up * delay` taps.
    let plan = unsafe {
        rresamp_crcf_create(up as c_uint, down as c_uint, delay as c_uint, taps.as_ptr())
    };
    assert!(!plan.is_null());
    move |input, out| {
        let periods = input.len() / down;
        assert_eq!((input.len(), out.len()), (periods * down, periods * up));
        // SAFETY: the slices have the lengths of those periods.
        unsafe {
            rresamp_crcf_execute_block(plan, input.as_ptr(), periods as c_uint, out.as_mut_ptr())
        };
    }
}

/// It takes a multiple of `channels` taps, and gives the channels of each instant in turn.
pub fn channelizer(
    taps: &[f32],
    channels: usize,
) -> impl FnMut(&[Complex32], &mut [Complex32]) + use<> {
    assert!(taps.len().is_multiple_of(channels));
    let taps_each = taps.len() / channels;
    // SAFETY: it copies `channels * taps_each` taps.
    let plan = unsafe {
        firpfbch_crcf_create(
            ANALYZER,
            channels as c_uint,
            taps_each as c_uint,
            taps.as_ptr(),
        )
    };
    assert!(!plan.is_null());
    move |input, out| {
        for (input, out) in input
            .chunks_exact(channels)
            .zip(out.chunks_exact_mut(channels))
        {
            // SAFETY: each slice has a sample for each channel.
            unsafe { firpfbch_crcf_analyzer_execute(plan, input.as_ptr(), out.as_mut_ptr()) };
        }
    }
}
