# shellcheck shell=bash
# Prints nothing if TensorFlow cannot be imported.
tensorflow_flags() {
    LD_LIBRARY_PATH=$(library_path) "$PYTHON" -c \
        'import tensorflow as tf; print(*tf.sysconfig.get_compile_flags())' 2>/dev/null
}

done_tf_install() {
    local flags
    satisfies "tensorflow==$TF_VERSION" || satisfies "tensorflow-cpu==$TF_VERSION" || return
    if flags=$(tensorflow_flags); then
        [[ $flags == *_GLIBCXX_USE_CXX11_ABI=0* ]]
    else
        # TensorFlow cannot be imported before the next step. Until then, trust only what this script installed.
        grep -qsxF -- "$PYTHON" "$STATE/installed-tensorflow"
    fi
}

# The next step installs the dependencies, because the wheel's own version ranges are too wide.
install_tensorflow() {
    "$PYTHON" -m pip uninstall --yes tensorflow tensorflow-cpu tensorflow-gpu
    "$PYTHON" -m pip install --disable-pip-version-check --no-deps "$1"
    say "$PYTHON" >"$STATE/installed-tensorflow"
}
