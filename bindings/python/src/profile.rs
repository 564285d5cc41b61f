//! Profiles and comparisons, and the ways to look at them.

use std::fs::File;
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use sigprof_report::{Error, Format, Inputs, Request, Symbols, View};

use crate::arguments::one_of;

type Runs = Vec<Arc<sigprof_core::Profile>>;

/// What a profile and a comparison share. It prints as text, and a notebook shows it as a page.
#[pyclass(frozen, subclass, module = "sigprof")]
pub struct Report(Subject);

enum Subject {
    Profile(Arc<sigprof_core::Profile>, Option<Source>),
    Change {
        baseline: Runs,
        new: Runs,
        fail_above: Option<f64>,
        noise: Option<f64>,
    },
}

/// The files of a profile. A view of single calls reads them again, rather than keep every call.
struct Source {
    /// Each with the time at which it had last been written.
    files: Vec<(PathBuf, SystemTime)>,
    symbols: Symbols,
}

/// The totals of a run, from a session or from `load`.
#[pyclass(frozen, extends = Report, module = "sigprof")]
pub struct Profile(Arc<sigprof_core::Profile>);

/// What changed between runs, from `compare`.
#[pyclass(frozen, extends = Report, module = "sigprof")]
pub struct Comparison {
    /// Why the gate of `fail_above` fails, or None.
    #[pyo3(get)]
    failure: Option<String>,
}

/// Reads any inputs of `fmt-profile`, and adds them up. `symbols` is the map of an XRay log.
///
/// It raises `OSError` if a file cannot be read, and `ValueError` if it is no profile.
#[pyfunction]
#[pyo3(signature = (path, /, *more, symbols=None))]
pub fn load(
    py: Python<'_>,
    path: PathBuf,
    more: Vec<PathBuf>,
    symbols: Option<PathBuf>,
) -> PyResult<Py<Profile>> {
    let read = || {
        let mut request = request(Format::RAW);
        if let Some(map) = symbols {
            let name = map.display().to_string();
            let named = |cause: io::Error| io::Error::new(cause.kind(), format!("{name}: {cause}"));
            let mut bytes = File::open(map).map_err(named)?;
            request.options.symbols = Symbols::read(&name, &mut bytes).map_err(exception)?;
        }
        let inputs = Inputs::new([path].into_iter().chain(more));
        let stamped = |path: &PathBuf| Some((path::absolute(path).ok()?, modified(path)?));
        let files: Option<_> = inputs.paths.iter().map(stamped).collect();
        let symbols = request.options.symbols.clone();
        let source = files.map(|files| Source { files, symbols });
        let report = request.read(&inputs).map_err(exception)?;
        PyResult::Ok((report.into_profile(), source))
    };
    let (profile, source) = py.detach(read)?;
    Profile::from_source(py, profile, source)
}

/// `None` for a pipe, which cannot be read again.
fn modified(path: &Path) -> Option<SystemTime> {
    let metadata = (path.metadata().ok()).filter(|it| it.is_file() || it.is_dir())?;
    metadata.modified().ok()
}

impl Source {
    fn read(&self, mut request: Request) -> PyResult<sigprof_report::Report> {
        if let Some((path, _)) = (self.files.iter()).find(|it| modified(&it.0) != Some(it.1)) {
            let path = path.display();
            let message = format!("{path} has changed since it was loaded (load it again)");
            return Err(PyValueError::new_err(message));
        }
        request.options.symbols = self.symbols.clone();
        let inputs = Inputs::new(self.files.iter().map(|(path, _)| path));
        request.read(&inputs).map_err(exception)
    }
}

/// Compares `new` with `baseline`, as `fmt-profile --baseline` does.
///
/// Each is a profile, or several runs of one, from which the noise is measured. With `fail_above`,
/// the result has a `failure` if a row is clearly that many percent slower. With one run on each
/// side, that needs `noise`, the percentage by which runs of the same code differ.
#[pyfunction]
#[pyo3(signature = (baseline, new, *, fail_above=None, noise=None))]
pub fn compare(
    baseline: &Bound<'_, PyAny>,
    new: &Bound<'_, PyAny>,
    fail_above: Option<f64>,
    noise: Option<f64>,
) -> PyResult<Py<Comparison>> {
    for (name, percent) in [("fail_above", fail_above), ("noise", noise)] {
        if let Some(percent) = percent.filter(|percent| !(0.0..f64::INFINITY).contains(percent)) {
            let message = format!("{name} is {percent}, but must be a percentage from 0 up");
            return Err(PyValueError::new_err(message));
        }
    }
    let py = baseline.py();
    let report = Report(Subject::Change {
        baseline: runs("baseline", baseline)?,
        new: runs("new", new)?,
        fail_above,
        noise,
    });
    let failure = py.detach(|| report.make(request(Format::TEXT)).map(|it| it.failure()));
    let failure = failure?;
    Py::new(
        py,
        PyClassInitializer::from(report).add_subclass(Comparison { failure }),
    )
}

