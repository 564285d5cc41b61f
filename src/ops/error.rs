//! Why an operation refused its arguments.

use ndarray::Axis;

/// Why an operation refused its arguments. Its output is then untouched.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let error = ops::dot(&array![1.0, 2.0], &array![1.0, 2.0, 3.0]).unwrap_err();
/// assert_eq!(error.to_string(), "dot: `b` has shape [3], but `a` of shape [2] needs [2]");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An array's shape does not suit another array, or the plan.
    #[error("{operation}: {reason}")]
    #[non_exhaustive]
    Shape {
        /// The name of the operation's event.
        operation: &'static str,
        /// Both shapes, and the one that would do.
        reason: String,
    },
    /// A parameter is outside its range.
    #[error("{operation}: {reason}")]
    #[non_exhaustive]
    Parameter {
        /// The name of the operation's event.
        operation: &'static str,
        /// The parameter and its range.
        reason: String,
    },
    /// A solver's matrix is singular, or so near to it that rounding would decide the answer.
    #[error("{operation}: {reason}")]
    #[non_exhaustive]
    Singular {
        /// The name of the operation's event.
        operation: &'static str,
        /// What the matrix lacks.
        reason: String,
    },
}

impl Error {
    pub(super) fn parameter(operation: &'static str, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::Parameter { operation, reason }
    }

    pub(super) fn no_such_axis(operation: &'static str, shape: &[usize], axis: Axis) -> Self {
        Self::parameter(
            operation,
            format!("shape {shape:?} has no axis {}", axis.index()),
        )
    }

    #[cfg(feature = "solvers")]
    pub(super) fn singular(operation: &'static str, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::Singular { operation, reason }
    }
}

/// Checks the arguments of an operation against the array or plan from which their shapes follow.
pub(super) struct ShapeCheck<'a> {
    operation: &'static str,
    name: &'static str,
    shape: &'a [usize],
}

impl<'a> ShapeCheck<'a> {
    #[inline]
    pub fn new(operation: &'static str, name: &'static str, shape: &'a [usize]) -> Self {
        Self {
            operation,
            name,
            shape,
        }
    }

    #[inline]
    pub fn plan(operation: &'static str, shape: &'a [usize]) -> Self {
        Self::new(operation, "a plan", shape)
    }

    /// Checks that an argument has the same shape as that array or plan.
    #[inline]
    pub fn matches(&self, argument: &str, found: &[usize]) -> Result<&Self, Error> {
        self.needs(argument, found, self.shape)
    }

    #[inline]
    pub fn needs(&self, argument: &str, found: &[usize], needed: &[usize]) -> Result<&Self, Error> {
        if found == needed {
            Ok(self)
        } else {
            Err(Self::mismatch(
                self.operation,
                self.name,
                self.shape,
                argument,
                found,
                needed,
            ))
        }
    }

    /// It takes the fields one by one, so that a check that passes need not store them.
    #[cold]
    fn mismatch(
        operation: &'static str,
        name: &str,
        shape: &[usize],
        argument: &str,
        found: &[usize],
        needed: &[usize],
    ) -> Error {
        let reason = format!(
            "`{argument}` has shape {found:?}, but {name} of shape {shape:?} needs {needed:?}"
        );
        Error::Shape { operation, reason }
    }
}
