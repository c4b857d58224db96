# shellcheck shell=bash
adapter_file() {
    local file
    if [[ -n $ADAPTER ]]; then
        [[ -f $ADAPTER ]] && say "$ADAPTER"
        return
    fi
    for file in "$WORK/$ADAPTER_WHEEL" "$WORK"/Ascend-cann-tfplugin_*"$ARCH".run; do
        [[ -f $file ]] && say "$file" && return
    done
    return 1
}

explain_missing_adapter() {
    say "The adapter is not at ${ADAPTER:-$WORK/$ADAPTER_WHEEL}."
    say "Download the one for your CANN release from $ADAPTER_PAGE and save it there."
}

# npu_bridge only prints that its library failed to load, so the output is read too. An empty folder has no __file__.
import_adapter() {
    local output status=0
    output=$(LD_LIBRARY_PATH=$(library_path) "$PYTHON" -c "import $ADAPTER_MODULE; assert $ADAPTER_MODULE.__file__" 2>&1) || status=$?
    if [[ $status != 0 ]] || grep -v 'dso_loader' <<<"$output" |
        grep -E 'cannot open shared|undefined symbol|static TLS block|invalid ELF|not found \(required by' >/dev/null; then
        say "$output"
        return 1
    fi
}

# Prints the PYTHONPATH folder that has the adapter, as after `pip install -t`. Python searches it before site-packages.
adapter_on_python_path() {
    local folder folders
    IFS=: read -r -a folders <<<"${PYTHONPATH:-/}"
    for folder in "${folders[@]}"; do
        [[ -f $folder/$ADAPTER_MODULE/__init__.py ]] && say "$folder" && return
    done
    return 1
}

# All releases have the same version number, so only the file's hash shows whether the chosen one is installed.
done_adapter() {
    if [[ -f $ADAPTER ]]; then
        [[ -f $STATE/adapter.sha256 && $(<"$STATE/adapter.sha256") == "$(hash_of "$ADAPTER")" ]] || return 1
    fi
    import_adapter >/dev/null
}

# Before CANN 8.0.0 the wheel came inside two nested installers. They are only unpacked, and never run to install.
unpack_legacy_adapter() {
    local inner
    rm -rf "$BUILD/adapter"
    mkdir "$BUILD/adapter"
    bash "$1" --noexec --extract="$BUILD/adapter/outer"
    for inner in "$BUILD/adapter/outer/run_package"/*.run; do
        [[ ! -f $inner ]] || bash "$inner" --noexec --extract="$BUILD/adapter/${inner##*/}.files"
    done
}

run_adapter() {
    local file hash other
    file=$(adapter_file) || fail "$(explain_missing_adapter)"
    if other=$(adapter_on_python_path); then
        fail "The adapter in $other would hide this one. Take that folder off PYTHONPATH."
    fi
    hash=$(hash_of "$file")
    say "Installing $file, whose SHA-256 is $hash"
    if [[ $file == *.run ]]; then
        unpack_legacy_adapter "$file"
        file=$(find "$BUILD/adapter" -name "$ADAPTER_MODULE-*.whl" -print -quit)
        [[ -n $file ]] || fail "That installer holds no wheel of $ADAPTER_MODULE."
    fi
    # Every release of the wheel has the same version number, so pip must be forced to install it.
    "$PYTHON" -m pip install --disable-pip-version-check --no-deps --force-reinstall "$file"
    import_adapter || fail "$ADAPTER_MODULE was installed, but does not load. Its release must match that of CANN."
    say "$hash" >"$STATE/adapter.sha256"
}
