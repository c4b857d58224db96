# shellcheck shell=bash
library_path() {
    local own
    for own in "$WORK"/hdf5-*/lib; do
        if [[ -d $own ]]; then
            say "$own${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
            return
        fi
    done
    say "${LD_LIBRARY_PATH:-}"
}

load_cann() {
    local base candidates=("$CANN_SCRIPT")
    if [[ -z $CANN_SCRIPT ]]; then
        candidates=("${ASCEND_HOME_PATH:-/nonexistent}/set_env.sh" "${ASCEND_TOOLKIT_HOME:-/nonexistent}/../set_env.sh")
        for base in /usr/local/Ascend "$HOME/Ascend"; do
            candidates+=("$base/cann/set_env.sh" "$base/ascend-toolkit/set_env.sh" "$base"/cann-*/set_env.sh)
        done
    fi
    for LOADED_CANN in "${candidates[@]}"; do
        if [[ $LOADED_CANN != none && -f $LOADED_CANN ]]; then
            # The vendor's script reads unset variables.
            set +eu
            # shellcheck source=/dev/null
            source "$LOADED_CANN" >/dev/null
            set -eu
            return
        fi
    done
    LOADED_CANN=
}

# Changes nothing on disk.
prepare() {
    load_cann
    # Python would import from the current folder.
    cd / || exit
    export PATH=$BUILD/bin:${PYTHON%/*}:$PATH PYTHONDONTWRITEBYTECODE=1
    [[ -n $EXISTING_PYTHON ]] || export PYTHONNOUSERSITE=1
}

# A step's .started file is removed only when the step succeeds, so a half-finished step never counts as done.
was_interrupted() { [[ -e $STATE/$1.started ]]; }
test_holds() { "done_${1//-/_}" </dev/null; }

# Sets STEP_STATE to done, not-needed, interrupted or to-do.
find_state() {
    STEP_STATE=to-do
    if was_interrupted "$1"; then
        STEP_STATE=interrupted
    elif test_holds "$1"; then
        STEP_STATE="done"
        return
    fi
    if [[ " $BUILD_STEPS " == *" $1 "* ]]; then
        if [[ -z ${HAS_TENSORFLOW:-} ]]; then
            HAS_TENSORFLOW=no
            if ! was_interrupted tf-install && test_holds tf-install; then HAS_TENSORFLOW=yes; fi
        fi
        [[ $HAS_TENSORFLOW == no ]] || STEP_STATE=not-needed
    fi
}

print_states() {
    local step
    for step in "$@"; do
        find_state "$step"
        printf '%-13s %s\n' "$step" "$STEP_STATE"
    done
}

run_step() {
    RUNNING=$1
    touch "$STATE/$1.started"
    ("run_${1//-/_}") </dev/null 9>&- 2>&1 | tee "$BUILD/$1.log" 9>&-
    [[ $1 == verify ]] || test_holds "$1" || fail "The step $1 ran, but its test still does not hold."
    rm "$STATE/$1.started"
    RUNNING=
}

explain_stop() {
    [[ -z ${RUNNING:-} ]] || printf '%s\n' "" "Stopped in the step $RUNNING. Its output is in $BUILD/$RUNNING.log," \
        "which npuwb doctor can read. Run this script again to go on from there." >&2
}

run_steps() {
    local step number=0
    [[ $(uname -sm) == "Linux $ARCH" ]] || fail "This script is for Linux $ARCH, but this is $(uname -sm)."
    require_programs sha256sum tar awk
    [[ -d $WORK ]] || { mkdir -p "$WORK" && chmod 700 "$WORK"; }
    mkdir -p "$STATE"
    exec 9>"$STATE/lock"
    ! has flock || flock -n 9 || fail "Another run of this script is working in $WORK."
    trap explain_stop EXIT
    # Report a missing adapter at the start, and not after a long build.
    adapter_file >/dev/null || satisfies "$ADAPTER_MODULE" || explain_missing_adapter
    for step in "${STEPS[@]}"; do
        number=$((number + 1))
        if [[ "$SKIP " == *" $step "* ]]; then
            STEP_STATE="skipped on request"
        elif [[ "$REDO " == *" $step "* ]]; then
            STEP_STATE=to-do
        else
            find_state "$step"
        fi
        if [[ $STEP_STATE == to-do || $STEP_STATE == interrupted ]]; then
            say "[$number/${#STEPS[@]}] $step: running"
            run_step "$step"
        else
            say "[$number/${#STEPS[@]}] $step: $STEP_STATE"
        fi
    done
}

main() {
    local only_status=no usage="Usage: bash $0 [--status] [--skip STEP]... [--redo STEP]..."
    SKIP='' REDO=''
    while (($#)); do
        case $1 in
        --status) only_status=yes ;;
        --skip | --redo)
            [[ ${2:-} =~ ^[a-z0-9-]+$ && " ${STEPS[*]} " == *" $2 "* ]] || fail "$1 takes one of: ${STEPS[*]}"
            if [[ $1 == --skip ]]; then SKIP+=" $2"; else REDO+=" $2"; fi
            shift
            ;;
        -h | --help) say "$usage" && return ;;
        *) fail "$usage" ;;
        esac
        shift
    done
    prepare
    if [[ $only_status == yes ]]; then print_states "${STEPS[@]}"; else run_steps; fi
}
