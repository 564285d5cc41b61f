//! Records the spans of the `tracing` crate as scopes.

use std::cell::RefCell;
use std::fmt::{self, Write};

use tracing_core::field::Field;
use tracing_core::span::{Attributes, Id, Record};
use tracing_core::{Subscriber, field};
use tracing_subscriber::layer;
use tracing_subscriber::registry::LookupSpan;

use crate::record::detail::{self, WhenToDescribe};
use crate::record::gate;
use crate::record::guard::VisitGuard;
use crate::record::thread::Pinned;
use crate::{Category, Context, Scope};

/// A `tracing` layer that records each entry of a span as a scope. It needs the `tracing` feature.
///
/// Fields named `ops` and `bytes` are the counts, and the others are a trace's detail. A span that
/// is entered on another thread is booked under the scope in which it was made.
///
/// ```
/// # use sigprof_core as sigprof;
/// use tracing_subscriber::prelude::*;
///
/// tracing_subscriber::registry().with(sigprof::Layer::new()).init();
/// let ((), profile) = sigprof::Config::new().capture(|| {
///     let _span = tracing::info_span!("detect", ops = 4096, channel = 3).entered();
/// })?;
/// assert_eq!(profile.row("detect").unwrap().ops(), 4096);
/// # Ok::<(), sigprof::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Layer;

impl Layer {
    /// A layer to add to a `tracing_subscriber` registry.
    #[must_use]
    pub fn new() -> Self {
        Self
    }
}

/// What is kept with a span.
struct SpanData {
    home: Context,
    thread: std::thread::ThreadId,
    ops: u64,
    bytes: u64,
    /// `None` if no trace wants it.
    detail: Option<String>,
}

/// The fields are in the order in which they must end.
struct Entered {
    _scope: Scope,
    _home: Option<(Option<VisitGuard>, Option<Pinned>)>,
    span: Id,
}

thread_local! {
    static ENTERED: RefCell<Vec<Entered>> = const { RefCell::new(Vec::new()) };
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> layer::Layer<S> for Layer {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, spans: layer::Context<'_, S>) {
        if gate::is_on(Category::User)
            && let Some(span) = spans.span(id)
        {
            let mut data = SpanData {
                home: Context::current(),
                thread: std::thread::current().id(),
                ops: 0,
                bytes: 0,
                detail: (detail::when_to_describe(&Scope::named(span.name()).0)
                    != WhenToDescribe::Never)
                    .then(String::new),
            };
            attributes.record(&mut data);
            span.extensions_mut().replace(data);
        }
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, spans: layer::Context<'_, S>) {
        // Taken out while the values are formatted, since that may enter spans.
        if let Some(span) = spans.span(id)
            && let Some(mut data) = { span.extensions_mut().remove::<SpanData>() }
        {
            values.record(&mut data);
            span.extensions_mut().replace(data);
        }
    }

    fn on_enter(&self, id: &Id, spans: layer::Context<'_, S>) {
        // This thread may come to a capture only through the span.
        let Some(span) = gate::is_any_on().then(|| spans.span(id)).flatten() else {
            return;
        };
        let mut call = Scope::named(span.name());
        let mut extensions = span.extensions_mut();
        let (mut home, mut detail) = (None, "");
        if let Some(data) = extensions.get_mut::<SpanData>() {
            // A future enters its span at every poll, but does its work once.
            call = (call.ops(std::mem::take(&mut data.ops))).bytes(std::mem::take(&mut data.bytes));
            home = (data.thread != std::thread::current().id()).then(|| data.home.enter());
            detail = data.detail.as_deref().unwrap_or_default();
        }
        let entered = Entered {
            _scope: call.enter_with_detail(|| detail),
            _home: home,
            span: id.clone(),
        };
        let _ = ENTERED.try_with(|stack| stack.borrow_mut().push(entered));
    }

    fn on_exit(&self, id: &Id, _: layer::Context<'_, S>) {
        let _ = ENTERED.try_with(|stack| {
            let mut stack = stack.borrow_mut();
            stack
                .iter()
                .rposition(|entered| entered.span == *id)
                .map(|at| stack.remove(at))
        });
    }
}

impl field::Visit for SpanData {
    fn record_u64(&mut self, field: &Field, value: u64) {
        match field.name() {
            "ops" => self.ops = value,
            "bytes" => self.bytes = value,
            _ => self.record_debug(field, &value),
        }
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        match u64::try_from(value) {
            Ok(count) => self.record_u64(field, count),
            Err(_) => self.record_debug(field, &value),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if let Some(detail) = &mut self.detail {
            let space = if detail.is_empty() { "" } else { " " };
            detail::run_detail(|| write!(detail, "{space}{field}={value:?}"));
        }
    }
}
