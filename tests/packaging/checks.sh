# shellcheck shell=bash
# What the tests of the packages share.

fail() {
    echo "FAIL $*" >&2
    exit 1
}

# expect STATUS TEXT COMMAND...: it exits with STATUS and prints TEXT, on either stream
expect() {
    local wanted=$1 text=$2 status=0 output
    shift 2
    output=$("$@" 2>&1 </dev/null) || status=$?
    ((status == wanted)) || fail "$*: exit status $status, not $wanted: ${output:0:2000}"
    [[ $output == *"$text"* ]] || fail "$*: it does not print '$text': ${output:0:2000}"
}

# isolate FOLDER: works there, with none of the user's settings, caches or language
isolate() {
    mkdir -p "$1"/{home,tmp}
    cd "$1" || exit
    unset "${!XDG_@}" "${!LC_@}" LANGUAGE NPUWB_LANG DISPLAY WAYLAND_DISPLAY QT_QPA_PLATFORM
    export HOME=$PWD/home TMPDIR=$PWD/tmp LANG=C.UTF-8
}

# wait_until COMMAND...: repeats it until it succeeds. The limit only ends a test that would otherwise hang.
wait_until() {
    local end=$((SECONDS + 60))
    until "$@" &>/dev/null; do
        ((SECONDS < end)) || fail "$*: it never succeeded."
        sleep 0.1
    done
}
