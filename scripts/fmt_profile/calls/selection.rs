//! Picks scopes by name: `--filter`, `--hide` and `--focus`.

use regex::Regex;

use super::{Names, TextId};

/// A name matches an option if any of the option's patterns is found in it.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Choosing rows", about = None, long_about = None)]
pub struct Selection {
    /// Show only scopes whose name matches, and in a tree those around them
    #[arg(long, value_name = "REGEX")]
    pub filter: Vec<Regex>,

    /// Take out scopes whose name matches; their parent gets their children and self time
    #[arg(long, value_name = "REGEX")]
    pub hide: Vec<Regex>,

    /// Keep only scopes whose name matches and all inside them, as if nothing else had run
    #[arg(long, value_name = "REGEX")]
    pub focus: Vec<Regex>,
}

impl Selection {
    pub fn passes_filter(&self, name: &str) -> bool {
        self.filter.is_empty() || any_match(&self.filter, name)
    }
}

fn any_match(patterns: &[Regex], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(name))
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub passes_filter: bool,
    pub hidden: bool,
    pub focused: bool,
}

/// Runs the patterns once for each name, however many calls it has.
#[derive(Debug)]
pub(super) struct Verdicts<'a> {
    pub selection: &'a Selection,
    by_name: Vec<Option<Verdict>>,
}

impl<'a> Verdicts<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        Self {
            selection,
            by_name: Vec::new(),
        }
    }

    #[inline]
    pub fn on(&mut self, name: TextId, names: &Names) -> Verdict {
        match self.by_name.get(name.index()) {
            Some(&Some(verdict)) => verdict,
            _ => self.decide(name, &names[name]),
        }
    }

    #[cold]
    fn decide(&mut self, id: TextId, name: &str) -> Verdict {
        let Selection { hide, focus, .. } = self.selection;
        if id.index() >= self.by_name.len() {
            self.by_name.resize(id.index() + 1, None);
        }
        *self.by_name[id.index()].insert(Verdict {
            passes_filter: self.selection.passes_filter(name),
            hidden: any_match(hide, name),
            focused: focus.is_empty() || any_match(focus, name),
        })
    }
}
