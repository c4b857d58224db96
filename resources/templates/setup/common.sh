# shellcheck shell=bash
say() { printf '%s\n' "$*"; }
fail() {
    printf '%s\n' "$@" >&2
    exit 1
}
has() { command -v "$1" >/dev/null; }

require_programs() {
    local program
    for program in "$@"; do
        has "$program" || fail "This step needs $program. Install it, or put it on PATH."
    done
}

hash_of() { sha256sum <"$1" | cut -d ' ' -f 1; }

# Whether the packages are installed at these versions. It reads their metadata and imports none of them.
satisfies() {
    "$PYTHON" - "$@" 2>/dev/null <<'PYTHON'
import sys
from pip._vendor.packaging.requirements import Requirement
try:
    from importlib.metadata import version
except ImportError:
    from pip._vendor.pkg_resources import get_distribution
    version = lambda name: get_distribution(name).version
sys.exit(not all(r.specifier.contains(version(r.name), True) for r in map(Requirement, sys.argv[1:])))
PYTHON
}

# pip may replace numpy to satisfy another package, and then TensorFlow fails to load. So each install pins numpy.
pip_install() {
    local held=$NUMPY
    if [[ -n $EXISTING_PYTHON ]] && satisfies "$NUMPY_ACCEPTED"; then
        held=numpy==$("$PYTHON" -c 'import numpy; print(numpy.__version__)')
    fi
    "$PYTHON" -m pip install --disable-pip-version-check "$held" "$@"
}
