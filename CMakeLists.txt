cmake_minimum_required(VERSION 3.25)

if(NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
    set(CMAKE_C_COMPILER clang-22)
endif()
if(NOT DEFINED CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Debug adds assertions")
endif()

project(cilgpu VERSION 0.1.0 LANGUAGES C
    DESCRIPTION "Runs ordinary C# loops on GPUs and SIMD CPUs")

option(BUILD_TESTING "Build the tests, the benchmark and the samples" ON)

include(GNUInstallDirs)
include(.cmake/C.cmake)
if(CMAKE_CROSSCOMPILING)
    set(BUILD_TESTING OFF) # the assemblies and the C# tests of the native build serve every system
else()
    include(.cmake/CSharp.cmake)
endif()
if(WIN32)
    include(.cmake/windows/Windows.cmake)
endif()

add_subdirectory(ir)
add_subdirectory(cil)
add_subdirectory(codegen)
add_subdirectory(runtime)
add_subdirectory(hostglue)
if(BUILD_TESTING)
    add_subdirectory(tests)
    add_subdirectory(samples)
endif()
