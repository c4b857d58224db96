"""Finds what a script wrote to its result. In a folder of the user's, it also undoes those writes, and no others."""

from __future__ import annotations

import builtins
import contextlib
import fcntl
import functools
import glob
import hashlib
import io
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable, Iterator

from npuwb_copy import States, entries_below, state_of
from npuwb_files import copy_content, private_folder
from npuwb_imports import after_import

JOURNAL_VARIABLE = "NPUWB_JOURNAL"
KEPT_MARK = ".before-npuwb-"
# Patterns for paths in a result folder: the files that a training job writes there, and those that a script reads
# there.
CHECKPOINT = re.compile(r"(^|[/._-])(ckpt|checkpoints?)([/._\d-]|$)|\.tfevents\.", re.IGNORECASE)
RESULT_ENDINGS = {".bin", ".csv", ".gz", ".json", ".jsonl", ".npy", ".npz", ".raw", ".tsv", ".txt"}
NO_RESULT = re.compile(
    CHECKPOINT.pattern + r"|/\.|weights?|variables|param|vocab|config|readme|/model\.", re.IGNORECASE
)


def base_of(result: str) -> str:
    """The result itself or, for a pattern, the folder before its first star."""
    return os.path.dirname(result.partition("*")[0]) if "*" in result else result


def _paths_at(result: str) -> list[str]:
    """The result itself, or what it matches, and all below that."""
    tops = glob.glob("*".join(map(glob.escape, result.split("*")))) if "*" in result else [result]
    return tops + [entry.path for top in tops if os.path.isdir(top) for entry in entries_below(top)]


def files_at(result: str) -> States:
    """A link to a file counts as that file."""
    states = {}
    for path in _paths_at(result):
        with contextlib.suppress(FileNotFoundError):
            if os.path.isfile(path):
                states[path] = state_of(os.stat(path))
    return states


def _is_same_content(now: tuple[int, ...], before: tuple[int, ...] | None) -> bool:
    """Compares size, inode and modification time. Mode and ctime also change with a chmod or a new hard link."""
    return before is not None and tuple(now[1:4]) == tuple(before[1:4])


def read_journal(journal: str) -> tuple[set[str], set[tuple[str, int]]]:
    """The files that the script has written, and those that it has read, each with its time of writing then."""
    lines = Path(journal).read_text().split("\n")[:-1] if os.path.exists(journal) else []
    notes = [json.loads(line) for line in lines]
    return {path for path, stamp in notes if stamp is None}, {
        (path, stamp) for path, stamp in notes if stamp is not None
    }


def collect(result: str, before: States, journal: str, target: Path, is_shared: bool) -> list[str]:
    """Copies the files that were written since `before`. Returns files that may have been used instead of the script's.

    Those come from an earlier run or, in a folder that other jobs can write to, from another job.
    """
    own, read = read_journal(journal)
    now = files_at(result)
    start = len(base_of(result))
    written = {
        path
        for path, state in now.items()
        if not _is_same_content(state, before.get(path))
        and os.access(path, os.R_OK)
        and (os.path.realpath(path) in own or not CHECKPOINT.search(path[start:]))
    }
    if result in written or any(now[path][1] for path in written):
        for path in written:
            copy = str(target) + path[start:]
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            with contextlib.suppress(FileNotFoundError):  # Another job may have removed its own file.
                copy_content(path, copy, 0o600)
    endings = RESULT_ENDINGS | {os.path.splitext(path)[1] for path in written}
    reused = [path for path in written & before.keys() if (os.path.realpath(path), before[path][3]) in read]
    skipped = [path for path in (now.keys() & before.keys()) - written if os.path.splitext(path)[1] in endings]
    doubted = {path for path in reused + skipped if not NO_RESULT.search(path[start:])}
    if is_shared and own.isdisjoint(map(os.path.realpath, written)):
        doubted |= written
    return [os.path.relpath(path, os.path.dirname(result.partition("*")[0])) for path in sorted(doubted)]


def kept_copies(result: str) -> list[str]:
    # The copies are hidden files, and a star does not match a hidden name.
    place = os.path.join(os.path.dirname(result), ".*") if "*" in result else result
    return [
        path for path in {**files_at(result), **files_at(place)} if path.endswith(KEPT_MARK + os.environ["NPUWB_RUN"])
    ]


