#!/usr/bin/env bash
# Usage: screenshots.sh NPU_WORKBENCH FOLDER
# Takes the manual's pictures of the window, all of the built-in sample.
set -euo pipefail
window=$(realpath "$1") images=$(realpath "$2")

# Pages show where the sample is unpacked, and that should not be anyone's home folder.
XDG_CACHE_HOME=$(mktemp -d /tmp/cache.XXX)
trap 'rm -rf "$XDG_CACHE_HOME"' EXIT
export XDG_CACHE_HOME QT_QPA_PLATFORM=offscreen TZ=UTC

# picture NAME OPTION...
picture() { "$window" --sample --theme light --lang en --size 1440x900 "${@:2}" --screenshot "$images/$1.png"; }

picture overview --page overview
picture overview.zh-CN --page overview --lang zh_CN
picture environment --page environment --tab checks
picture port --page port
picture configure --page configure
picture accuracy --page accuracy
picture accuracy.zh-CN --page accuracy --lang zh_CN
picture sample --page accuracy --tab sample
picture loss --page loss
picture operators --page operators
picture graph --page fusion --tab graph
picture runs --page runs --tab history
