cilgpu_add_library(cilgpu_runtime)
target_link_libraries(cilgpu_runtime
    PUBLIC cilgpu_codegen
    PRIVATE libxxhash.a Threads::Threads ${CMAKE_DL_LIBS})
