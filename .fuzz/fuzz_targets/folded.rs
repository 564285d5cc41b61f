//! Folded stacks.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sigprof_fuzz::read_profile(b"a;b 1\n", bytes));
