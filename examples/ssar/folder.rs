//! Reads a folder of benchmark data.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sigprof::ndarray::{Array1, Array2};
use sigprof::num_complex::Complex32;

use crate::dataset::{Dataset, MAX_POINTS, MAX_SCALE};

pub const REFERENCE: &str = "ref_image_dp.view";

#[derive(Clone, Copy)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub fn encode(self, value: f32) -> [u8; 4] {
        match self {
            Self::Little => value.to_le_bytes(),
            Self::Big => value.to_be_bytes(),
        }
    }

    fn decode(self, bytes: [u8; 4]) -> f32 {
        match self {
            Self::Little => f32::from_le_bytes(bytes),
            Self::Big => f32::from_be_bytes(bytes),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub path: &'a Path,
    pub order: ByteOrder,
}

impl Folder<'_> {
    /// Every file that may be read.
    pub fn inputs(&self) -> [PathBuf; 8] {
        [
            "dims.txt",
            "sar.view",
            "ftfilt.view",
            "k.view",
            "uc.view",
            "u.view",
            "ku.view",
            REFERENCE,
        ]
        .map(|name| self.path.join(name))
    }

    pub fn read_dataset(self) -> Result<Dataset> {
        let Dims { scale, n, mc, m } = Dims::read(&self.path.join("dims.txt"))?;
        Ok(Dataset {
            scale,
            raw: self
                .read_complex("sar.view", n * mc, &format!("{n} x {mc}"))?
                .into_shape_with_order((n, mc))?,
            ftfilt: self.read_complex("ftfilt.view", n, &n.to_string())?,
            k: self.read_axis("k.view", n)?,
            uc: self.read_axis("uc.view", mc)?,
            u: self.read_axis("u.view", m)?,
            ku: self.read_axis("ku.view", m)?,
        })
    }

    /// The benchmark's own image, if the folder has one.
    pub fn read_reference(self, (rows, columns): (usize, usize)) -> Result<Option<Array2<f32>>> {
        if !self.path.join(REFERENCE).exists() {
            return Ok(None);
        }
        let pixels = self.read_reals(
            REFERENCE,
            rows * columns,
            &format!("{rows} x {columns} f32"),
        )?;
        Ok(Some(Array2::from_shape_vec((rows, columns), pixels)?))
    }

    fn read_complex(self, name: &str, len: usize, shape: &str) -> Result<Array1<Complex32>> {
        let parts = self.read_reals(name, 2 * len, &format!("{shape} complex f32"))?;
        Ok(parts
            .as_chunks()
            .0
            .iter()
            .map(|&[re, im]| Complex32::new(re, im))
            .collect())
    }

    /// Positions or wavenumbers. That they rise is what shows up a wrong byte order.
    fn read_axis(self, name: &str, len: usize) -> Result<Array1<f64>> {
        let values = self.read_reals(name, len, &format!("{len} f32"))?;
        if let Some(index) = values.windows(2).position(|pair| pair[0] >= pair[1]) {
            let path = self.path.join(name);
            bail!(
                "{}: the values must rise, but number {} does not {BYTE_ORDER_HINT}",
                path.display(),
                index + 2
            );
        }
        Ok(values.into_iter().map(f64::from).collect())
    }

    fn read_reals(self, name: &str, len: usize, contents: &str) -> Result<Vec<f32>> {
        let path = self.path.join(name);
        let size = len * size_of::<f32>();
        let expected = || format!("{}: expected {size} bytes ({contents})", path.display());
        let found = fs::metadata(&path).with_context(expected)?.len();
        ensure!(found == size as u64, "{}, found {found}", expected());

        let bytes = fs::read(&path).with_context(expected)?;
        let values: Vec<_> = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&value| self.order.decode(value))
            .collect();
        if let Some(index) = values.iter().position(|value| !value.is_finite()) {
            bail!(
                "{}: number {} is {} {BYTE_ORDER_HINT}",
                path.display(),
                index + 1,
                values[index]
            );
        }
        Ok(values)
    }
}

const BYTE_ORDER_HINT: &str = "(is the byte order right? see --swap)";

/// The contents of `dims.txt`. A fifth number, the image's width, follows from the rest.
#[derive(Debug, PartialEq)]
pub struct Dims {
    pub scale: u32,
    pub n: usize,
    pub mc: usize,
    pub m: usize,
}

impl Dims {
    pub fn read(path: &Path) -> Result<Self> {
        const MAX_BYTES: u64 = 4096;
        const CONTENTS: &str = "expected scale, n, mc and m, one whole number a line";
        let file = path.display();
        let mut text = String::new();
        File::open(path)
            .and_then(|opened| opened.take(MAX_BYTES + 1).read_to_string(&mut text))
            .with_context(|| format!("{file}: {CONTENTS}"))?;
        ensure!(
            text.len() as u64 <= MAX_BYTES,
            "{file}: {CONTENTS}, found over {MAX_BYTES} bytes"
        );

        let mut numbers = Vec::new();
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            for word in text.split_whitespace() {
                let Ok(number) = word.parse::<usize>() else {
                    bail!("{file}:{line}: {CONTENTS}, found {word:?}")
                };
                numbers.push((line, number));
            }
        }
        let (&[scale, n, mc, m] | &[scale, n, mc, m, _]) = numbers.as_slice() else {
            bail!("{file}: {CONTENTS}, found {} numbers", numbers.len());
        };

        let check = |name: &str, (line, number): (usize, usize), is_valid: bool, rule: &str| {
            ensure!(
                is_valid,
                "{file}:{line}: {name} is {number}, but must be {rule}"
            );
            Ok(())
        };
        check(
            "scale",
            scale,
            (1..=MAX_SCALE as usize).contains(&scale.1),
            &format!("from 1 to {MAX_SCALE}"),
        )?;
        for (name, size) in [("n", n), ("mc", mc), ("m", m)] {
            check(
                name,
                size,
                size.1 > 0 && size.1.is_multiple_of(2),
                "even and above 0",
            )?;
        }
        check("m", m, m.1 >= mc.1, "at least mc")?;
        check(
            "n",
            n,
            n.1 <= MAX_POINTS / m.1,
            &format!("at most {MAX_POINTS} / m"),
        )?;
        Ok(Self {
            scale: scale.1 as u32,
            n: n.1,
            mc: mc.1,
            m: m.1,
        })
    }
}
