//! The open calls of asyncio's tasks and of greenlets, which take turns on a thread.
//!
//! Each task has its innermost block in a context variable, which the tasks that it makes inherit.
//! Before a task records anything, the blocks of the others are suspended, and the thread visits
//! the row of its own.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::iter;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use sigprof_core::{Context, Entered, Scope};

/// The address of the object that was entered, and a number that later blocks have higher.
type Key = (usize, u64);

static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);

/// Blocks with lower numbers are of an earlier session.
static FIRST_NUMBER: AtomicU64 = AtomicU64::new(0);

thread_local!(static TURNS: RefCell<Turns> = RefCell::default());

pub struct Block {
    key: Key,
    place: Context,
    outer: Option<Arc<Block>>,
    is_open: AtomicBool,
}

#[pyclass(frozen, module = "sigprof._native")]
struct Innermost(Option<Arc<Block>>);

#[derive(Default)]
struct Turns {
    calls: BTreeMap<Key, Call>,
    /// The calls that are not suspended, innermost last.
    running: Vec<Key>,
    /// To the row of the suspended block that those are in.
    visit: Option<(Key, Entered)>,
    /// While a task runs something under a context or a flow, that says where its scopes go.
    handovers: usize,
}

struct Call {
    block: Arc<Block>,
    /// It stays open if the thread ends first.
    scope: ManuallyDrop<Scope>,
    suspended_since: Option<u64>,
}

/// A task that is about to record, with its innermost block.
pub struct Turn(Option<Arc<Block>>);

/// Comes before a new session.
pub fn forget_places() {
    FIRST_NUMBER.store(NEXT_NUMBER.load(Ordering::Relaxed), Ordering::Relaxed);
}

fn with_turns<T>(f: impl FnOnce(&mut Turns) -> T) -> Option<T> {
    TURNS.try_with(|turns| f(&mut turns.borrow_mut())).ok()
}

/// Has what the caller records next booked in the right place. `None` outside any task.
pub fn take_turn(py: Python<'_>) -> Option<Turn> {
    let is_task = is_in_task(py).unwrap_or(false);
    let block = is_task.then(|| innermost(py)).flatten();
    with_turns(|turns| {
        (turns.handovers == 0).then(|| turns.make_way_for(block.as_deref()))?;
        is_task.then_some(Turn(block))
    })?
}

/// Has the thread's time booked to the calling task's innermost block, from now on.
#[pyfunction]
pub fn resume_task(py: Python<'_>) {
    take_turn(py);
}

/// Has it booked to no task's.
#[pyfunction]
pub fn suspend_task() {
    with_turns(|turns| (turns.handovers == 0).then(|| turns.make_way_for(None)));
}

impl Turn {
    pub fn keep(self, py: Python<'_>, owner: usize, scope: Scope) {
        let block = Arc::new(Block {
            key: (owner, NEXT_NUMBER.fetch_add(1, Ordering::Relaxed)),
            place: Context::current(),
            outer: self.0,
            is_open: AtomicBool::new(true),
        });
        with_turns(|turns| {
            let call = Call {
                block: block.clone(),
                scope: ManuallyDrop::new(scope),
                suspended_since: None,
            };
            turns.calls.insert(block.key, call);
            turns.running.push(block.key);
        });
        set_innermost(py, Some(block));
    }

    pub fn begin_handover(self) -> Handover {
        with_turns(|turns| turns.handovers += 1);
        Handover(())
    }
}

/// While this lives, the thread is taken to be in no task.
pub struct Handover(());

impl Drop for Handover {
    fn drop(&mut self) {
        with_turns(|turns| turns.handovers -= 1);
    }
}

/// Whether any task of this thread has an open call.
#[inline]
pub fn have_calls() -> bool {
    with_turns(|turns| !turns.calls.is_empty()) == Some(true)
}

/// The calling task's latest call of `owner`.
pub fn own_call(py: Python<'_>, owner: usize) -> Option<Key> {
    let innermost = innermost(py);
    let mut keys = outwards(innermost.as_deref()).map(|block| block.key);
    with_turns(|turns| keys.find(|key| key.0 == owner && turns.calls.contains_key(key)))?
}

