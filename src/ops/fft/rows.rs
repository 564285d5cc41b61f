//! Feeds the rows of matrices of any layout to a transform of one contiguous line.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut2, Axis};

use crate::kernel::{Lookahead, Region, SECOND_LEVEL_BYTES};
use crate::{Scalar, scratch};

/// Strided rows are copied this many at a time, which is whole cache lines of columns.
const STAGED_ROWS: usize = 16;

/// The processor follows shorter rows by itself, and longer ones would not stay in the cache.
const PREFETCHED_ROW_BYTES: Range<usize> = 4096..SECOND_LEVEL_BYTES / 4;

/// An `input` of `None` stands for `out`. `transform` is then given `None` too. The next rows are
/// fetched over the `cycles` of each.
pub fn for_each<I: Scalar, O: Scalar>(
    input: Option<ArrayView2<'_, I>>,
    mut out: ArrayViewMut2<'_, O>,
    cycles: usize,
    transform: &impl Fn(Option<&[I]>, &mut [O], &mut Lookahead),
) {
    if scratch::has_contiguous_rows(out.view()) && input.is_none_or(scratch::has_contiguous_rows) {
        return for_each_contiguous(input, out, cycles, transform);
    }
    let mut inputs = input
        .iter()
        .flat_map(|input| input.axis_chunks_iter(Axis(0), STAGED_ROWS));
    for out in out.axis_chunks_iter_mut(Axis(0), STAGED_ROWS) {
        let input = inputs.next();
        scratch::with_contiguous_rows_mut(out, input.is_none(), |out| match input {
            Some(input) => scratch::with_contiguous_rows(input, |input| {
                for_each_contiguous(Some(input), out, 0, transform);
            }),
            None => for_each_contiguous(None, out, 0, transform),
        });
    }
}

fn for_each_contiguous<I, O>(
    input: Option<ArrayView2<'_, I>>,
    mut out: ArrayViewMut2<'_, O>,
    cycles: usize,
    transform: &impl Fn(Option<&[I]>, &mut [O], &mut Lookahead),
) {
    let (rows, row_bytes) = (out.nrows(), out.ncols() * size_of::<O>());
    let prefetches = cycles > 0
        && PREFETCHED_ROW_BYTES.contains(&row_bytes)
        && rows * row_bytes > SECOND_LEVEL_BYTES;
    let input_row = |index| {
        let row = input.as_ref().map(|input| input.row(index));
        row.map(|row| row.to_slice().expect("the rows are contiguous"))
    };
    let mut ahead = Lookahead::idle();
    for index in 0..rows {
        if prefetches && index + 1 < rows {
            let next = [
                input_row(index + 1).map(Region::of_slice),
                out.row(index + 1).to_slice().map(Region::of_slice),
            ];
            ahead = Lookahead::new(next.into_iter().flatten(), cycles);
        }
        let out = out
            .row_mut(index)
            .into_slice()
            .expect("the rows are contiguous");
        transform(input_row(index), out, &mut ahead);
    }
}
