//! Scopes, instants and gauges.

use std::time::Duration;

use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use sigprof_core::{Category, ScopeBuilder};

use crate::arguments::{self, Argument, Work};
use crate::tasks::{self, Turn};
use crate::{open_calls, worker};

/// What `scope` returns. It can be kept and entered again, also by several threads at once.
#[pyclass(frozen, module = "sigprof")]
pub struct Scope {
    /// A decorator can do without.
    name: Option<Py<PyString>>,
    shape: Option<Py<PyString>>,
    detail: Option<Py<PyAny>>,
    category: Category,
    work: Work,
    budget: Option<Duration>,
}

/// Records a `with` block, or each call of the function that it decorates.
///
/// A decorator takes the function's name if it is given none. Each `shape`, such as "C 1024", has
/// its own row. `ops`, `bytes` and `items` count the work of one call, and `budget` is how long it
/// may take. `detail` describes the call for a trace or an overrun; if it is a function, it runs
/// only when its text may be kept.
#[pyfunction]
#[pyo3(signature = (
    name=None, *, ops=None, bytes=None, items=None, shape=None, category=None, budget=None,
    detail=None
))]
#[expect(clippy::too_many_arguments, reason = "they are keywords")]
pub fn scope<'py>(
    py: Python<'py>,
    name: Argument<'_, 'py>,
    ops: Argument<'_, 'py>,
    bytes: Argument<'_, 'py>,
    items: Argument<'_, 'py>,
    shape: Option<Py<PyString>>,
    category: Option<&str>,
    budget: Argument<'_, 'py>,
    detail: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let text = name.and_then(|name| name.cast::<PyString>().ok());
    let scope = Scope {
        name: text.map(|text| text.clone().unbind()),
        shape,
        detail,
        category: category.map_or(Ok(Category::User), arguments::category)?,
        work: Work::new(ops, bytes, items)?,
        budget: budget.map(arguments::budget).transpose()?,
    };
    match name.filter(|_| text.is_none()) {
        None => Ok(Bound::new(py, scope)?.into_any()),
        Some(function) if function.is_callable() || function.hasattr("__func__")? => {
            scope.__call__(function)
        }
        Some(other) => Err(PyTypeError::new_err(format!(
            "name is {other:?}, but must be a str"
        ))),
    }
}

/// Marks a moment: a point in a trace, and a count of calls in the totals.
#[pyfunction]
#[pyo3(signature = (
    name, *, ops=None, bytes=None, items=None, shape=None, category=None, detail=None
))]
pub fn instant(
    name: Bound<'_, PyString>,
    ops: Argument<'_, '_>,
    bytes: Argument<'_, '_>,
    items: Argument<'_, '_>,
    shape: Option<Py<PyString>>,
    category: Option<&str>,
    detail: Option<Py<PyAny>>,
) -> PyResult<()> {
    let moment = Scope {
        name: None,
        shape,
        detail,
        category: category.map_or(Ok(Category::User), arguments::category)?,
        work: Work::new(ops, bytes, items)?,
        budget: None,
    };
    moment.record(&name, |call, describe| call.instant(describe))?;
    Ok(())
}

/// Notes the present value of something that varies, such as the depth of a queue.
#[pyfunction]
pub fn gauge(name: &Bound<'_, PyString>, value: f64) {
    worker::follow_orders();
    sigprof_core::set_gauge(&name.to_string_lossy(), value);
}

#[pymethods]
impl Scope {
    fn __enter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, Self>> {
        let scope = this.get();
        let name = (scope.name.as_ref())
            .ok_or_else(|| PyTypeError::new_err("the scope of a with block needs a name"))?;
        let (open, turn) =
            scope.record(name.bind(this.py()), |call, describe| match scope.detail {
                Some(_) => call.enter_with_detail(describe),
                None => call.enter(),
            })?;
        open_calls::push(this.py(), this.as_ptr().addr(), open, turn);
        Ok(this.clone())
    }

    #[pyo3(signature = (_kind, _error, _traceback, /))]
    fn __exit__(
        this: &Bound<'_, Self>,
        _kind: &Bound<'_, PyAny>,
        _error: &Bound<'_, PyAny>,
        _traceback: &Bound<'_, PyAny>,
    ) {
        open_calls::end(this.py(), this.as_ptr().addr()).unwrap_or_else(count_misuse);
    }

