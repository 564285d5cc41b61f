//! What a whole program leaves behind when it exits, panics, is killed or runs under MPI.
//!
//! This binary is also the program under test, which is why it has a `main` of its own.

mod builds;
mod endings;
mod ranks;
mod subject;
mod support;

use libtest_mimic::{Arguments, Trial};

macro_rules! trials {
    ($($test:path),+ $(,)?) => {
        [$(Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })),+]
    };
}

fn main() -> Result<(), sigprof_core::Error> {
    if let Ok(ending) = std::env::var(subject::ENDING) {
        return subject::run(&ending);
    }
    let anywhere = trials![
        endings::nothing_is_written_with_the_mode_off,
        endings::a_bad_setting_stops_the_program_before_its_work,
        endings::a_panic_leaves_a_profile_with_its_scopes_open,
        endings::a_killed_program_leaves_its_last_flush,
        endings::a_killed_program_leaves_a_readable_trace,
        ranks::the_ranks_of_each_launcher_get_files_of_their_own,
        ranks::a_smaller_job_is_reported_without_what_a_larger_one_left,
    ];
    let on_unix = trials![endings::exit_leaves_a_profile_with_its_scopes_open];
    let with_other_tools = trials![
        builds::a_panic_that_aborts_leaves_a_profile,
        builds::sigprof_off_leaves_no_instruction_behind,
        ranks::the_files_of_a_real_mpirun_merge,
    ];
    let trials = Vec::from_iter(
        (anywhere.into_iter())
            .chain(on_unix.map(|trial| trial.with_ignored_flag(!cfg!(unix))))
            .chain(with_other_tools.map(|trial| trial.with_ignored_flag(true))),
    );
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}
