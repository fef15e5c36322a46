cilgpu_sources(sources *.cs)
if(NOT sources)
    return()
endif()

foreach(host IN LISTS CILGPU_HOSTS)
    cilgpu_add_program(random-${host} HOST ${host} FOLDER ${host} PROGRAM Random SOURCES ${sources})
endforeach()
