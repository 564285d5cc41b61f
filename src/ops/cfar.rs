//! Detection at a constant false alarm rate.

use ndarray::{ArrayRef, ArrayView1, ArrayViewMut, ArrayViewMut1, Axis};

use super::elementwise::unravel;
use super::error::ShapeCheck;
use super::lines::as_matrix;
use super::{Each, Error, Real, VectorOrMatrix, event, parallel, scratch};

/// The operations counted for a threshold: two to slide each window, their sum, and the factor.
const THRESHOLD_OPS: usize = 6;

/// A cell-averaging detector with a constant false alarm rate.
///
/// It takes powers, such as those of [`magsq`](crate::magsq). On each side of a cell it skips
/// `guard` cells and adds up the next `training`. With `n` such cells, the threshold is their sum
/// times `false_alarm_rate^(-1/n) - 1`, which complex Gaussian noise exceeds at that rate. Near an
/// end `n` is less, so the rate holds there too. With no such cells the threshold is infinite.
///
/// ```
/// use sigprof::ndarray::{Array1, Axis};
/// use sigprof::ops::Cfar;
///
/// let mut power = Array1::<f32>::ones(100);
/// power[40] = 50.0;
/// let mut detections = Vec::new();
/// Cfar::new(2, 16, 1e-6)?.detect(Axis(0), &power, &mut detections)?;
/// assert_eq!(detections.iter().map(|found| found.index).collect::<Vec<_>>(), [40]);
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Cfar {
    guard: usize,
    training: usize,
    false_alarm_rate: f64,
}

/// A cell that [`Cfar::detect`] found above its threshold.
///
/// ```
/// use sigprof::ndarray::{Axis, array};
/// use sigprof::ops::{Cfar, Detection};
///
/// let mut found = Vec::new();
/// Cfar::new(0, 1, 0.25)?.detect(Axis(1), &array![[1.0_f32, 9.0, 1.0]], &mut found)?;
/// let Detection { index, power, threshold, .. } = found[0];
/// assert_eq!((index, power, threshold), ((0, 1), 9.0, 2.0));
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detection<T, I> {
    /// Where it is: a `usize` in a vector, or a row and a column in a matrix.
    pub index: I,
    /// Its value.
    pub power: T,
    /// What it had to exceed.
    pub threshold: T,
}

impl Cfar {
    /// A detector with `guard` and `training` cells on each side.
    ///
    /// # Errors
    /// If `training` is 0, or `false_alarm_rate` is not between 0 and 1.
    pub fn new(guard: usize, training: usize, false_alarm_rate: f64) -> Result<Self, Error> {
        if training == 0 {
            let reason = "`training` is 0, but must be at least 1";
            return Err(Error::parameter("Cfar", reason));
        }
        if !(0.0 < false_alarm_rate && false_alarm_rate < 1.0) {
            let reason =
                format!("`false_alarm_rate` is {false_alarm_rate}, but must be between 0 and 1");
            return Err(Error::parameter("Cfar", reason));
        }
        Ok(Self {
            guard,
            training,
            false_alarm_rate,
        })
    }

    /// Sets `out` to the threshold of each cell, from its neighbours along `axis`.
    ///
    /// # Errors
    /// If the shapes differ, or there is no such axis.
    ///
    /// ```
    /// use sigprof::ndarray::{Array1, Axis, array};
    ///
    /// let mut out = Array1::zeros(3);
    /// sigprof::ops::Cfar::new(0, 1, 0.25)?.thresholds(Axis(0), &array![1.0_f32, 2.0, 4.0], &mut out)?;
    /// assert_eq!(out, array![6.0, 5.0, 6.0]);
    /// # Ok::<(), sigprof::ops::Error>(())
    /// ```
    pub fn thresholds<T: Real, D: VectorOrMatrix>(
        &self,
        axis: Axis,
        power: &ArrayRef<T, D>,
        out: &mut ArrayRef<T, D>,
    ) -> Result<(), Error> {
        ShapeCheck::new("Cfar", "`power`", power.shape()).matches("out", out.shape())?;
        let each = lines_along(axis, power.shape())?;
        let (ops, bytes) = (
            power.len() * THRESHOLD_OPS,
            2 * power.len() * size_of::<T>(),
        );
        let _scope = event::cfar(T::LETTER, power.shape(), ops, bytes);
        self.fill(each, power, out);
        Ok(())
    }

