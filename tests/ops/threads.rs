//! Operations large enough to be shared among threads.

use std::collections::HashSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Barrier, Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::Duration;

use fastrand::Rng;
use sigprof::Config;
use sigprof::ndarray::{Array1, Array2, ArrayD, s};
use sigprof::num_complex::Complex32;
use sigprof::ops::{self, *};

use crate::support::{assert_near, exact, on_threads, value};

fn large() -> Array2<Complex32> {
    let mut rng = Rng::with_seed(1);
    Array2::from_shape_simple_fn((645, 430), || value(&mut rng))
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let matrix = large();
    let (shape, vector) = (matrix.dim(), matrix.flatten());
    let positions = Array2::from_shape_fn((100, 430), |(i, j)| (i + j) as f64 * 0.3);
    let results = || -> Result<Vec<ArrayD<Complex32>>, Error> {
        let mut matrices = [(); 7].map(|()| Array2::zeros(shape));
        let mut vectors = [(); 6].map(|()| Array1::zeros(vector.len()));
        ops::vmul(&matrix, &matrix, &mut matrices[0])?;
        ops::vmul(&matrix, &matrix.slice(s![..;-1, ..]), &mut matrices[1])?;
        ops::vmmul(Each::Column, &matrix.column(0), &matrix, &mut matrices[2])?;
        Fftm::new(shape, Each::Column, Direction::Forward).apply(&matrix, &mut matrices[3])?;
        Regrid::new(&positions, Each::Column, 645)?
            .apply(&matrix.slice(s![..100, ..]), &mut matrices[4])?;
        Convolution::new(&matrix.slice(s![..2, ..2]), shape, Support::Same, 1)?
            .apply(&matrix, &mut matrices[5])?;
        let chain = Chain::along(Each::Row, shape).fft(Direction::Forward);
        (chain.vmul(&matrix).plan()?).apply(&matrix, &mut matrices[6])?;
        Fir::new(&vector.slice(s![..3]), 1)?.apply(&vector, &mut vectors[0])?;
        Fir::new(&vector.slice(s![..300]), 1)?.apply(&vector, &mut vectors[1])?;
        ops::modulate(&vector, 0.1, 0.0, &mut vectors[2])?;
        Resampler::with_ratio(2, 3)?
            .apply(&vector, &mut vectors[3].slice_mut(s![..645 * 430 * 2 / 3]))?;
        let channels = vectors[4].view_mut().into_shape_with_order((10, 645 * 43));
        Channelizer::new(&vector.slice(s![..40]), 10)?.apply(&vector, &mut channels.unwrap())?;
        ops::chirp(0.1, 0.2, &mut vectors[5])?;
        vectors[2][0] = ops::dot(&vector, &vector)?;
        let mut turned = Array2::zeros((430, 645));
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
        let (mut beams, mut thresholds) = (Array2::zeros((4, 430)), Array2::zeros(matrix.dim()));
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
        let mut dots = Array2::zeros((645, 4));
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
        let (snapshots, mut covariance) = (
            matrix.to_shape((6, 645 * 430 / 6)).unwrap(),
            Array2::zeros((6, 6)),
        );
        gemp(
            one,
            &snapshots,
            plain,
            &snapshots,
            MatOp::Hermitian,
            one,
            &mut covariance,
        )
        .unwrap();
        (beams, dots, thresholds, covariance)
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
    assert_eq!(profile.row(tag).unwrap().calls(), 645);
}

/// Runs a chain that is worth sharing, and calls `visit` with the number of each of its lines.
fn visit_lines(visit: impl Fn(usize) + Send + Sync + 'static) {
    let mut matrix = Array2::<f32>::zeros((64, 8192));
    let chain = Chain::along(Each::Row, matrix.dim());
    let chain = chain.custom("visit", 1 << 20, move |line, _| visit(line));
    chain.plan().unwrap().apply_in_place(&mut matrix).unwrap();
}

/// The threads that worked on a chain whose first line is slow, so that helpers have time to come.
/// They wait for that line to be begun, or a quick one could leave the caller nothing.
fn threads_at_work() -> HashSet<ThreadId> {
    let threads = Arc::new(Mutex::new(HashSet::new()));
    let (seen, begun) = (Arc::clone(&threads), OnceLock::new());
    visit_lines(move |line| {
        seen.lock().unwrap().insert(thread::current().id());
        if line == 0 {
            begun.get_or_init(|| ());
            thread::sleep(Duration::from_millis(20));
        }
        begun.wait();
    });
    threads.lock().unwrap().clone()
}

/// Runs a chain whose caller stays in its first line until a helper is about to call `help`.
fn with_a_helper(help: impl Fn() + Send + Sync + 'static) {
    let (caller, helper) = (thread::current().id(), OnceLock::new());
    visit_lines(move |line| {
        if thread::current().id() != caller {
            helper.get_or_init(|| ());
            help();
        } else if line == 0 {
            helper.wait();
        }
    });
}

#[test]
fn the_caller_does_all_the_work_if_the_pool_is_busy() {
    on_threads(2, || {
        let barrier = Arc::new(Barrier::new(2));
        let other = Arc::clone(&barrier);
        rayon::spawn(move || {
            other.wait();
            other.wait();
        });
        barrier.wait();
        let threads = threads_at_work();
        barrier.wait();
        assert_eq!(threads, [thread::current().id()].into());
    });
}

#[test]
fn a_caller_outside_the_pool_works_too() {
    assert!(threads_at_work().contains(&thread::current().id()));
}

#[test]
fn one_line_keeps_the_work_on_this_thread_and_another_lets_helpers_in_again() {
    on_threads(3, || {
        keep_on_this_thread(true);
        assert_eq!(threads_at_work(), [thread::current().id()].into());
        keep_on_this_thread(false);
        with_a_helper(|| ());
    });
}

#[test]
fn a_helpers_scopes_are_booked_under_the_caller() {
    let work = || {
        sigprof::scope!("pulse");
        with_a_helper(|| sigprof::instant!("helped"));
    };
    let ((), profile) = on_threads(2, || Config::new().capture(work)).unwrap();
    let row = profile.rows().find(|row| row.name() == "helped").unwrap();
    let nested = cfg!(feature = "nested-event-names");
    assert_eq!(
        row.tag(),
        if nested {
            "pulse:visit:helped"
        } else {
            "helped"
        }
    );
}

#[test]
fn a_helpers_panic_reaches_the_caller_who_can_go_on() {
    on_threads(2, || {
        let fail = AssertUnwindSafe(|| with_a_helper(|| panic::resume_unwind(Box::new(7))));
        let panic = panic::catch_unwind(fail).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&7));
        assert!(threads_at_work().contains(&thread::current().id()));
    });
}
