# shellcheck shell=bash
# Lists the Python interpreters and the contents of their package folders. It runs none of them.
# $1 is the interpreter that the user chose, if any.
seen=$'\n'

describe() {
    [[ -f $1 && -x $1 && $seen != *$'\n'"${1%/*}"$'\n'* ]] || return 0
    seen+=${1%/*}$'\n'
    record python "$1"
    local prefix=${1%/*/*} folder package folders
    folders=("$prefix"/{,local/}lib{,64}/python3*/{site,dist}-packages)
    [[ $prefix != "${VIRTUAL_ENV:-}" && ($prefix != "${CONDA_PREFIX:-}" || $prefix != */envs/*) ]] || record activated yes
    if [[ $(setting_in "$prefix/pyvenv.cfg" 'include-system-site-packages ') == *true* ]]; then
        folder=$(setting_in "$prefix/pyvenv.cfg" 'home ')
        folders+=("${folder# }"/../{,local/}lib{,64}/python3*/{site,dist}-packages)
    fi
    # What `pip install --user` put there. A virtual environment does not see it.
    if [[ ! -e $prefix/pyvenv.cfg ]] && folder=$(readlink -f -- "$1") && [[ ${folder##*/} == python3.* ]]; then
        folders+=("$HOME/.local/lib/${folder##*/}/site-packages")
    fi
    for folder in "${folders[@]}"; do
        for package in "$folder"/{tensorflow*-[0-9]*-info,npu_device,npu_bridge}; do
            [[ ! -e $package ]] || record package "${package##*/}"
        done
    done
}

if [[ -n $1 ]]; then
    [[ $1 == */* ]] && chosen=$(located "$1") || chosen=$(command -v -- "$1")
    [[ ! -d $chosen ]] || chosen=${chosen%/}/bin/python
    record chosen_python "${chosen:-$1}"
fi
for prefix in "${VIRTUAL_ENV:-}" "${CONDA_PREFIX:-}"; do
    [[ -z $prefix ]] || describe "$prefix/bin/python"
done
describe "$(command -v python3)"
describe "$(command -v python)"
for prefix in "$HOME"/npu-setup/env-tf? "$HOME"/{.conda,micromamba,.local/share/mamba}/envs/* \
    {"$HOME",/opt,/usr/local}/{miniconda3,anaconda3,miniforge3,mambaforge,conda}{/envs/*,} \
    "$HOME"/{.virtualenvs/*,.pyenv/versions/*,venv,.venv} /usr/local/python3*; do
    describe "$prefix/bin/python3"
done
if [[ -r $HOME/.conda/environments.txt ]]; then
    while IFS= read -r prefix; do
        describe "$prefix/bin/python3"
    done <"$HOME/.conda/environments.txt"
fi
