#!/usr/bin/env bash
# Usage: main_jobs.sh NPUWB [NPU_WORKBENCH]
# Has installed programs do each main job, in the current folder.
set -euo pipefail
# shellcheck source=tests/packaging/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/checks.sh"
npuwb=$1 window=${2:-}

compares_predictions() {
    local encoding
    for encoding in GBK GB18030 UTF-16 UTF-16BE UTF-32 UTF-8; do
        echo '{"得分": [[1, 2], [3, 4]]}' | iconv -f UTF-8 -t "$encoding" >cpu.json
        echo '{"得分": [[1, 2], [3, 4.5]]}' | iconv -f UTF-8 -t "$encoding" >"昇腾 npu.json"
        expect 1 '"max_diff": 0.5' "$npuwb" compare cpu.json "昇腾 npu.json" --key 得分 --encoding "$encoding" --json
    done
    cp cpu.json copy.json
    expect 0 '"verdict": "pass"' "$npuwb" compare cpu.json copy.json --json
    expect 2 missing.json "$npuwb" compare cpu.json missing.json
}

# ports_source ENCODING TEXT: unless it is decoded, a character that ends in the byte of a backslash hides the quote
ports_source() {
    mkdir "$1"
    printf '# coding: %s\nimport tensorflow as tf\nname = "%s"\nsession = tf.Session()\n' "$1" "$2" |
        iconv -f UTF-8 -t "$1" >"$1/train.py"
    expect 0 '"files_changed": 1' "$npuwb" port -i "$1" -m "$1/train.py" -o "$1-ported" -r "$1-report" --target tf1 --json
    expect 0 "name = \"$2\"" iconv -f "$1" -t UTF-8 "$1-ported"/*/train.py
    expect 0 npu_bridge iconv -f "$1" -t UTF-8 "$1-ported"/*/train.py
}

analyses_samples() {
    expect 1 '"comparisons"' "$npuwb" compare --sample --full --json
    expect 1 '"operator": "classifier/power/Square"' "$npuwb" dumps --sample --json
    expect 1 '"primary": "' "$npuwb" doctor --sample --json
    expect 1 '"checks"' "$npuwb" env --sample --json
    expect 1 '"step": "fusion"' "$npuwb" report --sample --json
    expect 0 precision_mode "$npuwb" config --dialect session --mode mixed_float16
    expect 0 昇腾 "$npuwb" --help --lang zh_CN
}

draws() {
    expect 1 report.pdf "$npuwb" compare cpu.json "昇腾 npu.json" --pdf report.pdf --lang zh_CN
    expect 0 得分 pdftotext report.pdf -
    expect 0 "" "$window" cpu.json "昇腾 npu.json" --screenshot window.png
    expect 0 PNG head -c 4 window.png
}

compares_predictions
ports_source gbk 昇腾乗
ports_source big5 成功
ports_source shift_jis 表
ports_source cp1252 €
analyses_samples
[[ -z $window ]] || draws
