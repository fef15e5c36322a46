#!/usr/bin/env bash
source "$(dirname "$0")/wine.sh"

copy_with_engine tests/conformance/roslyn-release
run_dotnet Conformance.exe Cpu "${@:2}"
