#!/usr/bin/env bash
# Each program checks its own result; one process runs them all.
source "$(dirname "$0")/samples.sh"

are_right_on() {
    cd "$(mktemp -d -p .)" || return
    run_sample programs "$1" | tee report.txt
    [[ $(grep -c ' is right$' report.txt) == 6 ]]
    for picture in ray-tracer mandelbrot neural-network; do
        [[ $(head -c 4 "$picture.png") == $'\x89PNG' ]]
    done
}

check_on_hosts are_right_on
check expect 2 "usage: programs [ray-tracer" run_sample programs mono no-such-sample
finish
