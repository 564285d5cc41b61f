//! The example from end to end. Tests of the benchmark's own files are ignored unless asked for.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::Parser;
use sigprof::Config;
use sigprof::ndarray::{Array1, ArrayRef2, s};
use sigprof::num_complex::Complex32;
use tempfile::{TempDir, tempdir};

use crate::dataset::Dataset;
use crate::folder::{ByteOrder, Dims, Folder};
use crate::kernel1::Kernel1;
use crate::{Options, image, run, scene};

fn form(data: &Dataset) -> Kernel1 {
    let mut kernel = Kernel1::new(data).unwrap();
    kernel.form_image(&data.raw).unwrap();
    kernel
}

/// A data set far smaller than scale 1, with made-up returns.
fn small_folder(order: ByteOrder) -> TempDir {
    let folder = tempdir().unwrap();
    let write = |name: &str, len: u16, first: f32, step: f32| {
        let bytes: Vec<u8> = (0..len)
            .flat_map(|i| order.encode(first + f32::from(i) * step))
            .collect();
        fs::write(folder.path().join(name), bytes).unwrap();
    };
    fs::write(folder.path().join("dims.txt"), "1\n12\n4\n10\n").unwrap();
    write("sar.view", 96, -3.0, 0.125);
    write("ftfilt.view", 24, 1.0, 0.25);
    write("k.view", 12, 8.0, 0.03);
    write("uc.view", 4, -2.5, 1.25);
    write("u.view", 10, -2.5, 0.5);
    write("ku.view", 10, -0.15, 0.03);
    folder
}

fn run_on(folder: &Path, output: &str, flags: &[&str]) -> Result<Vec<u8>, String> {
    let output = folder.join(output);
    let args = [
        "ssar",
        folder.to_str().unwrap(),
        "-o",
        output.to_str().unwrap(),
    ];
    let options = Options::parse_from(args.iter().chain(flags));
    // A process has one session at a time, and tests run side by side.
    static SESSION: Mutex<()> = Mutex::new(());
    let _turn = SESSION.lock();
    run(&options, Config::new()).map_err(|error| format!("{error:#}"))?;
    Ok(fs::read(output).unwrap())
}

/// The error from a small data set with one file changed, or removed.
fn error_with(name: &str, contents: Option<&[u8]>) -> String {
    let folder = small_folder(ByteOrder::Little);
    let path = folder.path().join(name);
    contents
        .map_or_else(
            || fs::remove_file(&path),
            |contents| fs::write(&path, contents),
        )
        .unwrap();
    let error = run_on(folder.path(), "image.view", &[]).unwrap_err();
    assert!(!folder.path().join("image.view").exists());
    error
}

#[track_caller]
fn assert_says(error: &str, words: &str) {
    assert!(error.contains(words), "{words:?} is not in {error:?}");
}

#[test]
fn every_simulated_reflector_lands_on_its_pixel() {
    let reflectors = scene::reflectors(1);
    let kernel = form(&scene::simulate(1, &reflectors).unwrap());
    let image = kernel.image();
    assert_eq!(image.dim(), (382, 266));
    let mut pixels: Vec<f32> = image.iter().copied().collect();
    let median = *pixels
        .select_nth_unstable_by(image.len() / 2, f32::total_cmp)
        .1;

    for reflector in reflectors {
        let row = (191.0 + (reflector.y - 1.0) * 382.0 / 200.0).round() as usize;
        let column = (133.0 + reflector.x * 266.0 / 80.0).round() as usize;
        let around = image.slice(s![row - 5..=row + 5, column - 5..=column + 5]);
        let (peak, (i, j)) = sigprof::ops::maxval(&around).unwrap();
        assert!(
            i.abs_diff(5) <= 1 && j.abs_diff(5) <= 1,
            "{reflector:?} peaks at {i}, {j}"
        );
        assert!(
            peak > 100.0 * median,
            "{reflector:?} is only {} times the median",
            peak / median
        );
    }
}

#[test]
fn the_profile_has_the_names_that_vsipl_users_know() {
    let folder = small_folder(ByteOrder::Little);
    let data = Folder {
        path: folder.path(),
        order: ByteOrder::Little,
    }
    .read_dataset()
    .unwrap();
    let (_, profile) = Config::new().capture(|| form(&data)).unwrap();
    for (tag, calls) in [
        ("Kernel1 total:digital_spotlighting:vmmul", 1),
        ("Kernel1 total:interpolation:range loop", 1),
        (
            "Kernel1 total:interpolation:doppler to spatial transform",
            1,
        ),
        ("Kernel1 total:interpolation:image-prep", 1),
        ("Kernel1 total:digital_spotlighting:vmmul:vmul", 4),
    ] {
        let flat = tag.rsplit(':').next().unwrap();
        let tag = if cfg!(feature = "nested-event-names") {
            tag
        } else {
            flat
        };
        assert!(
            profile
                .rows()
                .any(|row| row.tag() == tag && row.calls() == calls),
            "{tag}\n{profile}"
        );
    }
}

#[test]
fn forming_the_image_again_gives_the_same_image() {
    let folder = small_folder(ByteOrder::Little);
    let once = run_on(folder.path(), "image.view", &[]).unwrap();
    assert!(once.iter().any(|&byte| byte != 0));
    assert_eq!(
        run_on(folder.path(), "image.view", &["-l", "3"]).unwrap(),
        once
    );
}

