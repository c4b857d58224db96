# shellcheck shell=bash
# This release has no binary for aarch64, so it is built from source. The build needs JDK 8.
run_bazel() {
    require_programs javac g++ zip unzip
    fetch_pinned "$BAZEL_URL" "${BAZEL_URL##*/}" "$BAZEL_SHA256"
    rm -rf "$BUILD/bazel-source"
    mkdir "$BUILD/bazel-source"
    cd "$BUILD/bazel-source" || exit
    unzip -q "$DOWNLOADS/${BAZEL_URL##*/}"
    chmod -R u+w .
    EXTRA_BAZEL_ARGS=--host_javabase=@local_jdk//:jdk bash compile.sh
    cd "$BUILD" || exit
    accept_bazel "$BUILD/bazel-source/output/bazel"
}
