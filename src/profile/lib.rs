//! The recorder of sigprof.

mod format;
mod table;
mod tree;

/// What the macros and `fmt-profile` need. Not part of the API: it may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::format::*;
    pub use crate::table::*;
    pub use crate::tree::*;
}
