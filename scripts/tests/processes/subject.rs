//! The program under test: a few pulses in a frame, and then one of several endings.

use std::time::Duration;

use sigprof_core::{Config, scope};

/// The variable that makes this binary the subject, and says how it ends.
pub const ENDING: &str = "SUBJECT_ENDING";

pub const PULSES: u64 = 3;
pub const EXIT_STATUS: i32 = 7;

/// In an MPICH job, this rank is much slower than the rest.
pub const SLOW_RANK: u64 = 2;

pub fn run(ending: &str) -> Result<(), sigprof_core::Error> {
    let _session = Config::from_env()?.start()?;
    println!("working");
    scope!("frame");
    for _ in 0..PULSES {
        scope!("pulse", ops = 10);
    }
    if std::env::var("PMI_RANK").or_else(|_| std::env::var("PMI_ID")) == Ok(SLOW_RANK.to_string()) {
        scope!("straggle");
        std::thread::sleep(Duration::from_millis(5));
    }
    match ending {
        "exit" => std::process::exit(EXIT_STATUS),
        "panic" => panic!("the antenna fell off"),
        "hang" => loop {
            std::thread::park();
        },
        _ => Ok(()),
    }
}
