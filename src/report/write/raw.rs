//! Writes the merged and filtered profile as an accumulate file.

use sigprof_core::internal::format::raw;

use super::{Format, Writer};

impl Format {
    /// An accumulate file, which can be read again.
    pub const RAW: Self = Self::new(
        "raw",
        "A merged or filtered profile to keep",
        Writer::Profile(|findings, options, out| {
            raw::write(&options.limits().prune(&findings.profile), out)
        }),
    )
    .with_percentiles();
}
