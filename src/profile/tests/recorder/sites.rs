//! Scopes without macros, and the counters that any scope can read.

use std::hint::black_box;

use sigprof_core::model::Metric;
use sigprof_core::{CallSite, Category, Counter, Scope, scope};

use crate::*;

#[test]
fn sites_names_and_macros_with_equal_texts_share_a_row() {
    let site = CallSite::new("fft".to_owned()).shape("C 8");
    let other = site.clone().shape("C 16");
    let profile = record(Config::new(), |_| {
        for _ in 0..3 {
            drop(site.scope().ops(1).enter());
            drop(other.scope().ops(10).enter());
            drop(other.scope().shape("C 8").ops(100).enter());
            drop(Scope::named("fft").shape("C 8").ops(1000).enter());
            scope!("fft", shape = ("C {}", 8), ops = 10_000);
        }
    });
    let rows = Vec::from_iter(
        profile
            .rows()
            .map(|row| (row.shape(), row.calls(), row.ops())),
    );
    assert_eq!(rows, [("C 8", 12, 33_303), ("C 16", 3, 30)]);
}

#[test]
fn late_counts_go_to_their_own_call_and_never_to_a_later_recording() {
    let mut stale = None;
    let first = record(Config::new(), |_| {
        let outer = Scope::named("outer").items(1).enter();
        stale = Some(Scope::named("inner").enter());
        outer.add_items(20);
    });
    assert_eq!(
        ["outer", "outer:inner"].map(|tag| row(&first, tag).items()),
        [21, 0]
    );
    let second = record(Config::new(), |_| {
        scope!("outer");
        stale.take().unwrap().add_ops(5);
    });
    assert_eq!(Vec::from_iter(second.rows().map(Row::ops)), [0]);
}

#[test]
fn a_site_is_switched_with_its_category() {
    let site = CallSite::new("receive").category(Category::Wait);
    let profile = record(Config::new().categories([Category::User]), |_| {
        assert!(!site.scope().enter().is_recorded());
        assert!(site.scope().category(Category::User).enter().is_recorded());
    });
    assert!(!row(&profile, "receive").is_wait());
}

#[test]
fn a_capture_does_not_switch_on_the_scopes_of_other_threads() {
    let evaluates = || {
        let mut is_evaluated = false;
        scope!(
            "probe",
            ops = u8::from(std::mem::replace(&mut is_evaluated, true))
        );
        is_evaluated
    };
    record(Config::new(), |_| {
        assert!(evaluates());
        assert!(!std::thread::spawn(evaluates).join().unwrap());
    });
}

#[test]
#[cfg(target_os = "linux")]
fn counters_go_to_the_scope_that_used_them_and_to_those_around_it() {
    let work = || {
        scope!("frame");
        {
            scope!("nap");
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        scope!("touch");
        touch_fresh_pages();
    };
    let config = Config::new().counters([Counter::Cpu, Counter::Faults, Counter::Switches]);
    let ((), profile) = config.capture(work).unwrap();
    let rows = ["frame", "frame:nap", "frame:touch"].map(|tag| row(&profile, tag));
    let [frame, nap, touch] = rows.map(|row| row.totals().get(Metric::PageFaults).unwrap());
    assert!(touch >= 60 && nap < 60 && frame >= nap + touch, "{profile}");
    assert!(rows[1].totals().get(Metric::ContextSwitches) >= Some(1));
    assert!(rows[1].cpu_time().unwrap() < rows[1].total() / 2);
    assert_eq!(rows[0].totals().get(Metric::Cycles), None);
}

#[test]
#[cfg(unix)]
fn recursion_counts_its_cpu_time_once() {
    fn descend(levels: u32) {
        scope!("descend");
        match levels {
            0 => (0..1_000_000).for_each(|step| _ = black_box(step)),
            _ => descend(levels - 1),
        }
    }
    let config = Config::new().counters([Counter::Cpu]);
    let ((), profile) = config.capture(|| descend(20)).unwrap();
    let outermost = row(&profile, "descend");
    assert!(
        outermost.cpu_time().unwrap() < 3 * outermost.total(),
        "{profile}"
    );
}
