//! Records the spans of the `tracing` crate as scopes.

mod entries;
mod fields;
mod filter;

use std::cell::RefCell;
use std::thread::{self, ThreadId};

use tracing_core::Subscriber;
use tracing_core::span::{Attributes, Id, Record};
use tracing_subscriber::layer;
use tracing_subscriber::registry::{LookupSpan, SpanRef};

use self::entries::Entries;
use self::fields::SpanFields;
use self::filter::OnlySpans;
pub(crate) use self::filter::note_recording;
use crate::record::detail::{self, WhenToDescribe};
use crate::record::gate;
use crate::{Category, Context, Scope};

/// A `tracing` layer that records each entry of a span as a scope. It needs the `tracing` feature.
///
/// Fields named `ops`, `bytes` and `items` are the counts, and the others are a trace's detail. A
/// count can be recorded until the span closes. One that is recorded again raises the earlier value,
/// unless it is set between two entries, which makes it the next entry's own.
///
/// The entry in which an instrumented future is only dropped is no call. Events are not recorded,
/// and the layer switches none on. Spans below `INFO` are made only while something records.
///
/// A span with a `parent:` is booked under that span. One without is booked where it is entered, or
/// if that is on another thread, under the scope in which it was made.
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
#[derive(Debug)]
#[non_exhaustive]
pub struct Layer;

impl Layer {
    /// A layer to add to a `tracing_subscriber` registry.
    #[must_use]
    #[expect(
        clippy::new_ret_no_self,
        reason = "only a filtered layer can pass over events"
    )]
    pub fn new<S>() -> impl layer::Layer<S>
    where
        S: Subscriber + for<'a> LookupSpan<'a>,
    {
        layer::Layer::with_filter(SpanRecorder, OnlySpans)
    }
}

struct SpanRecorder;

/// Where a span is booked.
struct SpanPlace {
    /// What it was made under.
    home: Context,
    /// On this thread it is booked wherever it is entered. `None` if it was given a parent.
    own_thread: Option<ThreadId>,
    /// The row of its latest entry.
    row: Option<Context>,
}

/// The fields are in the order in which they must end.
struct EnteredSpan {
    scope: Scope,
    _home: Option<crate::Entered>,
    span: Id,
}

thread_local! {
    static ENTERED: RefCell<Vec<EnteredSpan>> = const { RefCell::new(Vec::new()) };
}

/// The row that the span has, or would have if it were entered.
fn row_of<'a, S: LookupSpan<'a>>(span: &SpanRef<'a, S>) -> Option<Context> {
    let extensions = span.extensions();
    let place = extensions.get::<SpanPlace>()?;
    place.row.clone().or_else(|| {
        let _home = place.home.enter_as_parent();
        Context::of_child(span.name())
    })
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> layer::Layer<S> for SpanRecorder {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, spans: layer::Context<'_, S>) {
        let Some(span) = gate::is_on(Category::User)
            .then(|| spans.span(id))
            .flatten()
        else {
            return;
        };
        let parent = match attributes.parent() {
            // A parent that a filter hides from this layer stands for its own parent.
            Some(_) => span.parent().as_ref().and_then(row_of),
            None => attributes.is_root().then(Context::top_level).flatten(),
        };
        let place = SpanPlace {
            own_thread: parent.is_none().then(|| thread::current().id()),
            home: parent.unwrap_or_else(Context::current),
            row: None,
        };
        let when = detail::when_to_describe(&Scope::named(span.name()).0);
        let mut fields = SpanFields::new(when != WhenToDescribe::Never);
        attributes.record(&mut fields);
        let mut extensions = span.extensions_mut();
        extensions.replace(place);
        extensions.replace(fields);
        extensions.replace(Entries::default());
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, spans: layer::Context<'_, S>) {
        // Taken out while the values are formatted, since that may enter spans.
        if let Some(span) = spans.span(id)
            && let Some(mut fields) = { span.extensions_mut().remove::<SpanFields>() }
        {
            values.record(&mut fields);
            let _ = ENTERED.try_with(|stack| {
                if let Some(entered) = stack.borrow().iter().rfind(|it| it.span == *id) {
                    entered.scope.add(fields.take_increase());
                }
            });
            let mut extensions = span.extensions_mut();
            extensions.replace(fields);
            if let Some(entries) = extensions.get_mut::<Entries>() {
                entries.has_news = true;
            }
        }
    }

    fn on_enter(&self, id: &Id, spans: layer::Context<'_, S>) {
        // Not `is_on`, since the span may bring this thread into another's capture.
        let Some(span) = gate::is_any_on().then(|| spans.span(id)).flatten() else {
            return;
        };
        let mut extensions = span.extensions_mut();
        let home = extensions.get_mut::<SpanPlace>().and_then(|place| {
            let is_away = place.own_thread != Some(thread::current().id());
            let home = is_away.then(|| place.home.enter_as_parent());
            place.row = Context::of_child(span.name());
            home
        });
        let mut call = Scope::named(span.name());
        if extensions.get_mut().is_some_and(Entries::take_left_out) {
            drop(call.enter());
        }
        let mut fields = extensions.get_mut::<SpanFields>();
        call.0.counts = (fields.as_mut()).map_or_else(Default::default, |it| it.take_for_entry());
        let entered = EnteredSpan {
            scope: call.enter_with_detail(|| fields.map(|it| it.detail()).unwrap_or_default()),
            _home: home,
            span: id.clone(),
        };
        let _ = ENTERED.try_with(|stack| stack.borrow_mut().push(entered));
    }

    fn on_exit(&self, id: &Id, spans: layer::Context<'_, S>) {
        let entered = ENTERED.try_with(|stack| {
            let mut stack = stack.borrow_mut();
            let at = stack.iter().rposition(|entered| entered.span == *id);
            at.map(|at| stack.remove(at))
        });
        if let Ok(Some(EnteredSpan { scope, _home, .. })) = entered {
            let span = spans.span(id);
            let mut extensions = span.as_ref().map(SpanRef::extensions_mut);
            match extensions.as_mut().and_then(|it| it.get_mut::<Entries>()) {
                Some(entries) => entries.end(scope),
                None => drop(scope),
            }
        }
    }

    fn on_close(&self, id: Id, spans: layer::Context<'_, S>) {
        let Some(span) = spans.span(&id) else { return };
        let mut extensions = span.extensions_mut();
        let late = extensions.get_mut().map(SpanFields::take_increase);
        if let Some(late) = late.filter(|late| late.iter().next().is_some())
            && let Some(SpanPlace { row: Some(row), .. }) = extensions.get_mut()
        {
            row.add_counts(late);
        }
    }
}
