//! The sums for each name that clang's traces end with, and that tools made for those look for.

use std::cmp::Reverse;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::output::trace::format::TracedCall;

/// Each total takes a thread of its own in a viewer.
const MOST_TOTALS: usize = 1000;

#[derive(Default)]
pub struct NameTotals {
    /// Of each row: its name's place in `totals`.
    names_of_rows: Vec<u32>,
    names: HashMap<Arc<str>, u32>,
    totals: Vec<OutermostCalls>,
    /// How many calls are open, by thread and name.
    open: HashMap<(u32, u32), u32>,
}

/// The calls of a name that were not inside another of that name.
#[derive(Clone, Copy, Default)]
pub struct OutermostCalls {
    pub calls: u64,
    pub ticks: u64,
}

impl NameTotals {
    pub fn add_row(&mut self, name: &Arc<str>) {
        let next = self.names.len() as u32;
        self.names_of_rows
            .push(*self.names.entry(name.clone()).or_insert(next));
        self.totals
            .resize(self.names.len(), OutermostCalls::default());
    }

    /// Notes that a call begins, or ends.
    pub fn tally(&mut self, call: &TracedCall, end: Option<u64>) {
        let name = self.names_of_rows[call.row];
        let open = self.open.entry((call.thread, name)).or_default();
        match end {
            None => *open += 1,
            Some(_) if *open > 1 => *open -= 1,
            Some(end) => {
                self.open.remove(&(call.thread, name));
                self.totals[name as usize].calls += 1;
                self.totals[name as usize].ticks += end - call.start;
            }
        }
    }

    pub fn longest(&self) -> Vec<(&str, OutermostCalls)> {
        let named = (self.names.iter()).map(|(name, &at)| (&**name, self.totals[at as usize]));
        let mut longest: Vec<_> = named.filter(|(_, total)| total.calls > 0).collect();
        longest.sort_unstable_by_key(|&(name, total)| (Reverse(total.ticks), name));
        longest.truncate(MOST_TOTALS);
        longest
    }
}