#[pymethods]
impl Report {
    /// A dict for each row, with the keys of `--format json`. `pandas.DataFrame` takes the list.
    ///
    /// `view` is one of `fmt-profile`, such as "flat". The default is the tree.
    #[pyo3(signature = (view=None))]
    fn rows<'py>(&self, py: Python<'py>, view: Option<&str>) -> PyResult<Bound<'py, PyAny>> {
        let json = self.render(py, "json", view)?;
        py.import("sigprof._rows")?.call_method1("rows_of", (json,))
    }

    /// The report as text, in any format of `fmt-profile`, such as "markdown".
    #[pyo3(signature = (format="text", view=None))]
    fn render(&self, py: Python<'_>, format: &str, view: Option<&str>) -> PyResult<String> {
        let (request, mut text) = (choose(format, view)?, Vec::new());
        py.detach(|| self.make(request)?.write(&mut text).map_err(exception))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// Writes a file, whole or not at all. The format is the one that its extension stands for, or
    /// else "raw" for a profile and "text" for a comparison.
    #[pyo3(signature = (path, format=None, view=None))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        format: Option<&str>,
        view: Option<&str>,
    ) -> PyResult<()> {
        let usual = Format::for_file(&path).unwrap_or(match (&self.0, view) {
            (Subject::Profile(..), None) => Format::RAW,
            _ => Format::TEXT,
        });
        let request = choose(format.unwrap_or(usual.name()), view)?;
        py.detach(|| self.make(request)?.save(path).map(drop).map_err(exception))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.render(py, "text", None)?.trim_end().to_owned())
    }

    /// The page, in a frame that keeps its script and style apart from the notebook's.
    fn _repr_html_(&self, py: Python<'_>) -> PyResult<String> {
        let page = self.render(py, "html", None)?;
        let page = py.import("html")?.call_method1("escape", (page,))?;
        let style = "width: 100%; height: 36em; border: 0; resize: vertical";
        Ok(format!(
            r#"<iframe title="sigprof" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>"#
        ))
    }
}

impl Report {
    fn make(&self, mut request: Request) -> PyResult<sigprof_report::Report> {
        let copy = |run: &Arc<sigprof_core::Profile>| (**run).clone();
        match &self.0 {
            Subject::Profile(profile, source) => {
                (request.clone().report(copy(profile))).or_else(|error| match source {
                    Some(source) => source.read(request),
                    None => Err(exception(error)),
                })
            }
            Subject::Change {
                baseline,
                new,
                fail_above,
                noise,
            } => {
                (request.options.fail_above, request.options.noise) = (*fail_above, *noise);
                (request.compare(baseline.iter().map(copy), new.iter().map(copy)))
                    .map_err(exception)
            }
        }
    }
}

impl Profile {
    pub fn wrap(py: Python<'_>, profile: sigprof_core::Profile) -> PyResult<Py<Self>> {
        Self::from_source(py, profile, None)
    }

    fn from_source(
        py: Python<'_>,
        profile: sigprof_core::Profile,
        source: Option<Source>,
    ) -> PyResult<Py<Self>> {
        let profile = Arc::new(profile);
        let report = PyClassInitializer::from(Report(Subject::Profile(profile.clone(), source)));
        Py::new(py, report.add_subclass(Self(profile)))
    }
}

fn request(format: Format) -> Request {
    let mut request = Request::new(format);
    request.options.spell = Some(str::to_owned);
    request.options.name_functions = Some(sigprof_symbols::name_functions);
    request
}

fn choose(format: &str, view: Option<&str>) -> PyResult<Request> {
    let formats = Format::ALL.iter().map(|&it| (it.name(), it));
    let views = View::ALL.iter().map(|&it| (it.name(), it));
    let mut request = request(one_of("format", format, formats)?);
    request.view = view.map(|view| one_of("view", view, views)).transpose()?;
    Ok(request)
}

fn runs(argument: &str, value: &Bound<'_, PyAny>) -> PyResult<Runs> {
    let run = |value: &Bound<'_, PyAny>| Some(value.cast::<Profile>().ok()?.get().0.clone());
    let wrong = || PyTypeError::new_err(format!("{argument} must be a Profile, or several"));
    if let Some(run) = run(value) {
        return Ok(vec![run]);
    }
    let values = value.try_iter().map_err(|_| wrong())?;
    values.map(|value| run(&value?).ok_or_else(wrong)).collect()
}

/// A failure of the system becomes its usual exception, such as `FileNotFoundError`.
fn exception(error: Error) -> PyErr {
    match error.io_kind() {
        Some(kind) => io::Error::new(kind, error).into(),
        None => PyValueError::new_err(error.to_string()),
    }
}
