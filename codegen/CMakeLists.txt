find_program(CILGPU_LLVM_CONFIG llvm-config-22 REQUIRED)
find_program(CILGPU_LLVM_OPT opt-22 REQUIRED)
find_file(CILGPU_LIBCLC nvptx64--.bc PATHS /usr/lib/clc REQUIRED)

function(llvm_config variable)
    execute_process(COMMAND "${CILGPU_LLVM_CONFIG}" ${ARGN}
        OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(output UNIX_COMMAND "${output}")
    set(${variable} "${output}" PARENT_SCOPE)
endfunction()

# Static, so that it can be hidden: an OpenCL driver may bring another LLVM into the process.
file(READ llvm/components.txt components)
separate_arguments(components UNIX_COMMAND "${components}")
if(CMAKE_CROSSCOMPILING)
    # CILGPU_LLVM_FOLDER holds the other system's libraries. Debian's have Polly built in.
    llvm_config(llvm_libraries --link-static --libnames ${CILGPU_LLVM_TARGET} ${components})
    list(FILTER llvm_libraries EXCLUDE REGEX Polly)
    list(TRANSFORM llvm_libraries PREPEND "${CILGPU_LLVM_FOLDER}/")
else()
    llvm_config(llvm_libraries --link-static --libfiles native ${components})
endif()
llvm_config(llvm_headers --includedir)

# libclc has ten thousand functions, and even skipping over them takes longer than a compilation.
# Keep the scalar forms of fmod and of the inexact ones in IR_MATHS. A test compiles them all.
set(maths fmod cbrt exp log log2 log10 pow sin cos tan asin acos atan atan2
    sinh cosh tanh asinh acosh atanh)
list(TRANSFORM maths REPLACE ".+" "_Z?\\0[fd],_Z?\\0[fd][fd]")
list(JOIN maths "," maths)
set(bitcode "${CMAKE_CURRENT_BINARY_DIR}/libclc.bc")
add_custom_command(OUTPUT "${bitcode}"
    COMMAND "${CILGPU_LLVM_OPT}" -passes=internalize,globaldce
        "-internalize-public-api-list=${maths}" "${CILGPU_LIBCLC}" -o "${bitcode}"
    DEPENDS "${CILGPU_LIBCLC}" VERBATIM)
set_source_files_properties(ptx/libclc.c PROPERTIES OBJECT_DEPENDS "${bitcode}")

cilgpu_add_library(cilgpu_codegen)
target_include_directories(cilgpu_codegen SYSTEM PUBLIC "${llvm_headers}")
target_compile_definitions(cilgpu_codegen PRIVATE CILGPU_LIBCLC_BITCODE="${bitcode}")
target_link_libraries(cilgpu_codegen
    PUBLIC cilgpu_ir
    PRIVATE ${llvm_libraries} stdc++ Threads::Threads ${CMAKE_DL_LIBS})
if(NOT WIN32)
    target_link_libraries(cilgpu_codegen PRIVATE z zstd)
endif()
