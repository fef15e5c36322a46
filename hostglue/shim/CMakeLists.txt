cilgpu_sources(sources *.cs)
configure_file(BuildInfo.cs.in BuildInfo.cs)

foreach(host IN LISTS CILGPU_HOSTS)
    cmake_path(REPLACE_EXTENSION CILGPU_SHIM_${host} xml OUTPUT_VARIABLE documentation)
    cilgpu_add_assembly(shim-${host} HOST ${host} OUTPUT "${CILGPU_SHIM_${host}}"
        SOURCES ${sources} "${CMAKE_CURRENT_BINARY_DIR}/BuildInfo.cs"
        OPTIONS -target:library -langversion:latest "-doc:${documentation}")
endforeach()

if(dotnet IN_LIST CILGPU_HOSTS)
    cmake_path(GET CILGPU_SHIM_dotnet PARENT_PATH folder)
    cilgpu_link_into("${folder}" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcilgpu.so")
endif()
