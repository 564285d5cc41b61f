//! Reads profiles, compares them, and writes reports. `fmt-profile` is a command line over this.
//!
//! [`load`] reads any input into a [`Profile`]. A [`Request`] says which [`View`] to write in which
//! [`Format`], and makes a [`Report`] of profiles or of files.
//!
//! ```
//! # mod sigprof { pub use {sigprof_core::*, sigprof_report as report}; }
//! # let folder = tempfile::tempdir()?;
//! # let (raw, page) = (folder.path().join("raw.txt"), folder.path().join("report.html"));
//! # sigprof::Config::new().output(&raw).capture(|| { sigprof::scope!("frame"); })?;
//! use sigprof::report::{self, Format, Request};
//!
//! let profile = report::load(&raw)?;
//! assert_eq!(profile.row("frame").unwrap().calls(), 1);
//! Request::new(Format::HTML).report(profile)?.save(&page)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Data goes one way through the modules:
//!
//! ```text
//! inputs ─▶ read ─▶ calls ─▶ analyze ─▶ view ─▶ write, page
//! ```

mod analyze;
mod calls;
mod choice;
mod error;
mod inputs;
mod machine;
mod options;
mod page;
mod read;
mod report;
mod request;
mod spool;
mod view;
mod write;

use std::path::Path;

use sigprof_core::Profile;

pub use self::analyze::{Recursive, sum};
pub use self::calls::By;
pub use self::error::Error;
pub use self::inputs::Inputs;
pub use self::machine::Machine;
pub use self::options::Options;
pub use self::read::Symbols;
pub use self::report::Report;
pub use self::request::Request;
pub use self::view::View;
pub use self::write::Format;
pub use regex::Regex;

/// Reads any input of `fmt-profile`: a file of sigprof, VSIPL++, clang or XRay, other trace-event
/// JSON or folded stacks, gzipped or not. A folder gives the sum of the profiles in it.
///
/// Whatever had to be worked around is in the profile's [notes](sigprof_core::model::Header::notes),
/// which its report repeats. The [crate's documentation](crate) has an example.
///
/// # Errors
///
/// If the file cannot be read or is no profile. The error names the file, the line and the cause.
pub fn load(path: impl AsRef<Path>) -> Result<Profile, Error> {
    let report = Request::new(Format::RAW).read(&Inputs::new([path.as_ref()]))?;
    Ok(report.into_profile())
}
