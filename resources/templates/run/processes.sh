# shellcheck shell=bash
# Finds a run's processes by a variable that they inherit, which also catches those that left their process group.

# marked NAME=VALUE
marked() { grep -lszxF -- "$1" /proc/[0-9]*/environ | cut -d / -f 3; }

# members FIELD NUMBER: by process group (3) or session (4), for processes that cleared their environment.
members() {
    cat /proc/[0-9]*/stat 2>/dev/null | awk -v field="$1" -v number="$2" '
        { id = $1; sub(/.*\) /, "") } $1 != "Z" && $field == number { print id }'
}

# end_all NAME=VALUE FIELD NUMBER. It repeats, because the processes may fork while they are being ended.
end_all() {
    local ids round
    for ((round = 0; round < 50; round++)); do
        mapfile -t ids < <(marked "$1"; members "$2" "$3")
        ((${#ids[@]})) || return 0
        kill -KILL "${ids[@]}" 2>/dev/null
        sleep 0.05
    done
    return 1
}
