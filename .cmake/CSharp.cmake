# Builds C# for both hosts: with mcs for Mono and, where there is an SDK, with Roslyn for .NET.
# The compilers are called directly, which takes a fraction of MSBuild's time.

set(CILGPU_DOTNET_VERSION 10.0)
set(CILGPU_FRAMEWORK net${CILGPU_DOTNET_VERSION})
set(CILGPU_HOSTS mono)
set(CILGPU_COMPILER_NAME_mono mcs)
set(CILGPU_COMPILER_NAME_dotnet roslyn)
set(CILGPU_SHIM_mono "${PROJECT_BINARY_DIR}/lib/ParallelGpu.dll")
set(CILGPU_SHIM_dotnet "${PROJECT_BINARY_DIR}/lib/${CILGPU_FRAMEWORK}/ParallelGpu.dll")
set(CILGPU_SHIM_net8 "${PROJECT_BINARY_DIR}/lib/net8.0/ParallelGpu.dll")

find_program(CILGPU_MCS mcs REQUIRED)
set(CILGPU_COMPILER_mono "${CILGPU_MCS}" -r:System.Numerics -r:System.Numerics.Vectors -r:System.Drawing)

set(cache "$ENV{HOME}/.cache/cilgpu")
if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
    set(cache "$ENV{XDG_CACHE_HOME}/cilgpu")
endif()
find_program(CILGPU_DOTNET dotnet DOC "The dotnet command of a .NET ${CILGPU_DOTNET_VERSION} SDK"
    HINTS "${cache}/dotnet/lib/dotnet")
if(CILGPU_DOTNET)
    file(REAL_PATH "${CILGPU_DOTNET}" dotnet_root)
    cmake_path(GET dotnet_root PARENT_PATH dotnet_root)
    file(GLOB compilers "${dotnet_root}/sdk/${CILGPU_DOTNET_VERSION}.*/Roslyn/bincore/csc.dll")
    list(POP_BACK compilers compiler)
endif()

# Sets CILGPU_COMPILER_HOST to compile for .NET VERSION, if an SDK has its reference assemblies.
# CILGPU_ROSLYN_HOST is that version's Roslyn, as libraries.
function(cilgpu_find_framework host version)
    set(pack "packs/Microsoft.NETCore.App.Ref/*/ref/net${version}")
    file(GLOB packs CONFIGURE_DEPENDS "${cache}/dotnet-8/lib/dotnet/${pack}" "${dotnet_root}/${pack}")
    if(NOT compiler OR NOT packs)
        return()
    endif()
    list(POP_BACK packs pack)
    file(GLOB references "${pack}/*.dll")
    list(TRANSFORM references REPLACE ".+" "-r:\"\\0\"\n")
    list(JOIN references "" references)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/net${version}.rsp" CONTENT "${references}" @ONLY)
    file(GLOB roslyns "${pack}/../../../../../sdk/${version}.*/Roslyn/bincore")
    list(POP_BACK roslyns roslyn)
    cmake_path(NORMAL_PATH roslyn)
    set(CILGPU_ROSLYN_${host} "${roslyn}/Microsoft.CodeAnalysis.dll" "${roslyn}/Microsoft.CodeAnalysis.CSharp.dll" PARENT_SCOPE)
    set(CILGPU_VERSION_${host} ${version} PARENT_SCOPE)
    set(CILGPU_COMPILER_${host}
        "${CMAKE_COMMAND}" -E env DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_TieredPGO=0
        DOTNET_gcServer=0 "${CILGPU_DOTNET}" "${compiler}" -nologo -noconfig -nostdlib -deterministic
        -nullable:annotations -define:NET ${ARGN} "@${PROJECT_BINARY_DIR}/net${version}.rsp" PARENT_SCOPE)
endfunction()

cilgpu_find_framework(dotnet ${CILGPU_DOTNET_VERSION})
cilgpu_find_framework(net8 8.0 -define:NET8_0)
if(CILGPU_COMPILER_dotnet)
    list(APPEND CILGPU_HOSTS dotnet)
else()
    message(STATUS "No .NET ${CILGPU_DOTNET_VERSION} SDK: building for Mono only")
endif()

# Only the shim and the conformance tests are built for .NET 8, which serves 9 too.
set(CILGPU_SHIM_HOSTS ${CILGPU_HOSTS})
if(CILGPU_COMPILER_net8)
    list(APPEND CILGPU_SHIM_HOSTS net8)
endif()

# Compiles SOURCES to the assembly OUTPUT for HOST (mono, dotnet or net8), with symbols, as target NAME.
function(cilgpu_add_assembly name)
    cmake_parse_arguments(PARSE_ARGV 1 arg DEBUG "HOST;OUTPUT" "SOURCES;REFERENCES;OPTIONS")
    cmake_path(GET arg_OUTPUT PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    list(TRANSFORM arg_REFERENCES PREPEND -r: OUTPUT_VARIABLE references)
    if(arg_DEBUG)
        list(APPEND arg_OPTIONS -optimize- -define:DEBUG)
    else()
        list(APPEND arg_OPTIONS -optimize+)
    endif()
    if(arg_HOST STREQUAL mono)
        list(APPEND arg_OPTIONS -debug -codepage:utf8)
    else()
        list(PREPEND arg_OPTIONS -debug:portable) # the caller may ask for another kind
    endif()
    add_custom_command(OUTPUT "${arg_OUTPUT}"
        COMMAND ${CILGPU_COMPILER_${arg_HOST}} -unsafe -warnaserror+ "-out:${arg_OUTPUT}"
            ${references} ${arg_OPTIONS} ${arg_SOURCES}
        DEPENDS ${arg_SOURCES} ${arg_REFERENCES}
        COMMENT "Building C# assembly ${name}"
        VERBATIM)
    add_custom_target(${name} ALL DEPENDS "${arg_OUTPUT}")
endfunction()

# Puts a relative link to FILE in FOLDER, so that the build folder can be moved.
function(cilgpu_link_into folder file)
    cmake_path(GET file FILENAME name)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${folder}")
    file(CREATE_LINK "${file}" "${folder}/${name}" SYMBOLIC)
endfunction()

# Makes FOLDER/PROGRAM.exe, under the current build folder, ready for `mono` or `dotnet` to run:
# the shim, the engine and any REFERENCES stand beside it. UNTIERED has .NET compile each method
# only once. Other arguments are those of cilgpu_add_assembly.
function(cilgpu_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "UNTIERED" "HOST;FOLDER;PROGRAM" "REFERENCES")
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${arg_FOLDER}")
    cilgpu_add_assembly(${name} HOST ${arg_HOST} OUTPUT "${folder}/${arg_PROGRAM}.exe"
        ${arg_UNPARSED_ARGUMENTS} REFERENCES "${CILGPU_SHIM_${arg_HOST}}" ${arg_REFERENCES})
    add_dependencies(${name} shim-${arg_HOST} cilgpu)
    foreach(file "${CILGPU_SHIM_${arg_HOST}}" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcilgpu.so"
            ${arg_REFERENCES})
        cilgpu_link_into("${folder}" "${file}")
    endforeach()
    if(NOT arg_HOST STREQUAL mono)
        set(version ${CILGPU_VERSION_${arg_HOST}})
        set(tiered true)
        if(arg_UNTIERED)
            set(tiered false)
        endif()
        configure_file("${PROJECT_SOURCE_DIR}/.cmake/runtimeconfig.json.in"
            "${folder}/${arg_PROGRAM}.runtimeconfig.json")
    endif()
endfunction()
