# shellcheck shell=bash
# Checks the C and the scripts. C# needs nothing here: its warnings fail the build.

# lint [FILE...]: all files by default. Reports every finding before it fails.
lint() {
    local file c_files=() c_sources=() scripts=() status=0
    if (($# == 0)); then
        cd "${root:?}" || return
        local files
        mapfile -d '' files < <(git ls-files -z --cached --others --exclude-standard)
        set -- "${files[@]}"
    fi
    for file; do
        case $file in
            *.c) c_sources+=("$file") ;;&
            *.c | *.h) c_files+=("$file") ;;
            *.sh | run | */run) scripts+=("$file") ;;
        esac
    done

    if ((${#scripts[@]})); then
        shellcheck --external-sources --source-path=SCRIPTDIR "${scripts[@]}" || status=1
    fi
    if ((${#c_files[@]})); then
        clang-format-22 --dry-run --Werror "${c_files[@]}" || status=1
    fi
    if ((${#c_sources[@]})); then
        printf '%s\0' "${c_sources[@]}" |
            xargs -0 -n 4 -P "$(nproc)" clang-tidy-22 --quiet -p "${build:?}" || status=1
    fi
    ((status == 0)) && echo "lint: ${#c_files[@]} C files and ${#scripts[@]} scripts are clean"
}
