use std::hint::black_box;
use std::time::Duration;

use super::events::{GroupReading, ScaledTotals};
use super::*;

const TASK_CLOCK: PerfEvent = PerfEvent(1, 1);
const PAGE_FAULTS: PerfEvent = PerfEvent(1, 2);
const UNKNOWN: PerfEvent = PerfEvent(1, u64::MAX);

/// Each touch is 4 MiB from the last, so it faults even where pages are huge.
const TOUCHES: u64 = 16;

fn touch_fresh_pages() {
    let mut memory = vec![0_u8; (TOUCHES as usize) << 22];
    (memory.iter_mut().step_by(1 << 22)).for_each(|byte| *byte = 1);
    black_box(&memory);
}

fn used_by(work: impl FnOnce()) -> Usage {
    let before = Usage::of_thread();
    work();
    Usage::of_thread().since(&before)
}

#[test]
fn sleeping_is_a_voluntary_switch_and_takes_no_cpu_time() {
    let used = used_by(|| std::thread::sleep(Duration::from_millis(100)));
    assert!(used.voluntary_switches >= Some(1), "{used:?}");
    assert!(used.cpu_ns.unwrap() < 50_000_000, "{used:?}");
}

#[test]
fn page_faults_are_those_of_the_calling_thread_alone() {
    let here = used_by(touch_fresh_pages);
    assert!(here.page_faults >= Some(TOUCHES - 1), "{here:?}");
    assert!(here.cpu_ns > Some(0), "{here:?}");
    let many = || (0..20).for_each(|_| touch_fresh_pages());
    let elsewhere = used_by(|| std::thread::spawn(many).join().unwrap());
    assert!(elsewhere.page_faults < Some(10 * TOUCHES), "{elsewhere:?}");
}

#[test]
fn a_meter_reads_only_what_was_asked_for() {
    let usage = Meter::open([Counter::Faults].into_iter().collect()).read();
    let only_faults = Usage {
        page_faults: Some(usage.page_faults.unwrap()),
        ..Usage::default()
    };
    assert_eq!(usage, only_faults);
    assert_eq!(Meter::open(CounterSet::EMPTY).read(), Usage::default());
}

#[test]
fn hardware_counts_real_work_or_is_left_blank() {
    const STEPS: u64 = 1_000_000;
    let asked = CounterSet::from_iter(CounterSet::REASONS.iter().chain([Counter::Instructions]));
    let mut meter = Meter::open(asked);
    let before = meter.read();
    (0..STEPS).for_each(|step| _ = black_box(step));
    let instructions = meter.read().since(&before).instructions;
    if asked.obtainable() == asked {
        assert!(instructions >= Some(STEPS), "{instructions:?}");
    } else {
        assert_eq!(
            (asked.obtainable(), instructions),
            (CounterSet::REASONS, None)
        );
    }
}

#[test]
fn a_group_keeps_each_event_in_its_place_and_does_without_those_refused() {
    let mut refused = Vec::new();
    let wanted = [Some(UNKNOWN), Some(PAGE_FAULTS), None, Some(TASK_CLOCK)];
    let mut group = EventGroup::open(wanted, |at, cause| refused.push((at, cause)));
    if perf::open(TASK_CLOCK, None).is_err() {
        // Containers and some distributions forbid perf events altogether.
        return assert_eq!((refused.len(), group.read()), (3, [None; 4]));
    }
    assert!(matches!(refused[..], [(0, _)]), "{refused:?}");
    let before = group.read();
    let used = used_by(touch_fresh_pages);
    let [None, Some(faults), None, Some(cpu_ns)] = group.read() else {
        panic!("{before:?}");
    };
    let faults = faults - before[1].unwrap();
    assert!(
        faults.abs_diff(used.page_faults.unwrap()) <= 4,
        "{faults} {used:?}"
    );
    assert!(cpu_ns - before[3].unwrap() > 1000 + faults);
}

#[test]
fn counts_are_scaled_for_missed_turns_and_never_go_back() {
    let mut totals = ScaledTotals::default();
    let mut after = |enabled_ns, running_ns, count| {
        let reading = GroupReading {
            enabled_ns,
            running_ns,
            counts: [count; events::MOST],
        };
        totals.advance(reading).map(|[total, ..]| total)
    };
    assert_eq!(after(10, 0, 0), None);
    assert_eq!(after(20, 10, 500), Some(1000));
    assert_eq!(after(30, 10, 500), Some(1000));
    assert_eq!(after(40, 20, 501), Some(1002));
    assert_eq!(after(50, 30, 508), Some(1009));
}
