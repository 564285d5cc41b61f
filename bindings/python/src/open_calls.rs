//! A thread's open calls. Python may share an object between threads or enter it again, so the
//! guard of a call cannot be kept in it.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use pyo3::Python;
use sigprof_core::Scope;

use crate::tasks::{self, Turn};

/// A call stays open if its thread ends first.
type Calls = Vec<(usize, ManuallyDrop<Scope>)>;

thread_local! {
    /// Those outside any task. Innermost last, each with the address of the object that was entered.
    static OPEN: RefCell<Calls> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub fn push(py: Python<'_>, owner: usize, scope: Scope, turn: Option<Turn>) {
    match turn.filter(|_| scope.is_recorded()) {
        Some(turn) => turn.keep(py, owner, scope),
        None => _ = OPEN.try_with(|it| it.borrow_mut().push((owner, ManuallyDrop::new(scope)))),
    }
}

/// Ends the latest call of `owner`. Generators make that any of the open calls.
#[inline]
pub fn end(py: Python<'_>, owner: usize) -> Option<()> {
    let end = |open: &mut Calls, at| drop(ManuallyDrop::into_inner(open.remove(at).1));
    if !tasks::have_calls() {
        return at_latest(owner, end);
    }
    match call_of_task(py, owner) {
        Some(key) => tasks::end(py, key),
        None => {
            tasks::take_turn(py);
            at_latest(owner, end)
        }
    }
}

pub fn inspect(py: Python<'_>, owner: usize, f: impl FnOnce(&Scope)) -> Option<()> {
    match tasks::have_calls()
        .then(|| call_of_task(py, owner))
        .flatten()
    {
        Some(key) => tasks::inspect(key, f),
        None => at_latest(owner, |open, at| f(&open[at].1)),
    }
}

fn call_of_task(py: Python<'_>, owner: usize) -> Option<(usize, u64)> {
    let is_outside_tasks = || at_latest(owner, |_, _| ()).is_some();
    tasks::own_call(py, owner).or_else(|| tasks::any_call(owner).filter(|_| !is_outside_tasks()))
}

#[inline]
fn at_latest(owner: usize, f: impl FnOnce(&mut Calls, usize)) -> Option<()> {
    let search = |open: &RefCell<Calls>| {
        let mut open = open.borrow_mut();
        (open.iter().rposition(|&(it, _)| it == owner)).map(|at| f(&mut open, at))
    };
    OPEN.try_with(search).ok()?
}
