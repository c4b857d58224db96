"""Run clang-tidy on every source of a finished Ninja build, skipping those that passed with the same inputs.

Usage: tidy.py BUILD_FOLDER CACHE_FOLDER

Nearly all of clang-tidy's time goes into library headers, so it checks the build's own units, of one folder each.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIGURATION = ROOT / ".clang-tidy"


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]
    stamp: Path


@cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def inputs_by_object(build: Path) -> dict[str, list[Path]]:
    listing = subprocess.run(["ninja", "-t", "deps"], cwd=build, capture_output=True, text=True, check=True).stdout
    records = (record.splitlines() for record in listing.split("\n\n") if record.strip())
    return {lines[0].split(": #deps")[0]: [build / line.strip() for line in lines[1:]] for lines in records}


def list_sources(build: Path, passed: Path) -> list[Source]:
    inputs = inputs_by_object(build)
    sources = []
    for entry in json.loads((build / "compile_commands.json").read_text("utf-8")):
        if build in Path(entry["file"]).parents and Path(entry["file"]).parent.name != "Unity":
            continue
        _compiler, *flags, _o, target, _c, _file = shlex.split(entry["command"])
        key = hashlib.sha256(" ".join(flags).replace(str(ROOT), "").encode())
        for path in [CONFIGURATION, *inputs[target]]:
            # A unit lists its sources by their absolute paths, which differ from clone to clone.
            key.update(b"" if path.parent.name == "Unity" else digest_of(path))
        sources.append(Source(Path(entry["file"]), tuple(flags), passed / key.hexdigest()))
    return sources


def check(source: Source) -> bool:
    command = ["clang-tidy-16", "--quiet", f"--config-file={CONFIGURATION}", str(source.path), "--"]
    flags = [*source.flags, "-Wno-unknown-warning-option"]
    done = subprocess.run([*command, *flags], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    source.stamp.touch()
    return True


def main() -> int:
    build, passed = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    passed.mkdir(parents=True, exist_ok=True)
    sources = list_sources(build, passed)
    unchecked = [source for source in sources if not source.stamp.exists()]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(check, unchecked)).count(False)
    print(f"clang-tidy: checked {len(unchecked)} of {len(sources)} units; {failures} have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