#[test]
fn swap_reads_and_writes_big_endian() {
    let (little, big) = (
        small_folder(ByteOrder::Little),
        small_folder(ByteOrder::Big),
    );
    let mut swapped = run_on(big.path(), "image.view", &["--swap"]).unwrap();
    swapped.chunks_mut(4).for_each(<[u8]>::reverse);
    assert_eq!(swapped, run_on(little.path(), "image.view", &[]).unwrap());
    assert_says(
        &run_on(big.path(), "image.view", &[]).unwrap_err(),
        "--swap",
    );
}

#[test]
fn a_png_name_gets_a_picture_of_the_same_size() {
    let folder = small_folder(ByteOrder::Little);
    let pixels = run_on(folder.path(), "image.view", &[]).unwrap().len() / 4;
    let picture = run_on(folder.path(), "image.PNG", &[]).unwrap();
    let reader = png::Decoder::new(std::io::Cursor::new(picture))
        .read_info()
        .unwrap();
    assert_eq!(reader.info().size(), (pixels as u32 / 10, 10));
}

#[test]
fn a_missing_or_mis_sized_file_is_named_with_the_size_expected() {
    assert_says(
        &error_with("sar.view", None),
        "sar.view: expected 384 bytes (12 x 4 complex f32)",
    );
    assert_says(
        &error_with("k.view", Some(&[0; 47])),
        "k.view: expected 48 bytes (12 f32), found 47",
    );
    assert_says(
        &error_with("u.view", Some(&[0; 44])),
        "u.view: expected 40 bytes (10 f32), found 44",
    );
    assert_says(
        &error_with("dims.txt", None),
        "dims.txt: expected scale, n, mc and m",
    );
}

#[test]
fn absurd_geometry_is_refused() {
    let k = |value: fn(u8) -> f32| {
        (0..12)
            .flat_map(|i| value(i).to_le_bytes())
            .collect::<Vec<_>>()
    };
    assert_says(
        &error_with("k.view", Some(&k(|_| f32::NAN))),
        "k.view: number 1 is NaN",
    );
    assert_says(
        &error_with("k.view", Some(&k(|i| f32::from(i) * 1e30))),
        "past the limit",
    );
}

#[test]
fn bad_dimensions_are_refused_with_their_line() {
    for (text, words) in [
        (
            "1\n12\nfour\n10\n",
            "dims.txt:3: expected scale, n, mc and m",
        ),
        ("1\n12\n4\n", "found 3 numbers"),
        ("0\n12\n4\n10\n", "dims.txt:1: scale is 0"),
        ("1\n\n13\n4\n10\n", "dims.txt:3: n is 13"),
        (
            "1\n12\n14\n10\n",
            "dims.txt:4: m is 10, but must be at least mc",
        ),
        (
            "1\n4000000000\n4\n4000000000\n",
            "dims.txt:2: n is 4000000000",
        ),
    ] {
        assert_says(&error_with("dims.txt", Some(text.as_bytes())), words);
    }
}

#[test]
fn dimensions_saved_on_windows_read_like_clean_ones() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("dims.txt");
    fs::write(&path, "\u{feff}1\r\n\r\n 438 \r\n160\r\n382\r\n266").unwrap();
    assert_eq!(
        Dims::read(&path).unwrap(),
        Dims {
            scale: 1,
            n: 438,
            mc: 160,
            m: 382
        }
    );
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = small_folder(ByteOrder::Little);
    let before = fs::read(folder.path().join("sar.view")).unwrap();
    assert_says(
        &run_on(folder.path(), "./sar.view", &[]).unwrap_err(),
        "is an input",
    );
    assert_eq!(fs::read(folder.path().join("sar.view")).unwrap(), before);
}

fn benchmark_data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/data/ssar")
        .join(name)
}

#[test]
#[ignore = "needs the benchmark's data"]
fn the_scale_3_image_is_within_130_db_of_the_reference() {
    let folder = Folder {
        path: &benchmark_data("data3"),
        order: ByteOrder::Little,
    };
    let kernel = form(&folder.read_dataset().unwrap());
    let image: &ArrayRef2<f32> = kernel.image();
    let error = image::error_db(image, &folder.read_reference(image.dim()).unwrap().unwrap());
    assert!(error < -130.0, "{error} dB");
}

#[test]
#[ignore = "needs the benchmark's data"]
fn the_simulated_geometry_is_the_benchmarks() {
    for (name, scale) in [("data1", 1), ("data3", 3)] {
        let real = Folder {
            path: &benchmark_data(name),
            order: ByteOrder::Little,
        }
        .read_dataset()
        .unwrap();
        let simulated = scene::simulate(scale, &[]).unwrap();
        let axes = |data: &Dataset| [&data.k, &data.uc, &data.u, &data.ku].map(Array1::clone);
        for (real, simulated) in axes(&real).iter().zip(axes(&simulated)) {
            assert!(
                (real - simulated)
                    .iter()
                    .zip(real)
                    .all(|(gap, real)| gap.abs() <= 1e-7 * real.abs())
            );
        }
        let gap = (&real.ftfilt - &simulated.ftfilt).mapv(Complex32::norm);
        assert!(gap.iter().all(|&gap| gap < 1e-4), "{name}");
    }
}
