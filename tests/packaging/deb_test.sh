#!/usr/bin/env bash
# Usage: deb_test.sh DEB
# Lints the package, then installs and uses it in a throw-away overlay of this machine, which stays as it is.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/packaging/checks.sh
source "$here/checks.sh"

# offers COMMAND WORD...: what the installed completion offers for the last word
offers() {
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    # shellcheck source=/dev/null
    source "/usr/share/bash-completion/completions/$1"
    "_${1//-/_}"
    echo "[${COMPREPLY[*]}]"
}

completes() {
    expect 0 "[compare completion]" offers npuwb comp
    expect 0 "[flags]" offers npuwb fusion fl
    expect 0 "[--labels --labels-key --lang]" offers npuwb --json compare a.json --la
    expect 0 "[zh_CN]" offers npuwb compare --lang z
    expect 0 "[tf1 tf2]" offers npuwb env --stack =
    expect 0 "[mixed_float16]" offers npuwb compare --mode = mixed_f
    expect 0 "[]" offers npuwb compare --pdf ""
    expect 0 "[]" offers npuwb compare ""
    expect 0 "[--theme]" offers npu-workbench --th
    expect 0 "[system light dark]" offers npu-workbench --theme ""
    expect 0 "[]" offers npu-workbench --sample ""
}

# documents PAGE COMMAND...: each long option of its help is in the man page, in both languages
documents() {
    local page=$1 language text option
    shift
    for language in en zh_CN; do
        text=$(MANWIDTH=200 man --locale="$language" "$page" 2>/dev/null)
        for option in $("$@" --help | grep -oE '^ +(-[a-z], ?)?--[a-z-]+' | grep -oE -- '--[a-z-]+'); do
            [[ $option == --help || $text == *"$option"* ]] || fail "man $page ($language) lacks $option"
        done
    done
}

use_installed() {
    expect 0 "" dpkg --install --no-triggers /tmp/package.deb
    isolate /tmp/work
    /tmp/tests/main_jobs.sh /usr/bin/npuwb /usr/bin/npu-workbench
    desktop-file-validate /usr/share/applications/npu-workbench.desktop
    expect 0 "" appstreamcli validate --no-net /usr/share/metainfo/*.NpuWorkbench.metainfo.xml
    expect 0 "" ls /usr/share/icons/hicolor/scalable/apps/npu-workbench.svg /usr/share/doc/npu-workbench/docs/reference/installing.md
    completes
    documents npuwb npuwb port
    documents npuwb npuwb fusion run
    documents npu-workbench npu-workbench
    expect 0 "" dpkg --purge --no-triggers npu-workbench
    expect 2 "" ls /usr/share/doc/npu-workbench
}

# The checkout is hidden there, so that nothing can be found in it by accident.
enter_overlay() {
    local deb=$1 scratch=$2 root=$2/root
    mount -t tmpfs none "$scratch"
    mkdir "$scratch"/{upper,work,root}
    mount -t overlay none -o "lowerdir=/,upperdir=$scratch/upper,workdir=$scratch/work" "$root"
    mount --rbind /dev "$root/dev"
    mount --rbind /proc "$root/proc"
    mkdir -p "$root$here"
    mount -t tmpfs none "$root$(realpath "$here/../..")"
    mount -t tmpfs none "$root/tmp"
    cp -r "$here" "$root/tmp/tests"
    cp "$deb" "$root/tmp/package.deb"
    unshare --root "$root" --wd / env -i PATH=/usr/sbin:/usr/bin /tmp/tests/deb_test.sh --installed
}

case $1 in
--installed) use_installed ;;
--overlay) enter_overlay "$2" "$3" ;;
*)
    lintian --allow-root --fail-on error,warning --tag-display-limit 0 "$1"
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    scratch=$(mktemp -d)
    trap 'rmdir "$scratch"' EXIT
    "${as_root[@]}" unshare --mount "$0" --overlay "$(realpath "$1")" "$scratch"
    echo "${1##*/} installs and works."
    ;;
esac
