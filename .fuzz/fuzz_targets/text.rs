//! Accumulate and trace files, of sigprof and of VSIPL++.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sigprof_fuzz::read_profile(b"# ", bytes));
