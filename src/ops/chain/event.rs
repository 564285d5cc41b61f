//! What each step of a chain records for a block.

use sigprof_core::scope;

use crate::{Direction, Each};

/// The name of a step's event, with what its shape needs beyond the matrix.
#[derive(Clone, Copy, Debug)]
pub enum StepKind {
    Load,
    Convert,
    Store,
    /// A change of layout that the planner added.
    Copy,
    Fftm(Direction),
    /// These two have the letter of the factors.
    Vmmul(char),
    Vmul(char),
    Pad,
    Crop,
    Freqswap,
    /// It has the number of cells.
    Regrid(usize),
    Mag,
    Magsq,
    Custom(&'static str),
}

#[derive(Clone, Copy)]
pub struct StepEvent {
    pub kind: StepKind,
    pub each: Each,
    /// The element type and the whole matrix that the step is given.
    pub letter: char,
    pub shape: [usize; 2],
    /// The counts for one line.
    pub ops: usize,
    pub bytes: usize,
}

impl StepEvent {
    /// Records `work` on so many lines.
    pub fn record(&self, lines: usize, work: &mut dyn FnMut()) {
        let (each, letter, [rows, columns]) = (self.each.label(), self.letter, self.shape);
        let (ops, bytes) = (lines.saturating_mul(self.ops), lines * self.bytes);
        macro_rules! record {
            ($name:tt, $category:ident) => {
                record!($name, $category, ("{} {}x{}", letter, rows, columns))
            };
            ($name:tt, $category:ident, $shape:tt) => {{
                scope!(
                    $name,
                    category = $category,
                    shape = $shape,
                    ops = ops,
                    bytes = bytes
                );
                work()
            }};
        }
        match self.kind {
            StepKind::Load => record!("load", Elementwise),
            StepKind::Convert => record!("convert", Elementwise),
            StepKind::Store => record!("store", Elementwise),
            StepKind::Copy => record!("copy", Elementwise),
            StepKind::Pad => record!("pad", Elementwise),
            StepKind::Crop => record!("crop", Elementwise),
            StepKind::Freqswap => record!("freqswap", Signal),
            StepKind::Mag => record!("mag", Elementwise),
            StepKind::Magsq => record!("magsq", Elementwise),
            StepKind::Custom(name) => record!(name, User),
            StepKind::Fftm(direction) => {
                let direction = direction.label();
                record!(
                    "Fftm",
                    Signal,
                    (
                        "{} {} {}-{} {}x{}",
                        each,
                        direction,
                        letter,
                        letter,
                        rows,
                        columns
                    )
                );
            }
            StepKind::Vmmul(factor) => record!(
                "vmmul",
                Elementwise,
                ("{} {},{} {}x{}", each, factor, letter, rows, columns)
            ),
            StepKind::Vmul(factor) => record!(
                "vmul",
                Elementwise,
                ("{},{} {}x{}", factor, letter, rows, columns)
            ),
            StepKind::Regrid(cells) => record!(
                "Regrid",
                Signal,
                ("{} {} {}x{} {}", each, letter, rows, columns, cells)
            ),
        }
    }
}
