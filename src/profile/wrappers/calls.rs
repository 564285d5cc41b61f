//! Records the calls that the wrappers report.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr;

use super::interface::{Call, OpenCall, Permit, Work};
use crate::Scope;
use crate::record::{repeats, thread};

const _: () = assert!(size_of::<Scope>() <= size_of::<OpenCall>());
const _: () = assert!(align_of::<Scope>() <= align_of::<OpenCall>());

pub extern "C" fn begin(call: &Call<'_>, open: &mut MaybeUninit<OpenCall>) -> bool {
    let scope = call.scope().enter();
    let is_recorded = scope.is_recorded();
    // SAFETY: it fits, as asserted above.
    unsafe { open.as_mut_ptr().cast::<Scope>().write(scope) };
    is_recorded
}

pub unsafe extern "C" fn end(open: &mut OpenCall) {
    // SAFETY: the caller passes what `begin` filled, and does not use it again.
    unsafe { ptr::from_mut(open).cast::<Scope>().drop_in_place() };
}

pub extern "C" fn repeat(
    call: &Call<'_>,
    Work(work, argument): Work,
    permit: &Cell<Permit>,
    revoke: extern "C" fn(),
) -> bool {
    let call = call.scope();
    let given = call.is_on().then(|| {
        thread::with(|state| {
            let recorder = state.recorder_for(call.0.category)?;
            recorder.time_repeat(&call.0, || work(argument))
        })
    });
    let Some(given) = given.flatten() else {
        let _scope = call.enter();
        work(argument);
        return false;
    };
    repeats::revoke_with(revoke);
    permit.set(given);
    true
}
