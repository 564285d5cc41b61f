//! The steps that a chain can have, and the checks on their arguments.

mod complex;

use std::fmt;
use std::ops::Range;

use ndarray::{ArrayRef1, ArrayRef2};

use super::Chain;
use super::block::Loader;
use super::event::ArrayEvent;
use super::planner::Planner;
use crate::error::ShapeCheck;
use crate::{Each, Error, Factor, Scalar};

/// Slots are numbered in 32 bits, and so are their halves.
const MAX_LEN: usize = 1 << 30;

/// A [`Chain`] that is being put together, whose lines so far hold elements of type `O`.
///
/// Each method adds a step, and keeps its own copy of any array. [`plan`](Self::plan) reports the
/// first step that does not suit the lines that it is given.
///
/// ```
/// use sigprof::ndarray::{Array1, array};
/// use sigprof::num_complex::c32;
/// use sigprof::ops::Direction::{Forward, Inverse};
/// use sigprof::ops::{Chain, Each};
///
/// // Filtering by fast convolution. This filter delays each row by one sample.
/// let response = array![c32(1.0, 0.0), c32(0.0, -1.0), c32(-1.0, 0.0), c32(0.0, 1.0)];
/// let begin = || Chain::along(Each::Row, (1, 3)).pad(3, 1).fft(Forward);
/// let filter = begin().vmmul(&response).scaled_fft(Inverse, 0.25).crop(0..3).plan()?;
///
/// let mut rows = array![[c32(1.0, 0.0), c32(2.0, 0.0), c32(3.0, 0.0)]];
/// filter.apply_in_place(&mut rows)?;
/// assert_eq!(rows.map(|sample| sample.re), array![[0.0, 1.0, 2.0]]);
///
/// assert_eq!(
///     begin().vmmul(&Array1::<f32>::ones(3)).plan().unwrap_err().to_string(),
///     "vmmul: in step 3 of the chain, `vector` has shape [3], \
///      but a matrix of shape [1, 4] needs [4]"
/// );
/// # Ok::<(), sigprof::ops::Error>(())
/// ```
#[must_use = "a chain does nothing until it is planned and applied"]
pub struct ChainBuilder<I, O: Scalar> {
    loader: Loader<I, O::Real>,
    planner: Result<Planner<O>, Error>,
    steps: usize,
}

impl<I, O: Scalar> ChainBuilder<I, O> {
    /// Multiplies each line by `vector`, element by element, as [`vmmul`](crate::vmmul) does.
    pub fn vmmul<K>(self, vector: &ArrayRef1<K>) -> Self
    where
        K: Factor<O> + Scalar<Real = O::Real>,
    {
        self.step(|planner| {
            let shape = planner.shape();
            let matrix = ShapeCheck::new("vmmul", "a matrix", &shape);
            matrix.needs("vector", vector.shape(), &[planner.len()])?;
            planner.vmmul(vector);
            Ok(())
        })
    }

    /// Multiplies the matrix by `table`, element by element, as [`vmul`](crate::vmul) does.
    pub fn vmul<K>(self, table: &ArrayRef2<K>) -> Self
    where
        K: Factor<O> + Scalar<Real = O::Real>,
    {
        self.step(|planner| {
            let shape = planner.shape();
            ShapeCheck::new("vmul", "a matrix", &shape).matches("table", table.shape())?;
            planner.vmul(planner.program.each.as_rows(table.view()));
            Ok(())
        })
    }

    /// Inserts so many `zeros` in each line, after its first `at` elements.
    pub fn pad(self, at: usize, zeros: usize) -> Self {
        self.step(|planner| {
            check_within("pad", at..at, planner.len())?;
            check_len("pad", planner.len().saturating_add(zeros))?;
            planner.pad(at, zeros);
            Ok(())
        })
    }

    /// Keeps only this range of each line.
    pub fn crop(self, kept: Range<usize>) -> Self {
        self.step(|planner| {
            check_within("crop", kept.clone(), planner.len())?;
            planner.crop(kept);
            Ok(())
        })
    }

    /// Swaps the halves of each line, as [`freqswap`](crate::freqswap) does those of a vector.
    #[doc(alias = "fftshift")]
    pub fn freqswap(self) -> Self {
        self.step(|planner| {
            planner.freqswap();
            Ok(())
        })
    }

