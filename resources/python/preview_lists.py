"""CANN's mixed-precision lists, by TensorFlow's type names. The built-in ones are in facts/cann_operators.json."""

from __future__ import annotations

import dataclasses
import glob
import json
import os
from typing import Any, Iterable

from npuwb_base import UserError

# In order, from the list that uses 16 bits most.
COLOURS = ("white", "gray", "black")
COLOUR_OF_FLAG = {"true": "white", "false": "black", "": "gray"}
CONFIG_FOLDERS = ("built-in/op_impl/ai_core/tbe/config", "op_impl/built-in/ai_core/tbe/config")


@dataclasses.dataclass(frozen=True)
class Lists:
    # For each TensorFlow type that CANN renames, the types that it "becomes", and "related" ones.
    names: dict[str, dict[str, list[str]]]
    # By CANN's type.
    colours: dict[str, str]
    float16_only: frozenset[str]
    # The host's files that were read.
    files: list[str]
    # The content of a modify_mixlist file.
    mixlist: dict[str, dict[str, list[str]]]

    def variants(self, tensorflow_type: str) -> list[str]:
        return self.names.get(tensorflow_type, {}).get("becomes", [tensorflow_type])

    def knows(self, tensorflow_type: str) -> bool:
        return any(variant in self.colours for variant in self.variants(tensorflow_type))

    def lacks_float32(self, tensorflow_type: str) -> bool:
        return any(variant in self.float16_only for variant in self.variants(tensorflow_type))

    def _has(self, colour: str, part: str, cann_type: str) -> bool:
        return cann_type in self.mixlist.get(colour + "-list", {}).get(part, [])

    def _cann_colour(self, cann_type: str) -> str:
        """As in GE, adding a type to the gray list does nothing.

        A type becomes gray when it is removed from its own list.
        """
        for colour in ("black", "white"):
            if self._has(colour, "to-add", cann_type):
                return colour
        colour = self.colours.get(cann_type, "gray")
        return "gray" if self._has(colour, "to-remove", cann_type) else colour

    def colour(self, tensorflow_type: str) -> str:
        """The compiler chooses among the variants, so the variant that is most likely to run in 16 bits counts."""
        return min(map(self._cann_colour, self.variants(tensorflow_type)), key=COLOURS.index)

    def mixlist_for(self, tensorflow_types: Iterable[str]) -> dict[str, Any]:
        """Adding to the black list is enough for a white type too."""
        types: set[str] = set()
        for name in tensorflow_types:
            types.update(self.variants(name), self.names.get(name, {}).get("related", []))
        return {"black-list": {"to-add": sorted(types)}}


def host_files(folders: list[str]) -> list[str]:
    """CANN's descriptions of its operators, from the first of these chips' folders that has any."""
    root = os.environ.get("ASCEND_OPP_PATH")
    for folder in folders if root else []:
        for config in CONFIG_FOLDERS:
            place = os.path.join(str(root), config, folder)
            if os.path.isdir(place) and not os.access(place, os.R_OK | os.X_OK):
                raise unreadable(place, "Permission denied")
            files = glob.glob(os.path.join(glob.escape(place), f"aic-{folder}-ops-info*.json"))
            if files:
                return sorted(files)
    return []


def unreadable(path: str, reason: object) -> UserError:
    return UserError(
        "CANN's mixed-precision lists in {} cannot be read: {}. Repair the installation, or run on a host without "
        "CANN to use the built-in lists.",
        path,
        str(reason),
    )


def read_host_file(path: str) -> dict[str, tuple[str, bool]]:
    """For each type: its colour, and whether it has a float16 kernel but no float32 one."""
    try:
        with open(path, "rb") as file:
            described = json.load(file)
        entries = {}
        for name, entry in described.items():
            flag = str(entry.get("precision_reduce", {}).get("flag", "")).strip().lower()
            dtypes = {dtype.strip() for dtype in entry.get("input0", {}).get("dtype", "").split(",")}
            entries[name] = COLOUR_OF_FLAG[flag], "float16" in dtypes and not dtypes & {"float", "float32"}
        return entries
    except (OSError, ValueError, AttributeError, KeyError) as error:
        raise unreadable(path, f"{type(error).__name__}: {error}") from error


def load_lists(settings: dict[str, Any]) -> Lists:
    """The host's own lists, if it has them. A type that is not in them keeps its built-in entry."""
    facts = settings["cann"]
    files = host_files(settings["chip"].get("folders", []))
    own: dict[str, list[tuple[str, bool]]] = {}
    for path in files:
        for name, entry in read_host_file(path).items():
            own.setdefault(name, []).append(entry)
    if files and not own:
        raise unreadable(files[0], "{}")
    colours = {name: colour for colour, names in facts["lists"].items() for name in names}
    colours.update({name: min((colour for colour, _ in found), key=COLOURS.index) for name, found in own.items()})
    float16_only = {name for name in facts["float16_only"] if name not in own}
    float16_only.update(name for name, found in own.items() if any(lacks for _, lacks in found))
    return Lists(facts["names"], colours, frozenset(float16_only), files, settings.get("mixlist", {}))
