//! What a recorder keeps about its thread as a whole.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::counters::RowCounters;
use super::recent::RecentCalls;
use super::row::ThreadRow;
use super::single_writer::SingleWriter;
use crate::model::Scheduling;
use crate::mutex::lock;
use crate::usage::system;

/// What a thread is called, as far as it knows by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreadTitle {
    name: Option<String>,
    /// Whether it came to the recording with work that another thread handed out.
    pub is_worker: bool,
}

impl ThreadTitle {
    pub fn of_this_thread(is_worker: bool) -> Self {
        let name = super::thread_name::of_this_thread();
        Self { name, is_worker }
    }

    /// Its name, or else one made up with this number.
    pub fn numbered(&self, number: u32) -> String {
        let role = if self.is_worker { "worker" } else { "thread" };
        (self.name.clone()).unwrap_or_else(|| format!("{role} {number}"))
    }
}

/// The recorder writes it, and the collector reads it.
#[derive(Debug)]
#[repr(align(64))]
pub struct ThreadSummary {
    /// Of the first thread that had the recorder.
    pub title: ThreadTitle,
    /// Whether threads with other titles have had it since.
    is_mixed: AtomicBool,
    /// A call for each thread that has had the recorder, from its first scope to its end.
    pub lives: RowCounters,
    /// With nesting off, it is open while any scope is.
    pub root: Arc<ThreadRow>,
    pub dropped: DropCounters,
    /// From the first call that ends after the program has used a budget.
    pub recent: OnceLock<Arc<RecentCalls>>,
    /// Whether it has run a task or a stage of a flow.
    pub has_served: AtomicBool,
    scheduling: Mutex<Option<Scheduling>>,
}

/// One thread's counts of what it could not record.
#[derive(Debug, Default)]
pub struct DropCounters {
    pub too_deep: SingleWriter,
    pub too_many_rows: SingleWriter,
    pub trace_full: SingleWriter,
    pub details: SingleWriter,
}

impl ThreadSummary {
    pub fn new(title: ThreadTitle) -> Self {
        Self {
            title,
            is_mixed: AtomicBool::new(false),
            lives: RowCounters::default(),
            root: ThreadRow::root(),
            dropped: DropCounters::default(),
            recent: OnceLock::new(),
            has_served: AtomicBool::new(false),
            scheduling: Mutex::default(),
        }
    }

    pub(super) fn note_title(&self, title: &ThreadTitle) {
        self.is_mixed
            .fetch_or(*title != self.title, Ordering::Relaxed);
    }

    /// For the thread itself.
    pub(super) fn note_scheduling(&self) {
        if let Ok(mut scheduling) = self.scheduling.try_lock() {
            *scheduling = system::scheduling();
        }
    }

    pub fn scheduling(&self) -> Option<Scheduling> {
        *lock(&self.scheduling)
    }

    pub fn is_mixed(&self) -> bool {
        self.is_mixed.load(Ordering::Relaxed)
    }
}
