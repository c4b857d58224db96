# shellcheck shell=bash
# Lists the CANN installs, the likeliest first. $1 is the environment script that the user chose, if any.
seen=$'\n'

# The script that sets up the install in $1, which was reached as $2.
script_of() {
    local shared=${2%/*}/set_env.sh
    if [[ -f $2/set_env.sh ]]; then
        printf %s "$2/set_env.sh"
    elif [[ -f $shared && $(readlink -f -- "${2%/*}/latest") == "$(readlink -f -- "$2")" ]] ||
        [[ -f $shared && $(readlink -f -- "${2%/*}/latest/opp") == "$1/opp" ]]; then
        printf %s "$shared"
    elif [[ -f $2/bin/setenv.bash ]]; then
        printf %s "$2/bin/setenv.bash"
    fi
}

describe() {
    local given=${1%/} root info
    [[ -n $given && -d $given ]] || return 0
    # Up to CANN 8.3, `latest` is often a real folder of links into the release's folder.
    if [[ -d $given/opp && $given == */latest && ! -L $given ]]; then
        root=$(readlink -f -- "$given/opp/..")
    else
        root=$(readlink -f -- "$given")
    fi
    local infos=("$root/$(uname -m)-linux/ascend_toolkit_install.info" "$root"/*-linux/ascend_toolkit_install.info
        "$root"/*-linux/ascend_all_cann_install.info "$root/ascend_all_cann_install.info")
    local installed=
    for info in "${infos[@]}"; do
        [[ -f $info ]] && installed=$info && break
    done
    [[ -n $installed || -d $root/opp || -f $given/version.cfg || -f $root/lib64/libascendcl.so ]] || return 0
    [[ $seen != *$'\n'"$root"$'\n'* ]] || return 0
    seen+=$root$'\n'
    record root "$root"
    record script "$(script_of "$root" "$given")"
    record_file install_info "$installed"
    record_file version_cfg "$given/version.cfg"
    local operators=("$root"/opp/built-in/*)
    record operator_folders "${#operators[@]}"
}

if [[ -n $1 ]]; then
    chosen=$(located "$1")
    if [[ -d $chosen ]]; then
        for script in "${chosen%/}"/{,cann/,ascend-toolkit/}set_env.sh \
            "$(script_of "$(readlink -f -- "$chosen")" "${chosen%/}")"; do
            [[ -f $script ]] && chosen=$script && break
        done
    fi
    record chosen_script "$chosen"
    for folder in "${chosen%/*}" "${chosen%/*}/latest" "${chosen%/*/*}"; do
        describe "$folder"
    done
fi
describe "${ASCEND_HOME_PATH:-}"
describe "${ASCEND_TOOLKIT_HOME:-}"
for base in /usr/local/Ascend "$HOME/Ascend" "$(setting_in /etc/Ascend/ascend_cann_install.info Install_Path)" \
    "$(setting_in "$HOME/Ascend/ascend_cann_install.info" Install_Path)" "${CONDA_PREFIX:+$CONDA_PREFIX/Ascend}"; do
    [[ -n $base ]] || continue
    for adapter in "$base"/tfplugin/{,latest/python/site-packages/}npu_{device,bridge}; do
        [[ ! -d $adapter ]] || record "${adapter##*/}.folder" "${adapter%/*}"
    done
    describe "$base/cann"
    describe "$base/ascend-toolkit/latest"
    while IFS= read -r folder; do
        describe "$folder"
    done < <(printf '%s\n' "$base"/cann-* "$base"/ascend-toolkit/[0-9]* | sort -rV)
done
