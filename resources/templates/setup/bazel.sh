# shellcheck shell=bash
done_bazel() { [[ -x $BUILD/bin/bazel || $(timeout 60 bazel --version 2>/dev/null) == "bazel $BAZEL_VERSION" ]]; }

# Installs the program only after a test shows that it runs on this machine.
accept_bazel() {
    local answer
    answer=$("$1" --batch --output_user_root="$BUILD/bazel-cache" version)
    [[ $answer == *"Build label: $BAZEL_VERSION"* ]] || fail "This is not Bazel $BAZEL_VERSION:" "$answer"
    mkdir -p "$BUILD/bin"
    mv "$1" "$BUILD/bin/bazel"
}
