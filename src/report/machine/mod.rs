//! What a machine can do at best, and how near each row of a profile comes to it.

mod file;
mod loops;
mod measure;
mod roofline;

use serde::{Deserialize, Serialize};

pub use self::roofline::{Roofline, Standing};

/// The peak arithmetic and bandwidth of a machine. Printing it gives a summary.
///
/// ```no_run
/// use sigprof_report::{Machine, Request};
///
/// let mut request = Request::default();
/// request.options.machine = Some(Machine::measure(|_, _| ()));
/// request.report(sigprof_report::load("raw.txt")?)?.write(&mut std::io::stdout())?;
/// # Ok::<(), sigprof_report::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    format: file::Version,
    /// Empty if unknown.
    pub(crate) cpu: String,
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
    /// Measures this machine, which takes a few seconds and half a gigabyte. `progress` is told
    /// how many steps are done, and of how many.
    pub fn measure(progress: impl Fn(u64, u64)) -> Self {
        measure::measure(&progress)
    }

    /// Why these limits may be wrong, whatever the profile.
    #[must_use]
    pub fn doubts(&self) -> Vec<String> {
        self.doubts_for([])
    }

    /// That of the nearest size that was measured.
    pub(crate) fn bandwidth(&self, working_set_bytes: u64) -> &Bandwidth {
        let distance = |at: &&Bandwidth| at.working_set_bytes.abs_diff(working_set_bytes);
        (self.bandwidths.iter().min_by_key(distance)).expect("there is at least one")
    }

    pub(crate) fn peaks(&self) -> [(&'static str, Limit); 2] {
        [("f32", self.f32_flops), ("f64", self.f64_flops)]
    }

    /// A typical bandwidth for each level: at the middle of its sizes, or for memory the largest.
    pub(crate) fn levels(&self) -> impl Iterator<Item = &Bandwidth> {
        let mut levels = self.bandwidths.chunk_by(|a, b| a.level == b.level);
        let memory = levels.next_back().and_then(<[_]>::last);
        levels.map(|sizes| &sizes[sizes.len() / 2]).chain(memory)
    }

    /// Why these limits may not be those of runs on `cpus`. An empty name is unknown.
    pub(crate) fn doubts_for<'a>(&self, cpus: impl IntoIterator<Item = &'a str>) -> Vec<String> {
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
