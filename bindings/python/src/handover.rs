//! The native part of contexts and flows, for the classes that are written in Python.

use std::cell::RefCell;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use sigprof_core::{Context, Entered, Flow};

use crate::arguments::{self, Argument};
use crate::{lock, tasks, worker};

thread_local! {
    /// Innermost last.
    static ENTERED: RefCell<Vec<(Entered, Option<tasks::Handover>)>> = const { RefCell::new(Vec::new()) };
}

/// A context manager, inside which a thread works for a context or a flow.
#[pyclass(frozen, module = "sigprof._native")]
pub struct Handover(Mutex<Option<Place>>);

enum Place {
    Context(Context),
    Flow(Stages),
}

/// A flow, which is abandoned if its last stage raised.
struct Stages {
    flow: Option<Flow>,
    has_failed: bool,
}

impl Drop for Stages {
    fn drop(&mut self) {
        if let Some(flow) = self.flow.take_if(|_| self.has_failed) {
            flow.abandon();
        }
    }
}

#[pymethods]
impl Handover {
    #[staticmethod]
    fn context(py: Python<'_>) -> Self {
        tasks::take_turn(py);
        Self(Mutex::new(Some(Place::Context(Context::current()))))
    }

    #[staticmethod]
    fn flow(
        name: &Bound<'_, PyString>,
        budget: Argument<'_, '_>,
        detail: Option<&Bound<'_, PyString>>,
        age: Option<f64>,
    ) -> PyResult<Self> {
        let budget = budget.map(arguments::budget).transpose()?;
        let since = age.map(arguments::moment_before).transpose()?;
        worker::follow_orders();
        let mut flow = Flow::begin(name.to_string_lossy().into_owned());
        if let Some(budget) = budget {
            flow = flow.budget(budget);
        }
        if let Some(since) = since {
            flow = flow.since(since);
        }
        if let Some(detail) = detail.map(|it| it.to_string_lossy().into_owned()) {
            flow = flow.detail(|| detail);
        }
        let (flow, has_failed) = (Some(flow), false);
        Ok(Self(Mutex::new(Some(Place::Flow(Stages {
            flow,
            has_failed,
        })))))
    }

    fn __enter__(&self, py: Python<'_>) {
        let of_task = tasks::take_turn(py).map(tasks::Turn::begin_handover);
        let entered = match &*lock(&self.0) {
            Some(Place::Context(context)) => context.enter(),
            Some(Place::Flow(Stages {
                flow: Some(flow), ..
            })) => flow.enter(),
            _ => Entered::default(),
        };
        let _ = ENTERED.try_with(|all| all.borrow_mut().push((entered, of_task)));
    }

    #[pyo3(signature = (*exception))]
    fn __exit__(&self, exception: &Bound<'_, PyTuple>) {
        self.note_failure(exception.iter().any(|part| !part.is_none()));
        let _ = ENTERED.try_with(|all| all.borrow_mut().pop());
    }

    fn end(&self) {
        lock(&self.0).take();
    }

    fn abandon(&self) {
        self.note_failure(true);
        self.end();
    }
}

impl Handover {
    fn note_failure(&self, has_failed: bool) {
        if let Some(Place::Flow(stages)) = &mut *lock(&self.0) {
            stages.has_failed = has_failed;
        }
    }
}
