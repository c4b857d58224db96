#!/usr/bin/env bash
# Usage: run.sh FUZZER WORK_FOLDER [SECONDS [TARGET...]]
# Fuzzes each target in turn. WORK_FOLDER keeps the corpus, the logs and the inputs that failed.
set -euo pipefail
seeds=$(cd "$(dirname "${BASH_SOURCE[0]}")/seeds" && pwd)
fuzzer=$1 work=$2 seconds=${3:-600} targets=("${@:4}")
((${#targets[@]})) || mapfile -t targets < <(ls "$seeds")

status=0
for target in "${targets[@]}"; do
    if [[ ! -d $seeds/$target ]]; then
        echo "There is no target '$target'. Name a folder of $seeds." >&2
        exit 2
    fi
    mkdir -p "$work/$target"
    # With a program this large, libFuzzer's entropic schedule takes two thirds of the time.
    if NPUWB_FUZZ_TARGET=$target "$fuzzer" -max_total_time="$seconds" -max_len=8192 -timeout=60 -malloc_limit_mb=512 \
        -entropic=0 -artifact_prefix="$work/$target-" "$work/$target" "$seeds/$target" 2>"$work/$target.log"; then
        echo "$target: $(tail -n 1 "$work/$target.log")"
    else
        echo "$target failed; see $work/$target.log. Once it is fixed, add the input to $seeds/$target." >&2
        status=1
    fi
done
exit "$status"
