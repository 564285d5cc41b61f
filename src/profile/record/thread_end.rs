//! Gives a thread's recorders back when it ends.

use super::thread;

thread_local!(static CLEAN_UP: CleanUp = const { CleanUp });

struct CleanUp;

impl Drop for CleanUp {
    fn drop(&mut self) {
        thread::return_recorders();
    }
}

/// Makes sure that it happens for the calling thread.
pub fn watch() {
    if CLEAN_UP.try_with(|_| ()).is_err() {
        watch_again();
    }
}

/// For a scope in the destructor of another thread-local value, which ran after ours. The
/// destructor of a POSIX key comes later still.
#[cfg(unix)]
#[allow(unsafe_code)]
fn watch_again() {
    use std::sync::LazyLock;

    extern "C" fn clean_up(_: *mut libc::c_void) {
        thread::return_recorders();
    }

    static KEY: LazyLock<Option<libc::pthread_key_t>> = LazyLock::new(|| {
        let mut key = 0;
        // SAFETY: it only fills in the key and stores the function, which lives for ever.
        (unsafe { libc::pthread_key_create(&raw mut key, Some(clean_up)) } == 0).then_some(key)
    });
    if let Some(key) = *KEY {
        // SAFETY: the key exists. Its value need only differ from null, and is never read.
        unsafe { libc::pthread_setspecific(key, std::ptr::dangling()) };
    }
}

#[cfg(not(unix))]
fn watch_again() {}
