cmake_minimum_required(VERSION 3.16)
project(sigprof_benchmark LANGUAGES C CXX)

add_subdirectory(.. sigprof)
foreach(linkage static shared)
    add_executable(${linkage} scope.cpp)
    target_link_libraries(${linkage} PRIVATE sigprof::${linkage})
endforeach()
