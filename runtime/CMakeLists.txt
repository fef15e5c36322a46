cilgpu_add_library(cilgpu_runtime)
target_link_libraries(cilgpu_runtime PUBLIC cilgpu_codegen PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# The build id keys the disk cache, and worker threads outlive a dlclose.
if(WIN32)
    target_link_options(cilgpu_runtime INTERFACE LINKER:--build-id)
else()
    target_link_libraries(cilgpu_runtime PRIVATE libxxhash.a)
    target_link_options(cilgpu_runtime INTERFACE LINKER:--build-id=sha1 LINKER:-z,nodelete)
endif()
# This check reads a mark before each function that it calls, and a compiled kernel has none.
target_compile_options(cilgpu_runtime PRIVATE -fno-sanitize=function)
