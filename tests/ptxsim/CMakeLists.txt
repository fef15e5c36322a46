# A stand-in for the NVIDIA driver. It lies where only the tests look.
cilgpu_sources(sources *.c)
set(borrowed ir/support/arena.c ir/support/arena_map.c ir/support/diag.c)
list(TRANSFORM borrowed PREPEND "${PROJECT_SOURCE_DIR}/")
add_library(ptxsim SHARED ${sources} ${borrowed})
set_target_properties(ptxsim PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(ptxsim PRIVATE -O2 -fno-math-errno -fno-stack-protector)
# Its callers declare the API with types of their own, as they do for the real driver.
target_compile_options(ptxsim PRIVATE -fno-sanitize=function)
target_link_libraries(ptxsim PRIVATE m Threads::Threads)
# A program that links with it gets it, even where LD_LIBRARY_PATH has a real driver.
target_link_options(ptxsim INTERFACE LINKER:--disable-new-dtags)

# Kernels run under the driver's one lock, so ThreadSanitizer would only slow them.
cilgpu_sources(machine machine/*.c)
set_source_files_properties(${machine} PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
