#!/usr/bin/env bash
root=$(dirname "$(realpath "$0")")/../..
source "$root/tests/runner/hosts.sh"
source "$root/tests/runner/check.sh"
build=$1

doubles_on() {
    expect 0 "2, 4, 6 on " run_on_host "$1" "$build/samples/quickstart/$1/quickstart.exe"
}

check doubles_on mono
check_on_dotnet doubles_on dotnet
finish
