//! The files that sigprof writes. `docs/raw-format.md` specifies them.

pub mod chrome;
mod durations;
pub mod escape;
mod facts;
mod incidents;
pub mod raw;
mod records;
mod samples;
