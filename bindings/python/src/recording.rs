//! The recorder's session, for the `Session` class that is written in Python.

use std::path::PathBuf;
use std::process;
use std::sync::Mutex;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use sigprof_core::{Config, Mode, Session};

use crate::profile::Profile;
use crate::{arguments, lock, tasks, worker};

/// Recording on all threads, until it is finished.
#[pyclass(frozen, module = "sigprof._native")]
pub struct Recording {
    session: Mutex<Option<Session>>,
    pid: u32,
    /// Whether anything is recorded.
    #[pyo3(get)]
    is_on: bool,
    /// The output's name, with its placeholders.
    #[pyo3(get)]
    output: Option<PathBuf>,
    /// The identity that its workers share.
    #[pyo3(get)]
    run: String,
}

/// The variables, overridden by the arguments. An output alone is enough to switch recording on.
pub fn config(mode: Option<&str>, output: Option<PathBuf>) -> PyResult<Config> {
    let mut config = Config::new();
    if output.is_none() {
        config = config.mode(Mode::Off);
    }
    config = (config.with_env()).map_err(|error| PyValueError::new_err(error.to_string()))?;
    if let Some(mode) = mode {
        config = config.mode(arguments::mode(mode)?);
    }
    if let Some(output) = output {
        config = config.output(output);
    }
    Ok(config)
}

#[pymethods]
impl Recording {
    #[new]
    fn new(mode: Option<&str>, output: Option<PathBuf>) -> PyResult<Self> {
        let config = config(mode, output)?;
        let (is_on, output) = (config.is_on(), config.output_path().map(PathBuf::from));
        if is_on {
            worker::end_worker();
            tasks::forget_places();
        }
        let session = (config.start()).map_err(|error| PyOSError::new_err(error.to_string()))?;
        // The interpreter has its handlers by now, and a worker may be terminated at once.
        session.catch_signals();
        Ok(Self {
            run: session.snapshot().header.run,
            session: Mutex::new(Some(session)),
            pid: process::id(),
            is_on,
            output,
        })
    }

    /// False in the child of a `fork`.
    #[getter]
    fn is_ours(&self) -> bool {
        self.pid == process::id()
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<Py<Profile>> {
        let snapshot = self.with_session(py, |session| session.as_ref().map(Session::snapshot));
        Profile::wrap(py, snapshot.unwrap_or_default())
    }

    fn reset(&self, py: Python<'_>) {
        self.with_session(py, |session| session.as_ref().map(Session::reset));
    }

    fn set_category(&self, py: Python<'_>, category: &str, on: bool) -> PyResult<()> {
        let category = arguments::category(category)?;
        self.with_session(py, |it| it.as_ref().map(|it| it.set_category(category, on)));
        Ok(())
    }

    /// The totals, and why they could not be written, if so.
    fn finish(&self, py: Python<'_>) -> PyResult<(Py<Profile>, Option<String>)> {
        let (profile, failure) = match self.with_session(py, |it| it.take().map(Session::finish)) {
            Some(Err(error)) => (error.profile().cloned(), Some(error.to_string())),
            finished => (finished.and_then(Result::ok), None),
        };
        Ok((Profile::wrap(py, profile.unwrap_or_default())?, failure))
    }
}

impl Recording {
    /// Lets other Python threads run meanwhile.
    fn with_session<T: Send>(
        &self,
        py: Python<'_>,
        f: impl FnOnce(&mut Option<Session>) -> Option<T> + Send,
    ) -> Option<T> {
        let locked = || f(&mut lock(&self.session));
        self.is_ours().then(|| py.detach(locked))?
    }
}
