//! Pairs the `B` and `E` events of a thread on which some are missing, misnamed or out of turn.
//!
//! An end can be told from a stray one only by what follows. So the first pass pairs all that have
//! one name, and the second deals with the rest.

use foldhash::{HashMap, HashSet};

use super::pair::{ThreadEdges, names_agree};
use super::spans::Span;
use crate::calls::{Irregular, TextId, Warnings};

/// `positions` are those of the thread's edges that are still to be paired.
pub fn mend(all: &mut ThreadEdges, positions: &[usize], warnings: &mut Warnings) {
    let begins_by_end = match_names(&all.edges, positions);
    let with_an_end = HashSet::from_iter(begins_by_end.values().copied());
    // They rise towards the innermost.
    let mut open: Vec<usize> = Vec::new();
    for &at in positions {
        let edge = all.edges[at];
        if edge.end == Span::BEGINS {
            open.push(at);
            continue;
        }
        all.edges[at].end = Span::SPENT;
        let is_unclaimed = |top: &usize| !with_an_end.contains(top);
        let Some(begin) =
            (begins_by_end.get(&at).copied()).or(open.last().copied().filter(is_unclaimed))
        else {
            warnings.count(Irregular::EndWithoutBegin);
            continue;
        };
        if !names_agree(all.edges[begin].name, edge.name) {
            warnings.count(Irregular::EndNameDiffers);
        }
        if let Ok(depth) = open.binary_search(&begin) {
            // Those that have an end of their own outlive this one.
            for inner in (depth + 1..open.len()).rev() {
                if is_unclaimed(&open[inner]) {
                    warnings.count(Irregular::SkippedFrame);
                    all.close(open[inner], edge.start, Some(open[inner - 1]));
                }
            }
            open.truncate(depth);
        }
        all.close(begin, edge.start, open.last().copied());
    }
}

/// For the position of each end, that of the latest begin with its name that has no end yet.
fn match_names(edges: &[Span], positions: &[usize]) -> HashMap<usize, usize> {
    let mut begins_by_end = HashMap::default();
    let mut open: Vec<usize> = Vec::new();
    let mut open_by_name = HashMap::<TextId, usize>::default();
    // Begins that were open when one around them ended. Their end may yet come.
    let mut passed_over = HashMap::<TextId, Vec<usize>>::default();
    for &at in positions {
        let Span { name, end, .. } = edges[at];
        if end == Span::BEGINS {
            open.push(at);
            *open_by_name.entry(name).or_default() += 1;
            passed_over.remove(&name);
            continue;
        }
        let closes_innermost = (open.last()).is_some_and(|&top| names_agree(edges[top].name, name));
        if !closes_innermost && open_by_name.get(&name).is_none_or(|&count| count == 0) {
            let begin = passed_over.get_mut(&name).and_then(Vec::pop);
            begins_by_end.extend(begin.map(|begin| (at, begin)));
            continue;
        }
        while let Some(top) = open.pop() {
            *open_by_name.entry(edges[top].name).or_default() -= 1;
            if closes_innermost || edges[top].name == name {
                begins_by_end.insert(at, top);
                break;
            }
            passed_over.entry(edges[top].name).or_default().push(top);
        }
    }
    begins_by_end
}
