"""The copy of a source folder that a script runs in.

All steps share it, and only what a step changed is copied again.
"""

from __future__ import annotations

import contextlib
import marshal
import os
import shutil
import stat
from typing import Dict, Iterator, Tuple

from npuwb_files import copy_content, in_parallel

# By path: mode, size, inode and the two times of change.
States = Dict[str, Tuple[int, ...]]
# Copies are dated before any step, so that a write is noticed even if file times are in whole seconds.
SECONDS_BACK = 60


def state_of(status: os.stat_result) -> tuple[int, ...]:
    return (status.st_mode, status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)


def entries_below(folder: str) -> Iterator[os.DirEntry[str]]:
    """Parents first. It follows no link, and does not enter a folder that is closed or that the caller has removed."""
    for entry in list(os.scandir(folder)):
        yield entry
        if entry.is_dir(follow_symlinks=False) and os.access(entry.path, os.R_OK | os.X_OK):
            yield from entries_below(entry.path)


def remove(path: str) -> None:
    if os.path.islink(path) or not os.path.isdir(path):
        os.unlink(path)
        return
    os.chmod(path, 0o700)
    for entry in entries_below(path):
        if entry.is_dir(follow_symlinks=False):
            os.chmod(entry.path, 0o700)
    shutil.rmtree(path)


def _drop_changes(copy: str, states: States) -> States:
    """Returns what is left of `states`."""
    intact = {}
    for entry in entries_below(copy):
        state = state_of(entry.stat(follow_symlinks=False))
        before = states.get(entry.path, ())
        if state == before or (stat.S_ISDIR(state[0]) and state[:1] == before[:1]):
            intact[entry.path] = before
        else:
            remove(entry.path)
    return intact


def _copy_missing(tree: str, copy: str, states: States) -> None:
    def copy_file(pair: tuple[str, str]) -> None:
        source, path = pair
        status = os.stat(source)
        copy_content(source, path, status.st_mode & 0o700)
        os.utime(path, (status.st_atime, status.st_mtime - SECONDS_BACK))

    files = []
    for entry in entries_below(tree):
        path = copy + entry.path[len(tree) :]
        if path in states:
            continue
        if entry.is_file(follow_symlinks=False):
            files.append((entry.path, path))
            continue
        if entry.is_symlink():
            os.symlink(os.readlink(entry.path), path)
        else:
            os.mkdir(path)
        states[path] = state_of(os.lstat(path))
    in_parallel(copy_file, files)
    states.update((path, state_of(os.lstat(path))) for _source, path in files)


def refresh(tree: str, copy: str) -> None:
    """Makes `copy` equal to `tree`, whatever an earlier step did to it."""
    record = os.path.join(os.path.dirname(copy), f".{os.path.basename(copy)}.states")
    os.makedirs(copy, exist_ok=True)
    states: States = {}
    # Without a complete record, for example after a step was killed here, everything counts as changed.
    with contextlib.suppress(FileNotFoundError, EOFError), open(record, "rb") as earlier:
        states = marshal.loads(earlier.read())
    intact = _drop_changes(copy, states)
    if states and len(intact) == len(states):
        return
    _copy_missing(tree, copy, intact)
    with open(record, "wb") as file:
        file.write(marshal.dumps(intact))
