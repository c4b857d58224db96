#!/usr/bin/env bash
# Sets up, builds, runs and tests NPU Workbench on Debian 12.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$root/build/release/bin
grammars=${NPUWB_GRAMMAR_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/npu-workbench/grammars}

# Lets a fresh clone in another folder reuse what an earlier one compiled.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

usage() {
    cat <<'TEXT'
Usage: packaging/dev.sh COMMAND

  run [FILE...]       install packages, build, and open the files or the sample;
                      with no display, print the sample's comparison and write its PDF
  test [PRESET]       install packages, build, and run the tests (preset: release or sanitize)
  build               install packages and build
  bench [OPTION...]   run the benchmark beside NumPy
  install PACKAGE...  install those of these Debian packages that are missing
TEXT
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian. Install the equivalents of packaging/debian-packages.txt; building anyway." >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# CMake checks their hashes.
fetch_grammars() {
    local name version
    mkdir -p "$grammars"
    while read -r name version _; do
        [[ $name == "#" || -f $grammars/$name-$version.tgz ]] && continue
        # Debian's npm is 400 packages and conflicts with other Node.js builds, so it is the last resort.
        command -v npm >/dev/null || install_packages npm ca-certificates </dev/null
        (cd "$grammars" && npm pack --silent "$name@$version" </dev/null)
    done <"$root/packaging/grammars.txt"
}

# build PRESET [TARGET...]
build() {
    local preset=$1 packages
    shift
    mapfile -t packages < <(grep -Ev '^(#|$)' "$root/packaging/debian-packages.txt")
    install_packages "${packages[@]}"
    fetch_grammars
    (
        cd "$root"
        cmake --preset "$preset" --log-level=WARNING -DNPUWB_GRAMMAR_DIR="$grammars"
        cmake --build --preset "$preset" --target "${@:-all}"
    )
}

run() {
    build release npuwb npu-workbench
    if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} || $# -gt 0 ]]; then
        exec "$bin/npu-workbench" "${@:---sample}"
    fi
    # Status 1 is the sample's verdict: two of its runs overflow on purpose.
    "$bin/npuwb" compare --sample --pdf "$root/build/sample-report.pdf" --force || (($? == 1))
}

command=${1:-}
shift || true
case $command in
run) run "$@" ;;
build) build release npuwb npu-workbench ;;
test)
    build "${1:-release}"
    cd "$root" && ctest --preset "${1:-release}" --parallel "$(nproc)"
    ;;
bench)
    install_packages python3-numpy time
    build release npuwb
    "${PYTHON:-/usr/bin/python3}" "$root/tests/bench/compare_bench.py" "$bin/npuwb" "$@"
    ;;
install) install_packages "$@" ;;
-h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
