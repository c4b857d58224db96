# shellcheck shell=bash
# Starts every probe. A probe changes nothing, and answers in records; whatever else it prints is its output.
exec 2>&1
shopt -s nullglob

record() { printf '\036%s\037%s\035' "$1" "$2"; }

record_file() { [[ -f $2 && -r $2 ]] && record "$1" "$(head -c 16384 -- "$2")"; }

# Only these variables are recorded, so that a snapshot contains no secret.
record_variables() {
    local name
    for name in ASCEND_{HOME_PATH,TOOLKIT_HOME,AICPU_PATH,OPP_PATH,DEVICE_ID,RT_VISIBLE_DEVICES,VISIBLE_DEVICES} \
        RANK_{SIZE,ID,TABLE_FILE} CM_{WORKER_SIZE,CHIEF_IP,CHIEF_PORT,CHIEF_DEVICE,WORKER_IP} JOB_ID LD_LIBRARY_PATH; do
        [[ -z ${!name:-} ]] || record "$name" "${!name}"
    done
}

# The folders of LD_LIBRARY_PATH, with links resolved.
record_library_folders() {
    local folder folders library
    IFS=: read -r -a folders <<<"${LD_LIBRARY_PATH:-}"
    for folder in "${folders[@]}"; do
        [[ -n $folder && -d $folder ]] || continue
        record library_folder "$(readlink -f -- "$folder")"
        # Under `latest`, lib64 may be a real folder with one link for each of the release's libraries.
        if [[ -L $folder/libascendcl.so ]] && library=$(readlink -e -- "$folder/libascendcl.so"); then
            record library_folder "${library%/*}"
        fi
        [[ ! -e $folder/libascend_hal.so ]] || record hal "$folder/libascend_hal.so"
    done
}

# Converts a path from the user to an absolute path.
located() {
    case $1 in
    /*) printf %s "$1" ;;
    \~/*) printf %s "$HOME/${1:2}" ;;
    *) printf %s "$PWD/$1" ;;
    esac
}

# Prints a value of one of the installers' key=value files.
setting_in() { [[ -r $1 ]] && sed -n "s/^$2=//p" "$1" | head -n 1; }
