# shellcheck shell=bash
built_wheel() {
    local tag wheel
    tag=$("$PYTHON" -c 'import sys; print("cp%d%d" % sys.version_info[:2])' 2>/dev/null) || return
    for wheel in "$BUILD/wheels/tensorflow-$TF_VERSION-$tag"-*.whl; do
        [[ -f $wheel ]] && say "$wheel" && return
    done
    return 1
}

done_build() { built_wheel >/dev/null; }

# Bazel keeps what it has compiled, so an interrupted build continues where it stopped.
run_build() {
    local options=(--config=opt --distdir="$BUILD/patched" --distdir="$DOWNLOADS") extra=()
    read -r -a extra <<<"${BAZEL_OPTIONS:-}"
    mkdir -p "$DOWNLOADS" "$BUILD/wheels"
    cd "$BUILD/tensorflow" || exit
    LD_LIBRARY_PATH=$(library_path) bazel --batch --output_user_root="$BUILD/bazel-cache" build "${options[@]}" \
        ${extra[@]+"${extra[@]}"} //tensorflow/tools/pip_package:build_pip_package
    rm -rf "$BUILD/wheels.part"
    bazel-bin/tensorflow/tools/pip_package/build_pip_package "$BUILD/wheels.part"
    mv "$BUILD/wheels.part"/*.whl "$BUILD/wheels/"
}
