//! Keeps `dlclose` from unloading the recorder, whose threads and handlers outlive a session.

#[cfg(not(all(unix, not(target_feature = "crt-static"), not(miri))))]
pub fn keep_loaded() {}

#[cfg(all(unix, not(target_feature = "crt-static"), not(miri)))]
#[allow(unsafe_code)]
pub fn keep_loaded() {
    use std::sync::atomic::{AtomicBool, Ordering};

    // No lock of ours may be held here: a constructor that has the loader's could be waiting for it.
    static IS_KEPT: AtomicBool = AtomicBool::new(false);
    if IS_KEPT.swap(true, Ordering::Relaxed) {
        return;
    }
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    // SAFETY: `Dl_info` is valid when zeroed, and the name in it lasts as long as this code.
    unsafe {
        let mut object: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(keep_loaded as *const _, &raw mut object) != 0
            && libc::dlopen(object.dli_fname, flags).is_null()
        {
            // This code is in the program itself, which should not find our error.
            libc::dlerror();
        }
    }
}
