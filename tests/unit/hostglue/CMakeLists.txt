link_wrapped(hostglue BELOW runtime codegen cil ir)

cilgpu_add_assembly(test_hostglue_assembly HOST mono OUTPUT "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/Embedded.dll"
    SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/Embedded.cs" OPTIONS -target:library)
add_dependencies(test_hostglue test_hostglue_assembly)
add_dependencies(test_hostglue ptxsim)
