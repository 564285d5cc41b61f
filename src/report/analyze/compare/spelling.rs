//! Finds one label for rows that different tools spell differently.
//!
//! VSIPL++ writes a shape as part of the name, with words of its own, and folded stacks leave
//! shapes out. Such a run's spelling is the one that all runs get, since it says the least.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;
use sigprof_core::Profile;
use sigprof_core::model::Label;

type Rewrites = LazyLock<Vec<(Regex, &'static str)>>;

/// Takes out of a VSIPL++ tag what ours does not say, and uses our name for the operation.
static FROM_VSIPL: Rewrites = LazyLock::new(|| {
    compile(&[
        (r"^(Fftm? .*) by_(?:ref|val) ", "$1 "),
        (r"^Fft Fwd (C-S|Z-D) ", "Fft Inv $1 "),
        (r"^Fft (\w+ \S+ \d+x\d+)$", "Fft2d $1"),
        (r"^(Convolution|Correlation) [12]D ", "$1 "),
        (r"^Expr_Copy \dD ", "copy "),
        (r"^\S+ \dD \*\(([SDCZ],[SDCZ])\) ", "vmul $1 "),
        (r"^\S+ \dD \+\(([SDCZ],[SDCZ])\) ", "add $1 "),
        (r"^\S+ \dD -\(([SDCZ],[SDCZ])\) ", "sub $1 "),
        (r"^\S+ \dD /\(([SDCZ],[SDCZ])\) ", "div $1 "),
        (r"^\S+ \dD (\w+)\(([SDCZ,]+)\) ", "$1 $2 "),
    ])
});

/// Takes out of one of our tags what VSIPL++'s does not say.
static TO_VSIPL: Rewrites = LazyLock::new(|| {
    compile(&[
        (r"^vmmul (?:row|col) ", "vmmul "),
        (r"^(Fir|Iir) (\S+) \d+ ", "$1 $2 "),
        (r"^(Convolution|Correlation) (\S+ \d+) (\d+)$", "$1 $2$3"),
    ])
});

fn compile(rewrites: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    let regex = |pattern| Regex::new(pattern).expect("the pattern is valid");
    Vec::from_iter(rewrites.iter().map(|&(from, to)| (regex(from), to)))
}

fn rewrite<'a>(tag: &'a str, rewrites: &Rewrites) -> Cow<'a, str> {
    (rewrites.iter()).fold(tag.into(), |tag, (from, to)| {
        match from.replace(&tag, *to) {
            Cow::Owned(rewritten) => rewritten.into(),
            Cow::Borrowed(_) => tag,
        }
    })
}

pub struct Spelling<'a> {
    /// The names in the runs that have no shapes. It is empty unless other runs have some.
    shapeless: HashSet<Cow<'a, str>>,
}

impl<'a> Spelling<'a> {
    pub fn new(runs: &[&'a Profile]) -> Self {
        let has_shapes = |run: &&Profile| run.rows().any(|row| !row.shape().is_empty());
        let (with, without): (Vec<_>, Vec<_>) = runs.iter().copied().partition(has_shapes);
        let rows = without
            .iter()
            .filter(|_| !with.is_empty())
            .flat_map(|run| run.rows());
        Self {
            shapeless: rows.map(|row| rewrite(row.name(), &FROM_VSIPL)).collect(),
        }
    }

    pub fn common(&self, label: &Label) -> Label {
        if self.shapeless.is_empty() {
            return label.clone();
        }
        if label.shape.is_empty() {
            return Label::new(&rewrite(&label.name, &FROM_VSIPL), "");
        }
        let tag = label.to_string();
        let spellings = [&*tag, &rewrite(&tag, &TO_VSIPL), &label.name];
        let known = spellings
            .iter()
            .find(|&&text| self.shapeless.contains(text));
        known.map_or_else(|| label.clone(), |name| Label::new(name, ""))
    }
}
