# Cross-compiles for Windows x64 with clang, against MinGW-w64 and the Universal C Runtime.
set(mingw "$ENV{HOME}/.cache/cilgpu/mingw") # see .scripts/windows.sh
if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
    set(mingw "$ENV{XDG_CACHE_HOME}/cilgpu/mingw")
endif()

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_SYSROOT "${mingw}/x86_64-w64-mingw32/sysroot/usr")
file(GLOB gcc "${mingw}/lib/gcc/x86_64-w64-mingw32/*")

set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_ASM_COMPILER clang-22)
set(CMAKE_RC_COMPILER llvm-windres-22)
foreach(language C CXX ASM)
    set(CMAKE_${language}_COMPILER_TARGET x86_64-w64-mingw32)
endforeach()

# This libstdc++ emulates thread-local storage, and std::promise shares such variables with it.
set(CMAKE_CXX_FLAGS_INIT
    "-femulated-tls -isystem \"${gcc}/include/c++\" -isystem \"${gcc}/include/c++/x86_64-w64-mingw32\"")
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld-22 -static -pthread \"-L${gcc}\"")
endforeach()
