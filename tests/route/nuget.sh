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

checks_kernels_in_a_build() {
    "$DOTNET" new classlib --output library
    "$DOTNET" add library package CilGpu
    cat >library/Class1.cs <<'END'
using Parallel = ParallelGpu.AutoParallel;
public static class Loops
{
    public static void Run(ParallelGpu.Gpu gpu, int[] data)
    {
        Action<int, int, Action<int>> loop = gpu.For;
        loop(0, data.Length, i => data[i] = Console.Read());
        Parallel.ForEach(data, item => Console.WriteLine(item));
        Parallel.For(0, data.Length, i => data[i]++);
    }
}
END
    expect 0 " 0 Warning(s)" "$DOTNET" build library
    "$DOTNET" build library -p:CilGpuCheck=true >report
    grep 'Class1.cs(7): warning CG1005: A kernel cannot call Console.Read' report
    grep 'Class1.cs(8): warning CG1005: This loop is left to Parallel' report
    grep ' 2 Warning(s)' report
    expect 1 'Class1.cs(7): error CG1005' "$DOTNET" build library -p:CilGpuCheck=error
}

# With the SDK and the runtime of .NET 8 alone; then the same program on .NET 9.
runs_on_older_dotnet() {
    local cache=${XDG_CACHE_HOME:-$HOME/.cache}/cilgpu
    export DOTNET_ROOT=$cache/dotnet-8/lib/dotnet
    "$DOTNET_ROOT/dotnet" new console --output old
    cp "$root/samples/quickstart/Program.cs" old
    "$DOTNET_ROOT/dotnet" add old package CilGpu
    XDG_CACHE_HOME=$PWD/none "$DOTNET_ROOT/dotnet" build old -p:CilGpuCheck=error --output old/bin
    expect 0 "2, 4, 6 on " "$DOTNET_ROOT/dotnet" old/bin/old.dll
    expect 0 "2, 4, 6 on " "$cache/dotnet-9/lib/dotnet/dotnet" --roll-forward Major old/bin/old.dll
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
check checks_kernels_in_a_build
check runs_on_older_dotnet
check carries_the_notices
check runs_when_published
finish
