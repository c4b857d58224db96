# shellcheck shell=bash
# Runs an archive in a root that contains nothing else. A test starts like this:
#
#   source empty_root.sh
#   enter_namespace "$@"
#   unpack "$1"
#   isolate "$scratch/work"
#   inside npuwb --version
#
# $scratch is removed at the end. $scratch/work is writable, and has the same path inside and outside the root.

# shellcheck source=tests/packaging/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/checks.sh"

# The archive's folder inside the root.
unpacked="/opt/昇腾 tools; x"

# enter_namespace ARGUMENT...: starts the test again in a namespace where it may mount, and sets $scratch and $root
enter_namespace() {
    if [[ -z ${EMPTY_ROOT_SCRATCH:-} ]]; then
        scratch=$(mktemp -d)
        # The mounts end with the namespace, so this cannot remove files through them.
        trap 'rm -rf "$scratch"' EXIT
        EMPTY_ROOT_SCRATCH=$scratch unshare --map-root-user --mount "$0" "$@"
        exit
    fi
    scratch=$EMPTY_ROOT_SCRATCH root=$EMPTY_ROOT_SCRATCH/root
    unset EMPTY_ROOT_SCRATCH GCONV_PATH OPENSSL_CONF "${!LD_@}" "${!QT_@}" "${!FONTCONFIG_@}" DBUS_SESSION_BUS_ADDRESS
    export PATH=/usr/bin:/bin
}

# share FOLDER ro|rw: shows a folder of this machine at the same path inside the root
share() { mkdir -p "$root$1" && mount --bind -o "$2" "$1" "$root$1"; }

# inside COMMAND...: runs it in the root, in the current folder
inside() { unshare --root "$root" --wd "$PWD" "$@"; }

# unpack ARCHIVE: makes it read-only in $unpacked, and links its programs into /bin. From outside the root,
# $scratch/bin/PROGRAM runs each program inside.
unpack() {
    local program
    mkdir -p "$root$unpacked" "$root/bin" "$scratch"/{bin,work}
    tar -xf "$1" -C "$root$unpacked" --strip-components 1
    mount --bind -o ro "$root$unpacked" "$root$unpacked"
    share "$scratch/work" rw
    for program in "$root$unpacked"/bin/*; do
        program=${program##*/}
        ln -s "..$unpacked/bin/$program" "$root/bin/$program"
        # shellcheck disable=SC2016 # The wrapper expands them.
        printf '#!/bin/bash\nexec unshare --root %q --wd "$PWD" /bin/%s "$@"\n' "$root" "$program" >"$scratch/bin/$program"
        chmod +x "$scratch/bin/$program"
    done
}

# Adds BusyBox's sh and basic commands, /dev and /proc. The root still has no library.
add_shell() {
    local name
    install -D /bin/busybox "$root/bin/busybox"
    for name in $(/bin/busybox --list); do [[ -e $root/bin/$name ]] || ln "$root/bin/busybox" "$root/bin/$name"; done
    for name in dev proc; do mkdir "$root/$name" && mount --rbind "/$name" "$root/$name"; done
}

# add_recorder NAME STATUS: adds a program that saves its environment in NAME.env in the current folder, then exits
add_recorder() {
    printf '#!/bin/sh\ntr "\\0" "\\n" </proc/$$/environ | sort >"%s.part"\nmv "%s.part" "%s"\nexit %d\n' \
        "$PWD/$1" "$PWD/$1" "$PWD/$1.env" "$2" >"$root/bin/$1"
    chmod +x "$root/bin/$1"
}

# Starts an X server outside the root, until the test ends, and sets DISPLAY. Programs inside the root reach it through
# its abstract socket.
start_display() {
    Xvfb -displayfd 3 -screen 0 1440x900x24 -nolisten tcp -noreset 3>"$scratch/display" 2>"$scratch/display.log" &
    trap 'jobs -p | xargs -r kill 2>/dev/null; wait' EXIT
    wait_until test -s "$scratch/display"
    DISPLAY=:$(<"$scratch/display")
    export DISPLAY
}
