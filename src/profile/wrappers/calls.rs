//! Records the calls that the wrappers report.

use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use super::interface::{Call, OpenCall, Permit, Work};
use crate::Scope;
use crate::record::recorder::{Repeat, ThreadRecorder};
use crate::record::thread;

const _: () = assert!(size_of::<Scope>() <= size_of::<OpenCall>());
const _: () = assert!(align_of::<Scope>() <= align_of::<OpenCall>());

pub extern "C" fn begin(call: &Call, open: &mut MaybeUninit<OpenCall>) -> bool {
    let scope = call.at(&call.site()).enter();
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
    call: &Call,
    Work(work, argument): Work,
    revoke: extern "C" fn(),
) -> Option<NonNull<Permit>> {
    // This call leaves the parent as it is, so the permits of other rows can outlast its scope.
    let aside = thread::with_recorder(ThreadRecorder::put_permits_aside);
    let site = call.site();
    let call = call.at(&site);
    let left =
        thread::with(|state| Some(state.in_use.as_mut()?.repeat(&call.0, || work(argument))));
    if left != Some(Repeat::Done) {
        let _scope = call.enter();
        work(argument);
    }
    if let Some(aside) = aside
        && thread::with_recorder(|recorder| recorder.take_up_permits(aside)).is_none()
    {
        revoke();
    }
    left.filter(|&left| left != Repeat::Ordinary)?;
    thread::with_recorder(|recorder| recorder.permit(&call.0, revoke))
}
