# The assemblies that the command is tried on. Only Runs.exe is ever run.
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(symbols_dotnet -debug:embedded)
add_custom_target(cli-fixtures)

function(add_fixture host name source)
    cilgpu_add_assembly(cli-${host}-${name} HOST ${host} SOURCES "${here}/${source}.cs"
        OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${host}/${name}.dll"
        REFERENCES "${CILGPU_SHIM_${host}}" OPTIONS -target:library ${ARGN})
    add_dependencies(cli-${host}-${name} shim-${host})
    add_dependencies(cli-fixtures cli-${host}-${name})
endfunction()

foreach(host IN LISTS CILGPU_HOSTS)
    add_fixture(${host} Release Kernels)
    add_fixture(${host} Debug Kernels ${symbols_${host}} DEBUG)
    add_fixture(${host} Loops Loops DEBUG)
    add_fixture(${host} Groups Groups DEBUG)
    add_fixture(${host} Indirect Indirect DEBUG)
    add_fixture(${host} Library Library)
    add_fixture(${host} Frames Frames)
    add_fixture(${host} Mixed Mixed DEBUG REFERENCES "${CMAKE_CURRENT_BINARY_DIR}/${host}/Library.dll")
    add_dependencies(cli-${host}-Mixed cli-${host}-Library)
    cilgpu_add_program(cli-${host}-Runs HOST ${host} FOLDER runs-${host} PROGRAM Runs SOURCES "${here}/Runs.cs")
    add_dependencies(cli-fixtures cli-${host}-Runs ptxsim)
endforeach()
