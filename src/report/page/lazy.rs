//! Lets the page's data be written as it is worked out, so that no second copy of it is held.

use serde::{Serialize, Serializer};

/// A sequence that is made as it is written.
pub(super) struct Lazy<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
