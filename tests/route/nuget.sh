#!/usr/bin/env bash
# The quick start as a .NET user gets it: a new project, and the package from a local feed.
root=$(dirname "$(realpath "$0")")/../..
source "$root/tests/runner/check.sh"
feed=$1/packages

if [[ -z ${DOTNET:-} ]]; then
    echo "skipped: there is no .NET here"
    exit 77
fi
# A package folder of its own, or an earlier package of the same version would be used.
export NUGET_PACKAGES=$PWD/packages DOTNET_CLI_HOME=$PWD/home DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
DOTNET_ROOT=$(dirname "$(realpath "$DOTNET")")
export DOTNET_ROOT

runs_in_a_new_project() {
    cat >nuget.config <<'END'
<configuration><packageSources><clear /></packageSources></configuration>
END
    "$DOTNET" nuget add source "$feed" --configfile nuget.config
    "$DOTNET" new console --output app
    cp "$root/samples/quickstart/Program.cs" app
    "$DOTNET" add app package CilGpu
    expect 0 "2, 4, 6 on " "$DOTNET" run --project app
}

runs_when_published() {
    "$DOTNET" publish app --output published
    rm -r packages
    expect 0 "2, 4, 6 on " "$DOTNET" published/app.dll
}

carries_the_notices() {
    ls packages/cilgpu/*/{NOTICE,licenses/{llvm-22-dev,libclc-22,libxxhash-dev,Apache-2.0}.txt}
}

check runs_in_a_new_project
check carries_the_notices
check runs_when_published
finish
