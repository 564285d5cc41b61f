//! GNU Radio's blocks. Each has a thread, on which the scheduler runs it one iteration at a time.
//!
//! A block's row has one call, for as long as its thread lives. The time between two iterations is
//! a wait inside it: for input, for room, or for the core that the block which it woke has taken.
//! An iteration can be as short as a microsecond, so it gets no scope besides that.

use std::cell::RefCell;
use std::slice;
use std::sync::atomic::{AtomicBool, Ordering};

use sigprof_core::Category;
use sigprof_core::internal::wrappers::Call as Recorded;

use crate::hook::{Call, Wrapper};
use crate::keeping_errno;
use crate::serving::{self, Guard, InLibrary};

/// `gr::block_executor::run_one_iteration()`
const RUN_ONE_ITERATION: &str = "_ZN2gr14block_executor17run_one_iterationEv";

/// `gr::thread::set_thread_name(pthread_t, std::string)`, which gets the block's name and number.
/// The system keeps only 15 bytes of them.
const SET_THREAD_NAME: &str =
    "_ZN2gr6thread15set_thread_nameEmNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";

const WAIT: &str = "wait";

static IS_LOADED: AtomicBool = AtomicBool::new(false);

thread_local!(static BLOCK: RefCell<Option<Block>> = const { RefCell::new(None) });

/// They end in this order.
struct Block {
    between_iterations: Option<Guard>,
    _call: Option<Guard>,
}

struct Iteration;
struct ThreadName;

/// A call that blocks, as a throttle or a radio's driver makes. It is wrapped only beside blocks.
struct Wait;

pub fn is_loaded() -> bool {
    IS_LOADED.load(Ordering::Relaxed)
}

pub fn find(name: &str) -> Option<Box<dyn Wrapper>> {
    match name {
        RUN_ONE_ITERATION => {
            IS_LOADED.store(true, Ordering::Relaxed);
            Some(Box::new(Iteration))
        }
        SET_THREAD_NAME => Some(Box::new(ThreadName)),
        "clock_nanosleep"
        | "epoll_wait"
        | "nanosleep"
        | "poll"
        | "ppoll"
        | "pselect"
        | "pthread_cond_clockwait"
        | "pthread_cond_timedwait"
        | "pthread_cond_wait"
        | "pthread_join"
        | "select"
        | "sem_clockwait"
        | "sem_timedwait"
        | "sem_wait"
        | "sleep"
        | "usleep" => is_loaded().then(|| Box::new(Wait) as _),
        _ => None,
    }
}

fn begin(name: &'static str, category: Category) -> Option<Guard> {
    keeping_errno(|| Guard::begin(&Recorded::new(name, "", category)))
}

impl Block {
    /// Runs `work` if this thread is a block's.
    fn with<T>(work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let on_this_thread =
            |block: &RefCell<Option<Self>>| work(block.try_borrow_mut().ok()?.as_mut()?);
        BLOCK.try_with(on_this_thread).ok()?
    }

    fn set_waiting(is_waiting: bool) {
        Self::with(|block| {
            block.between_iterations = is_waiting.then(|| begin(WAIT, Category::Wait)).flatten();
            Some(())
        });
    }
}

impl Wrapper for ThreadName {
    fn wrap(&self, call: &mut Call) {
        let [thread, name, ..] = call.words;
        // SAFETY: it cannot fail.
        if thread as libc::pthread_t == unsafe { libc::pthread_self() } {
            // SAFETY: this kind of `std::string` begins with its address and its length.
            let name = unsafe {
                let (start, len) = (*(name as *const *const u8), *(name as *const usize).add(1));
                String::from_utf8_lossy(slice::from_raw_parts(start, len)).into_owned()
            };
            // The recorder calls the thread what the system does when it first meets it.
            call.forward();
            let block = Block {
                between_iterations: None,
                _call: begin(name.leak(), Category::User),
            };
            // This comes after the recorder's variables, and so ends the call before they go.
            let _ = BLOCK.try_with(|it| it.replace(Some(block)));
        } else {
            call.forward();
        }
    }
}

impl Wrapper for Iteration {
    fn wrap(&self, call: &mut Call) {
        Block::set_waiting(false);
        call.forward();
        Block::set_waiting(true);
    }
}

impl Wrapper for Wait {
    fn wrap(&self, call: &mut Call) {
        let is_waiting =
            || Block::with(|block| Some(block.between_iterations.is_some())) == Some(true);
        let is_news = serving::has_recorded() && !is_waiting();
        let Some(_inside) = is_news.then(InLibrary::enter).flatten() else {
            return call.forward();
        };
        let wait = begin(WAIT, Category::Wait);
        call.forward();
        keeping_errno(|| drop(wait));
    }
}
