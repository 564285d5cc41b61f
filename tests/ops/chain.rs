//! Chains against the same operations run one by one.

use fastrand::Rng;
use sigprof::ndarray::{Array1, Array2, ArrayRef1, Axis, Slice, concatenate};
use sigprof::num_complex::{Complex, Complex32};
use sigprof::ops::Direction::{Forward, Inverse};
use sigprof::ops::{self, Chain, ChainBuilder, Each, Factor, Fftm, Regrid, Scalar};
use sigprof::{Config, Profile};

use crate::support::*;

test_each!(precision:
    random_chains_agree_with_their_steps_run_one_by_one,
    a_chain_in_place_keeps_what_follows_its_output,
    integer_samples_are_converted_as_they_are_loaded,
);

/// A chain being built, and what the same steps have made of its input, in `f64`.
struct Trial<I, O: Scalar> {
    builder: ChainBuilder<I, O>,
    expected: Array2<Exact>,
    each: Each,
}

fn axis(each: Each) -> Axis {
    Axis(usize::from(each == Each::Row))
}

fn any_lines(rng: &mut Rng) -> Each {
    [Each::Row, Each::Column][rng.usize(..2)]
}

impl<I, O: Element> Trial<I, O>
where
    O::Real: Element,
{
    fn len(&self) -> usize {
        self.expected.len_of(axis(self.each))
    }

    fn multiply<K>(mut self, rng: &mut Rng) -> Self
    where
        K: Element + Factor<O> + Scalar<Real = O::Real>,
    {
        if rng.bool() {
            let vector = random::<K, _>(rng, self.len());
            ops::vmmul_in_place(self.each, &exact(&vector), &mut self.expected).unwrap();
            self.builder = self.builder.vmmul(&vector);
        } else {
            let table = random::<K, _>(rng, self.expected.dim());
            self.expected *= &exact(&table);
            self.builder = self.builder.vmul(&table);
        }
        self
    }

    /// A step that suits real and complex lines alike.
    fn any_step(mut self, rng: &mut Rng) -> Self {
        let (len, axis) = (self.len(), axis(self.each));
        match rng.usize(..7) {
            0 => return self.multiply::<O>(rng),
            1 => {
                let (at, zeros) = (rng.usize(..=len), size(rng, 20));
                let mut gap = self.expected.raw_dim();
                gap[axis.index()] = zeros;
                let (before, after) = self.expected.view().split_at(axis, at);
                let gap = Array2::zeros(gap);
                self.expected = concatenate(axis, &[before, gap.view(), after]).unwrap();
                self.builder = self.builder.pad(at, zeros);
            }
            2 => {
                let kept = rng.usize(..=len / 2)..rng.usize(len / 2..=len);
                self.expected.slice_axis_inplace(axis, kept.clone().into());
                self.builder = self.builder.crop(kept);
            }
            3 | 4 => {
                for mut line in self.expected.lanes_mut(axis) {
                    ops::freqswap(&line.to_owned(), &mut line).unwrap();
                }
                self.builder = self.builder.freqswap();
            }
            5 => {
                for (index, mut line) in self.expected.lanes_mut(axis).into_iter().enumerate() {
                    negate_one(index, &mut line);
                }
                self.builder = self.builder.custom("negate one", 1, negate_one);
            }
            _ => self.builder = self.builder.scope("later"),
        }
        self
    }
}

fn negate_one<T: Scalar>(index: usize, line: &mut ArrayRef1<T>) {
    if let Some(at) = index.checked_rem(line.len()) {
        line[at] = -line[at];
    }
}

impl<I, T: Precision> Trial<I, Complex<T>> {
    fn complex_step(mut self, rng: &mut Rng) -> Self {
        let (shape, each) = (self.expected.dim(), self.each);
        match rng.usize(..10) {
            0..3 => {
                let direction = [Forward, Inverse][rng.usize(..2)];
                // This keeps the values near 1, against which the error is judged.
                let scale = T::from_exact((-1.0 / (self.len() as f64 + 1.0).sqrt()).into());
                let fftm = Fftm::new(shape, each, direction).with_scale(scale.exact().re);
                fftm.apply_in_place(&mut self.expected).unwrap();
                self.builder = self.builder.scaled_fft(direction, scale);
            }
            3 => {
                let cells = rng.usize(1..40);
                let positions =
                    Array2::from_shape_simple_fn(shape, || rng.f64() * cells as f64 - 0.5);
                let mut grid = self.expected.raw_dim();
                grid[axis(each).index()] = cells;
                let mut grid = Array2::zeros(grid);
                let regrid = Regrid::new(&positions, each, cells).unwrap();
                regrid.apply(&self.expected, &mut grid).unwrap();
                (self.expected, self.builder) = (grid, self.builder.regrid(&positions, cells));
            }
            4 => return self.multiply::<T>(rng),
            _ => return self.any_step(rng),
        }
        self
    }
}

