"""The list of what a script asked of the adapter."""

import atexit
import json
import os
from pathlib import Path

EVENTS = []


@atexit.register
def _write():
    path = os.environ.get("NPUWB_ADAPTER_RECORD")
    if path and EVENTS:
        Path(path).write_text(json.dumps(EVENTS, indent=1))


def add(name, **details):
    EVENTS.append({"name": name, **details})
    # Written at once, because the calls made by exit handlers count too.
    _write()


def tally(name, **details):
    """Counts `calls` in one event, which stands where the first call was. The count reaches the file at exit."""
    event = next((event for event in EVENTS if {"name": name, **details}.items() <= event.items()), None)
    if event is None:
        add(name, **details, calls=0)
        event = EVENTS[-1]
    event["calls"] += 1
    return event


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
