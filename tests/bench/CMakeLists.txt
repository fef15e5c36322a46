cilgpu_sources(sources *.cs)

foreach(host IN LISTS CILGPU_HOSTS)
    cilgpu_add_program(bench-${host} HOST ${host} FOLDER ${host} PROGRAM Bench SOURCES ${sources})
endforeach()
