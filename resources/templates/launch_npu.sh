#!/usr/bin/env bash
# Starts one process for each NPU of this server, and stops them all if one fails.
#
#   RANK_TABLE_FILE=rank_table.json RANK_SIZE=8 ./launch_npu.sh [arguments of the script]
#
# Load CANN's environment first. On several servers, also set NPUS_HERE, and FIRST_RANK on all but the first.
# SCRIPT and PYTHON choose another entry script or interpreter. Each rank logs to rank_N.log.
set -euo pipefail

: "${RANK_TABLE_FILE:?must name the rank table that lists the devices}"
: "${RANK_SIZE:?must be the number of NPUs in all}"
RANK_TABLE_FILE=$(realpath -e "$RANK_TABLE_FILE")
export RANK_TABLE_FILE RANK_SIZE JOB_ID=${JOB_ID:-10086}
cd "$(dirname "${BASH_SOURCE[0]}")"
default_script=ENTRY_SCRIPT

trap 'jobs -p | xargs -r kill 2>/dev/null || true' EXIT
running=()
count=${NPUS_HERE:-$RANK_SIZE}
for ((device = 0; device < count; device++)); do
    rank=$((${FIRST_RANK:-0} + device))
    RANK_ID=$rank ASCEND_DEVICE_ID=$device "${PYTHON:-python3}" "${SCRIPT:-$default_script}" "$@" >"rank_$rank.log" 2>&1 &
    running+=("$!")
done
# Not "wait -n", which can miss a rank that has already ended.
while ((${#running[@]})); do
    sleep 0.2
    for device in "${!running[@]}"; do
        if ! kill -0 "${running[device]}" 2>/dev/null; then
            wait "${running[device]}"
            unset 'running[device]'
        fi
    done
done
