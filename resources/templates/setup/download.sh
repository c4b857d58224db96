# shellcheck shell=bash
transfer() {
    say "Downloading $1"
    if has curl; then
        curl --fail --location --retry 3 --connect-timeout 30 --output "$2.part" "$1"
    else
        require_programs wget
        wget --tries=3 --timeout=30 --output-document="$2.part" "$1"
    fi || fail "The download failed. Get the file another way and save it as $2. It will be verified too."
    mv "$2.part" "$2"
}

# fetch_verified ADDRESS FILE SHA256. A file that is there already is verified and kept.
fetch_verified() {
    local file=$DOWNLOADS/$2 found
    mkdir -p "$DOWNLOADS"
    [[ -f $file ]] || transfer "$1" "$file"
    found=$(hash_of "$file")
    if [[ $found != "$3" ]]; then
        mv "$file" "$file.rejected"
        fail "Refused $2: its SHA-256 is $found, but it must be $3." \
            "It was cut short or altered, and is now $file.rejected. Never change the hash to make it fit."
    fi
}

# Only a download whose hash is pinned in this script may come through the mirror.
fetch_pinned() { fetch_verified "$MIRROR$1" "$2" "$3"; }

# Unpacks an archive's top folder as FOLDER. FOLDER appears only when the unpacking is complete.
unpack() {
    rm -rf "$2" "$2.part"
    mkdir -p "$2.part"
    tar -xzf - -C "$2.part" --strip-components=1 --no-same-owner <"$1"
    mv "$2.part" "$2"
}
