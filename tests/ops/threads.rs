//! Operations large enough to be shared among threads.

use std::sync::{Mutex, Once, mpsc};

use fastrand::Rng;
use sigprof::Config;
use sigprof::ndarray::{Array1, Array2, ArrayD, ArrayRef1, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, *};

use crate::support::{assert_near, exact, on_threads, value};

fn large() -> Array2<Complex32> {
    let mut rng = Rng::with_seed(1);
    Array2::from_shape_simple_fn((405, 390), || value(&mut rng))
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let matrix = large();
    let (shape, vector) = (matrix.dim(), matrix.flatten());
    let positions = Array2::from_shape_fn((100, 390), |(i, j)| (i + j) as f64 * 0.3);
    let results = || -> Result<Vec<ArrayD<Complex32>>, Error> {
        let mut matrices = [(); 7].map(|()| Array2::zeros(shape));
        let mut vectors = [(); 3].map(|()| Array1::zeros(vector.len()));
        ops::vmul(&matrix, &matrix, &mut matrices[0])?;
        ops::vmul(&matrix, &matrix.slice(s![..;-1, ..]), &mut matrices[1])?;
        ops::vmmul(Each::Column, &matrix.column(0), &matrix, &mut matrices[2])?;
        Fftm::new(shape, Each::Column, Direction::Forward).apply(&matrix, &mut matrices[3])?;
        Regrid::new(&positions, Each::Column, 405)?
            .apply(&matrix.slice(s![..100, ..]), &mut matrices[4])?;
        Convolution::new(&matrix.slice(s![..2, ..2]), shape, Support::Same, 1)?
            .apply(&matrix, &mut matrices[5])?;
        let chain = Chain::along(Each::Row, shape).fft(Direction::Forward);
        (chain.vmul(&matrix).plan()?).apply(&matrix, &mut matrices[6])?;
        Fir::new(&vector.slice(s![..3]), 1)?.apply(&vector, &mut vectors[0])?;
        Fir::new(&vector.slice(s![..300]), 1)?.apply(&vector, &mut vectors[1])?;
        ops::modulate(&vector, 0.1, 0.0, &mut vectors[2])?;
        vectors[2][0] = ops::dot(&vector, &vector)?;
        let mut turned = Array2::zeros((390, 405));
        ops::trans(&matrix, &mut turned)?;
        Ok(matrices
            .into_iter()
            .chain([turned])
            .map(Array2::into_dyn)
            .chain(vectors.map(Array1::into_dyn))
            .collect())
    };
    for (index, (one, three)) in on_threads(1, results)
        .unwrap()
        .iter()
        .zip(on_threads(3, results).unwrap())
        .enumerate()
    {
        assert!(one == three, "result {index} differs");
    }
}

#[test]
fn thin_products_and_thresholds_do_not_depend_on_the_number_of_threads() {
    let (matrix, one) = (large(), Complex32::ONE);
    let results = || {
        let (mut beams, mut thresholds) = (Array2::zeros((4, 390)), Array2::zeros(matrix.dim()));
        let (weights, plain) = (matrix.slice(s![.., ..4]), MatOp::Plain);
        gemp(
            one,
            &weights,
            MatOp::Hermitian,
            &matrix,
            plain,
            one,
            &mut beams,
        )
        .unwrap();
        let mut dots = Array2::zeros((405, 4));
        gemp(
            one,
            &matrix,
            plain,
            &beams,
            MatOp::Hermitian,
            one,
            &mut dots,
        )
        .unwrap();
        let (cfar, power) = (
            Cfar::new(2, 8, 0.1).unwrap(),
            matrix.map(Complex32::norm_sqr),
        );
        cfar.thresholds(sigprof::ndarray::Axis(0), &power, &mut thresholds)
            .unwrap();
        (beams, dots, thresholds)
    };
    assert!(on_threads(1, results) == on_threads(3, results));
}

#[test]
fn a_shared_sum_counts_every_element_once() {
    let matrix = large() + Complex32::ONE;
    assert_near(on_threads(3, || ops::sumval(&matrix)), exact(&matrix).sum());
}

#[test]
fn the_workers_events_are_booked_under_the_caller() {
    let mut matrix = large();
    let vector = matrix.row(0).to_owned();
    let work = || ops::vmmul_in_place(Each::Row, &vector, &mut matrix).unwrap();
    let ((), profile) = on_threads(3, || Config::new().capture(work)).unwrap();
    let tag = if cfg!(feature = "nested-event-names") {
        "vmmul:vmul"
    } else {
        "vmul"
    };
    assert_eq!(profile.row(tag).unwrap().calls(), 405);
}

#[test]
fn a_job_stolen_during_an_operation_is_not_booked_under_it() {
    let (begin, begun) = mpsc::channel();
    let (begun, helper_is_held) = (Mutex::new(begun), Once::new());
    let work = move || {
        // The caller waits until the other thread has taken a part. That thread then offers a job
        // and waits for it, so only the caller can run it, as it waits for that part.
        let caller = rayon::current_thread_index();
        let hold = move |line: usize, _: &mut ArrayRef1<Complex32>| {
            if line == 0 {
                begun.lock().unwrap().recv().unwrap();
            } else if rayon::current_thread_index() != caller {
                helper_is_held.call_once(|| {
                    let (finish, finished) = mpsc::channel();
                    rayon::spawn(move || {
                        sigprof::instant!("stolen");
                        finish.send(()).unwrap();
                    });
                    begin.send(()).unwrap();
                    finished.recv().unwrap();
                });
            }
        };
        let mut matrix = large();
        let chain = Chain::along(Each::Row, matrix.dim()).custom("hold", 0, hold);
        sigprof::scope!("pulse");
        chain.plan()?.apply_in_place(&mut matrix)
    };
    let (result, profile) = on_threads(2, || Config::new().capture(work)).unwrap();
    result.unwrap();
    let row = profile.rows().find(|row| row.name() == "stolen").unwrap();
    assert_eq!((row.tag().as_str(), row.calls()), ("stolen", 1));
}
