# shellcheck shell=bash
# What the scripts that make the packages share.

packaging=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
umask 022

# The changelog's date stands for the time of the build, so the same binaries give the same package.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(dpkg-parsechangelog -l "$packaging/debian/changelog" -S Timestamp)}
export SOURCE_DATE_EPOCH

# Static libraries, and those of headers alone: their code is inside our binaries.
compiled_in_packages=(
    libdtl-dev libeigen3-dev libfast-float-dev libhdf5-dev libprotozero-dev libtree-sitter-dev nlohmann-json3-dev
)

fail() {
    echo "$1" >&2
    exit 1
}

# cached BUILD VARIABLE: its value in CMake's cache
cached() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"; }

# version_of BUILD: the project's version, which the changelog and the AppStream data must know
version_of() {
    local version
    version=$(cached "$1" CMAKE_PROJECT_VERSION)
    [[ $(dpkg-parsechangelog -l "$packaging/debian/changelog" -S Version) == "$version" ]] ||
        fail "Add version $version to packaging/debian/changelog."
    grep -qF "<release version=\"$version\"" "$packaging"/desktop/*.metainfo.xml ||
        fail "Add release $version to the AppStream data in packaging/desktop."
    echo "$version"
}

# copy_compiled_in_licences BUILD FOLDER: the terms of the other projects' code that is inside our binaries
copy_compiled_in_licences() {
    local system package name version
    system=$(cached "$1" CMAKE_SYSROOT)
    for package in "${compiled_in_packages[@]}"; do
        install -D -m 644 "$system/usr/share/doc/$package/copyright" "$2/$package.txt"
    done
    while read -r name version _; do
        [[ $name == "#" ]] || tar -xOf "$(cached "$1" NPUWB_GRAMMAR_DIR)/$name-$version.tgz" package/LICENSE >"$2/$name.txt"
    done <"$packaging/grammars.txt"
}
