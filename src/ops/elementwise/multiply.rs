//! Products of an array with an array, with a scalar, and with a vector along each line.

use ndarray::{ArrayRef, ArrayRef1, ArrayRef2, Dimension};

use super::walk;
use crate::error::ShapeCheck;
use crate::kernel::{Binary, Unary};
use crate::scalar::{product_ops, to_complex};
use crate::{Each, Error, Factor, Scalar, event, parallel};

/// `out = a * b`, element by element. `a` may be real where `b` is complex.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let mut out = array![0.0, 0.0];
/// ops::vmul(&array![1.0, 2.0], &array![3.0, 4.0], &mut out)?;
/// assert_eq!(out, array![3.0, 8.0]);
/// # Ok::<(), ops::Error>(())
/// ```
#[doc(alias = "mul")]
pub fn vmul<K: Factor<T>, T: Scalar, D: Dimension>(
    a: &ArrayRef<K, D>,
    b: &ArrayRef<T, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    ShapeCheck::new("vmul", "`a`", a.shape())
        .matches("b", b.shape())?
        .matches("out", out.shape())?;
    multiply(a, Some(b), out);
    Ok(())
}

/// `b *= a`, element by element. See [`vmul`].
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let mut signal = array![3.0, 4.0];
/// ops::vmul_in_place(&array![1.0, 2.0], &mut signal)?;
/// assert_eq!(signal, array![3.0, 8.0]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn vmul_in_place<K: Factor<T>, T: Scalar, D: Dimension>(
    a: &ArrayRef<K, D>,
    b: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    ShapeCheck::new("vmul", "`a`", a.shape()).matches("b", b.shape())?;
    multiply(a, None, b);
    Ok(())
}

/// The loop that multiplies a `T` by a `K`.
pub fn product<K: Scalar, T: Scalar>() -> Binary {
    match (K::IS_COMPLEX, T::IS_COMPLEX) {
        (true, _) => Binary::ComplexTimesComplex,
        (false, true) => Binary::RealTimesComplex,
        (false, false) => Binary::RealTimesReal,
    }
}

#[inline]
fn multiply<K: Factor<T>, T: Scalar, D: Dimension>(
    a: &ArrayRef<K, D>,
    b: Option<&ArrayRef<T, D>>,
    out: &mut ArrayRef<T, D>,
) {
    let ops = a.len() * product_ops::<K, T>();
    let bytes = a.len() * (size_of::<K>() + 2 * size_of::<T>());
    let _scope = event::vmul(K::LETTER, T::LETTER, a.shape(), ops, bytes);
    walk::binary(product::<K, T>(), a, b, out);
}

/// `out = scalar * array`. The scalar may be real where the array is complex.
///
/// # Errors
/// If the shapes differ.
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let mut out = array![0.0, 0.0];
/// ops::svmul(2.0, &array![3.0, 4.0], &mut out)?;
/// assert_eq!(out, array![6.0, 8.0]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn svmul<K: Factor<T>, T: Scalar, D: Dimension>(
    scalar: K,
    array: &ArrayRef<T, D>,
    out: &mut ArrayRef<T, D>,
) -> Result<(), Error> {
    ShapeCheck::new("svmul", "`array`", array.shape()).matches("out", out.shape())?;
    scale(scalar, Some(array), out);
    Ok(())
}

/// `array *= scalar`. See [`svmul`].
///
/// ```
/// use sigprof::{ndarray::array, ops};
///
/// let mut signal = array![3.0, 4.0];
/// ops::svmul_in_place(2.0, &mut signal);
/// assert_eq!(signal, array![6.0, 8.0]);
/// ```
pub fn svmul_in_place<K: Factor<T>, T: Scalar, D: Dimension>(
    scalar: K,
    array: &mut ArrayRef<T, D>,
) {
    scale(scalar, None, array);
}

