find_program(CILGPU_LLVM_CONFIG llvm-config-22 REQUIRED)
find_file(CILGPU_LIBCLC_BITCODE nvptx64--.bc PATHS /usr/lib/clc REQUIRED)

function(llvm_config variable)
    execute_process(COMMAND "${CILGPU_LLVM_CONFIG}" ${ARGN}
        OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(output UNIX_COMMAND "${output}")
    set(${variable} "${output}" PARENT_SCOPE)
endfunction()

# Static, so that it can be hidden: an OpenCL driver may bring another LLVM into the process.
llvm_config(llvm_libraries --link-static --libfiles native nvptx orcjit bitreader linker passes)
llvm_config(llvm_headers --includedir)

cilgpu_add_library(cilgpu_codegen)
target_include_directories(cilgpu_codegen SYSTEM PUBLIC "${llvm_headers}")
target_compile_definitions(cilgpu_codegen PRIVATE CILGPU_LIBCLC_BITCODE="${CILGPU_LIBCLC_BITCODE}")
target_link_libraries(cilgpu_codegen
    PUBLIC cilgpu_ir
    PRIVATE ${llvm_libraries} stdc++ z zstd Threads::Threads ${CMAKE_DL_LIBS})