    /// Calls `work` with the number of each line and its elements, which are contiguous.
    ///
    /// The step's row has this `name`, and counts `ops` for each line. Operations and scopes within
    /// `work` are its children. Lines come in any order, and on any thread of the pool.
    ///
    /// ```
    /// use sigprof::ndarray::array;
    /// use sigprof::ops::{Chain, Each};
    ///
    /// let mut data = array![[1.0, 3.0], [10.0, 30.0]];
    /// let centre = Chain::<f32>::along(Each::Row, (2, 2))
    ///     .custom("remove mean", 4, |_, line| {
    ///         let mean = line.sum() / 2.0;
    ///         line.mapv_inplace(|sample| sample - mean);
    ///     })
    ///     .plan()?;
    /// centre.apply_in_place(&mut data)?;
    /// assert_eq!(data, array![[-1.0, 1.0], [-10.0, 10.0]]);
    /// # Ok::<(), sigprof::ops::Error>(())
    /// ```
    pub fn custom(
        self,
        name: &'static str,
        ops: usize,
        work: impl Fn(usize, &mut ArrayRef1<O>) + Send + Sync + 'static,
    ) -> Self {
        self.step(|planner| {
            planner.custom(name, ops, work);
            Ok(())
        })
    }

    /// Books the steps that follow under a scope of this name, up to the next such call. The load
    /// goes with the first step, and the store with the last.
    ///
    /// ```
    /// use sigprof::ndarray::array;
    /// use sigprof::ops::{Chain, Each};
    ///
    /// let (gains, mut data) = (array![[2.0, 3.0]], array![[1.0, 10.0]]);
    /// let chain = Chain::<f32>::along(Each::Row, (1, 2)).scope("calibrate").vmul(&gains).plan()?;
    /// let (result, profile) = sigprof::Config::new().capture(|| chain.apply_in_place(&mut data))?;
    /// result?;
    /// assert_eq!(data, array![[2.0, 30.0]]);
    /// assert_eq!(profile.row("calibrate").unwrap().calls(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scope(mut self, name: &'static str) -> Self {
        if let Ok(planner) = &mut self.planner {
            planner.begin_scope(name);
        }
        self
    }

    /// Ends the chain.
    ///
    /// # Errors
    /// If an array, a range or a position does not suit the lines that its step is given, or a line
    /// has over 2³⁰ elements. The error names the step, and gives its number from 1.
    pub fn plan(self) -> Result<Chain<I, O>, Error> {
        Ok(Chain {
            loader: self.loader,
            program: self.planner?.finish(),
        })
    }

    pub(super) fn new<G: 'static>(
        each: Each,
        shape: (usize, usize),
        loader: Loader<I, O::Real>,
        first: ArrayEvent<G>,
    ) -> Self {
        let planner = check_len("Chain", each.orient(shape.into())[1])
            .map(|()| Planner::new(each, shape.into(), first, size_of::<I>()));
        Self {
            loader,
            planner,
            steps: 0,
        }
    }

    fn step(mut self, add: impl FnOnce(&mut Planner<O>) -> Result<(), Error>) -> Self {
        self.steps += 1;
        if let Ok(planner) = &mut self.planner
            && let Err(mut error) = add(planner)
        {
            let (Error::Shape { reason, .. }
            | Error::Parameter { reason, .. }
            | Error::Singular { reason, .. }) = &mut error;
            *reason = format!("in step {} of the chain, {reason}", self.steps);
            self.planner = Err(error);
        }
        self
    }
}

fn check_within(operation: &'static str, range: Range<usize>, len: usize) -> Result<(), Error> {
    let reason = match range {
        Range { start, end } if start <= end && end <= len => return Ok(()),
        Range { start, end } if start == end => format!("{end} is past the end of a line of {len}"),
        _ => format!("{range:?} is not within a line of {len}"),
    };
    Err(Error::Shape { operation, reason })
}

fn check_len(operation: &'static str, len: usize) -> Result<(), Error> {
    if len > MAX_LEN {
        return Err(Error::parameter(operation, "a line has over 2^30 elements"));
    }
    Ok(())
}

impl<I, O: Scalar> fmt::Debug for ChainBuilder<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut f = f.debug_struct("ChainBuilder");
        match &self.planner {
            Ok(planner) => planner.program.describe(f),
            Err(error) => f.field("error", error).finish_non_exhaustive(),
        }
    }
}
