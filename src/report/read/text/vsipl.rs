//! Undoes what VSIPL++'s narrow integers do to its figures.

use sigprof_core::internal::Totals;

use super::fields::number;
use crate::calls::{Irregular, Warnings};
use crate::read::fault::ReadResult;

pub fn totals(ticks: i128, calls: &str, ops: &str, warnings: &mut Warnings) -> ReadResult<Totals> {
    let mut totals = Totals::default();
    totals.calls = number(calls, "num calls")?;
    // A scope still open has had its start time subtracted, and no end time added.
    if (0..=i64::MAX.into()).contains(&ticks) {
        totals.ticks = ticks as u64;
    } else {
        warnings.count(Irregular::BeginWithoutEnd);
        totals.calls = totals.calls.max(1);
        totals.open_calls = totals.calls;
    }
    totals.ops = self::ops(ops, warnings)?.saturating_mul(totals.calls);
    Ok(totals)
}

/// VSIPL++ keeps an op count in an `int`.
pub fn ops(field: &str, warnings: &mut Warnings) -> ReadResult<u64> {
    if !field.starts_with('-') {
        return number(field, "op count");
    }
    let wrapped: i32 = number(field, "op count")?;
    warnings.count(Irregular::WrappedCount);
    Ok(wrapped.cast_unsigned().into())
}
