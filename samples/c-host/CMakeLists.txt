pkg_check_modules(MONO_EMBEDDING REQUIRED IMPORTED_TARGET mono-2)

cilgpu_add_assembly(sample-c-host-kernels HOST mono OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/Kernels.dll"
    SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/Kernels.cs" OPTIONS -target:library)

add_executable(sample-c-host host.c)
target_link_libraries(sample-c-host PRIVATE cilgpu PkgConfig::MONO_EMBEDDING)
add_dependencies(sample-c-host sample-c-host-kernels)
set_target_properties(sample-c-host PROPERTIES
    OUTPUT_NAME host RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
