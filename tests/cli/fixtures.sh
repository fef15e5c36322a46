# shellcheck shell=bash
# What the tests of the command share. The first argument of each script is the build folder.
sources=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
build=$(realpath "$1")
source "$sources/../runner/check.sh"

export LC_ALL=C
[[ -z ${DOTNET:-} ]] || export DOTNET_HOST_PATH=$DOTNET

cilgpu() {
    "$build/bin/cilgpu" "$@"
}

in_fresh_copy() {
    cd "$(mktemp -d "$PWD/XXXXXX")" || return
    cp "$build/tests/cli/$2"/* .
    "$1" "${@:3}"
}

# check_on_both TEST [ARGUMENT...]: runs it among a copy of each host's assemblies.
check_on_both() {
    check in_fresh_copy "$1" mono "${@:2}"
    check_on_dotnet in_fresh_copy "$1" dotnet "${@:2}"
}

# fails_once TEXT COMMAND...: the command fails with one line that holds TEXT, and no output.
fails_once() {
    expect 1 "$@"
    [[ $("${@:2}" 2>&1 | wc -l) == 1 && -z $("${@:2}" 2>/dev/null) ]]
}
