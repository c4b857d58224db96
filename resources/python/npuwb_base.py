"""What the scripts that run a model share: TensorFlow, NumPy, and the way a user's mistake is reported."""

from __future__ import annotations

import difflib
import importlib
import json
import os
import sys
from typing import Any, Callable, Iterable


class LazyModule:
    """Imports on first use, so that a wrong path is reported before TensorFlow's slow start."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(importlib.import_module(self._name), attribute)


np: Any = LazyModule("numpy")
tf: Any = LazyModule("tensorflow")


class UserError(Exception):
    """A mistake that the user can fix.

    The sentence and its values are kept apart, so that the workbench can translate.
    """

    def __init__(self, sentence: str, *values: object) -> None:
        super().__init__(sentence.format(*values))
        self.sentence = sentence
        self.values = [str(value) for value in values]


def listed(names: Iterable[str], most: int = 20) -> str:
    every = list(names)
    return ", ".join(every[:most] + (["..."] if len(every) > most else [])) or "-"


def nearest(name: str, names: Iterable[str]) -> list[str]:
    every = list(names)
    return [other for other in every if name in other][:8] or difflib.get_close_matches(name, every, 5, 0.4)


def reason_of(error: BaseException) -> str:
    lines = str(getattr(error, "message", error)).strip().splitlines()
    telling = lines[-1:] if lines and lines[0].startswith("in user code") else lines[:1]
    return "".join(telling).strip()[:400] or type(error).__name__


def write_json(path: str, content: object) -> None:
    with open(path, "w", encoding="utf-8") as file:
        json.dump(content, file, indent=1)


def exit_on_mistake(work: Callable[[], object]) -> None:
    """Ends the process with status 2 and no traceback on a `UserError`, which also goes to `mistake.json`."""
    try:
        work()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        folder = os.environ.get("NPUWB_OUT")
        if folder:
            write_json(os.path.join(folder, "mistake.json"), {"sentence": error.sentence, "values": error.values})
        sys.exit(2)
