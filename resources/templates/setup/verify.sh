# shellcheck shell=bash
write_activation() {
    local hdf5 adapter
    {
        say "# Source this file in bash before you use TensorFlow on the NPU."
        [[ -z $LOADED_CANN ]] || printf 'source %q\n' "$LOADED_CANN"
        printf "export PATH=%q:\$PATH\n" "${PYTHON%/*}"
        [[ -n $EXISTING_PYTHON ]] || say "export PYTHONNOUSERSITE=1"
        if adapter=$(adapter_on_python_path); then
            printf "export PYTHONPATH=%q\${PYTHONPATH:+:\$PYTHONPATH}\n" "$adapter"
        fi
        # NPUEstimator does not start without it.
        [[ $STACK != tf1 ]] || say "export JOB_ID=\${JOB_ID:-job1}"
        hdf5=$(LD_LIBRARY_PATH='' library_path)
        [[ -z $hdf5 ]] || printf "export LD_LIBRARY_PATH=%q\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}\n" "$hdf5"
    } >"$WORK/activate-$STACK.sh"
}

run_verify() {
    write_activation
    LD_LIBRARY_PATH=$(library_path) "$PYTHON" - "$TF_VERSION" <<'PYTHON'
import sys
import tensorflow as tf
if tf.__version__ != sys.argv[1]:
    sys.exit("TensorFlow is %s, but must be %s." % (tf.__version__, sys.argv[1]))
if "-D_GLIBCXX_USE_CXX11_ABI=0" not in tf.sysconfig.get_compile_flags():
    sys.exit("TensorFlow was not built with C++ ABI 0, so the adapter cannot load.")
import numpy
model = tf.keras.Sequential([tf.keras.layers.Dense(1, kernel_initializer="ones", input_shape=(3,))])
if float(model.predict(numpy.array([[1.0, 2.0, 3.0]]))[0, 0]) != 6:
    sys.exit("A Keras layer does not give 6 for the sum of 1, 2 and 3.")
print("TensorFlow %s has C++ ABI 0, and a Keras layer computes on the CPU." % tf.__version__)
PYTHON
    import_adapter || fail "$ADAPTER_MODULE does not load."
    say "$ADAPTER_MODULE loads. No device has been opened, since others may be using it."
    say "To work:            source $(printf %q "$WORK/activate-$STACK.sh")"
    say "To test a device:   npuwb env --stack $STACK --python $(printf %q "$PYTHON") --open-device"
}

# Never skipped.
done_verify() { false; }
