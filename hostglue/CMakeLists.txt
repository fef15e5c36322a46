# Only Mono's headers are used: its functions are looked up at run time, so .NET needs no Mono.
pkg_check_modules(MONO REQUIRED mono-2)

cilgpu_sources(sources *.c)
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/cli/main.c")

add_library(cilgpu_hostglue OBJECT ${sources})
target_include_directories(cilgpu_hostglue PUBLIC include)
target_include_directories(cilgpu_hostglue SYSTEM PUBLIC ${MONO_INCLUDE_DIRS})
target_link_libraries(cilgpu_hostglue PUBLIC cilgpu_runtime cilgpu_cil ${CILGPU_ZLIB}) # for embedded symbols

add_library(cilgpu SHARED)
target_link_libraries(cilgpu PRIVATE cilgpu_hostglue)
target_include_directories(cilgpu INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_options(cilgpu PRIVATE LINKER:--wrap=__cxa_atexit) # see static_destructors.h
if(WIN32)
    cilgpu_finish_dll()
else()
    set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    target_link_options(cilgpu PRIVATE LINKER:--no-undefined "-Wl,--version-script=${exports}")
    set_target_properties(cilgpu PROPERTIES LINK_DEPENDS "${exports}")
endif()

add_subdirectory(cli)
if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(shim)
    add_subdirectory(packaging)
endif()
