//! What a machine can do at best, and how near each row of a profile comes to it.

mod file;
mod loops;
mod measure;
mod roofline;

use serde::{Deserialize, Serialize};

pub use self::measure::measure;
pub use self::roofline::{Roofline, Standing};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    format: file::Version,
    /// Empty if unknown.
    pub cpu: String,
    /// How many threads ran for the figures of all threads.
    threads: usize,
    /// Whether the program that measured was. If not, the figures are far too low.
    optimized: bool,
    f32_flops: Limit,
    f64_flops: Limit,
    /// From the smallest working set up. There is at least one.
    #[serde(deserialize_with = "file::ascending")]
    bandwidths: Vec<Bandwidth>,
}

/// Operations or bytes a second.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Limit {
    #[serde(deserialize_with = "file::positive")]
    pub one_thread: f64,
    #[serde(deserialize_with = "file::positive")]
    pub all_threads: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bandwidth {
    /// Read and written in one pass over the data, by all threads together.
    pub working_set_bytes: u64,
    /// Where that much fits, such as `L2` or `memory`.
    pub level: String,
    pub bytes_per_second: Limit,
}

impl Machine {
    /// That of the nearest size that was measured.
    pub fn bandwidth(&self, working_set_bytes: u64) -> &Bandwidth {
        let distance = |at: &&Bandwidth| at.working_set_bytes.abs_diff(working_set_bytes);
        (self.bandwidths.iter().min_by_key(distance)).expect("there is at least one")
    }

    pub fn peaks(&self) -> [(&'static str, Limit); 2] {
        [("f32", self.f32_flops), ("f64", self.f64_flops)]
    }

    /// A typical bandwidth for each level: at the middle of its sizes, or for memory the largest.
    pub fn levels(&self) -> impl Iterator<Item = &Bandwidth> {
        let mut levels = self.bandwidths.chunk_by(|a, b| a.level == b.level);
        let memory = levels.next_back().and_then(<[_]>::last);
        levels.map(|sizes| &sizes[sizes.len() / 2]).chain(memory)
    }

    /// Why these limits may not be those of runs on `cpus`. An empty name is unknown.
    pub fn doubts<'a>(&self, cpus: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let other_cpu = cpus
            .into_iter()
            .find(|cpu| !cpu.is_empty() && !self.cpu.is_empty() && *cpu != self.cpu);
        let other_cpu = other_cpu.map(|cpu| {
            let measured = &self.cpu;
            format!("the profile is from another CPU ({cpu}) than the machine file ({measured})")
        });
        let too_low =
            "the machine was measured by a build without --release, so its limits are far too low";
        (other_cpu.into_iter())
            .chain((!self.optimized).then(|| too_low.into()))
            .collect()
    }
}

impl Limit {
    /// With this many threads busy on average. Each adds as much as the first, up to the total.
    pub fn on(self, threads: f64) -> f64 {
        (self.one_thread * threads).min(self.all_threads.max(self.one_thread))
    }

    fn max(self, other: Self) -> Self {
        Self {
            one_thread: self.one_thread.max(other.one_thread),
            all_threads: self.all_threads.max(other.all_threads),
        }
    }
}
