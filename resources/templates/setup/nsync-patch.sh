# shellcheck shell=bash
# The patched archive keeps the upstream file name, because Bazel looks for that name in a --distdir.
patched_nsync() { say "$BUILD/patched/$NSYNC_VERSION.tar.gz"; }

done_nsync_patch() {
    local header=nsync-$NSYNC_VERSION/platform/c++11/atomic.h
    [[ -f $(patched_nsync) && $(tar -xzOf - "$header" <"$(patched_nsync)" 2>/dev/null | grep -c ATM_CB_) == 5 ]]
}

# Each of the four functions is one return statement, spread over two lines.
add_barriers() {
    awk '
        /^NSYNC_CPP_START_/ { print; print "\n#define ATM_CB_() __sync_synchronize()"; macros++; next }
        /^static .*atm_cas_(nomb|acq|rel|relacq)_u32_/ { inside = 1 }
        inside && /return .*atomic_compare_exchange/ { sub(/return /, "int result = "); pending = 1 }
        { print }
        pending && /;[ \t]*$/ { print "\tATM_CB_();\n\treturn result;"; edits++; pending = 0 }
        /^}/ { inside = 0 }
        END { exit !(macros == 1 && edits == 4) }
    '
}

run_nsync_patch() {
    local top=nsync-$NSYNC_VERSION
    local header=$BUILD/$top/platform/c++11/atomic.h
    fetch_pinned "$NSYNC_URL" "$top.tar.gz" "$NSYNC_SHA256"
    unpack "$DOWNLOADS/$top.tar.gz" "$BUILD/$top"
    add_barriers <"$header" >"$header.part" || fail "$header does not have the four functions that the patch expects."
    mv "$header.part" "$header"
    mkdir -p "$BUILD/patched"
    tar -czf - -C "$BUILD" "$top" >"$BUILD/nsync.part"
    mv "$BUILD/nsync.part" "$(patched_nsync)"
}
