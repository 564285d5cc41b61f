use std::time::Duration;

use sigprof::Config;
use sigprof::ndarray::Array2;

use crate::beamform::Beamformer;
use crate::filter::{Detector, matched_filter};
use crate::pipeline::{Radar, Schedule};
use crate::scene::{self, CELLS, PULSES, TARGET};
use crate::stall::{EVERY, Stall, Stalls};

/// Processes so many intervals, which must be too few for any to be dropped.
fn run(intervals: u32, stall: Option<Stall>) -> Vec<Option<(usize, usize)>> {
    let period = Duration::from_millis(1);
    let schedule = Schedule {
        intervals,
        period,
        stalls: Stalls::new(Vec::from_iter(stall), period),
    };
    let strongest = Radar::new()
        .unwrap()
        .run(&scene::simulate(), &schedule)
        .unwrap();
    strongest
        .iter()
        .map(|best| Some(best.as_ref()?.index))
        .collect()
}

#[test]
fn the_pipeline_finds_the_target_under_the_jammer() {
    assert_eq!(run(2, None), [Some(TARGET); 2]);
}

#[test]
fn a_planted_stall_makes_its_interval_late() {
    let late = EVERY / 2;
    let (places, profile) = Config::new()
        .capture(|| run(late + 1, Some(Stall::Sleep)))
        .unwrap();
    assert!(places.iter().all(|&place| place == Some(TARGET)));
    let interval = profile.row("interval").unwrap();
    assert_eq!(interval.calls(), u64::from(late + 1));

    assert!(interval.overruns() > 0 && !interval.worst_overruns().is_empty());
    let calibrate = profile
        .rows()
        .find(|row| row.name() == "calibrate")
        .unwrap();
    assert!(calibrate.longest() >= Some(Duration::from_micros(900)));
}

#[test]
fn the_jammer_hides_the_target_from_a_beam_that_does_not_adapt() {
    let (mut beam, mut found) = (Array2::zeros((PULSES, CELLS)), Vec::new());
    Beamformer::new()
        .form(&scene::simulate(), &mut beam)
        .unwrap();
    matched_filter().unwrap().apply_in_place(&mut beam).unwrap();
    Detector::new().unwrap().detect(&beam, &mut found).unwrap();
    assert_eq!(found, []);
}
