cilgpu_sources(sources *.cs)

foreach(host IN LISTS CILGPU_HOSTS)
    cilgpu_add_program(bench-${host} HOST ${host} FOLDER ${host} PROGRAM Bench SOURCES ${sources})
endforeach()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_subdirectory(native)
    add_dependencies(test_runtime baselines)
    foreach(host IN LISTS CILGPU_HOSTS)
        add_dependencies(bench-${host} baselines)
        cilgpu_link_into("${CMAKE_CURRENT_BINARY_DIR}/${host}" "${CMAKE_CURRENT_BINARY_DIR}/native/lib/libbaselines.so")
    endforeach()
endif()
