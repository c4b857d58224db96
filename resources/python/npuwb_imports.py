"""Changes modules as a script imports them, so that the script still decides what is imported, and when."""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, Callable

Change = Callable[[Any], None]


class _ChangingLoader:
    def __init__(self, loader: Any, changes: list[Change]) -> None:
        self._loader = loader
        self._changes = changes

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        for change in self._changes:
            change(module)


class _Finder:
    def __init__(self) -> None:
        self.changes: dict[str, list[Change]] = {}
        self._searching: set[str] = set()

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> ModuleSpec | None:
        if name == "npu_keep_dtype":
            # Prefer a ported script's own copy, which has its list, even if its folder comes after ours in the path.
            ours = os.path.dirname(os.path.abspath(__file__))
            spec = PathFinder.find_spec(name, [folder for folder in sys.path if os.path.abspath(folder) != ours])
        elif name not in self.changes or name in self._searching:
            return None
        else:
            self._searching.add(name)
            try:
                spec = importlib.util.find_spec(name)
            finally:
                self._searching.discard(name)
        if spec is not None and name in self.changes:
            spec.loader = _ChangingLoader(spec.loader, self.changes[name])  # type: ignore[assignment]
        return spec


_finder = _Finder()
sys.meta_path.insert(0, _finder)


def after_import(name: str, change: Change) -> None:
    # TensorFlow 1.15 keeps its modules under a second name.
    for spelling in {name, name.replace("tensorflow.", "tensorflow_core.", 1)}:
        if spelling in sys.modules:
            change(sys.modules[spelling])
        else:
            _finder.changes.setdefault(spelling, []).append(change)