impl<I: Element, O: Element> Trial<I, O> {
    #[track_caller]
    fn check(self, rng: &mut Rng, input: &Array2<I>) {
        let chain = self.builder.plan().unwrap();
        let mut out = random(rng, chain.output_shape());
        println!("{chain:?}");
        chain.apply(input, &mut out).unwrap();
        assert_close(&out, &self.expected);
    }
}

fn begin<T: Element>(each: Each, input: &Array2<T>) -> Trial<T, T> {
    Trial {
        builder: Chain::along(each, input.dim()),
        expected: exact(input),
        each,
    }
}

fn random_chains_agree_with_their_steps_run_one_by_one<T: Precision>(rng: &mut Rng) {
    for round in 0..200 {
        // A few have several blocks, of long lines or of many.
        let (each, shape) = match round % 50 {
            0 => (Each::Row, (45, 600)),
            1 => (Each::Column, (4096, 9)),
            2 => (Each::Column, (30, 900)),
            _ => (any_lines(rng), (size(rng, 40), size(rng, 40))),
        };
        let input = random::<Complex<T>, _>(rng, shape);
        let mut trial = begin(each, &input);
        for _ in 0..rng.usize(..7) {
            trial = trial.complex_step(rng);
        }
        if rng.bool() {
            trial.check(rng, &input);
            continue;
        }
        let (builder, power) = match rng.bool() {
            true => (trial.builder.mag(), 1),
            false => (trial.builder.magsq(), 2),
        };
        let mut trial = Trial {
            builder,
            expected: trial.expected.mapv(|x| x.norm().powi(power).into()),
            each,
        };
        for _ in 0..rng.usize(..3) {
            trial = trial.any_step(rng);
        }
        trial.check(rng, &input);

        let input = random::<T, _>(rng, shape);
        let trial = begin(each, &input).any_step(rng).any_step(rng);
        trial.check(rng, &input);
    }
}

fn a_chain_in_place_keeps_what_follows_its_output<T: Precision>(rng: &mut Rng) {
    for _ in 0..60 {
        let (each, shape) = (any_lines(rng), (size(rng, 40), size(rng, 40)));
        let (input, axis) = (random::<Complex<T>, _>(rng, shape), axis(each));
        let trial = (0..3).fold(begin(each, &input), |trial, _| trial.complex_step(rng));
        let lens = [input.len_of(axis), trial.len()];
        let mut shape = input.raw_dim();
        shape[axis.index()] = lens[0].max(lens[1]);

        let mut data = random(rng, shape);
        let [read, written] = lens.map(|len| Slice::from(..len));
        data.slice_axis_mut(axis, read).assign(&input);
        let mut expected = exact(&data);
        (expected.slice_axis_mut(axis, written)).assign(&trial.expected);
        let chain = trial.builder.plan().unwrap();
        chain.apply_in_place(&mut data).unwrap();
        assert_close(&data, &expected);
    }
}

fn integer_samples_are_converted_as_they_are_loaded<T: Precision>(rng: &mut Rng) {
    let widen = |[re, im]: [i16; 2]| Exact::new(re.into(), im.into()) / 32768.0;
    for _ in 0..30 {
        let (each, shape) = (any_lines(rng), (size(rng, 40), size(rng, 40)));
        let mut input = Array2::from_shape_simple_fn(shape, || [rng.i16(..), rng.i16(..)]);
        if rng.bool() {
            input.swap_axes(0, 1);
        }
        let convert = move |sample| Complex::<T>::from_exact(widen(sample));
        let trial = Trial {
            builder: Chain::converting(each, input.dim(), convert),
            expected: input.mapv(widen),
            each,
        };
        let trial = trial.complex_step(rng);
        let mut out = random(rng, trial.expected.dim());
        let chain = trial.builder.plan().unwrap();
        chain.apply(&input, &mut out).unwrap();
        assert_close(&out, &trial.expected);
    }
}

#[test]
fn the_scales_of_many_transforms_keep_the_data_in_range() {
    let there_and_back =
        |chain: ChainBuilder<_, _>, _| chain.fft(Forward).scaled_fft(Inverse, 0.01);
    let chain = (0..30).fold(Chain::along(Each::Row, (16, 100)), there_and_back);
    let mut data = Array2::from_elem((16, 100), Complex32::ONE);
    chain.plan().unwrap().apply_in_place(&mut data).unwrap();
    assert!(data.iter().all(|value| (value - 1.0).norm() < 1e-4));
}

