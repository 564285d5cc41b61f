//! What other work on the machine did to the runs. It slows all rows together, and now and then
//! holds up a call of any row.

use super::align::Aligned;
use super::noise::RunFigures;

/// With fewer, one row's own change would pass for the machine's.
const FEWEST_ROWS: usize = 3;

/// For each run, how long its innermost rows took against their usual times, as a median over the
/// rows. It is `None` if too few rows of `least_seconds` or more are in every run.
pub fn of_each_run(aligned: &Aligned<'_>, runs: usize, least_seconds: f64) -> Option<Vec<f64>> {
    let mut ratios = vec![Vec::new(); runs];
    // The depth of the latest row that was used, or that has one under it which was.
    let mut covered_depth = 0;
    for (node, readings) in aligned.nodes.iter().zip(&aligned.readings).rev() {
        if node.depth < covered_depth {
            covered_depth = node.depth;
            continue;
        }
        let usual = RunFigures::new(readings.iter().map(|it| it.steady)).median();
        let is_usable = readings.len() == runs
            && readings
                .iter()
                .all(|it| it.durations.is_some() && it.steady > 0.0)
            && usual >= least_seconds;
        if is_usable {
            (readings.iter()).for_each(|it| ratios[it.run].push(it.steady / usual));
            covered_depth = node.depth;
        }
    }
    let pace =
        |ratios: Vec<f64>| (ratios.len() >= FEWEST_ROWS).then(|| RunFigures::new(ratios).median());
    ratios.into_iter().map(pace).collect()
}

/// The most by which the time above a row's steady time differs between the runs of one side.
pub fn greatest_disturbance(aligned: &Aligned<'_>, first_new: usize) -> f64 {
    let sides = (aligned.readings.iter())
        .flat_map(|row| row.chunk_by(|a, b| (a.run < first_new) == (b.run < first_new)));
    let ranges = sides.map(|side| {
        let added = side.iter().map(|it| it.work - it.steady);
        added.clone().fold(0.0, f64::max) - added.fold(f64::INFINITY, f64::min)
    });
    ranges.fold(0.0, f64::max)
}
