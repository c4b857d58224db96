#!/usr/bin/env bash
# Creates the TensorFlow 1.14 and 2.6 environments that the tests of this folder run scripts in.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/npu-workbench
mkdir -p "$cache"
exec 9>"$cache/tensorflow.lock"
flock 9

create() {
    local prefix=$cache/$1
    shift
    # A conda environment cannot be moved into place, so a stamp written last says that it is whole.
    local stamp=$prefix/.complete
    if [[ -x $prefix/bin/python && -f $stamp && $(<"$stamp") == "$*" ]]; then
        return
    fi
    if ! command -v micromamba >/dev/null; then
        echo "Cannot create $prefix: micromamba is not installed." >&2
        exit 1
    fi
    echo "Creating $prefix"
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" -c conda-forge "$@"
    "$prefix/bin/python" -I -W ignore -c 'import tensorflow as tf; tf.keras.Model, tf.estimator.Estimator'
    echo "$*" >"$stamp"
}

create tf1 tensorflow=1.14 python=3.7
# TensorFlow 2.6 accepts later Keras and NumPy releases that it cannot run with.
create tf2 'tensorflow-base=2.6.*=cpu*' 'tensorflow-estimator=2.6.*=cpu*' python=3.7 keras=2.6 numpy=1.19
