//! The lines and points of the roofline plot, all for one thread.

use serde::Serialize;

use super::{hue, printable};
use crate::machine::Roofline;

/// More would hide one another.
const MAX_POINTS: usize = 200;

#[derive(Serialize)]
pub(super) struct Plot<'a> {
    peaks: [(&'static str, f64); 2],
    bandwidths: Vec<(&'a str, f64)>,
    points: Vec<Point<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Point<'a> {
    name: String,
    shape: String,
    hue: u32,
    seconds: f64,
    intensity: f64,
    flops: f64,
    bound: &'a str,
    share_of_bound: f64,
}

impl<'a> Plot<'a> {
    pub fn new(roofline: &Roofline<'a>, shown: &[usize]) -> Self {
        let (machine, nodes) = (roofline.machine, roofline.profile.nodes());
        let point = |node: usize| {
            let standing = roofline.standings[node]?;
            let (label, totals) = (&nodes[node].label, &nodes[node].totals);
            (totals.ops > 0 && totals.bytes > 0).then(|| Point {
                name: printable(&label.name),
                shape: printable(&label.shape),
                hue: hue(&label.name),
                seconds: standing.seconds,
                intensity: totals.ops as f64 / totals.bytes as f64,
                flops: totals.ops as f64 / standing.seconds / standing.threads,
                bound: standing.bound,
                share_of_bound: standing.share_of_bound(),
            })
        };
        let mut points = Vec::from_iter(shown.iter().copied().filter_map(point));
        points.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        points.truncate(MAX_POINTS);
        Self {
            peaks: machine
                .peaks()
                .map(|(name, limit)| (name, limit.one_thread)),
            bandwidths: (machine.levels())
                .map(|at| (&*at.level, at.bytes_per_second.one_thread))
                .collect(),
            points,
        }
    }
}
