#!/usr/bin/env bash
# Usage: make.sh x86_64|aarch64 BUILD OUTPUT_FOLDER
# Packs the npuwb of a finished build with its loader, libraries and character sets.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=packaging/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

arch=$1 build=$2 output=$3
triplet=$arch-linux-gnu
system=$(cached "$build" CMAKE_SYSROOT)
version=$(version_of "$build")
name=npuwb-$version-linux-$arch
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
folder=$scratch/$name
licences=$folder/share/doc/npu-workbench/third-party

# owner_of PATH: the Debian package that holds it, its source package and that one's version
owner_of() {
    if [[ -n $system ]]; then
        awk -v path="$1" '$1 == path { print $2, $3, $4; found = 1; exit } END { exit !found }' "$system/owners.txt"
    else
        local listing
        listing=$(dpkg-query --search "$1" 2>/dev/null) || return
        # shellcheck disable=SC2016 # The fields are dpkg's.
        dpkg-query --show --showformat '${Package} ${source:Package} ${source:Version}\n' "${listing%%: *}"
    fi
}

needed_by() { LC_ALL=C readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'; }

# bundle LIBRARY: copies it, and those that it needs
bundle() {
    local place path library
    # The loader is copied under another name, and answers to this one too.
    [[ -e $folder/lib/$1 || $1 == ld-linux* ]] && return
    for place in lib usr/lib ""; do
        [[ -n $place ]] || fail "No Debian package holds $1 for $arch."
        path=/$place/$triplet/$1
        owner_of "$path" >>"$scratch/owners" && break
    done
    install -m 644 "$system$path" "$folder/lib/$1"
    for library in $(needed_by "$folder/lib/$1"); do bundle "$library"; done
}

add_programs() {
    local library
    cmake --install "$build" --prefix "$folder" --component cli --strip >/dev/null
    mkdir -p "$folder/lib/loader"
    mv "$folder/bin/npuwb" "$folder/lib/npuwb"
    # Run directly, it would use the machine's loader.
    chmod 644 "$folder/lib/npuwb"
    "$triplet-gcc" -std=c11 -Os -Wall -Wextra -Werror -static -s -o "$folder/bin/npuwb" "$packaging/archive/launcher.c"
    install "$system/lib/$triplet"/ld-linux-*.so.? "$folder/lib/loader/npuwb"
    # TBB opens its allocator by name, and glibc its character sets. A coding line may name any of those.
    for library in $(needed_by "$folder/lib/npuwb") libtbbmalloc.so.2; do bundle "$library"; done
    cp -r "$system/usr/lib/$triplet/gconv" "$folder/lib/gconv"
    rm -f "$folder/lib/gconv/gconv-modules.cache"
}

add_licences() {
    local package common
    copy_compiled_in_licences "$build" "$licences"
    for package in "${compiled_in_packages[@]}"; do owner_of "/usr/share/doc/$package/copyright" >>"$scratch/owners"; done
    sort -u -o "$scratch/owners" "$scratch/owners"
    while read -r package _; do
        install -m 644 "$system/usr/share/doc/$package/copyright" "$licences/$package.txt"
    done <"$scratch/owners"
    # Debian's files refer to these instead of repeating them.
    for common in /usr/share/common-licenses/*; do
        if grep -qrF "$common" "$licences"; then install -D -m 644 "$common" "$licences/common-licenses/${common##*/}"; fi
    done
    {
        sed "s/@VERSION@/$version/; s/@ARCH@/$arch/" "$packaging/archive/README.txt.in"
        awk '{ printf "  %-22s apt-get source %s=%s\n", $1, $2, $3 }' "$scratch/owners"
    } >"$folder/README.txt"
}

# Many aarch64 servers have 64 KiB pages, and refuse a file whose segments are aligned for less.
require_large_page_alignment() {
    local file alignment
    while IFS= read -r -d '' file; do
        for alignment in $(LC_ALL=C readelf --segments --wide "$file" | awk '$1 == "LOAD" { print $NF }'); do
            ((alignment >= 65536)) || fail "${file#"$folder"/} cannot be loaded where pages are 64 KiB."
        done
    done < <(find "$folder/bin" "$folder/lib" -type f ! -name 'gconv-modules*' -print0)
}

add_programs
add_licences
[[ $arch != aarch64 ]] || require_large_page_alignment
tar --create --directory "$scratch" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" \
    "$name" | gzip -n >"$scratch/archive"
mv "$scratch/archive" "$output/$name.tar.gz"
