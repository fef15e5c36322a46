# shellcheck shell=bash
# Takes files from Debian's archive without installing them.

# private_apt FOLDER ARGUMENT...: runs apt-get with its lists and downloads in FOLDER.
private_apt() {
    apt-get -qq -o "Dir::Etc::SourceList=$1/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o "Dir::State::Lists=$1/lists" -o "Dir::State::Status=$1/status" -o "Dir::Cache=$1" \
        -o "APT::Sandbox::User=$(id -un)" "${@:2}"
}

# prepare_private_apt FOLDER TYPE: lists this machine's Debian mirrors there, as entries of TYPE.
prepare_private_apt() {
    mkdir -p "$1/lists/partial" "$1/archives/partial"
    : >"$1/status"
    as_root apt-get update -qq
    apt-get indextargets --format "$2 \$(REPO_URI) \$(RELEASE) main" 'Origin: Debian' | sort -u >"$1/sources.list"
    private_apt "$1" update
}

# unpack_debian_source PACKAGE FOLDER [TAR-ARGUMENT...]: its upstream source, unless FOLDER exists.
unpack_debian_source() {
    [[ -d $2 ]] && return
    echo "Fetching Debian's source of $1 into $2"
    local work=$2.partial
    rm -rf "$work"
    prepare_private_apt "$work" deb-src
    (cd "$work" && private_apt "$work" source --download-only "$1")
    mkdir "$work/source"
    tar --extract --file "$work"/*.orig.tar.*z* --directory "$work/source" --strip-components 1 "${@:3}"
    mv "$work/source" "$2"
    rm -rf "$work"
}
