//! The processes of one job write side by side, and their files merge.

use tempfile::tempdir;

use crate::subject::{PULSES, SLOW_RANK};
use crate::support::{command, file_names, recording, row, subject};

pub fn the_ranks_of_each_launcher_get_files_of_their_own() {
    let folder = tempdir().unwrap();
    let launchers = [
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("PMI_RANK", "PMI_SIZE"),
        ("SLURM_PROCID", "SLURM_NTASKS"),
    ];
    for (number, (rank, size)) in launchers.into_iter().enumerate() {
        let run = subject(folder.path(), "return")
            .envs(recording("accum", "raw.txt"))
            .envs([(rank, number.to_string()), (size, "3".into())])
            .output()
            .unwrap();
        assert!(run.status.success(), "{run:?}");
    }
    assert_eq!(
        file_names(folder.path()),
        ["raw.0.txt", "raw.1.txt", "raw.2.txt"]
    );
}

pub fn a_smaller_job_is_reported_without_what_a_larger_one_left() {
    for (mode, output) in [
        ("accum", "raw.txt"),
        ("accum", "raw.%r.json"),
        ("trace", "trace.txt"),
        ("trace", "trace.json"),
    ] {
        let folder = tempdir().unwrap();
        for (rank, size) in [(0, 4), (1, 4), (2, 4), (3, 4), (1, 2), (0, 2)] {
            let run = subject(folder.path(), "return")
                .envs(recording(mode, output))
                .envs(
                    [("PMI_RANK", rank), ("PMI_SIZE", size)].map(|(name, n)| (name, n.to_string())),
                )
                .output()
                .unwrap();
            assert!(run.status.success(), "{run:?}");
        }
        let calls = &row(folder.path(), "pulse").unwrap()["calls"];
        assert_eq!(calls, 2 * PULSES, "{output}");
    }
}

/// Needs MPICH.
pub fn the_files_of_a_real_mpirun_merge() {
    for (output, flags) in [
        ("raw.txt", &[][..]),
        ("raw.%r.txt", &[]),
        ("raw.txt", &["-pmi-port"]),
    ] {
        let folder = tempdir().unwrap();
        let run = command("mpirun.mpich", folder.path(), "return")
            .envs(recording("accum", output))
            .args(flags)
            .args(["-n", "4"])
            .arg(std::env::current_exe().unwrap())
            .output()
            .unwrap();
        assert!(run.status.success(), "{run:?}");
        assert_eq!(
            file_names(folder.path()),
            ["raw.0.txt", "raw.1.txt", "raw.2.txt", "raw.3.txt"]
        );
        assert_eq!(row(folder.path(), "pulse").unwrap()["calls"], 4 * PULSES);
        let straggle = row(folder.path(), "straggle").unwrap();
        assert_eq!(straggle["slowest_rank"], SLOW_RANK);
        assert_eq!(straggle["least_s"], 0.0);
        assert!(straggle["most_s"].as_f64() > straggle["mean_s"].as_f64());
    }
}
