//! Keeps the C library that is linked in from calling `clone3`.
//!
//! glibc starts threads and programs with it from 2.34 on, and falls back on `clone` only after
//! ENOSYS. Docker before 20.10.10 answers EPERM. The images for such hosts have an older glibc, but
//! the launcher has that of the machine which compiled it.

use std::ffi::c_int;

const ENOSYS: c_int = 38;

unsafe extern "C" {
    fn __errno_location() -> *mut c_int;
}

/// The linker takes this in place of the function in libc.a.
#[unsafe(no_mangle)]
extern "C" fn __clone3() -> c_int {
    // SAFETY: the C library gives each thread a valid place for errno.
    unsafe { *__errno_location() = ENOSYS };
    -1
}
