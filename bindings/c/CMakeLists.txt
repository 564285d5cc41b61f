# Builds the library with Cargo, and gives it the targets of cmake/sigprof-targets.cmake.
cmake_minimum_required(VERSION 3.16)
project(sigprof VERSION 0.1.0 DESCRIPTION "A profiler for signal-processing code" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_program(SIGPROF_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" DOC "Rust's build tool")
if(NOT SIGPROF_CARGO)
    message(FATAL_ERROR "sigprof is built with Rust, but cargo was not found (see https://rustup.rs)")
endif()
set(SIGPROF_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")

include(cmake/rust-target.cmake)
set(for_target "")
if(SIGPROF_RUST_TARGET)
    set(for_target --target "${SIGPROF_RUST_TARGET}" -- "-Clinker=${CMAKE_C_COMPILER}")
    if(CMAKE_SYSROOT)
        list(APPEND for_target "-Clink-arg=--sysroot=${CMAKE_SYSROOT}")
    endif()
    if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES Clang)
        list(APPEND for_target "-Clink-arg=--target=${CMAKE_C_COMPILER_TARGET}")
    endif()
endif()

set(sigprof_include_dir "${PROJECT_SOURCE_DIR}/include")
get_filename_component(sigprof_library_dir
    "${SIGPROF_CARGO_TARGET_DIR}/${SIGPROF_RUST_TARGET}/release" ABSOLUTE)
include(cmake/sigprof-targets.cmake)

# Always optimised, so that a scope costs the same in a debug build of the program.
add_custom_target(sigprof_cargo ALL
    COMMAND "${SIGPROF_CARGO}" rustc --lib --release --target-dir "${SIGPROF_CARGO_TARGET_DIR}"
        ${for_target}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    BYPRODUCTS "${sigprof_static_file}" "${sigprof_shared_file}"
    VERBATIM)
add_dependencies(sigprof::static sigprof_cargo)
add_dependencies(sigprof::shared sigprof_cargo)

# Installed files find each other by relative paths, so the prefix can be chosen late, or moved.
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/sigprof")
file(RELATIVE_PATH include_from_lib
    "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM sigprof_system_libraries PREPEND -l OUTPUT_VARIABLE system_flags)
list(JOIN system_flags " " system_flags)
configure_file(cmake/sigprof.pc.in sigprof.pc @ONLY)
configure_file(cmake/sigprof-config.cmake.in package/sigprof-config.cmake @ONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/sigprof-config-version.cmake"
    COMPATIBILITY AnyNewerVersion)

install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${sigprof_static_file}" "${sigprof_shared_file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES "${PROJECT_BINARY_DIR}/sigprof.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
install(FILES cmake/sigprof-targets.cmake DESTINATION "${package_dir}")
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/sigprof")
