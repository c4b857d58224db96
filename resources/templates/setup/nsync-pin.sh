# shellcheck shell=bash
nsync_address() {
    "$PYTHON" -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$(patched_nsync)" 2>/dev/null
}

# TensorFlow's rule needs its own mirror first in the list, so the local address goes second.
pin_nsync() {
    ADDRESS=$(nsync_address) HASH=$(hash_of "$(patched_nsync)") awk '
        /^ *name = "nsync",/ { inside = 1 }
        inside && /^ *\)/ { inside = 0 }
        inside && /"file:\/\// { next }
        inside && /^ *sha256 = "/ { sub(/"[0-9a-f]*"/, "\"" ENVIRON["HASH"] "\""); hashes++ }
        { print }
        inside && /^ *"https?:.*",$/ && !addresses++ {
            print substr($0, 1, index($0, "\"")) ENVIRON["ADDRESS"] "\","
        }
        END { exit !(hashes == 1 && addresses > 0) }
    '
}

# Pinning again would change nothing.
done_nsync_pin() {
    local file=$BUILD/tensorflow/$TF_WORKSPACE pinned
    [[ -f $file && -f $(patched_nsync) ]] && pinned=$(pin_nsync <"$file") && [[ $pinned == "$(<"$file")" ]]
}

run_nsync_pin() {
    local file=$BUILD/tensorflow/$TF_WORKSPACE
    [[ -f $(patched_nsync) && -n $(nsync_address) ]] || fail "The steps python and nsync-patch must come first."
    pin_nsync <"$file" >"$file.part" || fail "$file has no nsync entry with a hash and a list of addresses."
    mv "$file.part" "$file"
}
