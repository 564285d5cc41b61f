//! Books each sample to the row that was open.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use hashbrown::HashMap;

use super::Collector;
use super::merged::{self, MergedId};
use crate::Profile;
use crate::model::samples::{Hits, Samples, Sighting, Site};
use crate::model::{Metric, Node};
use crate::output::background::giving_way;
use crate::record::recording::RecorderId;
use crate::record::row::ThreadRow;
use crate::sample::Sampler;

/// With more in all rows together, the rarer half keep only their library.
const MOST_SITES: usize = 1 << 14;

/// So many of the latest samples are kept for late calls.
const MOST_SIGHTINGS: usize = 1 << 12;

pub struct BookedSamples {
    sampler: Sampler,
    /// By their addresses.
    rows: HashMap<usize, (RecorderId, MergedId)>,
    table: SiteTable,
    /// Oldest first.
    latest: VecDeque<Sighting>,
}

#[derive(Default)]
struct SiteTable {
    of_rows: BTreeMap<MergedId, Samples>,
    sites: usize,
}

impl BookedSamples {
    pub fn new(sampler: Sampler) -> Self {
        Self {
            sampler,
            rows: HashMap::new(),
            table: SiteTable::default(),
            latest: VecDeque::new(),
        }
    }

    pub fn add_row(&mut self, row: &Arc<ThreadRow>, thread: RecorderId, id: MergedId) {
        self.rows.insert(Arc::as_ptr(row).addr(), (thread, id));
    }

    pub fn reset(&mut self) {
        self.sampler.reset();
        self.table = SiteTable::default();
    }

    pub fn during(&self, times: Range<u64>) -> Vec<Sighting> {
        let from = self.latest.partition_point(|it| it.at < times.start);
        let later = self.latest.range(from..);
        later.take_while(|it| it.at < times.end).cloned().collect()
    }
}

impl SiteTable {
    fn book(&mut self, row: MergedId, site: Arc<Site>, time: Duration) {
        let samples = self.of_rows.entry(row).or_default();
        let before = samples.sites().len();
        samples.count(site, Hits::one(time));
        self.sites += samples.sites().len() - before;
        if self.sites.is_multiple_of(MOST_SITES) && samples.sites().len() > before {
            self.forget_rare_sites();
        }
    }

    fn forget_rare_sites(&mut self) {
        let all = self.of_rows.values().flat_map(Samples::sites);
        let mut all = Vec::from_iter(all.map(|(_, hits)| hits.count));
        let (_, &mut rare, _) = all.select_nth_unstable(self.sites / 2);
        for samples in self.of_rows.values_mut() {
            samples.replace_sites(|site, hits| {
                giving_way(site);
                (hits.count <= rare).then(|| Site::within(site.library.clone()))
            });
        }
        self.sites = self.of_rows.values().map(|it| it.sites().len()).sum();
    }
}

impl Collector {
    /// Books the samples that have come.
    pub fn take_samples(&mut self) {
        let Some(taken) = self.samples.as_mut().map(|it| it.sampler.take()) else {
            return;
        };
        let now = self.nanoseconds(self.recording.clock.now());
        // Their rows were announced before they were opened.
        self.receive();
        let booked = self.samples.as_mut().expect("it has given these");
        for sample in taken.into_iter().inspect(giving_way) {
            let (site, time) = (Arc::new(sample.site), sample.time);
            let Some(&(thread, row)) = booked.rows.get(&sample.row) else {
                booked.table.book(merged::ROOT, site, time);
                continue;
            };
            booked.table.book(row, site.clone(), time);
            if self.recording.lookout.is_on() {
                if booked.latest.len() == MOST_SIGHTINGS {
                    booked.latest.pop_front();
                }
                booked.latest.push_back(Sighting {
                    at: now.saturating_sub(sample.age.as_nanos() as u64),
                    thread,
                    row,
                    site,
                    time,
                });
            }
        }
    }

    /// The builds that have had their first sample since the last call.
    pub fn new_builds(&mut self) -> Vec<Site> {
        (self.samples.as_mut()).map_or_else(Vec::new, |it| it.sampler.new_builds())
    }

    /// Gives the nodes their samples, and returns those outside any scope.
    pub(super) fn add_samples(&self, nodes: &mut [Node], positions: &[u32]) -> Samples {
        let mut outside = Samples::default();
        for (&row, samples) in self.samples.iter().flat_map(|it| &it.table.of_rows) {
            match row {
                merged::ROOT => outside.clone_from(samples),
                _ => (nodes[positions[row as usize] as usize].totals).add_samples(samples),
            }
        }
        outside
    }

    pub(super) fn finish_samples(&self, profile: &mut Profile) {
        if let Some(booked) = &self.samples {
            profile.header.dropped.unsampled_ns = booked.sampler.missed().as_nanos() as u64;
            move_into_untimed_calls(profile);
        }
    }
}

/// A call that is only counted opens no scope, so its samples fall on the row around it. Only VOLK's
/// kernels have such calls, and those of several kernels are taken for the busiest one's.
fn move_into_untimed_calls(profile: &mut Profile) {
    let rows = profile.rows().inspect(giving_way);
    let mut untimed = Vec::from_iter(rows.filter(|row| row.get(Metric::UntimedCalls).is_some()));
    untimed.sort_by_key(|row| row.busy_ticks());
    let untimed = untimed.into_iter().rev();
    for (at, parent) in
        Vec::from_iter(untimed.map(|it| (it.index(), it.parent().map(|up| up.index()))))
    {
        let around = match parent {
            Some(parent) => profile.nodes[parent].totals.samples_mut(),
            None => &mut profile.samples_outside,
        };
        let in_kernels = around.take_where(|site| site.library_name().starts_with("libvolk."));
        profile.nodes[at].totals.add_samples(&in_kernels);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_sites_make_room_and_no_sample_is_lost() {
        let site = |offset| Site {
            offset: Some(offset),
            ..Site::within("rx".into())
        };
        let (mut table, all) = (SiteTable::default(), 3 * MOST_SITES as u64);
        for number in 0..all {
            // A busy site that comes only when the table has been full.
            let is_busy = number > all / 2 && number % 8 == 0;
            let offset = if is_busy { u64::MAX } else { number };
            table.book(1, site(offset).into(), Duration::from_millis(4));
            assert!(table.of_rows[&1].sites().len() <= MOST_SITES);
        }
        let samples = &table.of_rows[&1];
        let busy = samples.sites().find(|(it, _)| ***it == site(u64::MAX));
        assert_eq!(
            (samples.sum().count, busy.unwrap().1.count),
            (all, all / 16 - 1)
        );
    }
}
