//! Tests of the `fmt-profile` program, as a user runs it.

mod adding_up;
mod chrome;
mod command_line;
mod comparing;
mod excerpts;
mod folded;
mod formats;
mod gate;
mod gauges;
mod handovers;
#[cfg(feature = "nested-event-names")]
mod incidents;
mod irregular;
mod joined;
mod library;
mod machine;
mod merging;
mod pictures;
mod random_program;
mod real_files;
mod real_time;
mod recorder;
mod round_trip;
mod samples;
#[cfg(feature = "nested-event-names")]
mod script;
mod selection;
#[cfg(target_os = "linux")]
mod stalls;
mod support;
mod text;
mod viewers;
mod views;
mod vsipl;
#[cfg(feature = "nested-event-names")]
mod waits;
#[cfg(target_os = "linux")]
mod watch;
mod xray;
