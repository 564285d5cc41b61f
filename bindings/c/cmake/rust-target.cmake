# Sets SIGPROF_RUST_TARGET to Rust's name for what a cross-compiler builds for, unless it is set.

set(SIGPROF_RUST_TARGET "" CACHE STRING "Rust's name for the target, if it is not this machine")
if(SIGPROF_RUST_TARGET OR NOT CMAKE_CROSSCOMPILING)
    return()
endif()

set(triple "${CMAKE_C_COMPILER_TARGET}")
if(NOT triple)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -dumpmachine
        OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# For 32-bit Arm the compiler's name does not tell the processor's version.
if(NOT triple MATCHES "^(aarch64|x86_64|i686|powerpc64le|riscv64)-(.*-)?linux(-(gnu|musl))?$")
    message(FATAL_ERROR "Set SIGPROF_RUST_TARGET to Rust's name for the target \"${triple}\", such "
        "as armv7-unknown-linux-gnueabihf (`rustc --print target-list` has them all)")
endif()
set(c_library gnu)
if(CMAKE_MATCH_4)
    set(c_library "${CMAKE_MATCH_4}")
endif()
string(REPLACE riscv64 riscv64gc processor "${CMAKE_MATCH_1}")
set(SIGPROF_RUST_TARGET "${processor}-unknown-linux-${c_library}")
