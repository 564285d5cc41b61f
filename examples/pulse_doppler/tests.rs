use std::time::Duration;

use sigprof::ndarray::Array2;

use crate::beamform::Beamformer;
use crate::filter::{Detector, matched_filter};
use crate::pipeline::{Radar, Schedule};
use crate::scene::{self, CELLS, PULSES, TARGET};

#[test]
fn the_pipeline_finds_the_target_under_the_jammer() {
    let schedule = Schedule {
        intervals: 2,
        period: Duration::from_millis(1),
        stall: None,
    };
    let strongest = Radar::new()
        .unwrap()
        .run(&scene::simulate(), schedule)
        .unwrap();
    let places: Vec<_> = strongest
        .iter()
        .map(|best| Some(best.as_ref()?.index))
        .collect();
    assert_eq!(places, [Some(TARGET); 2]);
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
