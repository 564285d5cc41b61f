//! What this binary does when it is the program under test.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::io::{self, BufRead, IsTerminal};
use std::{mem, ptr};

use sigprof_core::{Config, scope};

pub const ROLE: &str = "SIGPROF_TEST_ROLE";

pub const FRAMES: u64 = 10;

pub fn play(role: &str) {
    match role {
        "no session" => frames(|| ()),
        "session from the environment" => in_session(Config::from_env().unwrap()),
        "session with its own output" => in_session(Config::new().output("own.txt")),
        "session with no output" => in_session(Config::new()),
        "fftw" => transform(),
        "wait for input" => {
            frames(|| ());
            println!(
                "terminal: {}",
                io::stdin().is_terminal() && io::stdout().is_terminal()
            );
            io::stdin()
                .lock()
                .lines()
                .for_each(|line| println!("read {}", line.unwrap()));
        }
        "list signals" => list_signals(),
        _ => panic!("no such role: {role}"),
    }
}

fn frames(mut work: impl FnMut()) {
    for _ in 0..FRAMES {
        scope!("frame");
        work();
    }
}

fn in_session(config: Config) {
    let session = config.start().unwrap();
    frames(|| ());
    println!("{}", session.finish().unwrap().rows().len());
    scope!("afterwards");
}

fn transform() {
    type Plan = extern "C" fn(c_int, *mut f32, *mut f32, c_int, c_uint) -> *mut c_void;
    let _session = Config::from_env().unwrap().start().unwrap();
    let samples = &mut [0.0; 32];
    // SAFETY: these are the functions' types.
    let (plan, execute) = unsafe {
        let fftw = libc::dlopen(c"libfftw3f.so.3".as_ptr(), libc::RTLD_NOW);
        let function = |name: &CStr| libc::dlsym(fftw, name.as_ptr());
        (
            mem::transmute::<*mut c_void, Plan>(function(c"fftwf_plan_dft_1d")),
            mem::transmute::<*mut c_void, extern "C" fn(*mut c_void)>(function(c"fftwf_execute")),
        )
    };
    let plan = plan(16, samples.as_mut_ptr(), samples.as_mut_ptr(), -1, 64);
    frames(|| execute(plan));
}

/// Prints the number of each real-time signal. Those are queued, so none hides a second one.
fn list_signals() {
    // SAFETY: a set is valid when zeroed.
    unsafe {
        let mut signals = mem::zeroed();
        (0..3).for_each(|nth| _ = libc::sigaddset(&raw mut signals, libc::SIGRTMIN() + nth));
        libc::pthread_sigmask(libc::SIG_BLOCK, &raw const signals, ptr::null_mut());
        println!("ready");
        loop {
            let nth = libc::sigwaitinfo(&raw const signals, ptr::null_mut()) - libc::SIGRTMIN();
            println!("{nth}");
            if nth == 2 {
                return;
            }
        }
    }
}
