# shellcheck shell=bash
# What every installation must do, whichever way it came. The caller has made it visible to
# pkg-config, CMake, the loader, Mono and the shell.

samples=${root:?}/samples

command_runs() {
    expect 0 "$(pkg-config --modversion cilgpu)" cilgpu --version
    expect 0 Cpu cilgpu devices
}

# run_quick_start MCS-OPTION...
run_quick_start() {
    mcs -warnaserror "$@" -out:quickstart.exe "$samples/quickstart/Program.cs"
    expect 0 "2, 4, 6 on " mono quickstart.exe
    expect 0 ".entry" cilgpu dump quickstart.exe
}

run_c_host() {
    mcs -target:library -out:Kernels.dll "$samples"/c-host/*.cs
    "$1" Kernels.dll
}

c_host_builds_with_pkg_config() {
    # xargs undoes the quoting that pkg-config gives to paths.
    pkg-config --cflags --libs cilgpu mono-2 | xargs "$1" -Werror -o host "$samples"/c-host/*.c
    run_c_host ./host
}

c_host_builds_with_cmake() {
    mkdir -p consumer
    cp "$samples"/c-host/*.c consumer
    cat >consumer/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(host C)
find_package(cilgpu REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MONO REQUIRED IMPORTED_TARGET mono-2)
file(GLOB sources *.c)
add_executable(host ${sources})
target_link_libraries(host cilgpu::cilgpu PkgConfig::MONO)
END
    cmake -S consumer -B consumer/build -G Ninja -DCMAKE_C_COMPILER=clang-22
    cmake --build consumer/build
    run_c_host consumer/build/host
}

check_installation() {
    check command_runs
    check c_host_builds_with_pkg_config clang-22
    check c_host_builds_with_pkg_config gcc
    check c_host_builds_with_cmake
}
