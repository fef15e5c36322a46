# The conformance tests' runner and helpers, with tests of its own.
cilgpu_sources(sources *.cs)
foreach(name Background Check Inputs Oracle Program Smoke Snapshot)
    list(APPEND sources "${PROJECT_SOURCE_DIR}/tests/conformance/${name}.cs")
endforeach()
foreach(host IN LISTS CILGPU_HOSTS)
    cilgpu_add_program(stress-${host} HOST ${host} FOLDER ${host} PROGRAM Stress SOURCES ${sources}
        OPTIONS -define:STRESS)
endforeach()
