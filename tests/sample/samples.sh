# shellcheck shell=bash
# What the tests of the samples share. The first argument of each script is the build folder.
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$1
source "$root/tests/runner/hosts.sh"
source "$root/tests/runner/check.sh"

# run_sample NAME HOST [ARGUMENT...]
run_sample() {
    run_on_host "$2" "$build/samples/$1/$2/$1.exe" "${@:3}"
}

# check_on_hosts COMMAND...: a test on each host, whose name is added as the last argument.
check_on_hosts() {
    check "$@" mono
    check_on_dotnet "$@" dotnet
}
