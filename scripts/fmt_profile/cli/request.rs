//! Turns the flags into what the library takes.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use sigprof_report::{Format, Inputs, Options, Request};

use super::{Arguments, Classic};

impl Arguments {
    pub fn inputs(&self) -> Inputs {
        let mut inputs = Inputs::new(&self.inputs);
        inputs.baseline.clone_from(&self.comparing.baseline);
        inputs.output.clone_from(&self.output);
        inputs
    }

    /// All but the options that name a file to read.
    pub fn request(&self) -> Result<Request> {
        let mut request = Request::new(self.format()?);
        (request.view, request.options) = (self.view, self.options());
        Ok(request)
    }

    fn format(&self) -> Result<Format> {
        let Classic { sec, sum, extra } = &self.classic;
        if *sec || *sum || !extra.is_empty() {
            let fits = self.format.is_none_or(|format| format == Format::VSIPL);
            ensure!(fits, "-sec, -sum and -extra belong to --format vsipl");
            return Ok(Format::VSIPL);
        }
        let by_extension = || Format::for_file(self.output.as_ref()?);
        Ok(self.format.or_else(by_extension).unwrap_or_default())
    }

    fn options(&self) -> Options {
        let Self {
            rows,
            ordering,
            classic,
            ..
        } = self;
        let mut options = rows.showing(rows.narrowing());
        options.sort.clone_from(&ordering.sort);
        options.reverse = ordering.reverse;
        options.top = ordering.top.map(NonZeroUsize::get);
        options.name_functions = Some(sigprof_symbols::name_functions);
        options.period = self.period;
        options.by = self.by;
        options.recursive_calls_only = self.recursive_calls_only;
        options.no_times = self.no_times;
        options.percentiles = self.percentiles;
        options.fail_above = self.comparing.fail_above;
        options.no_allocations = self.comparing.no_allocations;
        options.noise = self.comparing.noise;
        (options.sec, options.sum) = (classic.sec, classic.sum);
        options.extra.clone_from(&classic.extra);
        options
    }
}
