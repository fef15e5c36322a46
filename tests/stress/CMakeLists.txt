# The conformance tests' runner and helpers, with tests of its own.
cilgpu_sources(sources *.cs)
foreach(name Background Check Host Inputs Oracle Program Smoke Snapshot)
    list(APPEND sources "${PROJECT_SOURCE_DIR}/tests/conformance/${name}.cs")
endforeach()
# Recompiling hot methods takes megabytes of native memory, which would look like a leak.
foreach(host IN LISTS CILGPU_HOSTS)
    cilgpu_add_program(stress-${host} HOST ${host} FOLDER ${host} PROGRAM Stress UNTIERED
        SOURCES ${sources} OPTIONS -define:STRESS)
endforeach()

add_executable(races EXCLUDE_FROM_ALL races.c ../unit/runtime/cuda_rules.c)
set_target_properties(races PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(races PRIVATE cilgpu_runtime ptxsim)
