cmake_minimum_required(VERSION 3.16)
project(pulse_compression LANGUAGES C CXX)

add_subdirectory(.. sigprof)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3f)

add_executable(pulse_compression pulse_compression.cpp)
target_link_libraries(pulse_compression PRIVATE sigprof::sigprof OpenMP::OpenMP_CXX PkgConfig::fftw)