    /// Adds to the counts of the open call, for work that is known only once it is done.
    #[pyo3(signature = (*, ops=None, bytes=None, items=None))]
    fn add(
        this: &Bound<'_, Self>,
        ops: Argument<'_, '_>,
        bytes: Argument<'_, '_>,
        items: Argument<'_, '_>,
    ) -> PyResult<()> {
        let work = Work::new(ops, bytes, items)?;
        let add = |call: &sigprof_core::Scope| {
            call.add_ops(work.ops);
            call.add_bytes(work.bytes);
            call.add_items(work.items);
        };
        open_calls::inspect(this.py(), this.as_ptr().addr(), add).unwrap_or_else(count_misuse);
        Ok(())
    }

    fn __call__<'py>(&self, function: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = function.py();
        let decorators = py.import("sigprof._decorators")?;
        let name = match &self.name {
            Some(name) => name.clone_ref(py),
            None => decorators.call_method1("name_of", (function,))?.extract()?,
        };
        let with_work = |work| Self {
            name: Some(name.clone_ref(py)),
            shape: self.shape.as_ref().map(|it| it.clone_ref(py)),
            detail: self.detail.as_ref().map(|it| it.clone_ref(py)),
            work,
            ..*self
        };
        let (first, resumed) = (with_work(self.work), with_work(Work::default()));
        decorators.call_method1(
            "decorate",
            (function, first, resumed, self.budget.is_some()),
        )
    }

    /// joblib, Dask and Ray send a decorated function by value, and so with its scopes.
    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        let category = arguments::CATEGORIES
            .iter()
            .find(|it| it.1 == self.category);
        let arguments = PyDict::new(py);
        arguments.set_item("name", &self.name)?;
        arguments.set_item("shape", &self.shape)?;
        arguments.set_item("detail", &self.detail)?;
        arguments.set_item("category", category.map(|it| it.0))?;
        arguments.set_item("ops", self.work.ops)?;
        arguments.set_item("bytes", self.work.bytes)?;
        arguments.set_item("items", self.work.items)?;
        arguments.set_item("budget", self.budget.map(|it| it.as_secs_f64()))?;
        let make = (py.import("sigprof")?.getattr("scope")?,);
        let make = (py.import("functools")?).call_method("partial", make, Some(&arguments))?;
        Ok((make, PyTuple::empty(py)))
    }
}

impl Scope {
    /// Gives `begin` the call, and a function that makes its detail.
    #[inline(always)]
    fn record<T>(
        &self,
        name: &Bound<'_, PyString>,
        begin: impl FnOnce(ScopeBuilder<'_>, &mut dyn FnMut() -> String) -> T,
    ) -> PyResult<(T, Option<Turn>)> {
        worker::follow_orders();
        let (py, name) = (name.py(), name.to_string_lossy());
        let shape = self.shape.as_ref().map(|it| it.bind(py).to_string_lossy());
        let Work { ops, bytes, items } = self.work;
        let call = sigprof_core::Scope::named(&name).shape(shape.as_deref().unwrap_or_default());
        let call = (call.category(self.category).ops(ops).bytes(bytes)).items(items);
        let call = self.budget.map_or(call, |budget| call.budget(budget));

        let turn = call.is_on().then(|| tasks::take_turn(py)).flatten();
        let mut interruption = None;
        let begun = begin(call, &mut || {
            // The program would not have run the function, so only Ctrl-C and exits reach it.
            self.describe(py).unwrap_or_else(|error| {
                if error.is_instance_of::<PyException>(py) {
                    error.write_unraisable(py, self.detail.as_ref().map(|it| it.bind(py)));
                } else {
                    interruption = Some(error);
                }
                String::new()
            })
        });
        interruption.map_or(Ok((begun, turn)), Err)
    }

    fn describe(&self, py: Python<'_>) -> PyResult<String> {
        let text = match self.detail.as_ref().map(|it| it.bind(py)) {
            Some(function) if function.is_callable() => function.call0()?.str()?,
            Some(value) => value.str()?,
            None => return Ok(String::new()),
        };
        Ok(text.to_string_lossy().into_owned())
    }
}

/// Raising would change the program, so it is counted in a row of its own.
#[cold]
fn count_misuse() {
    sigprof_core::Scope::named("(misuse, a scope is not open on this thread)").instant(|| "");
}
