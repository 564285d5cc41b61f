//! Which process of a job this is, and the output name that is its alone.

use std::env;
use std::path::{Path, PathBuf};

/// The rank and job size of Open MPI, MPICH and its relatives, PMIx and Slurm. Slurm is last because
/// every rank of an `mpirun` inside a batch script inherits the script's own rank.
const LAUNCHERS: [(&str, &str); 4] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("PMIX_RANK", "PMIX_SIZE"),
    ("SLURM_PROCID", "SLURM_NTASKS"),
];

pub(crate) struct Process {
    pub pid: u32,
    pub host: String,
    pub rank: Option<u32>,
    has_peers: bool,
}

impl Process {
    pub fn current() -> Self {
        let number = |variable| env::var(variable).ok()?.parse::<u32>().ok();
        let launch = LAUNCHERS
            .iter()
            .find_map(|&(rank, size)| Some((number(rank)?, number(size))));
        Self {
            pid: std::process::id(),
            host: hostname::get()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            rank: launch.map(|(rank, _)| rank),
            has_peers: launch.is_some_and(|(_, size)| size != Some(1)),
        }
    }

    /// Fills in the placeholders, and adds the rank if another could have the same name.
    pub fn own_name(&self, pattern: &Path) -> PathBuf {
        let rank = self.rank.unwrap_or(0).to_string();
        let (mut path, used) = match pattern.to_str() {
            Some(pattern) => self.expand(pattern, &rank),
            None => (pattern.to_owned(), String::new()),
        };
        let is_unique = used.contains('r') || (used.contains('p') && used.contains('h'));
        // A device such as /dev/null is meant to be shared.
        let is_device = path.exists() && !path.is_file();
        if self.has_peers && !is_unique && !is_device {
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            for part in [Some(rank.as_ref()), path.extension()]
                .into_iter()
                .flatten()
            {
                name.extend([".".as_ref(), part]);
            }
            path.set_file_name(name);
        }
        path
    }

    /// Also returns the letters of the placeholders that were there.
    fn expand(&self, mut pattern: &str, rank: &str) -> (PathBuf, String) {
        let pid = self.pid.to_string();
        let values = [('r', rank), ('p', &pid), ('h', &self.host), ('%', "%")];
        let (mut name, mut used) = (String::new(), String::new());
        while let Some((before, after)) = pattern.split_once('%') {
            name.push_str(before);
            pattern = after;
            if let Some(&(letter, value)) =
                values.iter().find(|(letter, _)| after.starts_with(*letter))
            {
                name.push_str(value);
                used.push(letter);
                pattern = &after[1..];
            } else {
                name.push('%');
            }
        }
        ((name + pattern).into(), used)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(rank: Option<u32>, pattern: &str) -> PathBuf {
        Process {
            pid: 77,
            host: "node5".into(),
            rank,
            has_peers: rank.is_some(),
        }
        .own_name(pattern.as_ref())
    }

    #[test]
    fn placeholders_are_filled_in() {
        assert_eq!(
            name(Some(3), "%h/%r-%p.100%%.%x"),
            Path::new("node5/3-77.100%.%x")
        );
        assert_eq!(name(None, "raw.%r.txt"), Path::new("raw.0.txt"));
    }

    #[test]
    fn a_name_that_two_ranks_could_share_gets_the_rank() {
        assert_eq!(name(Some(3), "out/raw.txt"), Path::new("out/raw.3.txt"));
        assert_eq!(name(Some(3), "%h.json"), Path::new("node5.3.json"));
        assert_eq!(name(Some(3), "raw%%r"), Path::new("raw%r.3"));
        assert_eq!(name(Some(3), "%h.%p.txt"), Path::new("node5.77.txt"));
        assert_eq!(name(None, "raw.txt"), Path::new("raw.txt"));
    }
}
