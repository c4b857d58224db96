#!/usr/bin/env bash
# Usage: archive_test.sh x86_64|aarch64 ARCHIVE
# Runs the server archive in a root that holds nothing else: no libc, no shell, no /proc and no /dev.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/packaging/empty_root.sh
source "$here/empty_root.sh"
enter_namespace "$@"
arch=$1 archive=$2
window=${NPUWB_WINDOW:-$here/../../build/release/bin/npu-workbench}

# The launcher starts a second aarch64 program, so the kernel must know the emulator. Installing it tells the kernel
# where systemd runs; elsewhere this namespace gets a table of its own (Linux 6.7).
emulate() {
    [[ $arch == "$(uname -m)" || -e /proc/sys/fs/binfmt_misc/qemu-$arch ]] && return
    mkdir "$scratch/binfmt"
    mount -t binfmt_misc none "$scratch/binfmt" || fail "Register qemu-$arch-static with binfmt_misc."
    cat "/usr/lib/binfmt.d/qemu-$arch.conf" >"$scratch/binfmt/register"
}

saves_a_report_for_the_desktop() {
    expect 1 report.pdf.json inside npuwb compare cpu.json "昇腾 npu.json" --pdf report.pdf
    [[ ! -e report.pdf ]] || fail "There is a PDF, though nothing could draw one."
    if [[ ! -x $window ]]; then
        echo "Skipped drawing the saved report: there is no $window"
        return
    fi
    expect 0 "" "$window" report.pdf.json --render-pdf report.pdf
    expect 0 得分 pdftotext report.pdf -
    expect 0 "$(sha256sum cpu.json | cut -c1-12)" pdftotext report.pdf -
}

# .ci/run sets NPUWB_ACCEPTANCE on a machine that has the optional cases.
passes_acceptance() {
    [[ -n ${NPUWB_ACCEPTANCE:-} ]] || return 0
    share "$(realpath "$NPUWB_ACCEPTANCE/data")" ro
    /usr/bin/python3 "$NPUWB_ACCEPTANCE/tools/acceptance.py" "$scratch/bin/npuwb"
}

refuses_where_it_cannot_work() {
    cp "$root$unpacked/bin/npuwb" "$root/bin/copied"
    expect 2 "instead of copying it" inside /bin/copied --version
    mkdir "$root/a:b"
    cp -r "$root$unpacked/bin" "$root/a:b"
    expect 2 "the path has a colon" inside /a:b/bin/npuwb --version
}

# From here on the root is a server whose own libraries and settings would break npuwb. Its ssh only saves its environment.
keeps_apart_from_the_server() {
    local libraries=/lib/$arch-linux-gnu
    add_shell
    add_recorder ssh 255
    mkdir -p "$root$libraries"
    echo "not a library" | tee "$root$libraries"/{libc.so.6,libstdc++.so.6,preload.so} >/dev/null
    printf 'config_diagnostics=1\nopenssl_conf=a\n[a]\nproviders=b\n[b]\nfips=c\n[c]\nactivate=1\n' >"$root/openssl.cnf"

    local settings="LD_LIBRARY_PATH=$libraries LD_PRELOAD=$libraries/preload.so OPENSSL_CONF=/openssl.cnf" setting
    [[ $(inside sh -c "$settings npuwb --version" 2>&1) == "$(inside npuwb --version)" ]] ||
        fail "The server's libraries are in use."
    expect 1 server.pdf.json inside sh -c "$settings npuwb compare cpu.json *npu.json --pdf server.pdf"
    expect 0 "$(sha256sum cpu.json | cut -c1-12)" cat server.pdf.json

    expect 2 double inside sh -c "$settings npuwb devices --host double"
    for setting in $settings; do expect 0 "$setting" cat ssh.env; done
    expect 1 "" grep -E 'GCONV_PATH|NPUWB_OUTER|NPUWB_ARCHIVE|LD_AUDIT' ssh.env
    expect 2 double inside sh -c "GCONV_PATH=/own npuwb devices --host double"
    expect 0 "GCONV_PATH=/own" cat ssh.env
    expect 1 "" grep -E 'LD_LIBRARY_PATH|LD_PRELOAD|OPENSSL_CONF' ssh.env
}

emulate
unpack "$archive"
isolate "$scratch/work"
"$here/main_jobs.sh" "$scratch/bin/npuwb"
saves_a_report_for_the_desktop
passes_acceptance
refuses_where_it_cannot_work
keeps_apart_from_the_server
echo "${archive##*/} works in an empty root."
