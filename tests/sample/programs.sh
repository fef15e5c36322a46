#!/usr/bin/env bash
# Each program checks its own result; one process runs them all.
root=$(dirname "$(realpath "$0")")/../..
source "$root/tests/runner/hosts.sh"
source "$root/tests/runner/check.sh"
build=$1

programs() {
    run_on_host "$1" "$build/samples/programs/$1/programs.exe" "${@:2}"
}

are_right_on() {
    cd "$(mktemp -d -p .)" || return
    programs "$1" | tee report.txt
    [[ $(grep -c ' is right$' report.txt) == 6 ]]
    for picture in ray-tracer mandelbrot neural-network; do
        [[ $(head -c 4 "$picture.png") == $'\x89PNG' ]]
    done
}

check are_right_on mono
check_on_dotnet are_right_on dotnet
check expect 2 "usage: programs [ray-tracer" programs mono no-such-sample
finish
