//! XRay logs.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sigprof_fuzz::read_profile(&[3, 0, 0, 0], bytes));
