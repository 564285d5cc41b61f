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
    Flow(Flow),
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
    ) -> PyResult<Self> {
        let budget = budget.map(arguments::budget).transpose()?;
        worker::follow_orders();
        let mut flow = Flow::begin(name.to_string_lossy().into_owned());
        if let Some(budget) = budget {
            flow = flow.budget(budget);
        }
        if let Some(detail) = detail.map(|it| it.to_string_lossy().into_owned()) {
            flow = flow.detail(|| detail);
        }
        Ok(Self(Mutex::new(Some(Place::Flow(flow)))))
    }

    fn __enter__(&self, py: Python<'_>) {
        let of_task = tasks::take_turn(py).map(tasks::Turn::begin_handover);
        let entered = match &*lock(&self.0) {
            Some(Place::Context(context)) => context.enter(),
            Some(Place::Flow(flow)) => flow.enter(),
            None => Entered::default(),
        };
        let _ = ENTERED.try_with(|all| all.borrow_mut().push((entered, of_task)));
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, _exception: &Bound<'_, PyTuple>) {
        let _ = ENTERED.try_with(|all| all.borrow_mut().pop());
    }

    fn end(&self) {
        lock(&self.0).take();
    }
}
