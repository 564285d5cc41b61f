//! Rows or columns. Operations turn their arrays so that the lines they work on are rows.

use ndarray::{ArrayBase, Axis, Ix2, RawData};

use super::VectorOrMatrix;

/// The lines of a matrix that an operation is applied to.
///
/// ```
/// use sigprof::ndarray::array;
/// use sigprof::ops::{Each, vmmul_in_place};
///
/// let mut matrix = array![[1.0, 1.0], [1.0, 1.0]];
/// vmmul_in_place(Each::Row, &array![2.0, 3.0], &mut matrix)?;
/// assert_eq!(matrix, array![[2.0, 3.0], [2.0, 3.0]]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Each {
    /// Each row: the operation runs along `Axis(1)`.
    Row,
    /// Each column: the operation runs along `Axis(0)`.
    Column,
}

impl Each {
    /// The lines that lie contiguous, or most nearly so, in a matrix with these strides.
    pub(super) fn densest(shape: &[usize], strides: &[isize]) -> Self {
        let rows_are_denser = strides[1].unsigned_abs() <= strides[0].unsigned_abs();
        if shape[0] == 1 || (shape[1] != 1 && rows_are_denser) {
            Self::Row
        } else {
            Self::Column
        }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Self::Row => Self::Column,
            Self::Column => Self::Row,
        }
    }

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Row => "row",
            Self::Column => "col",
        }
    }

    /// The view whose rows are these lines.
    pub(super) fn as_rows<S: RawData>(self, matrix: ArrayBase<S, Ix2>) -> ArrayBase<S, Ix2> {
        match self {
            Self::Row => matrix,
            Self::Column => matrix.reversed_axes(),
        }
    }

    /// The number of lines in a matrix and their length, or the reverse: it is its own inverse.
    pub(super) fn orient(self, [rows, columns]: [usize; 2]) -> [usize; 2] {
        match self {
            Self::Row => [rows, columns],
            Self::Column => [columns, rows],
        }
    }
}

/// A matrix as it is, or a vector as a matrix of one row.
pub(super) fn as_matrix<S: RawData, D: VectorOrMatrix>(
    array: ArrayBase<S, D>,
) -> ArrayBase<S, Ix2> {
    let matrix = match array.ndim() {
        1 => array.insert_axis(Axis(0)).into_dimensionality(),
        _ => array.into_dimensionality(),
    };
    matrix.expect("a vector or a matrix")
}

/// The shape that [`as_matrix`] gives.
pub(super) fn matrix_shape(shape: &[usize]) -> [usize; 2] {
    match *shape {
        [rows, columns] => [rows, columns],
        _ => [1, shape[0]],
    }
}
