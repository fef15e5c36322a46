# shellcheck shell=bash
# Checks the C, the scripts and the docs. C# needs nothing here: its warnings fail the build.

list_anchors() {
    sed -nE '/^#+ / { s/^#+ //; s/[^[:alnum:] -]//g; s/ /-/g; s/.*/\L&/p }' "$1"
}

# check_links PAGE: each link within the project leads to a file, and to a heading in it.
check_links() {
    local path anchor status=0
    while IFS='#' read -r path anchor; do
        path=$(dirname "$1")/${path:-$(basename "$1")}
        [[ -e $path ]] && { [[ -z $anchor ]] || grep -qxF "$anchor" <(list_anchors "$path"); } && continue
        echo "$1: nothing at $path${anchor:+#$anchor}"
        status=1
    done < <(grep -oP '\]\(\K[^):]+(?=\))' "$1")
    return "$status"
}

# check_includes FILE: the folders depend on one another as docs/architecture.md draws them.
check_includes() {
    local folder allowed system_headers='sys/|gnu/|(dirent|dlfcn|elf|fcntl|link|locale|pthread|sched|signal|time|unistd|windows)\.h'
    folder=$(realpath --relative-to="${root:?}" "$1")
    case ${folder%%/*} in
        ir) allowed='"ir' ;;
        cil) allowed='"ir|"cil' ;;
        codegen) allowed='"ir|"codegen|<llvm-c' ;;
        runtime) allowed='"ir|"codegen|"runtime' ;;
        hostglue) allowed='"ir|"cil|"codegen|"runtime|"hostglue' ;;
        *) return 0 ;;
    esac
    if [[ $folder != ir/os/* ]] && grep -HnP "^#include <($system_headers)" "$1"; then
        echo "$1: only ir/os calls the operating system"
        return 1
    fi
    grep -HnP "^#include (?!($allowed)/)(\"[^\"]*/|<llvm-c/)" "$1" || return 0
    echo "$1: ${folder%%/*} must not depend on that"
    return 1
}

# tidy BUILD-FOLDER FILE...
tidy() {
    printf '%s\0' "${@:2}" | xargs -0 -n 4 -P "$(nproc)" clang-tidy-22 --quiet -p "$1"
}

# lint [FILE...]: all files by default. Reports every finding before it fails.
lint() {
    local file c_files=() c_sources=() windows_sources=() scripts=() status=0
    if (($# == 0)); then
        cd "${root:?}" || return
        local files
        mapfile -d '' files < <(git ls-files -z --cached --others --exclude-standard)
        set -- "${files[@]}"
    fi
    for file; do
        case $file in
            *ir/os/windows/*.c) windows_sources+=("$file") ;;&
            *.c) [[ $file == *ir/os/windows/* ]] || c_sources+=("$file") ;;&
            *.c | *.h)
                c_files+=("$file")
                check_includes "$file" || status=1
                ;;
            *.sh | run | */run) scripts+=("$file") ;;
            *.md) check_links "$file" || status=1 ;;
        esac
    done

    if ((${#scripts[@]})); then
        shellcheck --external-sources --source-path=SCRIPTDIR "${scripts[@]}" || status=1
    fi
    if ((${#c_files[@]})); then
        clang-format-22 --dry-run --Werror "${c_files[@]}" || status=1
    fi
    if ((${#c_sources[@]})); then
        tidy "${build:?}" "${c_sources[@]}" || status=1
    fi
    if ((${#windows_sources[@]})); then
        { configure_windows && tidy "${windows_build:?}" "${windows_sources[@]}"; } || status=1
    fi
    ((status == 0)) && echo "lint: ${#c_files[@]} C files and ${#scripts[@]} scripts are clean"
}
