"""Finds out whether a builder leaves random weights, or loads or trains its own."""

from __future__ import annotations

import contextlib
import functools
import importlib
from typing import Any, Iterator

from npuwb_base import tf

# Functions of tensorflow.python, by module. Each TensorFlow version has only some of them.
DRAWING = {
    "ops.gen_random_ops": ["random_standard_normal", "random_uniform", "truncated_normal"],
    "ops.gen_stateless_random_ops_v2": [
        "stateless_random_normal_v2",
        "stateless_random_uniform_v2",
        "stateless_truncated_normal_v2",
    ],
}
LOADING = {
    "ops.io_ops": ["restore_v2"],
    "ops.resource_variable_ops": ["BaseResourceVariable.assign", "ResourceVariable.assign"],
    "ops.variables": ["RefVariable.assign", "Variable.load"],
}


def places_of(table: dict[str, list[str]]) -> Iterator[tuple[Any, str]]:
    for module, paths in table.items():
        with contextlib.suppress(ImportError):
            imported = importlib.import_module("tensorflow.python." + module)
            for holder, _, name in (path.rpartition(".") for path in paths):
                yield getattr(imported, holder, None) if holder else imported, name


@contextlib.contextmanager
def noting_calls(holder: Any, name: str, events: set[str], event: str) -> Iterator[None]:
    original = vars(holder)[name]

    @functools.wraps(original)
    def noted(*arguments: Any, **keywords: Any) -> Any:
        events.add(event)
        return original(*arguments, **keywords)

    setattr(holder, name, noted)
    try:
        yield
    finally:
        setattr(holder, name, original)


@contextlib.contextmanager
def weight_events(is_builder_alone: bool) -> Iterator[set[str]]:
    """Gathers "drawn" if random values are made in the block, and "loaded" if variables are given others."""
    events: set[str] = set()
    with contextlib.ExitStack() as stack:
        if is_builder_alone:
            loading = [*places_of(LOADING), (tf.keras.Model, "fit")]
            for event, places in (("drawn", list(places_of(DRAWING))), ("loaded", loading)):
                for holder, name in places:
                    if holder is not None and name in vars(holder):
                        stack.enter_context(noting_calls(holder, name, events, event))
        yield events
