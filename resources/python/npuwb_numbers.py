"""Lists the numbers in a script's result files, in their order, with how exactly each was written."""

from __future__ import annotations

import contextlib
import decimal
import gzip
import json
import os
import re
from collections import defaultdict
from typing import Any, Iterator

from npuwb_base import np

# More files than this, or more keys in one object, are samples of one output.
MOST_NAMES = 32
# Of a longer text, the start and the end are read.
MOST_TEXT = 32 << 20
_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])")


class _Written(str):
    """A number of a JSON file, as it stands there."""


def value_and_slack(number: Any) -> tuple[float, float]:
    """The slack is how far the computed value may lie from the written one."""
    value = float(number)
    if isinstance(number, str):
        is_whole = number.lstrip("+-").isdigit()
        rounding = 0.0 if is_whole else 0.5 * 10.0 ** min(int(decimal.Decimal(number).as_tuple().exponent), 30)
    else:
        rounding = float(np.spacing(abs(number))) / 2 if number.dtype == np.float16 else 0.0
    return value, rounding + abs(value) * 2.0**-23


def is_whole(numbers: Any) -> bool:
    if isinstance(numbers, list):
        return all(float(number).is_integer() for number in numbers)
    return numbers.dtype.kind != "f" or not any(
        np.any(numbers[start : start + 65536] % 1 != 0) for start in range(0, len(numbers), 65536)
    )


def _walk(value: Any, path: str, found: dict[str, list[str]]) -> None:
    if isinstance(value, _Written):
        found[path].append(value)
    elif isinstance(value, list):
        for item in value:
            _walk(item, path, found)
    elif isinstance(value, dict):
        for key, item in value.items():
            _walk(item, path if len(value) > MOST_NAMES else f"{path}.{key}".lstrip("."), found)


def _json_numbers(text: str) -> dict[str, Any]:
    decoder = json.JSONDecoder(parse_float=_Written, parse_int=_Written)
    try:
        content = decoder.decode(text)
    except ValueError:
        content = [decoder.decode(line) for line in text.splitlines() if line.strip()]
    found: dict[str, list[str]] = defaultdict(list)
    _walk(content, "", found)
    lone = [key for key, item in content.items() if isinstance(item, _Written)] if isinstance(content, dict) else []
    return {name: numbers for name, numbers in found.items() if name not in lone} or found


def _table_numbers(text: str, left_out: list[str]) -> dict[str, Any]:
    lines = [line for line in text.splitlines() if line.strip()]
    rows = [re.split(r"\s*[,;\t]\s*|\s+", line.strip().replace('"', "")) for line in lines]
    has_header = len(rows) > 1 and not all(map(_NUMBER.fullmatch, rows[0])) and not _NUMBER.search(rows[0][-1])
    names = rows.pop(0) if has_header else []
    columns = {}
    if len({len(row) for row in rows}) == 1:
        for index, column in enumerate(zip(*rows)):
            name = names[index] if len(names) == len(rows[0]) else str(index)
            if name not in left_out and all(map(_NUMBER.fullmatch, column)):
                columns[name] = list(column)
    if not columns or "[" in text:
        numbers = _NUMBER.findall(text)
        return {"": [number for number in numbers if "." in number] or numbers}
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
        with contextlib.suppress(ValueError):  # It is pickled, and the comparison says so.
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
        for name in sorted(names):
            relative = os.path.relpath(os.path.join(folder, name), saved)
            match = stars.fullmatch(relative)
            yield os.path.join(folder, name), "/".join(match.groups()) if match else os.path.splitext(relative)[0]


def result_numbers(saved: str, pattern: str, left_out: list[str]) -> dict[str, Any]:
    """By output: a flat array, or a list of numbers as text. A lone number beside arrays is not judged, nor listed."""
    files = [(path, name) for path, name in _files_of(saved, pattern) if name not in left_out]
    parts: dict[tuple[str, bool], list[Any]] = defaultdict(list)
    for path, name in files:
        # What cannot be read here cannot be compared either, and the comparison says why.
        with contextlib.suppress(Exception):
            for key, numbers in _numbers_in(path, left_out).items():
                if len(numbers):
                    output = "/".join(filter(None, [name if len(files) <= MOST_NAMES else "", key]))
                    parts[output, isinstance(numbers, list)].append(numbers)
    outputs: dict[str, Any] = {}
    for (name, is_text), lists in parts.items():
        if is_text:
            joined = [number for numbers in lists for number in numbers]
        else:
            joined = lists[0] if len(lists) == 1 else np.concatenate(lists)
        outputs[name + "/text" if name in outputs else name] = joined
    return outputs
