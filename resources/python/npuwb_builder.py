"""Imports the user's code for a model: a function that builds it, or its custom layers."""

from __future__ import annotations

import ast
import importlib
import inspect
import os
import random
import re
import sys
import traceback
from typing import Any, Callable

from npuwb_base import UserError, listed, np, reason_of, tf


def import_file(path: str, project: str) -> Any:
    folder, name = os.path.split(os.path.splitext(os.path.abspath(path))[0])
    beside = folder
    while os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path[:0] = [folder, project or folder]
    sys.path.append(beside)
    sys.argv = [path]
    sys.dont_write_bytecode = True
    if name in sys.modules and os.path.realpath(getattr(sys.modules[name], "__file__", "") or "") != os.path.realpath(
        path
    ):
        raise UserError("{} has the same name as the Python module {}. Rename the file.", os.path.basename(path), name)
    return importlib.import_module(name)


def parse_call(text: str) -> tuple[str, list[Any], dict[str, Any]]:
    """`function`, or `function(416, classes=80)` with literal arguments."""
    try:
        call = ast.parse(text if "(" in text else text + "()", mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
            keywords = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
            return call.func.id, [ast.literal_eval(argument) for argument in call.args], keywords
    except (SyntaxError, ValueError):
        pass
    raise UserError("{} is not a function's name, or a call with plain values such as build(416, classes=80).", text)


def as_users_code(work: Callable[[], Any], path: str, project: str) -> Any:
    """Runs the user's code in its source folder. A failure is shown with its traceback, which the user needs."""
    start = os.getcwd()
    os.chdir(project or start)
    try:
        return work()
    except UserError:
        raise
    except Exception as error:
        traceback.print_exc()
        name = os.path.basename(path)
        raise UserError("{} failed with {}: {}", name, type(error).__name__, reason_of(error)) from None
    finally:
        os.chdir(start)


def find_builder(builder: str, project: str) -> Callable[[], Any]:
    parts = re.fullmatch(r"(.+?\.py):(.+)", builder, re.DOTALL)
    if not parts or not os.path.isfile(parts[1]):
        raise UserError("--builder takes FILE.py:FUNCTION, with a file that exists, not {}.", builder)
    path = os.path.abspath(parts[1])
    project = project and os.path.abspath(project)
    name, arguments, keywords = parse_call(parts[2])
    module = as_users_code(lambda: import_file(path, project), path, project)
    function: Any = getattr(module, name, None)
    if not callable(function):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        raise UserError("{} has no function {}. Its functions are: {}.", os.path.basename(path), name, listed(own))
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except TypeError:
        wanted = name + str(inspect.signature(function))
        raise UserError("The builder is {}. Give its arguments as in file.py:build(416, classes=80).", wanted) from None

    def build() -> Any:
        if "absl.flags" in sys.modules:
            sys.modules["absl.flags"].FLAGS.mark_as_parsed()
        # Every process of a sweep must draw the same initial weights.
        random.seed(0)
        np.random.seed(0)
        tf.compat.v1.set_random_seed(0)
        return as_users_code(lambda: function(*arguments, **keywords), path, project)

    return build


def find_custom_objects(file: str, project: str) -> dict[str, Any]:
    """The classes and functions that the file defines or imports, and the entries of its `custom_objects`."""
    if not os.path.isfile(file):
        raise UserError("{} does not exist.", file)
    path = os.path.abspath(file)
    project = project and os.path.abspath(project)
    module = as_users_code(lambda: import_file(path, project), path, project)
    if "absl.flags" in sys.modules:
        sys.modules["absl.flags"].FLAGS.mark_as_parsed()
    built_in = {*dir(tf.keras.layers), *dir(tf.keras.activations), *dir(tf.keras.initializers), *dir(tf.keras.models)}
    objects = {
        name: value
        for name, value in vars(module).items()
        # A Lambda layer looks its modules up here too.
        if (callable(value) or inspect.ismodule(value))
        # An import such as NumPy's tanh must not replace Keras's own.
        and (name not in built_in or getattr(value, "__module__", "") == module.__name__)
    }
    for name in ("custom_objects", "CUSTOM_OBJECTS"):
        named = getattr(module, name, None)
        objects.update(named if isinstance(named, dict) else {})
    return objects
