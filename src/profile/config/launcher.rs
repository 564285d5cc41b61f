//! What the launcher of an MPI job tells each of its processes.

use std::env;

/// The variables for the rank and the job's size. Batch systems are last, because every rank of an
/// `mpirun` inside a batch script inherits the script's own rank.
const RANKS: [(&str, &[&str]); 9] = [
    ("OMPI_COMM_WORLD_RANK", &["OMPI_COMM_WORLD_SIZE"]),
    ("MV2_COMM_WORLD_RANK", &["MV2_COMM_WORLD_SIZE"]),
    ("PMI_RANK", &["PMI_SIZE"]),
    ("PMI_ID", &["PMI_SIZE"]),
    ("PMIX_RANK", &["PMIX_SIZE", SLURM_STEP_SIZE]),
    ("PALS_RANKID", &["PMI_SIZE"]),
    ("ALPS_APP_PE", &["PMI_SIZE"]),
    ("FLUX_TASK_RANK", &["FLUX_JOB_SIZE"]),
    (SLURM_RANK, &[SLURM_STEP_SIZE, "SLURM_NTASKS"]),
];

const SLURM_RANK: &str = "SLURM_PROCID";
const SLURM_STEP_SIZE: &str = "SLURM_STEP_NUM_TASKS";

/// From here up, a step's number stands for a batch script or an interactive shell.
const SLURM_SPECIAL_STEPS: u32 = 0xffff_fff0;

/// Each is the same in all ranks of a job. Slurm's step is left out: `mpirun` starts the ranks on
/// other hosts in a step, and those on its own host outside it.
const JOBS: [&str; 6] = [
    "PMIX_NAMESPACE",
    "PMI_JOBID",
    "PALS_APID",
    "ALPS_APP_ID",
    "FLUX_JOB_ID",
    "SLURM_JOB_ID",
];

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Launch {
    pub rank: u32,
    pub ranks: Option<u32>,
    /// Empty if the launcher does not say.
    pub job: String,
}

impl Launch {
    pub fn current() -> Option<Self> {
        Self::told_by(|name| env::var(name).ok())
    }

    fn told_by(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let number = |name: &str| variable(name)?.parse::<u32>().ok();
        let (source, rank, sizes) =
            (RANKS.iter()).find_map(|&(name, sizes)| Some((name, number(name)?, sizes)))?;
        let is_in_step = number("SLURM_STEP_ID")
            .map_or(number(SLURM_STEP_SIZE).is_some(), |step| {
                step < SLURM_SPECIAL_STEPS
            });
        // Slurm gives a batch script the rank 0, and the size of the whole allocation.
        let is_batch_script = source == SLURM_RANK && rank == 0 && !is_in_step;
        (!is_batch_script).then(|| Self {
            rank,
            ranks: sizes.iter().copied().find_map(number),
            job: JOBS.into_iter().find_map(&variable).unwrap_or_default(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rank_and_size(variables: &str) -> Option<(u32, Option<u32>)> {
        let value = |name: &str| {
            let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|pair| pair.0 == name).map(|pair| pair.1.into())
        };
        Launch::told_by(value).map(|launch| (launch.rank, launch.ranks))
    }

    #[test]
    fn a_slurm_script_is_no_rank_but_what_it_launches_is() {
        let script = "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=8";
        for (more, expected) in [
            ("", None),
            ("SLURM_STEP_ID=4294967290 SLURM_STEP_NUM_TASKS=8", None),
            ("SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4", Some((0, Some(4)))),
            ("PMI_RANK=1 PMI_SIZE=2", Some((1, Some(2)))),
        ] {
            assert_eq!(rank_and_size(&format!("{script} {more}")), expected);
        }
    }
}
