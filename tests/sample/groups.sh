#!/usr/bin/env bash
root=$(dirname "$(realpath "$0")")/../..
source "$root/tests/runner/hosts.sh"
source "$root/tests/runner/check.sh"
build=$1

is_right_on() {
    expect 0 "group scan, 256: right" run_on_host "$1" "$build/samples/groups/$1/groups.exe"
}

check is_right_on mono
check_on_dotnet is_right_on dotnet
finish
