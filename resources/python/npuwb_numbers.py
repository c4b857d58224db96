"""Lists the numbers in a script's result files, in their order, with how exactly each was written."""

from __future__ import annotations

import contextlib
import csv
import decimal
import gzip
import json
import math
import os
import re
from collections import defaultdict
from typing import Any, Iterator

from npuwb_base import np

# With more files than this, or more keys in one object, they are treated as the samples of one output.
MOST_NAMES = 32
# If a text is longer, only its start and its end are read.
MOST_TEXT = 32 << 20
# The comparison ignores these files in a folder.
_NOTES = re.compile(r"(\.(log|md|py|sh|ya?ml|cfg|ini|html|pbtxt)|^checkpoint|^nohup\.out)$|^readme", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])")


class _Written(str):
    """A number of a JSON file, exactly as it is written there."""


def value_and_slack(number: Any) -> tuple[float, float]:
    """The slack is how far the computed value may lie from the written one."""
    value = float(number)
    if not math.isfinite(value):
        return value, 0.0
    if isinstance(number, str):
        is_whole = number.lstrip("+-").isdigit()
        rounding = 0.0 if is_whole else 0.5 * 10.0 ** min(int(decimal.Decimal(number).as_tuple().exponent), 30)
    else:
        rounding = float(np.spacing(abs(number))) / 2 if number.dtype == np.float16 else 0.0
    return value, rounding + abs(value) * 2.0**-23


def is_whole(numbers: Any) -> bool:
    if isinstance(numbers, list):
        return not any(float(number) % 1 > 0 for number in numbers)
    return numbers.dtype.kind != "f" or not any(
        np.any(numbers[start : start + 65536] % 1 > 0) for start in range(0, len(numbers), 65536)
    )


def _walk(value: Any, path: str, found: dict[str, list[str]]) -> None:
    if isinstance(value, _Written) or (isinstance(value, str) and "." in value and _NUMBER.fullmatch(value)):
        found[path].append(value)
    elif isinstance(value, list):
        for item in value:
            _walk(item, path, found)
    elif isinstance(value, dict):
        for key, item in value.items():
            _walk(item, path if len(value) > MOST_NAMES else f"{path}.{key}".lstrip("."), found)


def _json_numbers(text: str) -> dict[str, Any]:
    decoder = json.JSONDecoder(parse_float=_Written, parse_int=_Written, parse_constant=_Written)
    try:
        content = decoder.decode(text)
    except ValueError:
        content = [decoder.decode(line) for line in text.splitlines() if line.strip()]
    found: dict[str, list[str]] = defaultdict(list)
    _walk(content, "", found)
    lone = [key for key, item in content.items() if isinstance(item, _Written)] if isinstance(content, dict) else []
    return {name: numbers for name, numbers in found.items() if name not in lone} or found


def _table_numbers(text: str, left_out: list[str]) -> dict[str, Any]:
    separator = next((mark for mark in "\t;," if mark in text), " ")
    if separator in "\t;":
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    lines = [line.strip() for line in text.splitlines()]
    cells = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in cells if any(row)]
    # A title and the header have fewer numbers than the rows.
    counts = [sum(1 for cell in row if _NUMBER.fullmatch(cell)) for row in rows[:MOST_NAMES]]
    start = counts.index(max(counts)) if counts else 0
    names, rows = rows[start - 1] if start else [], rows[start:]
    columns = {}
    if len({len(row) for row in rows}) == 1:
        for index, column in enumerate(zip(*rows)):
            name = names[index] if len(set(names)) == len(rows[0]) else str(index)
            if name not in left_out and any(map(_NUMBER.fullmatch, column)):
                columns[name] = [cell if _NUMBER.fullmatch(cell) else "nan" for cell in column]
    if not columns or "[" in text:
        numbers = _NUMBER.findall(text)
        return {"": [number for number in numbers if not number.lstrip("+-").isdigit()] or numbers}
    whole = {name: column for name, column in columns.items() if is_whole(column)}
    if len(whole) == len(columns) > 4:
        whole = {}
    rest = [column for name, column in columns.items() if name not in whole]
    return {**whole, "": [number for row in zip(*rest) for number in row]}


def _text_of(path: str) -> str:
    with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as file:
        start, end = file.read(MOST_TEXT), b""
        for block in iter(lambda: file.read(MOST_TEXT // 4), b""):
            end = end[-MOST_TEXT // 4 :] + block
    if end:
        # Without the numbers that were cut in two.
        start = start.rstrip(b"0123456789.eE+-") + b"\n" + end.lstrip(b"0123456789.eE+-")
    return start.decode("utf-16" if start[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")


def _array_numbers(path: str) -> dict[str, Any]:
    content = np.load(path, mmap_mode="r", allow_pickle=False)
    arrays = {}
    for key in getattr(content, "files", [""]):
        with contextlib.suppress(ValueError):  # The comparison reports a pickled file.
            arrays[key] = content[key] if key else content
    arrays = {key: array for key, array in arrays.items() if array.dtype.kind in "biuf"}
    return {key: array.ravel() for key, array in arrays.items() if array.ndim} or {
        key: array.ravel() for key, array in arrays.items()
    }


def _numbers_in(path: str, left_out: list[str]) -> dict[str, Any]:
    with open(path, "rb") as file:
        if file.read(6).startswith((b"\x93NUMPY", b"PK\x03\x04")):
            return _array_numbers(path)
    text = _text_of(path)
    if "\0" in text:
        return {}
    try:
        return _json_numbers(text)
    except ValueError:
        return _table_numbers(text, left_out)


def _files_of(saved: str, pattern: str) -> Iterator[tuple[str, str]]:
    """Each file, with the name that the comparison gives it."""
    if os.path.isfile(saved):
        yield saved, ""
    starred = pattern[pattern.rfind("/", 0, pattern.find("*")) + 1 :] if "*" in pattern else ""
    stars = re.compile("(.*)".join(map(re.escape, starred.split("*"))))
    for folder, _, names in sorted(os.walk(saved)):
        for name in sorted(name for name in names if starred or not _NOTES.search(name)):
            relative = os.path.relpath(os.path.join(folder, name), saved)
            match = stars.fullmatch(relative)
            yield os.path.join(folder, name), "/".join(match.groups()) if match else os.path.splitext(relative)[0]


def result_numbers(saved: str, pattern: str, left_out: list[str]) -> dict[str, Any]:
    """By output: a flat array, a list of numbers as text, or None if unreadable.

    A lone number beside arrays is left out, as it is not judged.
    """
    files = [(path, name) for path, name in _files_of(saved, pattern) if name not in left_out]
    parts: dict[tuple[str, bool], list[Any]] = defaultdict(list)
    unread: dict[str, Any] = {}
    for path, name in files:
        try:
            found = _numbers_in(path, left_out)
        except Exception:
            unread[name] = None
            continue
        for key, numbers in found.items():
            if len(numbers):
                output = "/".join(filter(None, [name if len(files) <= MOST_NAMES else "", key]))
                parts[output, isinstance(numbers, list)].append(numbers)
    outputs: dict[str, Any] = {}
    for (name, is_text), lists in parts.items():
        if is_text:
            joined = [number for numbers in lists for number in numbers]
            if not is_whole(joined):
                # Among fractions, "1" may be a rounded 0.9999.
                joined = [number + ".00" if number.lstrip("+-").isdigit() else number for number in joined]
        else:
            joined = lists[0] if len(lists) == 1 else np.concatenate(lists)
        outputs[name + "/text" if name in outputs else name] = joined
    return {**outputs, **unread}
