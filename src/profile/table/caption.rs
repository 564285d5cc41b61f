//! What a line of a table is about, for people.

use crate::model::Label;

/// The name of a line, and how it is set off from the others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caption {
    /// How many lines it hangs under.
    pub depth: usize,
    /// What a format that has only text draws before the name, to show that depth.
    pub guides: String,
    /// Such as `vmul`. It may be any text of the user's.
    pub name: String,
    /// Lesser text after the name, such as a shape and marks.
    pub remark: String,
    /// What kind of line it is.
    pub tone: Tone,
    /// Whether it should catch the eye.
    pub is_stressed: bool,
}

/// A kind of line, for which each format has a style.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tone {
    /// Nothing special.
    #[default]
    Plain,
    /// Time that no scope explains.
    Unexplained,
    /// A function that samples were taken in.
    Sampled,
    /// Lines that were left out, or a heading among the lines.
    Remainder,
    /// Time in which no work was done.
    Waiting,
    /// Slower than in the baseline, or late.
    Slower,
    /// Faster than in the baseline.
    Faster,
    /// Not in the baseline.
    New,
    /// Only in the baseline.
    Gone,
}

impl Caption {
    /// A plain caption at the top level.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// Appends `text` to the remark.
    pub fn add_remark(&mut self, text: &str) {
        if !self.remark.is_empty() && !text.is_empty() {
            self.remark.push(' ');
        }
        self.remark.push_str(text);
    }
}

impl From<&Label> for Caption {
    fn from(label: &Label) -> Self {
        Self {
            remark: label.shape.to_string(),
            ..Self::named(&*label.name)
        }
    }
}