#[inline]
fn scale<K: Factor<T>, T: Scalar, D: Dimension>(
    scalar: K,
    input: Option<&ArrayRef<T, D>>,
    out: &mut ArrayRef<T, D>,
) {
    let ops = out.len() * product_ops::<K, T>();
    let bytes = 2 * out.len() * size_of::<T>();
    let _scope = event::svmul(K::LETTER, T::LETTER, out.shape(), ops, bytes);
    let scalar = to_complex(scalar);
    let op = if K::IS_COMPLEX {
        Unary::Rotate(scalar)
    } else {
        Unary::Scale(scalar.re)
    };
    walk::unary(op, input, out);
}

/// Multiplies each row, or each column, of `matrix` by `vector`, element by element.
///
/// It follows the output's layout: where those lines are the contiguous ones it calls [`vmul`] on
/// each, and otherwise [`svmul`] on each of the lines across them.
///
/// # Errors
/// If `vector` is not as long as a line, or the matrices' shapes differ.
///
/// ```
/// use sigprof::ndarray::{Array2, array};
/// use sigprof::ops::{self, Each};
///
/// let mut out = Array2::zeros((2, 2));
/// ops::vmmul(Each::Column, &array![1.0, 10.0], &array![[1.0, 2.0], [3.0, 4.0]], &mut out)?;
/// assert_eq!(out, array![[1.0, 2.0], [30.0, 40.0]]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn vmmul<K: Factor<T>, T: Scalar>(
    each: Each,
    vector: &ArrayRef1<K>,
    matrix: &ArrayRef2<T>,
    out: &mut ArrayRef2<T>,
) -> Result<(), Error> {
    ShapeCheck::new("vmmul", "`matrix`", matrix.shape()).matches("out", out.shape())?;
    multiply_lines(each, vector, Some(matrix), out)
}

/// Multiplies each row, or each column, of `matrix` by `vector`, in place. See [`vmmul`].
///
/// # Errors
/// If `vector` is not as long as a line.
///
/// ```
/// use sigprof::ndarray::array;
/// use sigprof::ops::{self, Each};
///
/// let mut matrix = array![[1.0, 2.0], [3.0, 4.0]];
/// ops::vmmul_in_place(Each::Row, &array![1.0, 10.0], &mut matrix)?;
/// assert_eq!(matrix, array![[1.0, 20.0], [3.0, 40.0]]);
/// # Ok::<(), ops::Error>(())
/// ```
pub fn vmmul_in_place<K: Factor<T>, T: Scalar>(
    each: Each,
    vector: &ArrayRef1<K>,
    matrix: &mut ArrayRef2<T>,
) -> Result<(), Error> {
    multiply_lines(each, vector, None, matrix)
}

fn multiply_lines<K: Factor<T>, T: Scalar>(
    each: Each,
    vector: &ArrayRef1<K>,
    matrix: Option<&ArrayRef2<T>>,
    out: &mut ArrayRef2<T>,
) -> Result<(), Error> {
    let (rows, columns) = out.dim();
    let [_, len] = each.orient([rows, columns]);
    ShapeCheck::new("vmmul", "`matrix`", out.shape()).needs("vector", vector.shape(), &[len])?;
    let ops = out.len() * product_ops::<K, T>();
    let bytes = 2 * out.len() * size_of::<T>() + len * size_of::<K>();
    let _scope = event::vmmul(each, [K::LETTER, T::LETTER], [rows, columns], ops, bytes);

    let dense = Each::densest(out.shape(), out.strides());
    let matrix = matrix.map(|matrix| dense.as_rows(matrix.view()));
    let whole = (
        0..dense.orient([rows, columns])[0],
        dense.as_rows(out.view_mut()),
    );
    parallel::for_each_part(whole, 1, ops + bytes, |(indices, mut out)| {
        for (index, mut out) in indices.zip(out.outer_iter_mut()) {
            let done = match (dense == each, &matrix) {
                (true, Some(matrix)) => vmul(vector, &matrix.row(index), &mut out),
                (true, None) => vmul_in_place(vector, &mut out),
                (false, Some(matrix)) => svmul(vector[index], &matrix.row(index), &mut out),
                (false, None) => {
                    svmul_in_place(vector[index], &mut out);
                    Ok(())
                }
            };
            done.expect("the shapes were checked");
        }
    });
    Ok(())
}
