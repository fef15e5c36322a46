pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

foreach(folder ir cil codegen runtime hostglue)
    cilgpu_sources(sources ${folder}/*.c)
    list(FILTER sources EXCLUDE REGEX "/runtime/double/[^/]*$")
    add_executable(test_${folder} ${sources})
    string(REPLACE cilgpu_hostglue wrapped_engine library cilgpu_${folder})
    target_link_libraries(test_${folder} PRIVATE ${library} PkgConfig::CRITERION)
    # Criterion looks its tests up by section, so nothing refers to them.
    target_link_options(test_${folder} PRIVATE LINKER:--no-gc-sections LINKER:-O0)
endforeach()

target_compile_options(test_codegen PRIVATE -fno-sanitize=function) # as in runtime/
add_subdirectory(runtime)
add_subdirectory(hostglue)
