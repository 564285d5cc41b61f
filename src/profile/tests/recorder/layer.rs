//! Spans of the `tracing` crate.

use ::tracing::subscriber::with_default;
use ::tracing::{field, info_span};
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