    /// Replaces the contents of `found` by the cells that exceed their thresholds, in the order of
    /// their indices.
    ///
    /// # Errors
    /// If there is no such axis.
    pub fn detect<T: Real, D: VectorOrMatrix>(
        &self,
        axis: Axis,
        power: &ArrayRef<T, D>,
        found: &mut Vec<Detection<T, D::Pattern>>,
    ) -> Result<(), Error> {
        let each = lines_along(axis, power.shape())?;
        let (ops, bytes) = (
            power.len() * (THRESHOLD_OPS + 1),
            power.len() * size_of::<T>(),
        );
        let _scope = event::cfar(T::LETTER, power.shape(), ops, bytes);
        found.clear();
        scratch::with(power.len(), |thresholds| {
            let shape = power.raw_dim();
            let out = ArrayViewMut::from_shape(shape, thresholds);
            self.fill(each, power, &mut out.expect("the length is the shape's"));
            // Unlike a `for` loop, `for_each` runs over a contiguous array as over a slice.
            power.iter().enumerate().for_each(|(position, &power)| {
                let threshold = thresholds[position];
                if power > threshold {
                    found.push(Detection {
                        index: unravel(position, shape),
                        power,
                        threshold,
                    });
                }
            });
        });
        Ok(())
    }

    fn fill<T: Real, D: VectorOrMatrix>(
        &self,
        each: Each,
        power: &ArrayRef<T, D>,
        out: &mut ArrayRef<T, D>,
    ) {
        let power = each.as_rows(as_matrix(power.view()));
        let out = each.as_rows(as_matrix(out.view_mut()));
        if power.is_empty() {
            return;
        }
        // Cells past the ends count for nothing, so a longer reach need not cost more.
        let len = power.ncols();
        let (guard, training) = (self.guard.min(len), self.training.min(len));
        let cost = power.len() * (THRESHOLD_OPS + 2 * size_of::<f64>());
        scratch::with(len, |factors| {
            fill_factors(guard, training, self.false_alarm_rate, factors);
            parallel::for_each_part((power, out), 1, cost, |(power, mut out)| {
                for (power, out) in power.outer_iter().zip(out.outer_iter_mut()) {
                    threshold_line(guard, training, factors, power, out);
                }
            });
        });
    }
}

fn lines_along(axis: Axis, shape: &[usize]) -> Result<Each, Error> {
    match shape.len().saturating_sub(axis.index()) {
        0 => Err(Error::no_such_axis("Cfar", shape, axis)),
        1 => Ok(Each::Row),
        _ => Ok(Each::Column),
    }
}

/// What each cell's sum is multiplied by.
fn fill_factors(guard: usize, training: usize, false_alarm_rate: f64, factors: &mut [f64]) {
    let on_a_side = |neighbours: usize| neighbours.saturating_sub(guard).min(training);
    let (len, mut known) = (factors.len(), (0, f64::INFINITY));
    for (index, factor) in factors.iter_mut().enumerate() {
        let count = on_a_side(index) + on_a_side(len - 1 - index);
        if count != known.0 {
            known = (count, (-false_alarm_rate.ln() / count as f64).exp_m1());
        }
        *factor = known.1;
    }
}

fn threshold_line<T: Real>(
    guard: usize,
    training: usize,
    factors: &[f64],
    power: ArrayView1<'_, T>,
    mut out: ArrayViewMut1<'_, T>,
) {
    let (len, reach) = (power.len(), guard + training);
    let padded = (len + 2 * reach).next_multiple_of(training) + training;
    scratch::with(padded, |sums: &mut [f64]| {
        sums[..reach].fill(0.0);
        sums[reach + len..].fill(0.0);
        ArrayViewMut1::from(&mut sums[reach..reach + len]).zip_mut_with(&power, |sum, power| {
            *sum = power.to_f64().unwrap_or(f64::NAN)
        });
        sum_windows(training, sums);
        let (before, after) = (&sums[..len], &sums[reach + guard + 1..][..len]);
        ndarray::Zip::from(before)
            .and(after)
            .and(factors)
            .map_assign_into(&mut out, |before, after, &factor| match factor {
                f64::INFINITY => T::infinity(),
                _ => T::rounded((before + after) * factor),
            });
    });
}

/// Replaces each value by the sum of the `width` that start with it, except in the last `width`.
///
/// Each window is the end of one block and the start of the next. A running sum would be simpler,
/// but subtracting a strong target from it would leave rounding errors above the noise.
fn sum_windows(width: usize, values: &mut [f64]) {
    for start in (0..values.len() - width).step_by(width) {
        let (block, next) = values[start..start + 2 * width].split_at_mut(width);
        let mut sum = 0.0;
        for value in block.iter_mut().rev() {
            sum += *value;
            *value = sum;
        }
        sum = 0.0;
        for (value, later) in block[1..].iter_mut().zip(next) {
            sum += *later;
            *value += sum;
        }
    }
}
