# The targets, for add_subdirectory and find_package alike. The file that includes this one sets
# sigprof_include_dir and sigprof_library_dir.
#
#   sigprof::static, sigprof::shared
#   sigprof::sigprof    the static one, or the shared one if BUILD_SHARED_LIBS is on

set(sigprof_static_file "${sigprof_library_dir}/libsigprof.a")
set(sigprof_shared_file "${sigprof_library_dir}/libsigprof${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(sigprof_system_libraries pthread ${CMAKE_DL_LIBS} m)

if(TARGET sigprof::sigprof)
    return()
endif()

add_library(sigprof::static STATIC IMPORTED GLOBAL)
set_target_properties(sigprof::static PROPERTIES
    IMPORTED_LOCATION "${sigprof_static_file}"
    INTERFACE_INCLUDE_DIRECTORIES "${sigprof_include_dir}"
    INTERFACE_LINK_LIBRARIES "${sigprof_system_libraries}")

add_library(sigprof::shared SHARED IMPORTED GLOBAL)
set_target_properties(sigprof::shared PROPERTIES
    IMPORTED_LOCATION "${sigprof_shared_file}"
    IMPORTED_SONAME "libsigprof${CMAKE_SHARED_LIBRARY_SUFFIX}"
    INTERFACE_INCLUDE_DIRECTORIES "${sigprof_include_dir}")

add_library(sigprof::sigprof INTERFACE IMPORTED GLOBAL)
if(BUILD_SHARED_LIBS)
    target_link_libraries(sigprof::sigprof INTERFACE sigprof::shared)
else()
    target_link_libraries(sigprof::sigprof INTERFACE sigprof::static)
endif()
