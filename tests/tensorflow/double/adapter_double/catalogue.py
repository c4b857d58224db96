"""The adapter's catalogue, and the checks of signatures and options against it."""

import inspect
import json
import os
from pathlib import Path

_FOLDER = Path(__file__).resolve().parents[4] / "resources/facts"
_FACTS = json.loads((_FOLDER / "adapter.json").read_text("utf-8"))
_OPTIONS = json.loads((_FOLDER / "adapter_options.json").read_text("utf-8"))["options"]
APIS = _FACTS["apis"]
IS_OLD = bool(os.environ.get("NPUWB_ADAPTER_OLD"))
if IS_OLD:
    _OPTIONS = [option for option in _OPTIONS if option["key"] != "precision_mode_v2"]
    for _option in _OPTIONS:
        if _option["key"] == "precision_mode":
            _option["values"] = [value for value in _option["values"] if "bf16" not in value]
STAR_IMPORT_BINDS = _FACTS["star_import_binds"]
SESSION_OPTIONS = {option["key"]: option for option in _OPTIONS if option["field"]}
RUN_CONFIG_OPTIONS = {option["run_config"]: option for option in _OPTIONS if option["run_config"]}
GLOBAL_OPTIONS = {option["global"]: option for option in _OPTIONS if option["global"]}

_TYPES = {"switch": bool, "integer": int}


def signature(api):
    parameters = [name for name in api["parameters"] if not (IS_OLD and name.startswith("precision_mode_v2"))]
    return inspect.signature(eval(f"lambda {', '.join(parameters)}: None"))


def check_value(option, value):
    expected = type(option["values"][0]) if "values" in option else _TYPES.get(option["type"], str)
    # NPUEstimator passes this one option on without encoding it.
    if not isinstance(value, (str, bytes) if option["key"] == "insert_op_file" else expected):
        raise TypeError(f"{option['key']} takes {expected.__name__}, not {value!r}")
    if "values" in option and value not in option["values"]:
        raise ValueError(f"{value!r} is not a value of {option['key']}")


def check_combination(settings):
    if "precision_mode" in settings and "precision_mode_v2" in settings:
        raise ValueError("precision_mode and precision_mode_v2 exclude each other")


def read_parameter_map(parameter_map):
    """Checks the options of an NpuOptimizer entry, and returns them as plain values."""
    settings = {}
    for key, attribute in parameter_map.items():
        if key not in SESSION_OPTIONS:
            raise ValueError(f"{key} is not a session option")
        option = SESSION_OPTIONS[key]
        field = attribute.WhichOneof("value")
        if field != option["field"]:
            raise TypeError(f"{key} is read from .{option['field']}, not from .{field}")
        settings[key] = attribute.s.decode() if field == "s" else getattr(attribute, field)
        check_value(option, settings[key])
    check_combination(settings)
    return settings
