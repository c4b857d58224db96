"""Finds the graphs that gave a script's result, by looking for the result's numbers in what each graph returned."""

from __future__ import annotations

import functools
import math
import os
import re
from typing import Any, Callable, Iterable

from npuwb_base import np
from npuwb_numbers import is_whole, result_numbers, value_and_slack
from npuwb_watch import EAGER

PLACES = 16
# How many consecutive numbers must agree to rule out chance.
FRACTIONS_IN_A_ROW = 4
WHOLE_NUMBERS_IN_A_ROW = 24
# With at most this many values, one value that agrees in all its digits is enough. This finds sorted results too.
FEW_VALUES = 1 << 20


def _softmax(rows: Any) -> Any:
    powers = np.exp(rows - rows.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


# What scripts often do to a model's output before they save it, each with the relative error to allow for it.
Step = Callable[[Any], Any]
_TO_FRACTIONS: list[tuple[Step, float]] = [
    (lambda rows: rows, 0),
    (lambda rows: rows.max(axis=1), 0),
    (lambda rows: rows[:, -1], 0),
    (_softmax, 1e-5),
    (lambda rows: _softmax(rows).max(axis=1), 1e-5),
    (lambda rows: 1 / (1 + np.exp(-rows)), 1e-5),
]
_TO_WHOLE_NUMBERS: list[tuple[Step, float]] = [
    (lambda rows: rows, 0),
    (lambda rows: rows.argmax(axis=1), 0),
    (lambda rows: rows > 0.5, 0),
]


def _places(numbers: Any) -> list[int]:
    """Evenly spread positions. A position with a zero moves on to the next non-zero value, since zeros prove little."""
    places = set()
    for step in range(PLACES):
        start = step * (len(numbers) - 1) // (PLACES - 1)
        nearby = range(start, min(start + 4096, len(numbers)))
        places.add(next((place for place in nearby if 0 < abs(float(numbers[place])) < math.inf), start))
    return sorted(places)


def _agrees(values: Any, number: Any, error: float) -> Any:
    value, slack = value_and_slack(number)
    if not math.isfinite(value):
        return ~np.isfinite(values)
    slack += error * abs(value)
    return (values >= value - slack) & (values <= value + slack)


def _holds(values: Any, error: float, numbers: Any, place: int, length: int) -> bool:
    """Whether `values` contains the number at `place` with its neighbours.

    One side is enough, since a batch may end there.
    """
    hits = np.flatnonzero(_agrees(values, numbers[place], error))
    value, slack = value_and_slack(numbers[place])
    if not value.is_integer() and slack < 1e-6 * abs(value) and not error and len(values) <= FEW_VALUES:
        return bool(hits.size)
    length = min(length, len(numbers))
    for start in {min(place, len(numbers) - length), max(place - length + 1, 0)}:
        starts = hits - (place - start)
        starts = starts[(starts >= 0) & (starts + length <= len(values))]
        for offset in range(length):
            starts = starts[_agrees(values[starts + offset], numbers[start + offset], error)]
        if starts.size:
            return True
    return False


def _graphs_of(numbers: Any, spool: str) -> set[int]:
    """The graphs that gave these numbers. Empty if some of the numbers came from no graph."""
    whole = is_whole(numbers)
    length = WHOLE_NUMBERS_IN_A_ROW if whole else FRACTIONS_IN_A_ROW
    found: dict[int, set[int]] = {place: set() for place in _places(numbers)}
    for step, error in _TO_WHOLE_NUMBERS if whole else _TO_FRACTIONS:
        for name in os.listdir(spool):
            graph, _output, width = map(int, name.split("-"))
            kept = np.memmap(os.path.join(spool, name), "float32", "r")
            values = np.ravel(step(kept[: len(kept) // width * width].reshape(-1, width)))
            for place, graphs in found.items():
                if graph not in graphs and _holds(values, error, numbers, place, length):
                    graphs.add(graph)
        # Whole numbers agree by chance more easily, so every transformation is tried.
        if all(found.values()) and not whole:
            break
    if not all(found.values()):
        return set()
    # If several graphs gave all the numbers, any of them may be the one that was saved, so each needs proof.
    gave_all = functools.reduce(set.intersection, found.values())
    # An eager call on a few rows, which builds the model, may agree with the graph that computes them all.
    return gave_all or set().union(*(graphs - {EAGER} or graphs for graphs in found.values()))


def is_named(output: str, key: str) -> bool:
    return re.search(rf"(^|[./]){re.escape(key)}($|[./])", output) is not None


def compared(origins: dict[str, Any], key: str | None, excluded: list[str]) -> dict[str, Any]:
    kept = {name: value for name, value in origins.items() if not any(is_named(name, one) for one in excluded)}
    return {name: value for name, value in kept.items() if key and is_named(name, key)} or kept


def origins_of_result(
    saved: str, pattern: str, spool: str, key: str | None, excluded: list[str]
) -> dict[str, Iterable[int] | None]:
    origins: dict[str, Iterable[int] | None] = {}
    eager_files = [name for name in os.listdir(spool) if name.startswith(f"{EAGER}-")]
    eager_values = sum(os.path.getsize(os.path.join(spool, name)) // 4 for name in eager_files)
    with np.errstate(all="ignore"):
        for name, numbers in compared(result_numbers(saved, pattern, excluded), key, excluded).items():
            graphs = set() if numbers is None else _graphs_of(numbers, spool)
            # Whole numbers that no model gave are labels or ids, unless an eager model gave enough to derive them.
            is_data = not graphs and numbers is not None and is_whole(numbers) and len(numbers) > eager_values
            origins[name] = None if is_data else graphs
    return origins
