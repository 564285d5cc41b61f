//! A profiler for signal-processing code.

pub mod ops;

pub use sigprof_core::*;
pub use {ndarray, num_complex};
