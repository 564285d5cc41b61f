//! Spans of the `tracing` crate.

use std::future;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use ::tracing::subscriber::with_default;
use ::tracing::{Instrument, field, info_span};
use sigprof_core::{Layer, scope};
use tracing_subscriber::prelude::*;

use crate::*;

#[test]
fn spans_and_scopes_share_one_tree_on_any_thread() {
    let (profile, text) = record_to("trace.txt", tracing(), |clock| {
        with_default(tracing_subscriber::registry().with(Layer::new()), || {
            let _frame = info_span!("frame", id = 7, band = "X").entered();
            scope!("detect");
            let cfar = info_span!("cfar", ops = 100, bytes = field::Empty);
            cfar.record("bytes", 8);
            cfar.in_scope(|| clock.advance(5));
            std::thread::spawn({
                let clock = clock.clone();
                move || cfar.in_scope(|| clock.advance(6))
            })
            .join()
            .unwrap();
        });
    });
    let cfar = row(&profile, "frame:detect:cfar");
    assert_eq!(
        (
            cfar.calls(),
            cfar.total().as_nanos(),
            cfar.ops(),
            cfar.bytes()
        ),
        (2, 11, 100, 8)
    );
    assert!(records(&text)[0].ends_with(r#" : id=7 band="X""#), "{text}");
}

fn record_spans(work: impl FnOnce(&FakeClock)) -> Profile {
    let subscriber = tracing_subscriber::registry().with(Layer::new());
    record(Config::new(), |clock| {
        with_default(subscriber, || work(clock))
    })
}

#[test]
fn a_count_can_be_any_number() {
    let profile = record_spans(|_| {
        info_span!(
            "fft",
            ops = 5.0 * 1024.0 * 10.0,
            bytes = 8_u128,
            items = 3_i128
        )
        .in_scope(|| ());
        info_span!("fft", ops = 0.5_f32, bytes = -1, items = f64::NAN).in_scope(|| ());
    });
    let fft = row(&profile, "fft");
    assert_eq!((fft.ops(), fft.bytes(), fft.items()), (51_200, 8, 3));
}

#[test]
fn a_count_can_be_recorded_until_its_span_closes() {
    let profile = record_spans(|_| {
        scope!("frame");
        let inside = info_span!("inside", ops = field::Empty);
        inside.in_scope(|| _ = inside.record("ops", 7));
        let after = info_span!("after", ops = field::Empty);
        after.in_scope(|| ());
        after.record("ops", 8);
        let running_total = info_span!("running total", ops = 1);
        for ops in [4, 9] {
            running_total.in_scope(|| _ = running_total.record("ops", ops));
        }
        let each_entry = info_span!("each entry", ops = field::Empty);
        for _ in 0..2 {
            each_entry.record("ops", 5).in_scope(|| ());
        }
    });
    let counts = ["inside", "after", "running total", "each entry"].map(|name| {
        let row = row(&profile, &format!("frame:{name}"));
        (row.calls(), row.ops())
    });
    assert_eq!(counts, [(1, 7), (1, 8), (2, 9), (2, 10)]);
}

#[test]
#[cfg(feature = "nested-event-names")]
fn a_span_is_booked_under_the_parent_that_it_names() {
    let profile = record_spans(|clock| {
        let (request, never_entered) = (info_span!("request"), info_span!("batch"));
        request.in_scope(|| clock.advance(1));
        scope!("loop");
        info_span!(parent: &request, "decode").in_scope(|| clock.advance(20));
        info_span!(parent: &never_entered, "item").in_scope(|| clock.advance(300));
        info_span!(parent: None, "alone").in_scope(|| clock.advance(4000));
        clock.advance(50_000);
    });
    let tags = ["request:decode", "batch:item", "alone", "loop"];
    let self_ticks = tags.map(|tag| figures(&profile, tag).2);
    assert_eq!(self_ticks, [20, 300, 4000, 50_000]);
    assert_eq!(row(&profile, "loop").children().count(), 0);
}

#[test]
fn a_field_that_is_recorded_again_has_its_latest_value() {
    let (_, text) = record_to("trace.txt", tracing(), |_| {
        with_default(tracing_subscriber::registry().with(Layer::new()), || {
            let span = info_span!("dwell", number = field::Empty, band = 'X'.to_string());
            (1..=3).for_each(|number| span.record("number", number).in_scope(|| ()));
        });
    });
    assert!(
        records(&text)[4].ends_with(r#" : number=3 band="X""#),
        "{text}"
    );
}

#[test]
fn dropping_a_future_is_no_call_but_a_quick_poll_is() {
    let (profile, text) = record_to("trace.txt", tracing(), |clock| {
        with_default(tracing_subscriber::registry().with(Layer::new()), || {
            for polls in [&[2000][..], &[2000], &[2000, 3, 2000]] {
                let mut left = polls.iter();
                let task = future::poll_fn(|_| {
                    clock.advance(*left.next().unwrap());
                    [Poll::Ready(()), Poll::Pending][usize::from(left.len() > 0)]
                });
                let mut task = pin!(task.instrument(info_span!("decode")));
                let mut context = Context::from_waker(Waker::noop());
                while task.as_mut().poll(&mut context).is_pending() {}
            }
        });
    });
    let decode = row(&profile, "decode");
    assert_eq!((decode.calls(), decode.total().as_nanos()), (5, 8003));
    // The writer may read an entry before it is taken back, but not all three.
    assert!((10..16).contains(&records(&text).len()), "{text}");
}

#[test]
fn events_stay_off_and_spans_of_every_level_are_recorded() {
    let mut evaluations = 0;
    let profile = record_spans(|_| {
        let mut count = || evaluations += 1;
        ::tracing::trace!(quiet = ?count());
        ::tracing::error!(loud = ?count());
        ::tracing::trace_span!("fine").in_scope(|| ());
    });
    assert_eq!((evaluations, row(&profile, "fine").calls()), (0, 1));
}
