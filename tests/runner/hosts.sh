# shellcheck shell=bash

# run_on_host BUILD PROGRAM [ARGUMENT...]: runs a C# program on the runtime that it was built for.
run_on_host() {
    case $1 in
        mono | mcs-*) mono --debug "${@:2}" ;;
        net[89])
            local dotnet=${XDG_CACHE_HOME:-$HOME/.cache}/cilgpu/dotnet-${1#net}/lib/dotnet/dotnet
            if [[ ! -x $dotnet || ! -e $2 ]]; then
                echo "skipped: there is no .NET ${1#net} here"
                return 77
            fi
            DOTNET_ROLL_FORWARD=Major "$dotnet" "${@:2}"
            ;;
        *)
            if [[ -z ${DOTNET:-} ]]; then
                echo "skipped: there is no .NET here"
                return 77
            fi
            "$DOTNET" "${@:2}"
            ;;
    esac
}
