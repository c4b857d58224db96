"""Puts a run's files in place on its host. It also runs before anything is uploaded, so it imports none of our modules.

Usage: missing CACHE | receive CACHE | assemble FOLDER. Each reads a list on its standard input.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
import shutil
import sys
import time
from typing import Callable, Sequence, TypeVar

MEBIBYTE = 1 << 20
FICLONE = 0x40049409
DAYS_KEPT = 30
Item = TypeVar("Item")


def copy_content(source: str, target: str, mode: int, on_progress: Callable[[int], None] | None = None) -> None:
    """A reflink where the file system has them. Either way, writing to one file never changes the other."""
    reading = os.open(source, os.O_RDONLY)
    try:
        writing = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode)
        try:
            piece = os.read(reading, MEBIBYTE)
            if len(piece) == MEBIBYTE:
                with contextlib.suppress(OSError):
                    fcntl.ioctl(writing, FICLONE, reading)
                    piece = b""
            while piece:
                written = os.write(writing, piece)
                if on_progress:
                    on_progress(written)
                piece = piece[written:] or os.read(reading, MEBIBYTE)
        finally:
            os.close(writing)
    finally:
        os.close(reading)


def in_parallel(work: Callable[[Item], None], items: Sequence[Item]) -> None:
    """Uses two processes, because with thousands of small files, threads mostly wait for the interpreter's lock."""
    child = os.fork()
    if child == 0:
        status = 1
        try:
            for item in items[: len(items) // 2]:
                work(item)
            status = 0
        finally:
            os._exit(status)
    try:
        for item in items[len(items) // 2 :]:
            work(item)
    finally:
        has_failed = os.waitpid(child, 0)[1] != 0
    # If the child failed, repeat its half in this process, so that the error reaches the caller.
    for item in items[: len(items) // 2] if has_failed else []:
        work(item)


def private_folder(path: str) -> str:
    """Creates the folder. If it already exists, other users lose their access to it."""
    os.makedirs(path, exist_ok=True)
    with contextlib.suppress(OSError):  # Some file systems have no modes.
        os.chmod(path, 0o700)
    return path


def list_missing(cache: str) -> None:
    """Prints the free space, then the hashes that are not in the store. Deletes what no run has used for a month."""
    private_folder(cache)
    private_folder(os.path.join(cache, "runs"))
    store = private_folder(os.path.join(cache, "uploads"))
    missing = set(sys.stdin.read().split())
    for entry in os.scandir(store):
        with contextlib.suppress(FileNotFoundError):  # Another run may be tidying too.
            status = entry.stat()
            if status.st_mode & 0o077:
                os.chmod(entry.path, 0o600)
            if entry.name in missing:
                os.utime(entry.path)
                missing.remove(entry.name)
            elif status.st_mtime < time.time() - DAYS_KEPT * 86400:
                os.unlink(entry.path)
    print(shutil.disk_usage(store).free, *missing)


def digest_of(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for piece in iter(lambda: file.read(MEBIBYTE), b""):
            digest.update(piece)
    return digest.hexdigest()


def receive(cache: str) -> None:
    """Takes pieces of files into the store. Each is a line "HASH RUN OFFSET SIZE TOTAL", then its bytes."""
    for line in iter(sys.stdin.buffer.readline, b""):
        name, run, offset, size, total = line.decode().split()
        whole = os.path.join(cache, "uploads", name)
        part = f"{whole}.{run}.part"
        with open(part, "ab" if int(offset) else "wb") as file:
            file.write(sys.stdin.buffer.read(int(size)))
        if int(offset) + int(size) == int(total):
            # Later runs trust that the name is the content's hash, so verify it.
            if digest_of(part) != name:
                os.unlink(part)
                sys.exit("A file changed while it was uploaded. Start the run again.")
            os.replace(part, whole)


class Dots:
    """Prints a dot for each MiB."""

    def __init__(self) -> None:
        self._bytes = 0

    def advance(self, size: int) -> None:
        count, self._bytes = divmod(self._bytes + size, MEBIBYTE)
        if count:
            os.write(1, b"." * count)


def shared_place(source: str, path: str) -> str:
    place = os.path.join(os.path.expanduser("~"), os.path.expanduser(source[5:])) if source[:5] == "host:" else source
    if not os.path.exists(place):
        sys.exit(f"{place} is not on the host. Say where it is there: --share {path.split('/', 4)[-1]}=host:PATH")
    return place


def assemble(folder: str) -> None:
    """Builds the run's files from a list of KIND, SOURCE and PATH, each ended by a zero byte."""
    fields = sys.stdin.buffer.read().split(b"\0")
    if fields[-4:] != [b"end", b"", b"", b""]:
        sys.exit("The list of files did not arrive. A command prefix must pass its input on, as docker exec -i does.")
    os.chdir(private_folder(folder))
    made = set()
    files = []
    for kind, content, name in zip(fields[0:-4:3], fields[1::3], fields[2::3]):
        source, path = os.fsdecode(content), os.fsdecode(name)
        parent = path if kind == b"folder" else os.path.dirname(path)
        if parent not in made:
            os.makedirs(parent, exist_ok=True)
            made.add(parent)
        if kind == b"text":
            with open(path, "wb") as file:
                file.write(content)
        elif kind in (b"link", b"share"):
            os.symlink(shared_place(source, path) if kind == b"share" else source, path)
        elif kind != b"folder":
            files.append((source, path, 0o700 if kind == b"program" else 0o600))
    dots = Dots()
    in_parallel(lambda file: copy_content(*file, dots.advance), files)


if __name__ == "__main__":
    try:
        {"missing": list_missing, "receive": receive, "assemble": assemble}[sys.argv[1]](sys.argv[2])
    except OSError as error:
        sys.exit(str(error))
