# shellcheck shell=bash

# run_on_host BUILD PROGRAM [ARGUMENT...]: runs a C# program on the runtime that it was built for.
run_on_host() {
    case $1 in
        mono | mcs-*) mono --debug "${@:2}" ;;
        *)
            if [[ -z ${DOTNET:-} ]]; then
                echo "skipped: there is no .NET here"
                return 77
            fi
            "$DOTNET" "${@:2}"
            ;;
    esac
}
