//! Tells `sigprof run` what could not be wrapped, since the program's own streams are not ours.

use std::fs;
use std::hash::BuildHasher;
use std::path::Path;

use foldhash::fast::FixedState;
use sigprof_core::internal::wrappers::PARTS_VARIABLE;

/// Of the files among the parts of a profile that hold a sentence for its report.
pub const NOTE_EXTENSION: &str = "note";

/// A sentence has one file, however many processes leave it.
pub fn leave(sentence: &str) {
    if let Ok(parts) = std::env::var(PARTS_VARIABLE) {
        let name = format!(
            "{:x}.{NOTE_EXTENSION}",
            FixedState::default().hash_one(sentence)
        );
        let _ = fs::write(
            Path::new(&parts.replace("%%", "%")).with_file_name(name),
            sentence,
        );
    }
}
