//! Writes the merged and filtered profile as an accumulate file.

use anyhow::Result;
use sigprof_core::__private::raw;

use super::{Format, Writer, pruned_tree};
use crate::job::Job;

pub const FORMAT: Format = Format {
    name: "raw",
    help: "A merged or filtered profile to keep",
    extension: None,
    writer: Writer::Profile(write),
};

fn write(job: &Job<'_>) -> Result<()> {
    let tree = pruned_tree(job)?;
    job.output.write(|out| raw::write(&tree, out))
}
