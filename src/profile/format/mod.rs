//! The files that sigprof writes. `docs/raw-format.md` specifies them.

pub mod chrome;
pub mod escape;
pub mod file;
pub mod raw;
