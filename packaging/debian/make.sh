#!/usr/bin/env bash
# Usage: make.sh BUILD OUTPUT_FOLDER
# Makes the Debian package from what `cmake --install` installs of a finished build.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=packaging/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

build=$(realpath "$1") output=$(realpath "$2")
version_of "$build" >/dev/null
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# dpkg's tools look for this layout.
cd "$scratch"
stage=debian/npu-workbench
manual=$stage/usr/share/doc/npu-workbench
mkdir -p "$stage/DEBIAN"
cp "$packaging"/debian/{control,changelog} debian

DESTDIR=$scratch/$stage cmake --install "$build" --prefix /usr >/dev/null
strip --remove-section=.comment --remove-section=.note "$stage"/usr/bin/*
find "$stage/usr/share/man" -type f -exec gzip -9n {} +
install -m 644 "$packaging/debian/copyright" "$manual"
gzip -9n <debian/changelog >"$manual/changelog.gz"
ln -sf ../../common-licenses/GPL-3 "$manual/LICENSE"
copy_compiled_in_licences "$build" "$manual/third-party"

dpkg-shlibdeps --warnings=0 "$stage"/usr/bin/*
# shellcheck disable=SC2016 # The fields are dpkg's.
built_using=$(dpkg-query --show --showformat '${source:Package} (= ${source:Version}), ' "${compiled_in_packages[@]}")
dpkg-gencontrol -P"$stage" -Vheaders:Built-Using="${built_using%, }"
(cd "$stage" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$stage" "$output" >/dev/null
