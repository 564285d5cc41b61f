//! What the layer asks `tracing` for. Whatever no layer asks for costs the program nothing.

use std::sync::atomic::{AtomicBool, Ordering};

use tracing_core::{Interest, Level, LevelFilter, Metadata};
use tracing_subscriber::layer::{Context, Filter};

use crate::record::gate;

/// A span of this level may outlast the start of a session, so it is made even before one.
const ALWAYS: Level = Level::INFO;

static HAS_RECORDED: AtomicBool = AtomicBool::new(false);

pub struct OnlySpans;

/// Has `tracing` ask about the spans of every level from now on.
pub fn note_recording() {
    if !HAS_RECORDED.swap(true, Ordering::Relaxed) {
        tracing_core::callsite::rebuild_interest_cache();
    }
}

impl<S> Filter<S> for OnlySpans {
    fn enabled(&self, site: &Metadata<'_>, _: &Context<'_, S>) -> bool {
        site.is_span() && (*site.level() <= ALWAYS || gate::is_any_on())
    }

    fn callsite_enabled(&self, site: &'static Metadata<'static>) -> Interest {
        match site.is_span() {
            true => Interest::sometimes(),
            false => Interest::never(),
        }
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(match HAS_RECORDED.load(Ordering::Relaxed) {
            true => LevelFilter::TRACE,
            false => LevelFilter::from_level(ALWAYS),
        })
    }
}
