//! `sigprof run`. The ignored tests need a C compiler and Debian's programs, and `.ci/preload`
//! runs them.
//!
//! This binary is also a program under test, which is why it has a `main` of its own.

#[cfg(has_wrappers)]
mod debian;
#[cfg(has_wrappers)]
mod files;
#[cfg(has_wrappers)]
mod libraries;
#[cfg(has_wrappers)]
mod sampling;
#[cfg(has_wrappers)]
mod scopes;
#[cfg(has_wrappers)]
mod subject;
#[cfg(has_wrappers)]
mod support;
#[cfg(has_wrappers)]
mod unchanged;

use libtest_mimic::{Arguments, Trial};

macro_rules! trials {
    ($($test:path),+ $(,)?) => {
        [$(Trial::test(concat!("under_run::", stringify!($test)), || {
            $test();
            Ok(())
        })),+]
    };
}

#[cfg(has_wrappers)]
fn main() {
    if let Ok(role) = std::env::var(sampling::ROLE) {
        return sampling::play(&role);
    }
    if let Ok(role) = std::env::var(subject::ROLE) {
        return subject::play(&role);
    }
    support::let_ctrl_c_through();
    let with_rust_alone = trials![
        files::the_processes_of_a_script_make_one_file,
        files::a_running_program_can_be_watched,
        files::the_last_profile_is_kept,
        files::a_trace_has_every_call,
        files::each_rank_has_a_file_and_the_first_reports,
        files::a_process_that_is_left_running_keeps_its_folder,
        files::the_report_says_when_nothing_was_wrapped,
        files::a_program_that_cannot_be_started_is_an_error_that_changes_no_file,
        files::the_wrappers_go_where_no_other_user_can_write,
        sampling::a_sample_is_booked_to_the_open_scope_in_every_kind_of_file,
        sampling::an_incident_names_the_function_that_was_running,
        sampling::samples_start_afresh_at_a_reset_and_can_be_switched_off,
        scopes::a_rust_programs_scopes_are_recorded_with_any_session_or_none,
        unchanged::its_streams_and_status_are_its_own,
        unchanged::we_die_of_the_signal_that_it_died_of,
        unchanged::it_inherits_what_we_did_of_signals_and_descriptors,
        unchanged::it_gets_each_signal_once,
        unchanged::it_dies_if_we_are_killed,
        unchanged::it_has_the_terminal_and_ctrl_c_leaves_a_whole_profile,
    ];
    let with_other_tools = trials![
        libraries::each_kind_of_plan_has_its_shape_and_counts,
        libraries::each_kind_of_product_has_its_shape_and_counts,
        libraries::every_call_of_a_kernel_is_counted_and_few_are_timed,
        libraries::a_plan_goes_back_to_the_copy_of_fftw_that_made_it,
        libraries::no_way_of_ending_loses_a_call,
        libraries::two_programs_with_no_session_can_be_compared,
        libraries::a_static_link_is_said_to_be_unwrapped,
        sampling::functions_have_their_shares_and_lines_and_keep_them_when_rebuilt,
        sampling::no_wait_is_interrupted_and_no_signal_is_taken,
        sampling::a_static_program_has_samples_or_the_reason_why_not,
        sampling::sox_goes_by_its_librarys_name,
        sampling::python_keeps_ctrl_c_and_a_program_with_only_samples_leaves_them,
        scopes::library_calls_nest_under_the_scopes_of_rust,
        scopes::library_calls_nest_under_the_scopes_of_c,
        scopes::library_calls_nest_under_the_scopes_of_python,
        debian::a_flowgraphs_blocks_hold_their_calls_and_their_waits,
        debian::a_flowgraphs_filter_has_a_call_for_each_sample,
        debian::a_flowgraph_that_ctrl_c_stops_has_no_open_call,
        debian::octaves_transforms_and_products_are_counted,
        debian::aubio_and_jt9_make_the_calls_that_ltrace_counts,
        debian::sox_and_numpy_have_transforms_that_cannot_be_wrapped,
        debian::mpirun_works_outside_and_inside,
    ];
    let ignored = with_other_tools.map(|trial| trial.with_ignored_flag(true));
    let trials = Vec::from_iter(with_rust_alone.into_iter().chain(ignored));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

#[cfg(not(has_wrappers))]
fn main() {
    fn it_says_that_it_needs_linux() {
        let mut sigprof = std::process::Command::new(env!("CARGO_BIN_EXE_sigprof"));
        let output = sigprof.args(["run", "--", "true"]).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("needs Linux"));
    }

    libtest_mimic::run(
        &Arguments::from_args(),
        trials![it_says_that_it_needs_linux].into(),
    )
    .exit()
}