/// The thread's latest, as of a block that has outlived the one around it.
pub fn any_call(owner: usize) -> Option<Key> {
    let of_owner = (owner, 0)..=(owner, u64::MAX);
    with_turns(|turns| turns.calls.range(of_owner).next_back().map(|it| *it.0))?
}

pub fn inspect(key: Key, f: impl FnOnce(&Scope)) -> Option<()> {
    with_turns(|turns| turns.calls.get(&key).map(|call| f(&call.scope)))?
}

pub fn end(py: Python<'_>, key: Key) -> Option<()> {
    let innermost = innermost(py);
    let is_own = outwards(innermost.as_deref()).any(|block| block.key == key);
    let block = with_turns(|turns| turns.end(key))??;
    if is_own {
        set_innermost(py, block.outer.clone());
    }
    take_turn(py);
    Some(())
}

impl Turns {
    fn make_way_for(&mut self, block: Option<&Block>) {
        let key = block.map(|block| block.key);
        self.suspend_inside(key);
        if self.running.is_empty() && self.visit.as_ref().map(|it| it.0) != key {
            self.visit = None;
            self.visit = block.map(|block| (block.key, block.place.enter()));
        }
    }

    /// Suspends every call, unless that of `key` is running.
    fn suspend_inside(&mut self, key: Option<Key>) {
        while let Some(other) = self.running.pop_if(|it| Some(*it) != key) {
            if let Some(call) = self.calls.get_mut(&other) {
                call.suspended_since = call.scope.suspend();
            }
        }
    }

    fn end(&mut self, key: Key) -> Option<Arc<Block>> {
        self.suspend_inside(Some(key));
        if self.running.pop().is_none() {
            self.visit = None;
        }
        let call = self.calls.remove(&key)?;
        call.block.is_open.store(false, Ordering::Relaxed);
        let scope = ManuallyDrop::into_inner(call.scope);
        if let Some(since) = call.suspended_since {
            scope.end_suspended(since);
        }
        Some(call.block)
    }
}

fn outwards(block: Option<&Block>) -> impl Iterator<Item = &Block> {
    iter::successors(block, |block| block.outer.as_deref())
}

/// Asks only the modules that the program has imported.
fn is_in_task(py: Python<'_>) -> PyResult<bool> {
    static MODULES: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let modules = MODULES.import(py, "sys", "modules")?;
    if let Some(events) = modules.get_item(intern!(py, "asyncio.events"))?
        && !(events.call_method0(intern!(py, "_get_running_loop"))?).is_none()
    {
        return Ok(true);
    }
    let Some(greenlet) = modules.get_item(intern!(py, "greenlet"))? else {
        return Ok(false);
    };
    let current = greenlet.call_method0(intern!(py, "getcurrent"))?;
    Ok(!current.getattr(intern!(py, "parent"))?.is_none())
}

fn variable(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    static VARIABLE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let make = || {
        py.import("contextvars")?
            .call_method1("ContextVar", ("sigprof",))
    };
    Ok((VARIABLE.get_or_try_init(py, || make().map(Bound::unbind))?).bind(py))
}

/// A task may outlive the block that made it.
fn innermost(py: Python<'_>) -> Option<Arc<Block>> {
    let value = (variable(py).ok()?).call_method1(intern!(py, "get"), (py.None(),));
    let value = value.ok()?.cast_into::<Innermost>().ok()?;
    let mut blocks = iter::successors(value.get().0.as_ref(), |block| block.outer.as_ref());
    let first = FIRST_NUMBER.load(Ordering::Relaxed);
    (blocks.find(|block| block.is_open.load(Ordering::Relaxed) && block.key.1 >= first)).cloned()
}

fn set_innermost(py: Python<'_>, block: Option<Arc<Block>>) {
    let _ = variable(py).and_then(|it| it.call_method1(intern!(py, "set"), (Innermost(block),)));
}
