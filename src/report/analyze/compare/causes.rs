//! Finds the deepest rows that explain a change.

use sigprof_core::Profile;

use super::{Change, Symptom, Verdict};

/// A row's own code, or a row that came or went, is to blame if it made this much of a change.
const NOTABLE_PART: f64 = 0.1;

/// Marks each row that changed, unless the causes under it explain most of that and its self time
/// does not. A row that came or went is a cause only if its parent changed with it, since a scope
/// that was merely added or renamed costs nothing.
pub fn mark(changes: &mut [Change], rows: &Profile, whole: Option<Change>) {
    // For each row, the seconds that causes under it lost, and those that they gained.
    let mut explained = vec![[0.0f64; 2]; changes.len()];
    for node in (0..changes.len()).rev() {
        let parent = rows.row_at(node).parent().map(|parent| parent.index());
        let around = parent.map_or(whole, |parent| Some(changes[parent]));
        let change = &mut changes[node];
        let size = change.seconds.abs();
        let same_way = &mut explained[node][usize::from(change.seconds < 0.0)];
        let is_part_of = |verdict| {
            around
                .is_some_and(|it| it.verdict == verdict && size >= it.seconds.abs() * NOTABLE_PART)
        };
        change.is_cause = match change.verdict {
            Verdict::Slower if change.symptom() == Some(Symptom::Overruns) => true,
            Verdict::Slower | Verdict::Faster => {
                let own = (change.new.self_time - change.old.self_time).abs();
                *same_way <= size / 2.0
                    || (change.self_verdict == change.verdict && own >= size * NOTABLE_PART)
            }
            Verdict::Came => is_part_of(Verdict::Slower),
            Verdict::Gone => is_part_of(Verdict::Faster),
            Verdict::Same
            | Verdict::TooSmall
            | Verdict::WithinNoise
            | Verdict::More
            | Verdict::Fewer
            | Verdict::Wait => false,
        };
        if change.is_cause {
            *same_way = same_way.max(size);
        }
        if let Some(parent) = parent {
            let [lost, gained] = explained[node];
            explained[parent][0] += lost;
            explained[parent][1] += gained;
        }
    }
}
