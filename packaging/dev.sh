#!/usr/bin/env bash
# Sets up, builds, runs and tests NPU Workbench on Debian 12 or 13.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$root/build/release/bin
packages=$root/build/packages
cache=${XDG_CACHE_HOME:-$HOME/.cache}/npu-workbench
grammars=${NPUWB_GRAMMAR_DIR:-$cache/grammars}
sysroot=$cache/sysroot-aarch64

# Lets a clone in another folder reuse compiled files. Unity builds name absolute paths, so they need the same folder.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

usage() {
    cat <<'TEXT'
Usage: packaging/dev.sh COMMAND

  run [FILE...]       install packages, build, and open the files or the sample;
                      with no display, print the sample's comparison and write its PDF
  test [PRESET]       install packages, build, and run the tests (preset: release, quick or sanitize)
  build [PRESET]      install packages and build the two programs (preset: release or quick)
  bench [OPTION...]   run the benchmark beside NumPy
  fuzz [SECONDS [TARGET...]]
                      fuzz each parser for so long (by default all, for 600 s each)
  manual              generate the manual's references, and take its screenshots
  package [KIND...]   make packages in build/packages (by default all kinds: desktop and deb with the window,
                      x86_64 and aarch64 for servers)
  test-packages [KIND...]
                      test the packages that were made, in roots of their own
  install PACKAGE...  install those of these Debian packages that are missing
TEXT
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian. Install the equivalents of packaging/debian-packages.txt; building anyway." >&2
        return
    fi
    local package present missing=() as_root=()
    # Debian 13 has merged some packages into others, which provide the old names.
    present=$(dpkg-query -W -f='${db:Status-Status} ${Package} ${Provides}\n' | sed -n 's/^installed //p' | tr ' ,' '\n')
    for package in "$@"; do
        grep -qxF "$package" <<<"$present" || missing+=("$package")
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
    local preset=$1 needed options=(-DNPUWB_GRAMMAR_DIR="$grammars")
    shift
    mapfile -t needed < <(grep -Ev '^(#|$)' "$root/packaging/debian-packages.txt")
    install_packages "${needed[@]}"
    fetch_grammars
    if [[ $preset == sanitize || $preset == fuzz ]]; then
        install_packages clang-16 libclang-rt-16-dev llvm-16
    elif [[ $preset == aarch64 ]]; then
        install_packages g++-aarch64-linux-gnu qemu-user-static
        "$root/packaging/archive/sysroot.sh" "$sysroot"
        options+=(-DCMAKE_SYSROOT="$sysroot")
    fi
    (
        cd "$root"
        cmake --preset "$preset" --log-level=WARNING "${options[@]}"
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

run_tests() {
    local status=0
    build "$1"
    (cd "$root" && ctest --preset "$1" --parallel "$(nproc)") || status=$?
    if [[ $1 != sanitize && ! (-f $cache/tf1/.complete && -f $cache/tf2/.complete) ]]; then
        cat <<'TEXT'

The tests that need TensorFlow were SKIPPED, because TensorFlow 1.14 and 2.6 are not both installed for them.
They cover ported code, sweeps, previews and tuning. To run them, install micromamba, and then run:

    tests/tensorflow/create_environments.sh
    packaging/dev.sh test
TEXT
    fi
    return "$status"
}

# Sets `kinds` to the kinds of package that the arguments name.
choose_kinds() {
    local kind
    kinds=("$@")
    (($#)) || kinds=(desktop deb x86_64 aarch64)
    for kind in "${kinds[@]}"; do
        [[ $kind =~ ^(desktop|deb|x86_64|aarch64)$ ]] && continue
        echo "There is no package of the kind '$kind'. Use desktop, deb, x86_64 or aarch64." >&2
        exit 2
    done
}

package() {
    local kind preset
    install_packages dpkg-dev pigz
    mkdir -p "$packages"
    for kind in "${kinds[@]}"; do
        if [[ $kind == deb ]]; then
            build release npuwb npu-workbench
            rm -f "$packages"/*.deb
            "$root/packaging/debian/make.sh" "$root/build/release" "$packages"
        elif [[ $kind == desktop ]]; then
            install_packages fcitx5-frontend-qt6 libx11-data libxcursor1 qt6-wayland xkb-data
            build release npuwb npu-workbench
            rm -f "$packages"/npu-workbench-*.tar.gz
            "$root/packaging/archive/make.sh" desktop "$root/build/release" "$packages"
        else
            if [[ $kind == "$(uname -m)" ]]; then preset=release; else preset=$kind; fi
            build "$preset" npuwb
            rm -f "$packages"/npuwb-*-"$kind".tar.gz
            "$root/packaging/archive/make.sh" "$kind" "$root/build/$preset" "$packages"
        fi
    done
    (cd "$packages" && sha256sum npu* | tee SHA256SUMS)
}

test_packages() {
    local kind
    (cd "$packages" && sha256sum --check --quiet SHA256SUMS)
    for kind in "${kinds[@]}"; do
        if [[ $kind == deb ]]; then
            install_packages appstream desktop-file-utils lintian man-db poppler-utils
            "$root/tests/packaging/deb_test.sh" "$packages"/*.deb
        elif [[ $kind == desktop ]]; then
            install_packages busybox-static desktop-file-utils libglib2.0-bin poppler-utils shared-mime-info tzdata \
                xdotool xvfb
            "$root/tests/packaging/desktop_test.sh" "$packages"/npu-workbench-*.tar.gz
        else
            install_packages busybox-static poppler-utils
            [[ $kind == "$(uname -m)" ]] || install_packages qemu-user-static
            "$root/tests/packaging/archive_test.sh" "$kind" "$packages"/npuwb-*-"$kind".tar.gz
        fi
    done
}

command=${1:-}
shift || true
case $command in
run) run "$@" ;;
build) build "${1:-release}" npuwb npu-workbench ;;
test) run_tests "${1:-release}" ;;
bench)
    install_packages python3-numpy time
    build release npuwb
    "${PYTHON:-/usr/bin/python3}" "$root/tests/bench/compare_bench.py" "$bin/npuwb" "$@"
    ;;
fuzz)
    build fuzz fuzzer
    "$root/tests/fuzz/run.sh" "$root/build/fuzz/bin/fuzzer" "$root/build/fuzzing" "$@"
    ;;
manual)
    build release npuwb npu-workbench
    /usr/bin/python3 "$root/packaging/manual/references.py" "$bin/npuwb"
    "$root/packaging/manual/screenshots.sh" "$bin/npu-workbench" "$root/docs/images"
    ;;
package)
    choose_kinds "$@"
    package
    ;;
test-packages)
    choose_kinds "$@"
    test_packages
    ;;
install) install_packages "$@" ;;
-h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
