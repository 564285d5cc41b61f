//! A thread's open calls. Python may share an object between threads or enter it again, so the
//! guard of a call cannot be kept in it.

use std::cell::RefCell;

use sigprof_core::Scope;

thread_local! {
    /// Innermost last, each with the address of the object that was entered.
    static OPEN: RefCell<Vec<(usize, Scope)>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub fn push(owner: usize, scope: Scope) {
    let _ = OPEN.try_with(|open| open.borrow_mut().push((owner, scope)));
}

/// Ends the latest call of `owner`. Generators and tasks make that any of the open calls.
#[inline]
pub fn end(owner: usize) -> Option<()> {
    at_latest(owner, |open, at| drop(open.remove(at)))
}

pub fn inspect(owner: usize, f: impl FnOnce(&Scope)) -> Option<()> {
    at_latest(owner, |open, at| f(&open[at].1))
}

#[inline]
fn at_latest(owner: usize, f: impl FnOnce(&mut Vec<(usize, Scope)>, usize)) -> Option<()> {
    let search = |open: &RefCell<Vec<_>>| {
        let mut open = open.borrow_mut();
        (open.iter().rposition(|&(it, _)| it == owner)).map(|at| f(&mut open, at))
    };
    OPEN.try_with(search).ok()?
}
