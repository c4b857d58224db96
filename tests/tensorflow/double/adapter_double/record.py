"""The list of what a script asked of the adapter."""

import json
import os
from pathlib import Path

EVENTS = []


def add(name, **details):
    EVENTS.append({"name": name, **details})
    path = os.environ.get("NPUWB_ADAPTER_RECORD")
    # Written at once, because the calls made by exit handlers count too.
    if path:
        Path(path).write_text(json.dumps(EVENTS, indent=1))


def count(name):
    return sum(event["name"] == name for event in EVENTS)


def describe(value):
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, (list, tuple)):
        return [describe(item) for item in value]
    if hasattr(value, "recorded_number"):
        return {"session": value.recorded_number}
    return {"type": type(value).__name__}
