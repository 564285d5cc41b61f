//! Checks arguments. That is done with profiling off too, so switching it on raises nothing new.

use std::time::{Duration, Instant};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyFloat;
use sigprof_core::{Category, Mode};

pub type Argument<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

pub const CATEGORIES: [(&str, Category); 5] = [
    ("user", Category::User),
    ("signal", Category::Signal),
    ("matvec", Category::Matvec),
    ("elementwise", Category::Elementwise),
    ("wait", Category::Wait),
];

const MODES: [(&str, Mode); 4] = [
    ("accum", Mode::Accumulate),
    ("trace", Mode::Trace),
    ("log", Mode::Log),
    ("off", Mode::Off),
];

/// Operations, bytes and items.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub ops: u64,
    pub bytes: u64,
    pub items: u64,
}

impl Work {
    #[inline]
    pub fn new(
        ops: Argument<'_, '_>,
        bytes: Argument<'_, '_>,
        items: Argument<'_, '_>,
    ) -> PyResult<Self> {
        Ok(Self {
            ops: ops.map_or(Ok(0), |it| count("ops", it))?,
            bytes: bytes.map_or(Ok(0), |it| count("bytes", it))?,
            items: items.map_or(Ok(0), |it| count("items", it))?,
        })
    }
}

/// A float, such as `5 * n * log2(n)`, is rounded down.
fn count(name: &str, value: &Bound<'_, PyAny>) -> PyResult<u64> {
    if !value.is_instance_of::<PyFloat>()
        && let Ok(count) = value.extract()
    {
        return Ok(count);
    }
    let message = || format!("{name} is {value:?}, but must be a number, and not negative");
    match value.extract::<f64>() {
        Ok(count) if count >= 0.0 => Ok(count as u64),
        Ok(_) => Err(PyValueError::new_err(message())),
        Err(_) => Err(PyTypeError::new_err(message())),
    }
}

pub fn budget(value: &Bound<'_, PyAny>) -> PyResult<Duration> {
    let message = || format!("budget is {value:?}, but must be seconds or a timedelta, from 0 up");
    let seconds = (value.extract())
        .or_else(|_| value.call_method0("total_seconds")?.extract())
        .map_err(|_| PyTypeError::new_err(message()))?;
    Duration::try_from_secs_f64(seconds).map_err(|_| PyValueError::new_err(message()))
}

/// A moment far ahead is on another clock, such as that of `time.time`.
pub fn moment_before(age: f64) -> PyResult<Instant> {
    let age = Duration::try_from_secs_f64(age.max(0.0))
        .ok()
        .filter(|_| age > -1.0);
    (age.and_then(|age| Instant::now().checked_sub(age))).ok_or_else(|| {
        PyValueError::new_err("since must be a moment that has passed, from time.monotonic()")
    })
}

pub fn category(name: &str) -> PyResult<Category> {
    one_of("category", name, CATEGORIES)
}

pub fn mode(name: &str) -> PyResult<Mode> {
    one_of("mode", name, MODES)
}

pub fn one_of<T>(
    argument: &str,
    name: &str,
    choices: impl IntoIterator<Item = (&'static str, T)> + Clone,
) -> PyResult<T> {
    let found = choices.clone().into_iter().find(|(it, _)| *it == name);
    found.map(|(_, choice)| choice).ok_or_else(|| {
        let names = Vec::from_iter(choices.into_iter().map(|(it, _)| it)).join(", ");
        PyValueError::new_err(format!(
            "{argument} is {name:?}, but must be one of {names}"
        ))
    })
}
