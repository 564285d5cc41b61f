//! This package's side of `sigprof run`, whose wrappers turn a program's library calls into rows.
//!
//! A process can hold several copies of this package: one in the wrappers, and one in each program
//! or library that has scopes. One copy *serves* at a time. The wrappers record through it, so
//! their rows nest under its scopes.
//!
//! ```text
//! a copy is loaded             it offers to serve, and the program's first copy is preferred
//! the program starts a session its copy serves, with that session
//! at any other time            the serving copy keeps a standing session of its own
//! ```
//!
//! Each session writes one *part*, and `sigprof run` adds the parts up. The copies may be of
//! different releases, so they meet only through the C types in [`interface`].

#![allow(unsafe_code)]

mod calls;
pub mod interface;
mod output_file;
mod sessions;
#[cfg(test)]
mod tests;

pub use self::output_file::OutputFile;
pub(crate) use self::sessions::{Lease, is_part};
pub use self::sessions::{PARTS_VARIABLE, is_under_run, offer_to_serve};
