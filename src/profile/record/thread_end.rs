//! Gives a thread's recorders back when it ends.

/// Makes sure that it happens for the calling thread.
///
/// The destructor of a POSIX key comes after those of Rust's and C++'s thread-local values, which
/// may have scopes. Unlike them it is not run by `exit`, which a signal's handler may have called,
/// and setting it needs no lock of the dynamic loader's.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn watch() {
    use std::ffi::c_void;
    use std::ptr::without_provenance;
    use std::sync::LazyLock;

    /// The key's value counts the rounds of destructors, and other keys have theirs in the first.
    const FIRST_ROUND: usize = 1;

    static KEY: LazyLock<Option<libc::pthread_key_t>> = LazyLock::new(|| {
        let mut key = 0;
        // SAFETY: it only fills in the key and stores the function, which lives for ever.
        (unsafe { libc::pthread_key_create(&raw mut key, Some(at_end)) } == 0).then_some(key)
    });

    fn wait_for(round: usize) {
        // SAFETY: the key exists, and its value is only ever taken as a number.
        KEY.map(|key| unsafe { libc::pthread_setspecific(key, without_provenance(round)) });
    }

    extern "C" fn at_end(round: *mut c_void) {
        match round.addr() {
            FIRST_ROUND => wait_for(FIRST_ROUND + 1),
            _ => super::thread::return_recorders(),
        }
    }

    wait_for(FIRST_ROUND);
}

#[cfg(not(unix))]
pub fn watch() {
    struct AtEnd;

    impl Drop for AtEnd {
        fn drop(&mut self) {
            super::thread::return_recorders();
        }
    }

    thread_local!(static AT_END: AtEnd = const { AtEnd });
    let _ = AT_END.try_with(|_| ());
}
