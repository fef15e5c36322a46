# How all C in the project is compiled and linked.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include_directories("${PROJECT_SOURCE_DIR}")
add_compile_definitions(_GNU_SOURCE CILGPU_VERSION="${PROJECT_VERSION}")
add_compile_options(
    -Wall -Wextra -Werror -Wformat-security -Wimplicit-fallthrough -Wmissing-prototypes
    -Wshadow -Wstrict-prototypes -Wundef -Wvla -Wno-missing-field-initializers
    -ffp-contract=off # constants must fold to the bits that the host computes
    -ffunction-sections -fdata-sections -fstack-protector-strong)
add_link_options(-fuse-ld=lld-22 LINKER:--gc-sections LINKER:--as-needed)

set(CILGPU_SANITIZE "" CACHE STRING "What to pass to -fsanitize, such as address,undefined")
if(CILGPU_SANITIZE)
    add_compile_options(-O1 -fsanitize=${CILGPU_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${CILGPU_SANITIZE})
endif()

set(CILGPU_ZLIB z)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Sets VARIABLE to the files under the current folder that match PATTERN, at any depth.
function(cilgpu_sources variable pattern)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${pattern}")
    set(${variable} "${sources}" PARENT_SCOPE)
endfunction()

# Makes the static library NAME from all C under the current folder.
function(cilgpu_add_library name)
    cilgpu_sources(sources *.c)
    add_library(${name} STATIC ${sources})
endfunction()
