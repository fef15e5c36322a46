pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

foreach(folder ir cil codegen runtime hostglue ptxsim)
    cilgpu_sources(sources ${folder}/*.c)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE PkgConfig::CRITERION)
    # Criterion looks its tests up by section, so nothing refers to them.
    target_link_options(test_${folder} PRIVATE LINKER:--no-gc-sections LINKER:-O0)
endforeach()

foreach(folder ir cil codegen)
    target_link_libraries(test_${folder} PRIVATE cilgpu_${folder})
endforeach()
target_link_libraries(test_codegen PRIVATE ptxsim)

# Links the tests of FOLDER with its code and that of the folders BELOW it, whose calls to the
# allocator then go to failing_allocator.c. WRAP names other functions that the tests replace.
function(link_wrapped folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "BELOW;WRAP")
    set(library cilgpu_${folder})
    list(TRANSFORM arg_BELOW PREPEND cilgpu_)
    list(TRANSFORM arg_BELOW REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
    list(APPEND arg_WRAP malloc calloc realloc aligned_alloc posix_memalign pthread_create)
    list(TRANSFORM arg_WRAP PREPEND --wrap=)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/wrapped.o")
    add_custom_command(OUTPUT "${object}"
        COMMAND ld.lld-22 --relocatable -o "${object}" ${arg_WRAP}
            $<TARGET_OBJECTS:${library}> --whole-archive ${archives}
        DEPENDS ${library} $<TARGET_OBJECTS:${library}> ${arg_BELOW}
        COMMAND_EXPAND_LISTS VERBATIM)
    add_library(wrapped_${folder} STATIC "${object}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/failing_allocator.c")
    # The originals come later in the link, so they give only what they depend on.
    target_link_libraries(wrapped_${folder} INTERFACE ${library})
    target_link_libraries(test_${folder} PRIVATE wrapped_${folder})
endfunction()

foreach(program test_codegen test_runtime) # they call compiled kernels, as runtime/ does
    target_compile_options(${program} PRIVATE -fno-sanitize=function)
endforeach()
add_subdirectory(runtime)
add_subdirectory(hostglue)
add_subdirectory(ptxsim)
