"""Runs a user's script as Python itself would, in a separate process and in a copy of its source folder."""

from __future__ import annotations

import ast
import os
import runpy
import subprocess
import sys
from pathlib import Path

import npuwb_copy

SIGNAL_BASE = 128


def copies_folder() -> Path:
    """It is removed when the run ends."""
    return Path(os.environ["NPUWB_FILES"]).parent / "copies"


def working_tree(tree: Path, is_copied: bool) -> Path:
    if not is_copied:
        return tree
    # .work/files/N/NAME is copied to .work/copies/files/N/NAME, which every step of that tree shares.
    copy = copies_folder() / tree.relative_to(copies_folder().parent)
    npuwb_copy.refresh(str(tree), str(copy))
    return copy


def call_in_tree(words: list[str], tree: Path, is_copied: bool, variables: dict[str, str]) -> int:
    """Starts this interpreter with `words`. Gives its status as a shell would."""
    # In a folder of the user's, the script's files get the permissions that they usually do.
    mask = int("077" if is_copied else os.environ["NPUWB_UMASK"], 8)
    status = subprocess.call(
        [sys.executable, *words], cwd=tree, env={**os.environ, **variables}, preexec_fn=lambda: os.umask(mask)
    )
    return status if status >= 0 else SIGNAL_BASE - status


def _has_relative_import(file: str) -> bool:
    try:
        code = ast.parse(Path(file).read_bytes())
    except (SyntaxError, ValueError):
        # Python reports the error when the script starts.
        return False
    return any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(code))


def run_as_main(file: str, arguments: list[str]) -> None:
    """The working folder is the top of the source folder. A script that is meant for `python -m` imports from there."""
    sys.argv = [file, *arguments]
    ours, *standard = sys.path
    top, beside, parts = os.getcwd(), os.path.dirname(os.path.abspath(file)), Path(file).with_suffix("").parts
    # Our folder goes last, so that it hides none of the user's modules.
    if len(parts) > 1 and not any("." in part for part in parts) and _has_relative_import(file):
        sys.path[:] = [top, *standard, beside, ours]
        runpy.run_module(".".join(parts), run_name="__main__", alter_sys=True)
    else:
        sys.path[:] = [beside, *standard, top, ours]
        runpy.run_path(file, run_name="__main__")
