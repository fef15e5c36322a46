# What a build for Windows needs besides toolchain.cmake. Without CILGPU_LLVM_FOLDER and
# CILGPU_SLEEF_FOLDER the sources compile, but nothing links.
set(CILGPU_LLVM_TARGET x86)

# These headers are the same for every system. The rest of /usr/include must stay out of sight.
set(portable_headers "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${portable_headers}")
foreach(name CL spirv xxhash.h zconf.h zlib.h)
    file(CREATE_LINK "/usr/include/${name}" "${portable_headers}/${name}" SYMBOLIC)
endforeach()
# OpenCL's headers include this one, which clang deprecates.
file(CONFIGURE OUTPUT "${portable_headers}/mm3dnow.h" CONTENT "")
include_directories(SYSTEM "${portable_headers}")
add_compile_definitions(_WIN32_WINNT=0x0A00 _USE_MATH_DEFINES LLVM_BUILD_STATIC)
set(CILGPU_ZLIB /usr/x86_64-w64-mingw32/lib/libz.a)

# Windows has no libmvec, so the engine holds SLEEF's functions under libmvec's names.
function(cilgpu_add_sleef letter extension double_lanes single_lanes)
    foreach(precision sp dp)
        set(source "${CMAKE_CURRENT_BINARY_DIR}/sleef/${extension}_${precision}.c")
        configure_file("${PROJECT_SOURCE_DIR}/codegen/native/sleef.c.in" "${source}" @ONLY)
        set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "${ARGN}")
        target_sources(cilgpu_sleef PRIVATE "${source}")
    endforeach()
endfunction()

# Gives the target cilgpu its exports, as exports.map does on Linux, xxHash and its vector math.
function(cilgpu_finish_dll)
    set(exports "${CMAKE_CURRENT_BINARY_DIR}/exports.def")
    add_custom_command(OUTPUT "${exports}" DEPENDS "$<TARGET_OBJECTS:cilgpu_hostglue>"
        COMMAND echo EXPORTS > "${exports}"
        COMMAND llvm-nm-22 --defined-only --extern-only --just-symbol-name "$<TARGET_OBJECTS:cilgpu_hostglue>"
            | grep ^cilgpu_ >> "${exports}"
        COMMAND_EXPAND_LISTS VERBATIM)
    file(CONFIGURE OUTPUT xxhash.c CONTENT "#define XXH_STATIC_LINKING_ONLY\n#define XXH_IMPLEMENTATION\n#include <xxhash.h>\n")
    target_sources(cilgpu PRIVATE "${exports}" "${CMAKE_CURRENT_BINARY_DIR}/xxhash.c")
    set_target_properties(cilgpu PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
    target_link_options(cilgpu PRIVATE LINKER:--wrap=atexit) # see static_destructors.h
    target_link_libraries(cilgpu PRIVATE ntdll psapi ws2_32) # for LLVM

    if(CILGPU_SLEEF_FOLDER)
        set(source "${CILGPU_SLEEF_FOLDER}/src")
        add_library(cilgpu_sleef OBJECT "${source}/libm/rempitab.c")
        set_source_files_properties("${source}/libm/rempitab.c" PROPERTIES COMPILE_OPTIONS -w)
        target_include_directories(cilgpu_sleef SYSTEM PRIVATE "${source}/libm" "${source}/common" "${source}/arch")
        target_compile_definitions(cilgpu_sleef PRIVATE SLEEF_STATIC_LIBS)
        set_target_properties(cilgpu_sleef PROPERTIES C_VISIBILITY_PRESET default)
        cilgpu_add_sleef(b SSE2 2 4)
        cilgpu_add_sleef(d AVX2 4 8 -mavx2 -mfma)
        cilgpu_add_sleef(e AVX512F 8 16 -mavx512f)
        target_link_libraries(cilgpu PRIVATE cilgpu_sleef)
    endif()
endfunction()
