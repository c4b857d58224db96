# shellcheck shell=bash
done_build_deps() {
    satisfies "$NUMPY_ACCEPTED" "${BUILD_PACKAGES[@]}" "$H5PY" &&
        LD_LIBRARY_PATH=$(library_path) "$PYTHON" -c 'import numpy, h5py' 2>/dev/null
}

run_build_deps() {
    pip_install "${BUILD_PACKAGES[@]}"
    if HDF5_DIR=$(hdf5_root); then
        export HDF5_DIR CPATH=$HDF5_DIR/include${CPATH:+:$CPATH}
    fi
    # With build isolation, h5py would use the newest Cython and numpy instead of the versions above.
    LD_LIBRARY_PATH=$(library_path) pip_install --no-build-isolation "$H5PY"
}
