"""Writes resources/facts/tensorflow_names.json from the installed TensorFlow 1.14 and 2.6.

Usage: tensorflow_names.py WORKBOOK, where WORKBOOK is the vendor's tf1.15_api_support_list.xlsx. The workbook tells
which names 1.15 added to 1.14.
"""

import json
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import environments

FACTS = environments.HERE.parents[1] / "resources/facts/tensorflow_names.json"
SOURCE = (
    "Written by tests/tensorflow/tensorflow_names.py from TensorFlow 1.14.0 and 2.6.0, and from the names in the "
    "vendor's list for 1.15. The list of later names is kept in this file, and holds only common ones. "
    "A name covers all below it."
)
# Prints each public name with a number that its aliases share.
LISTER = """
import importlib.util, json, types
import tensorflow as tf
names, kept = {}, []
NOT_API = {"absolute_import", "division", "print_function", "python", "core", "compiler", "tools", "examples"}
NOT_API |= {"s", "plugin_dir", "pywrap_tensorflow", "raw_ops"}
def walk(module, path):
    for name in dir(module):
        if name.startswith("_") or name in NOT_API or (path.endswith("compat") and name in ("v1", "v2")):
            continue
        value = getattr(module, name)
        kept.append(value)
        names[path + "." + name] = id(value) if callable(value) else path + "." + name
        if isinstance(value, types.ModuleType) and name != "contrib" and path.count(".") < 7:
            is_api = "api." in value.__name__ or value.__name__.startswith("tensorflow.compat.v1.")
            if is_api or path + "." + name in ("tf.keras", "tf.estimator", "tf.summary"):
                walk(value, path + "." + name)
walk(tf, "tf")
walk(tf.compat.v1, "v1")
if importlib.util.find_spec("tensorflow.examples") and importlib.util.find_spec("tensorflow.examples.tutorials"):
    names["tf.examples.tutorials"] = "tutorials"
print(json.dumps(names))
"""


def names_in(environment):
    """The names under `tf`, and those under `tf.compat.v1`, both spelled from "tf"."""
    with tempfile.TemporaryDirectory() as folder:
        output = environments.run_python(environments.prefix(environment), ["-c", LISTER], Path(folder)).stdout
    names = json.loads(output.splitlines()[-1])
    return [{"tf" + name[2:]: key for name, key in names.items() if name.startswith(root)} for root in ("tf", "v1")]


def parents_of(name):
    return [name[:place] for place, letter in enumerate(name) if letter == "."]


def topmost(names):
    return sorted(name for name in names if names.isdisjoint(parents_of(name)))


def lacking_in_tf2(old, new, compatible):
    missing = (set(old) | set(compatible)) - set(new)
    removed = missing - set(compatible)
    return {"moved": topmost(missing - removed), "removed": topmost(removed)}


def lacking_in_tf1(old, new, compatible, workbook):
    with zipfile.ZipFile(workbook) as archive:
        listed = set(re.findall(r">\s*(tf\.[\w.]+)\s*<", archive.read("xl/sharedStrings.xml").decode()))
    # The list has one name for each thing, so what 1.15 added counts under all its names.
    added = {compatible[name] for name in listed - set(old) if name in compatible}
    present = set(old) | listed | {name for name, key in compatible.items() if key in added}
    present |= {parent for name in present for parent in parents_of(name)}
    return topmost((set(new) | set(compatible)) - present)


def main(workbook):
    old, _ = names_in("tf1")
    new, compatible = names_in("tf2")
    facts = {"source": SOURCE, **lacking_in_tf2(old, new, compatible)}
    facts["added"] = lacking_in_tf1(old, new, compatible, workbook)
    facts["later"] = json.loads(FACTS.read_text())["later"]
    FACTS.write_text(json.dumps(facts, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
