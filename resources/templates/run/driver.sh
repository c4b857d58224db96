# shellcheck shell=bash
# Runs the steps, detached from the connection. A step's status file says "OUTCOME EXIT_STATUS MILLISECONDS".
echo $$ >.work/driver

set_status() { echo "$2" >"$1/status.part" && mv "$1/status.part" "$1/status"; }

# step NAME LIMIT AFTER
step() {
    if [[ -n $3 && $(<"$3/status") != succeeded* ]]; then
        rm -f ".work/$1.sh"
        set_status "$1" "skipped 0 0"
        return
    fi
    local start status outcome=succeeded group taken
    mkdir -p "$1/out" ".work/cwd/$1"
    set_status "$1" "running 0 0"
    start=$(date +%s%N)
    NPUWB_STEP=$NPUWB_RUN/$1 NPUWB_OUT=$PWD/$1/out timeout -s KILL "$2" bash --norc "$PWD/.work/$1.sh" \
        >"$1/log" 2>&1 &
    group=$!
    wait "$group"
    status=$?
    taken=$((($(date +%s%N) - start) / 1000000))
    # Processes that the step left running would keep the device busy.
    end_all "NPUWB_STEP=$NPUWB_RUN/$1" 3 "$group"
    # This file contains the script's arguments, which may include secrets.
    rm -f ".work/$1.sh"
    ((status == 0)) || outcome=failed
    ((status != 137 || $2 == 0 || taken < $2 * 1000)) || outcome=timed_out
    set_status "$1" "$outcome $status $taken"
}
