#!/usr/bin/env bash
# Usage: make.sh desktop|x86_64|aarch64 BUILD OUTPUT_FOLDER
# Packs the programs of a finished build with their loader, libraries and character sets. A server archive contains
# npuwb. The desktop archive also contains the window, Qt's plug-ins, fonts and keyboard data.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=packaging/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

kind=$1 build=$2 output=$3
version=$(version_of "$build")
if [[ $kind == desktop ]]; then
    arch=$(uname -m) name=npu-workbench-$version-linux-$arch readme=desktop.txt.in
else
    arch=$kind name=npuwb-$version-linux-$arch readme=server.txt.in
fi
triplet=$arch-linux-gnu
system=$(cached "$build" CMAKE_SYSROOT)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
folder=$scratch/$name
licences=$folder/share/doc/npu-workbench/third-party

# There is no OpenGL plug-in: the window does not need one, and it would load the machine's driver into our glibc.
qt_plugins=(
    platforms/libq{xcb,wayland-generic,offscreen}.so
    wayland-shell-integration/libxdg-shell.so wayland-decoration-client/libbradient.so
    platforminputcontexts/lib{compose,ibus,fcitx5}platforminputcontextplugin.so
    iconengines/libqsvgicon.so imageformats/libqsvg.so
)
fonts=(
    dejavu/DejaVuSans{,Mono}{,-Bold}.ttf open-sans/OpenSans-{Regular,Italic,Semibold,Bold}.ttf wqy/wqy-microhei.ttc
)

# take PATH TARGET: copies a file or folder of Debian into the archive, and lists its files for add_licences
take() {
    mkdir -p "$(dirname "$folder/$2")"
    cp -rL "$system$1" "$folder/$2"
    find -L "$system$1" -type f | cut -c "$((${#system} + 1))-" >>"$scratch/taken"
}

needed_by() { LC_ALL=C readelf --dynamic "$@" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'; }

# bundle LIBRARY...: copies the libraries, and all libraries that they need
bundle() {
    local library path
    for library in "$@"; do
        # The loader is copied under another name, and answers to this one too.
        [[ -e $folder/lib/$library || $library == ld-linux* ]] && continue
        path=/lib/$triplet/$library
        [[ -e $system$path ]] || path=/usr$path
        take "$path" "lib/$library"
        bundle_needs_of "$folder/lib/$library"
    done
}

bundle_needs_of() {
    local needed
    needed=$(needed_by "$@")
    # shellcheck disable=SC2086 # Each line is one name without spaces.
    bundle $needed
}

# add_program NAME COMPONENT: installs CMake's component, and puts the launcher in the program's place
add_program() {
    cmake --install "$build" --prefix "$folder" --component "$2" --strip >/dev/null
    install -D "$system/lib/$triplet"/ld-linux-*.so.? "$folder/lib/loader/$1"
    mv "$folder/bin/$1" "$folder/lib/$1"
    # If a user ran this file directly, it would use the machine's loader.
    chmod 644 "$folder/lib/$1"
    "$triplet-gcc" -std=c11 -Os -Wall -Wextra -Werror -static -s -DPROGRAM="\"$1\"" -o "$folder/bin/$1" \
        "$packaging/archive/launcher.c"
    bundle_needs_of "$folder/lib/$1"
}

add_command_line() {
    add_program npuwb cli
    # TBB opens its allocator by name, and glibc opens its character sets. A coding line may name any character set.
    bundle libtbbmalloc.so.2
    take "/usr/lib/$triplet/gconv" lib/gconv
    rm -f "$folder/lib/gconv/gconv-modules.cache"
}

add_window() {
    local file
    add_program npu-workbench window
    for file in "${qt_plugins[@]}"; do take "/usr/lib/$triplet/qt6/plugins/$file" "lib/plugins/$file"; done
    bundle_needs_of "$folder"/lib/plugins/*/*.so
    # Qt opens libXcursor by name. The others are parts of glibc. To look up a user, glibc may load one of the machine's
    # NSS modules, and that module must not bring in parts of the machine's glibc.
    bundle libXcursor.so.1 lib{dl,resolv,nss_compat}.so.2 lib{rt,nsl,util}.so.1 libpthread.so.0
    for file in "${fonts[@]}"; do take "/usr/share/fonts/truetype/$file" "share/fonts/${file##*/}"; done
    take /usr/share/qt6/translations/qtbase_zh_CN.qm share/translations/qtbase_zh_CN.qm
    take /usr/share/X11/xkb share/X11/xkb
    take /usr/share/X11/locale share/X11/locale
    install -m 644 "$packaging/archive/qt.conf" "$folder/lib/loader"
    install -m 644 "$packaging/archive/fonts.conf" "$folder/share/fonts"
    install "$packaging/archive/add-to-menu.sh" "$folder/bin/add-to-menu"
}

# Prints a line for each file of Debian: its path, its package, the source package and the source package's version.
list_debian_files() {
    if [[ -n $system ]]; then
        cat "$system/owners.txt"
    else
        # shellcheck disable=SC2016 # The fields are dpkg's.
        dpkg-query --show --showformat '${Package} ${source:Package} ${source:Version}\n${db-fsys:Files}' |
            awk '/^ / { print $1, owner; next } { owner = $0 }'
    fi
}

# Prints the packages of the files that were taken. Debian lists some files under /lib and others under /usr/lib.
list_owners() {
    list_debian_files | awk '
        { sub("^/usr", "", $1) }
        NR == FNR { unowned[$1]; next }
        $1 in unowned { print $2, $3, $4; delete unowned[$1] }
        END { for (path in unowned) { print "No Debian package contains " path >"/dev/stderr"; exit 1 } }
    ' "$scratch/taken" - | sort -u
}

add_licences() {
    local package common
    copy_compiled_in_licences "$build" "$licences"
    printf '/usr/share/doc/%s/copyright\n' "${compiled_in_packages[@]}" >>"$scratch/taken"
    list_owners >"$scratch/owners"
    while read -r package _; do
        install -m 644 "$system/usr/share/doc/$package/copyright" "$licences/$package.txt"
    done <"$scratch/owners"
    # Debian's files refer to these instead of repeating them.
    for common in /usr/share/common-licenses/*; do
        if grep -qrF "$common" "$licences"; then install -D -m 644 "$common" "$licences/common-licenses/${common##*/}"; fi
    done
    {
        sed "s/@VERSION@/$version/; s/@ARCH@/$arch/" "$packaging/archive/$readme" "$packaging/archive/licences.txt"
        awk '{ printf "  %-26s apt-get source %s=%s\n", $1, $2, $3 }' "$scratch/owners"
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

add_command_line
[[ $kind != desktop ]] || add_window
add_licences
[[ $kind != aarch64 ]] || require_large_page_alignment
tar --create --directory "$scratch" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" \
    "$name" | pigz --no-name --no-time >"$scratch/archive"
mv "$scratch/archive" "$output/$name.tar.gz"
