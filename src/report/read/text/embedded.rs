//! Reads the accumulate file that ends a trace of ours.

use sigprof_core::internal::format::raw;
use sigprof_core::model::Header;

use super::accumulate::TotalsReader;
use super::head::{self, Head};
use crate::calls::CallStream;
use crate::read::fault::ReadResult;

#[derive(Default)]
pub struct EmbeddedTotals {
    head: Head,
    body: Option<TotalsReader>,
    has_end: bool,
}

impl EmbeddedTotals {
    pub fn read_line(&mut self, line: &str, stream: &mut CallStream<'_>) -> ReadResult<()> {
        if line == raw::END {
            self.has_end = true;
            self.head.mode()?;
        } else if head::is_comment(line) {
            if let Some(record) = self.head.read_comment(line)? {
                let body = (self.body).get_or_insert_with(|| TotalsReader::new(&self.head));
                body.add_record(record)?;
            }
        } else {
            let body = (self.body).get_or_insert_with(|| TotalsReader::new(&self.head));
            body.read_row(line, &self.head, stream)?;
        }
        Ok(())
    }

    pub fn is_whole(&self) -> bool {
        self.has_end
    }

    pub fn header(&self) -> &Header {
        &self.head.header
    }

    pub fn end_run(self, stream: &mut CallStream<'_>) {
        let body = self.body.unwrap_or_else(|| TotalsReader::new(&self.head));
        let profile = body.finish(self.head.header, stream);
        stream.end_run_with(profile);
    }
}
