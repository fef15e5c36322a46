# Each compiler and setting emits different IL for the same source, so all four are tested.
cilgpu_sources(sources *.cs)

function(add_type_tests template kind)
    foreach(type IN LISTS ARGN)
        configure_file(${template} ${type}Tests.cs @ONLY)
        list(APPEND sources "${CMAKE_CURRENT_BINARY_DIR}/${type}Tests.cs")
    endforeach()
    set(sources "${sources}" PARENT_SCOPE)
endfunction()
add_type_tests(IntegerTests.cs.in SIGNED Int32 Int64)
add_type_tests(IntegerTests.cs.in UNSIGNED UInt32 UInt64)
add_type_tests(FloatTests.cs.in FLOATING Single Double)

set(guides api.md algorithms.md advanced.md keeping-data.md grouped-kernels.md)
list(TRANSFORM guides PREPEND "${PROJECT_SOURCE_DIR}/docs/")
add_custom_command(OUTPUT GuideTests.cs DEPENDS guide.awk ${guides} VERBATIM
    COMMAND awk -v output=GuideTests.cs -f "${CMAKE_CURRENT_SOURCE_DIR}/guide.awk" ${guides})
list(APPEND sources "${CMAKE_CURRENT_BINARY_DIR}/GuideTests.cs")

add_executable(shared_types shared_types.c)
target_include_directories(shared_types SYSTEM PRIVATE $<TARGET_PROPERTY:cilgpu_hostglue,INCLUDE_DIRECTORIES>)
set_target_properties(shared_types PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_command(OUTPUT SharedTypes.cs DEPENDS shared_types VERBATIM COMMAND shared_types > SharedTypes.cs)
list(APPEND sources "${CMAKE_CURRENT_BINARY_DIR}/SharedTypes.cs")

foreach(host IN LISTS CILGPU_HOSTS)
    set(program HOST ${host} PROGRAM Conformance SOURCES ${sources})
    set(compiler ${CILGPU_COMPILER_NAME_${host}})
    cilgpu_add_program(conformance-${compiler}-debug FOLDER ${compiler}-debug DEBUG ${program})
    # The tests of Hot Reload make their edits with Roslyn.
    cilgpu_add_program(conformance-${compiler}-release FOLDER ${compiler}-release ${program}
        REFERENCES ${CILGPU_ROSLYN_${host}})
endforeach()
if(net8 IN_LIST CILGPU_SHIM_HOSTS)
    cilgpu_add_program(conformance-net8 FOLDER net8 HOST net8 PROGRAM Conformance SOURCES ${sources}
        REFERENCES ${CILGPU_ROSLYN_net8})
endif()
