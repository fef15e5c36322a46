cilgpu_sources(sources *.cs)
list(APPEND sources "${PROJECT_SOURCE_DIR}/samples/demo/Image.cs")
foreach(host IN LISTS CILGPU_HOSTS)
    cilgpu_add_program(sample-programs-${host} UNTIERED
        HOST ${host} FOLDER ${host} PROGRAM programs SOURCES ${sources})
endforeach()
