//! Contexts and flows, which carry work to other threads.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};

use crate::arguments::{self, Argument};
use crate::worker;

/// A place in the profile, to book work under on any thread.
///
/// Without one, the scopes of another thread are at the top level.
#[pyclass(frozen, module = "sigprof")]
pub struct Context(sigprof_core::Context);

/// A piece of work, such as a frame, that is timed from end to end as it passes between threads.
///
/// It is one call of a row at the top level, and the time in which no stage ran counts as queued.
#[pyclass(frozen, module = "sigprof")]
pub struct Flow(Mutex<Option<Arc<sigprof_core::Flow>>>);

#[pymethods]
impl Context {
    /// The innermost scope that is open on this thread.
    #[staticmethod]
    fn current() -> Self {
        Self(sigprof_core::Context::current())
    }

    /// Calls `function`, and books its time and its scopes under this context.
    #[pyo3(signature = (function, /, *args, **kwargs))]
    fn run<'py>(
        &self,
        function: &Bound<'py, PyAny>,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.0.run(|| function.call(args, kwargs))
    }
}

#[pymethods]
impl Flow {
    #[new]
    #[pyo3(signature = (name, *, budget=None, detail=None))]
    fn new(
        name: &Bound<'_, PyString>,
        budget: Argument<'_, '_>,
        detail: Option<&Bound<'_, PyString>>,
    ) -> PyResult<Self> {
        let budget = budget.map(arguments::budget).transpose()?;
        worker::start_if_due();
        let mut flow = sigprof_core::Flow::begin(name.to_string_lossy().into_owned());
        if let Some(budget) = budget {
            flow = flow.budget(budget);
        }
        if let Some(detail) = detail.map(|it| it.to_string_lossy().into_owned()) {
            flow = flow.detail(|| detail);
        }
        Ok(Self(Mutex::new(Some(Arc::new(flow)))))
    }

    /// Calls `function` as a stage, and books its time and its scopes under the flow.
    #[pyo3(signature = (function, /, *args, **kwargs))]
    fn run<'py>(
        &self,
        function: &Bound<'py, PyAny>,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (flow, stage) = (self.lock().clone(), || function.call(args, kwargs));
        flow.map_or_else(stage, |flow| flow.run(stage))
    }

    /// Ends the flow, once no stage is running. Losing the last reference to it does the same.
    fn end(&self) {
        self.lock().take();
    }
}

impl Flow {
    fn lock(&self) -> MutexGuard<'_, Option<Arc<sigprof_core::Flow>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
