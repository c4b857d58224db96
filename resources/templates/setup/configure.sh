# shellcheck shell=bash
done_configure() {
    local file=$BUILD/tensorflow/.tf_configure.bazelrc
    grep -qsxF -- "$ABI_OPTION" "$file" && grep -qsF -- "PYTHON_BIN_PATH=\"$PYTHON\"" "$file"
}

run_configure() {
    local gcc
    require_programs gcc g++
    gcc=$(gcc -dumpfullversion -dumpversion)
    [[ $(printf '%s\n' "$gcc" "$OLDEST_GCC" | sort -V | head -n 1) == "$OLDEST_GCC" ]] ||
        fail "GCC $gcc is too old. Put GCC $OLDEST_GCC or later first on PATH."
    cd "$BUILD/tensorflow" || exit
    # Without input, every other question gets its default answer.
    env PYTHON_BIN_PATH="$PYTHON" "${CONFIGURE_ANSWERS[@]}" ./configure </dev/null
    # configure overwrites this file, so the option is added afterwards.
    printf '\n%s\n' "$ABI_OPTION" >>.tf_configure.bazelrc
}