#[test]
fn a_mismatch_is_found_in_planning_and_names_its_step() {
    let begin = || Chain::<Complex32>::along(Each::Column, (6, 4)).pad(6, 2);
    let (table, positions) = (Array2::<f32>::ones((6, 4)), Array2::ones((8, 4)));
    for (builder, message) in [
        (
            begin().vmul(&table).crop(0..99),
            "vmul: in step 2 of the chain, `table` has shape [6, 4], \
             but a matrix of shape [8, 4] needs [8, 4]",
        ),
        (
            begin().fft(Forward).vmmul(&table.row(0)),
            "vmmul: in step 3 of the chain, `vector` has shape [4], \
             but a matrix of shape [8, 4] needs [8]",
        ),
        (
            begin().crop(2..9),
            "crop: in step 2 of the chain, 2..9 is not within a line of 8",
        ),
        (
            begin().pad(9, 1),
            "pad: in step 2 of the chain, 9 is past the end of a line of 8",
        ),
        (
            begin().pad(0, usize::MAX),
            "pad: in step 2 of the chain, a line has over 2^30 elements",
        ),
        (
            begin().regrid(&positions.t(), 5),
            "Regrid: in step 2 of the chain, `positions` has shape [4, 8], \
             but a matrix of shape [8, 4] needs [8, 4]",
        ),
        (
            begin().regrid(&positions, 1),
            "Regrid: in step 2 of the chain, position 1 is outside the grid of 1 cells",
        ),
    ] {
        assert_eq!(builder.plan().unwrap_err().to_string(), message);
    }

    let (chain, mut data) = (begin().plan().unwrap(), Array2::ones((6, 4)));
    let error = chain.apply(&Array2::zeros((6, 4)), &mut data).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("Chain: `out` has shape [6, 4]")
    );
    assert!(chain.apply_in_place(&mut data).is_err());
    assert_eq!(data, Array2::ones((6, 4)));
}

fn tag(path: &str) -> &str {
    match cfg!(feature = "nested-event-names") {
        true => path,
        false => path.rsplit(':').next().unwrap(),
    }
}

#[test]
fn each_step_has_the_row_and_the_counts_that_it_has_by_itself() {
    // In rows, in one block in lanes, and in many blocks on several threads.
    for shape in [(3, 60), (20, 60), (1500, 60)] {
        let (vector, positions) = (Array1::<Complex32>::ones(60), Array2::ones(shape));
        let input = Array2::<Complex32>::ones(shape);
        let (mut grid, mut out) = (Array2::zeros((shape.0, 9)), Array2::zeros((shape.0, 9)));
        let chain = Chain::along(Each::Row, shape)
            .scope("filter")
            .fft(Forward)
            .vmmul(&vector)
            .scope("image")
            .regrid(&positions, 9)
            .mag()
            .custom("sum", 7, |_, line| line[0] = ops::sumval(line))
            .plan()
            .unwrap();
        let capture = |work: &mut (dyn FnMut() + Send)| -> Profile {
            let work = || {
                sigprof::scope!("frame");
                work();
            };
            on_threads(3, || Config::new().capture(work)).unwrap().1
        };
        let fused = capture(&mut || chain.apply(&input, &mut out).unwrap());
        let apart = capture(&mut || {
            let mut data = input.clone();
            {
                sigprof::scope!("filter");
                let fftm = Fftm::new(shape, Each::Row, Forward);
                fftm.apply_in_place(&mut data).unwrap();
                ops::vmmul_in_place(Each::Row, &vector, &mut data).unwrap();
            }
            sigprof::scope!("image");
            let regrid = Regrid::new(&positions, Each::Row, 9).unwrap();
            regrid.apply(&data, &mut grid).unwrap();
            ops::mag(&grid, &mut out).unwrap();
        });

        for path in ["frame:filter:Fftm", "frame:image:Regrid", "frame:image:mag"] {
            let [fused, apart] = [&fused, &apart].map(|profile| profile.row(tag(path)).unwrap());
            assert_eq!(
                (fused.shape(), fused.ops(), fused.bytes()),
                (apart.shape(), apart.ops(), apart.bytes())
            );
        }
        let row = |path| fused.row(tag(path)).unwrap();
        for path in ["frame:filter:vmmul", "frame:filter:vmmul:vmul"] {
            assert_eq!(row(path).ops(), apart.row(tag(path)).unwrap().ops());
        }
        let lines = shape.0 as u64;
        assert_eq!(row("frame:filter:load").bytes(), lines * 2 * 60 * 8);
        assert_eq!(row("frame:image:sum").ops(), lines * 7);
        assert_eq!(row("frame:image:sum:sumval").calls(), lines);
        assert_eq!(row("frame:image:store").bytes(), lines * 2 * 9 * 4);
    }
}
