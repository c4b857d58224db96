"""Reads the user's arrays, and fits them to a model's inputs."""

from __future__ import annotations

import ast
import os
import zipfile
from dataclasses import dataclass
from typing import Any

from npuwb_base import UserError, listed, np, reason_of
from npuwb_graph import node_of, normal_name


@dataclass
class Given:
    """An array that the user gave.

    A name that the user typed must match an input. A name from a file is only a hint.
    """

    name: str
    is_named: bool
    file: str
    array: Any


@dataclass
class Slot:
    """An input of the model. `shape` is None if even the rank is unknown."""

    name: str
    tensor: str
    dtype: Any
    shape: list[int | None] | None

    def is_called(self, name: str) -> bool:
        return name in (self.name, self.tensor, node_of(self.tensor), normal_name(node_of(self.tensor)))

    def __str__(self) -> str:
        return f"{self.name} ({np.dtype(self.dtype).name} {shape_text(self.shape)})"


def shape_text(shape: Any) -> str:
    return "[...]" if shape is None else "[" + ", ".join("?" if size is None else str(size) for size in shape) + "]"


def read_arrays(arguments: list[str]) -> list[Given]:
    given = []
    for argument in arguments:
        is_named = "=" in argument and not os.path.exists(argument)
        name, path = argument.split("=", 1) if is_named else ("", argument)
        file = os.path.basename(path)
        try:
            content = np.load(path, allow_pickle=False)
            is_archive = hasattr(content, "files")
            arrays = {key: content[key] for key in content.files} if is_archive else {file[:-4]: content}
        except OSError as error:
            raise UserError("{} cannot be read: {}", path, error.strerror or reason_of(error)) from None
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise UserError(
                "{} is not a complete .npy or .npz file of plain arrays. Pickled objects are never loaded, so"
                " save numbers with numpy.save.",
                file,
            ) from None
        if name and len(arrays) != 1:
            if name not in arrays:
                raise UserError("{} has no array {}. Its arrays are: {}.", file, name, listed(arrays))
            arrays = {name: arrays[name]}
        given += [Given(name or key, bool(name), file, np.asarray(array)) for key, array in arrays.items()]
    return given


def match(given: list[Given], slots: list[Slot]) -> tuple[dict[str, Given], list[str]]:
    """Returns the array for each slot's tensor, and the pairs that were matched by order, if there are several."""
    matched: dict[str, Given] = {}
    rest = []
    for item in given:
        slot = next((slot for slot in slots if slot.is_called(item.name)), None)
        if slot is None and item.is_named:
            raise UserError("The model has no input {}. Its inputs are: {}.", item.name, listed(map(str, slots)))
        if slot is None:
            rest.append(item)
        elif matched.setdefault(slot.tensor, item) is not item:
            raise UserError("The input {} is given twice.", slot.name)
    free = [slot for slot in slots if slot.tensor not in matched]
    if free and len(free) != len(rest):
        raise UserError(
            "The model's inputs are: {}. The arrays given are: {}. Give each input with --input NAME=FILE"
            " or --feed NAME=VALUE, or choose an --output that needs fewer inputs.",
            listed(map(str, slots)),
            listed(item.name for item in given),
        )
    matched.update((slot.tensor, item) for slot, item in zip(free, rest))
    return matched, [f"{item.name} = {slot.name}" for slot, item in zip(free, rest) if len(free) > 1]


def converted(array: Any, slot: Slot, source: str) -> Any:
    kind = np.dtype(slot.dtype).kind
    if kind == "O" and array.dtype.kind in "SU":
        return array
    if kind != "O" and array.dtype.kind in ("biufc" if kind == "c" else "biuf"):
        with np.errstate(all="ignore"):
            result = array.astype(slot.dtype, copy=False)
        if kind not in "biu" or np.array_equal(result, array):
            return result
    raise UserError("{} contains {} values, which the input {} cannot take.", source, array.dtype.name, slot)


def fitted(item: Given, slot: Slot) -> Any:
    array = converted(item.array, slot, item.file)
    if array.size == 0:
        raise UserError("{} contains no values.", item.file)
    if slot.shape is None:
        return array
    if array.ndim + 1 == len(slot.shape) and slot.shape[0] in (None, 1):
        array = array[None]
    if array.ndim != len(slot.shape) or any(a not in (None, b) for a, b in zip(slot.shape[1:], array.shape[1:])):
        raise UserError(
            "{} has the shape {}, which does not fit the input {}.", item.file, list(item.array.shape), slot
        )
    return array


def feed_value(text: str, slot: Slot) -> Any:
    try:
        is_text = np.dtype(slot.dtype).kind == "O"
        value = np.asarray(text if is_text else ast.literal_eval(text.strip().capitalize()))
    except (ValueError, SyntaxError):
        raise UserError("--feed {} takes a number, true, false or a list, not {}.", slot.name, text) from None
    return converted(value, slot, "--feed " + text)


def split(arrays: dict[str, Any], slots: list[Slot], batch: int | None) -> list[dict[str, Any]]:
    """A model that takes a fixed number of rows gets that many at a time."""
    with_rows = [slot for slot in slots if arrays[slot.tensor].ndim]
    if not with_rows or (batch is None and all(takes(slot, len(arrays[slot.tensor])) for slot in with_rows)):
        return [arrays]
    counts = {len(arrays[slot.tensor]) for slot in with_rows}
    if len(counts) > 1:
        each = listed(f"{slot.name} {len(arrays[slot.tensor])}" for slot in with_rows)
        raise UserError("The inputs cannot be split into batches, because their numbers of rows differ: {}.", each)
    rows = counts.pop()
    size = batch or next(slot.shape[0] for slot in with_rows if slot.shape and slot.shape[0]) or rows
    for slot in with_rows:
        if not takes(slot, min(size, rows)) or not takes(slot, rows % size or size):
            raise UserError("The input {} cannot take {} rows in batches of {}.", slot, rows, size)
    return [
        {tensor: array[start : start + size] if array.ndim else array for tensor, array in arrays.items()}
        for start in range(0, rows, size)
    ]


def takes(slot: Slot, rows: int) -> bool:
    return not slot.shape or slot.shape[0] in (None, rows)