class _StandIn:
    """Wraps a built-in function. Like the original, it can be pickled and does not become a method of a class."""

    def __init__(self, module: Any, name: str, call: Callable[..., Any]) -> None:
        self._call = functools.partial(call, getattr(module, name))
        functools.update_wrapper(self, getattr(module, name))
        self.__module__, self._name = module.__name__, name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._call(*arguments, **keywords)

    def __reduce__(self) -> str:
        return self._name


def note_files() -> None:
    """Runs in the script's process. Records the files that it opens, to separate its writes from another job's."""
    journal, result = json.loads(os.environ.pop(JOURNAL_VARIABLE, "[null, null]"))
    if not journal:
        return
    stock_open = io.open
    # The clock that stamps files lags by up to a tick.
    start = time.time_ns() - 10_000_000

    def note(name: Any, mode: str) -> None:
        if not isinstance(name, (str, bytes, os.PathLike)):
            return
        path = os.path.realpath(os.fsdecode(name))
        # Appending counts as reading: the file keeps its earlier content, and another job may append to it too.
        if set("wx") & set(mode) or (set("a") & set(mode) and not os.path.exists(path)):
            entry: tuple[str, int | None] = (path, None)
        elif path.startswith(base_of(result)) and os.path.isfile(path):
            entry = (path, os.stat(path).st_mtime_ns)
        else:
            return
        with stock_open(journal, "a") as file:
            file.write(json.dumps(entry) + "\n")

    def opening(stock: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        at = 0 if stock is stock_open else 1  # A constructor gets its object first.
        name = arguments[at] if len(arguments) > at else keywords.get("file", keywords.get("name"))
        note(name, str(arguments[at + 1] if len(arguments) > at + 1 else keywords.get("mode", "r")))
        return stock(*arguments, **keywords)

    def renaming(stock: Callable[..., Any], *arguments: Any, **keywords: Any) -> None:
        stock(*arguments, **keywords)
        for path, state in files_at(os.fsdecode(arguments[1] if len(arguments) > 1 else keywords["dst"])).items():
            # An older file was only moved here, and is still the user's.
            if state[3] >= start:
                note(path, "w")

    def watch_class(name: str, module: Any) -> None:
        kind = getattr(module, name)
        stock = kind.__init__
        kind.__init__ = functools.wraps(stock)(lambda *arguments, **keywords: opening(stock, *arguments, **keywords))

    def watch_tensorflow(module: Any) -> None:
        watch_class("FileIO", module)
        module.rename_v2 = _StandIn(module, "rename_v2", renaming)

    vars(builtins)["open"] = vars(io)["open"] = _StandIn(io, "open", opening)
    for name in ("rename", "replace"):
        is_listed = getattr(os, name) in os.supports_dir_fd
        vars(os)[name] = _StandIn(os, name, renaming)
        os.supports_dir_fd.update([getattr(os, name)] if is_listed else [])
        # Up to Python 3.10, pathlib has its own references.
        if "_NormalAccessor" in vars(pathlib):
            setattr(vars(pathlib)["_NormalAccessor"], name, getattr(os, name))
    # These two write from compiled code.
    after_import("tensorflow.python.lib.io.file_io", watch_tensorflow)
    after_import("h5py", functools.partial(watch_class, "File"))


class Keeper:
    """Holds copies of the files at a result while a script runs. The files themselves stay where they are."""

    def __init__(self, result: str, vault: str, owns_all: bool) -> None:
        self._result, self._vault, self._owns_all = result, vault, owns_all
        self._before = files_at(result)
        self._folders = {path for path in _paths_at(result) if os.path.isdir(path)}
        self._links = {path: os.readlink(path) for path in _paths_at(result) if os.path.islink(path)}
        self._copies = {path: os.path.join(vault, str(number)) for number, path in enumerate(self._before)}

    def save(self) -> None:
        needed = sum(state[1] for state in self._before.values())
        if needed * 1.05 > shutil.disk_usage(os.path.dirname(self._vault)).free:
            raise OSError(f"there is no room for a copy of its {needed} bytes in {os.path.dirname(self._vault)}")
        os.mkdir(self._vault)
        for path, copy in self._copies.items():
            # A file that this user cannot read belongs to someone else, so the script cannot reach it either.
            if os.access(path, os.R_OK):
                with contextlib.suppress(FileNotFoundError):
                    copy_content(path, copy, 0o600)
        Path(self._vault, "names.json").write_text(json.dumps({copy: path for path, copy in self._copies.items()}))

    def _put_back(self, path: str, target: str) -> None:
        mode, _size, _inode, written, _changed = self._before[path]
        os.makedirs(os.path.dirname(target), exist_ok=True)
        # Write into the existing file, so that it keeps its owner and its hard links.
        copy_content(self._copies[path], target, mode & 0o777)
        with contextlib.suppress(PermissionError):
            os.chmod(target, mode & 0o777)
            os.utime(target, ns=(written, written))

    def _remove(self, path: str) -> None:
        os.unlink(path)
        folder = os.path.dirname(path)
        with contextlib.suppress(OSError):
            while len(folder) >= len(self._result.partition("*")[0]) and folder not in self._folders:
                os.rmdir(folder)
                folder = os.path.dirname(folder)

    def restore(self, run: str) -> None:
        own, _read = read_journal(os.path.join(self._vault, "journal"))
        for path, target in self._links.items():
            if not os.path.lexists(path):
                os.makedirs(os.path.dirname(path), exist_ok=True)
                os.symlink(target, path)
        now = files_at(self._result)
        own.update(map(os.path.realpath, now if self._owns_all else ()))
        for path in now.keys() - self._before.keys():
            if os.path.realpath(path) in own:
                self._remove(os.path.realpath(path))
        for path, state in self._before.items():
            if not os.path.exists(self._copies[path]) or (path in now and _is_same_content(now[path], state)):
                continue
            aside = os.path.join(os.path.dirname(path), f".{os.path.basename(path)}{KEPT_MARK}{run}")
            if path not in now or os.path.realpath(path) in own:
                self._put_back(path, path)
            elif not os.path.exists(aside):
                self._put_back(path, aside)


def _keep(result: str, vault: str, run: str, owns_all: str) -> None:
    """Reports when the copies are made, then waits until its input closes.

    That happens even if the parent is killed.
    """
    keeper = Keeper(result, vault, bool(owns_all))
    try:
        keeper.save()
        os.write(1, b"ready\n")
    except OSError as error:
        shutil.rmtree(vault, ignore_errors=True)
        sys.exit(f"npuwb: the files at {result} cannot be kept safe: {error}. Have the script write to a new folder.")
    sys.stdin.read()
    keeper.restore(run)
    shutil.rmtree(vault)


@contextlib.contextmanager
def protected(result: str, owns_all: bool = False) -> Iterator[str]:
    """Afterwards, however the script ends, nothing that was at `result` is lost. Gives the path for `note_files`.

    With `owns_all`, every write there is undone, not only those that were noted.
    """
    cache = private_folder(os.path.expanduser("~/.cache/npu-workbench"))
    vault = os.path.join(private_folder(cache + "/results"), hashlib.sha256(os.fsencode(result)).hexdigest())
    with open(vault + ".lock", "w") as lock:
        # The keeper shares the lock, so the next step, or another sweep, waits until it has put things back.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if os.path.exists(os.path.join(vault, "names.json")):
            sys.exit(
                f"npuwb: a sweep was interrupted while it wrote {result}. The earlier files are in {vault}, "
                "where names.json says which is which. Copy back what you need, and delete that folder."
            )
        shutil.rmtree(vault, ignore_errors=True)
        # The keeper runs outside the run's session and without its marks, because a time limit or a cancel kills all of
        # those.
        with subprocess.Popen(
            [sys.executable, "-B", __file__, result, vault, os.environ["NPUWB_RUN"], "yes" if owns_all else ""],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if not name.startswith("NPUWB_")},
            pass_fds=[lock.fileno()],
            start_new_session=True,
        ) as keeper:
            if keeper.stdout is None or not keeper.stdout.readline():
                sys.exit(1)
            yield os.path.join(vault, "journal")


if __name__ == "__main__":
    _keep(*sys.argv[1:])
