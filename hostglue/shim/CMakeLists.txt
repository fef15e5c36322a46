cilgpu_sources(sources *.cs)
configure_file(BuildInfo.cs.in BuildInfo.cs)

foreach(host IN LISTS CILGPU_SHIM_HOSTS)
    cmake_path(REPLACE_EXTENSION CILGPU_SHIM_${host} xml OUTPUT_VARIABLE documentation)
    cilgpu_add_assembly(shim-${host} HOST ${host} OUTPUT "${CILGPU_SHIM_${host}}"
        SOURCES ${sources} "${CMAKE_CURRENT_BINARY_DIR}/BuildInfo.cs"
        OPTIONS -target:library -langversion:latest "-doc:${documentation}")
    if(NOT host STREQUAL mono)
        cmake_path(GET CILGPU_SHIM_${host} PARENT_PATH folder)
        cilgpu_link_into("${folder}" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcilgpu.so")
    endif()
endforeach()
