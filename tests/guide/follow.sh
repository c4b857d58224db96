#!/usr/bin/env bash
# Usage: follow.sh FOLDER [ABILITY...]
# Runs the commands of the guide's pages in FOLDER, in one shell in the current folder, with the programs on PATH.
#
# - A command must not end with the status 2, which means that it could not run.
# - Each line of a `text` block must appear in the output of the command before it, apart from spaces.
# - A block after `<!-- needs: ABILITY -->` runs only if that ability is given: archive, window, tensorflow or server.
set -uo pipefail
guide=$1 abilities=" ${*:2} "
pages=(install check-a-server port-your-code compare-predictions fix-a-failing-mode find-an-operator verify-fusion sign-a-report)
output=$(mktemp)
trap 'rm -f "$output"' EXIT

fail() {
    echo "FAIL $page.md: $*" >&2
    tail -n 60 "$output" >&2
    exit 1
}

# The window would wait for a user, so it saves a picture and ends.
npu-workbench() { command npu-workbench "$@" --screenshot window.png && rm window.png; }

run() {
    local status=0 highest=0
    echo "\$ $1"
    eval "$1" >"$output" 2>&1 </dev/null || status=$?
    [[ $1 == "npuwb "* ]] && highest=1
    ((status <= highest)) || fail "$1: exit status $status"
}

follow() {
    local line block="" needs="" command=""
    while IFS= read -r line; do
        if [[ $line =~ ^'<!-- needs: '([a-z]+) ]]; then
            needs=${BASH_REMATCH[1]}
        elif [[ $line == '```'?* ]]; then
            block=${line:3}
            [[ -z $needs || $abilities == *" $needs "* ]] || block=skipped
        elif [[ $line == '```' ]]; then
            block="" needs=""
        elif [[ $block == sh && $line == *\\ ]]; then
            command+=${line%\\}
        elif [[ $block == sh ]]; then
            run "$command$line"
            command=""
        elif [[ $block == text ]]; then
            tr -d ' \n' <"$output" | grep -F -- "${line// /}" >/dev/null || fail "the output does not have '$line'"
        fi
    done <"$guide/$page.md"
}

files=("$guide"/*.md)
page=install
((${#files[@]} == ${#pages[@]})) || fail "$guide has ${#files[@]} pages, and this script knows ${#pages[@]}."
for page in "${pages[@]}"; do
    follow
done
