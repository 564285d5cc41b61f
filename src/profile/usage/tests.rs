use std::hint::black_box;
use std::time::Duration;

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

const FROM_THE_KERNEL: [Metric; 3] = [Metric::CpuTime, Metric::PageFaults, Metric::ContextSwitches];

fn used_by(work: impl FnOnce()) -> Usage {
    let mut meter = Meter::open(FROM_THE_KERNEL.into_iter().collect());
    let before = meter.read();
    work();
    meter.read().since(&before)
}

#[test]
fn sleeping_is_a_switch_and_takes_no_cpu_time() {
    let used = used_by(|| std::thread::sleep(Duration::from_millis(100)));
    assert!(used.get(Metric::ContextSwitches) >= Some(1), "{used:?}");
    assert!(used.get(Metric::CpuTime).unwrap() < 50_000_000, "{used:?}");
}

#[test]
fn page_faults_are_those_of_the_calling_thread_alone() {
    let here = used_by(touch_fresh_pages);
    assert!(
        here.get(Metric::PageFaults) >= Some(TOUCHES - 1),
        "{here:?}"
    );
    assert!(here.get(Metric::CpuTime) > Some(0), "{here:?}");
    let many = || (0..20).for_each(|_| touch_fresh_pages());
    let elsewhere = used_by(|| std::thread::spawn(many).join().unwrap());
    assert!(
        elsewhere.get(Metric::PageFaults) < Some(10 * TOUCHES),
        "{elsewhere:?}"
    );
}

#[test]
fn a_meter_reads_only_what_was_asked_for() {
    let usage = Meter::open([Metric::PageFaults].into_iter().collect()).read();
    let read = usage.iter().map(|(metric, _)| metric);
    assert_eq!(Vec::from_iter(read), [Metric::PageFaults]);
    assert_eq!(Meter::open(CounterSet::EMPTY).read(), Usage::default());
}

#[test]
fn hardware_counts_real_work_or_is_left_blank() {
    const STEPS: u64 = 1_000_000;
    let asked = CounterSet::from_iter(FROM_THE_KERNEL.into_iter().chain([Metric::Instructions]));
    let mut meter = Meter::open(asked);
    let before = meter.read();
    (0..STEPS).for_each(|step| _ = black_box(step));
    let instructions = meter.read().since(&before).get(Metric::Instructions);
    if asked.obtainable() == asked {
        assert!(instructions >= Some(STEPS), "{instructions:?}");
    } else {
        assert_eq!(
            (asked.obtainable(), instructions),
            (FROM_THE_KERNEL.into_iter().collect(), None)
        );
    }
}

#[test]
fn a_group_keeps_each_event_in_its_place_and_does_without_those_refused() {
    let mut refused = Vec::new();
    let wanted = [Some(UNKNOWN), Some(PAGE_FAULTS), None, Some(TASK_CLOCK)];
    let group = EventGroup::open(wanted, |at, cause| refused.push((at, cause)));
    if perf::open(TASK_CLOCK, None).is_err() {
        // Containers and some distributions forbid perf events altogether.
        return assert_eq!((refused.len(), group.read()), (3, None));
    }
    assert!(matches!(refused[..], [(0, _)]), "{refused:?}");
    let before = group.read().unwrap().counts;
    let used = used_by(touch_fresh_pages);
    let [None, Some(faults), None, Some(cpu_ns)] = group.read().unwrap().counts else {
        panic!("{before:?}");
    };
    let faults = faults - before[1].unwrap();
    assert!(
        faults.abs_diff(used.get(Metric::PageFaults).unwrap()) <= 4,
        "{faults} {used:?}"
    );
    assert!(cpu_ns - before[3].unwrap() > 1000 + faults);
}

#[test]
fn a_thread_without_events_has_all_its_time_as_uncounted() {
    let mut meter = Meter::open([Metric::UncountedTime].into_iter().collect());
    let before = meter.read();
    touch_fresh_pages();
    assert!(meter.read().since(&before).get(Metric::UncountedTime) > Some(0));
}

#[test]
fn a_file_that_is_no_event_is_not_taken_for_one() {
    assert_eq!(perf::id(&tempfile::tempfile().unwrap()), None);
}
