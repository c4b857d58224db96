"""Reports on the user's interpreter for the environment checks. Python 3.7 and later, no dependencies.

Usage: env_probe.py packages | modules LIMIT NAME... | tensorflow LIMIT ADAPTER DEVICE_LIMIT

The answer is a series of stages. Each has records, output and a time limit of its own, in seconds.
A DEVICE_LIMIT of 0 leaves the device alone.
"""

from __future__ import annotations

import faulthandler
import importlib
import importlib.util
import os
import re
import signal
import sys
import traceback
from functools import partial
from typing import Any, Callable

PACKAGES = re.compile(r"tensorflow\w*|numpy|keras|protobuf|h5py|npu_device|npu_bridge")


def record(key: str, value: object) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os.write(1, f"\x1e{key}\x1f{value}\x1d".encode("utf-8", "replace"))


def succeeds(work: Callable[[], object]) -> bool:
    try:
        work()
    except BaseException:
        traceback.print_exc()
        return False
    return True


def stage(name: str, limit: int, work: Callable[[], object]) -> bool:
    """Runs a stage that later stages depend on. At the time limit, the process shows where it hung, and ends."""
    record("stage", name)
    faulthandler.dump_traceback_later(limit, exit=True)
    done = succeeds(work)
    faulthandler.cancel_dump_traceback_later()
    record("end", "ok" if done else "error")
    return done


def stage_apart(name: str, limit: int, work: Callable[[], object]) -> None:
    """Runs a stage in a forked process, so that a hang or a crash does not stop the other stages."""
    record("stage", name)
    child = os.fork()
    if child == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(limit)
        done = succeeds(work)
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0 if done else 1)
    status = os.waitpid(child, 0)[1]
    timed_out = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGALRM
    record("end", "ok" if status == 0 else "timeout" if timed_out else "error")


def installed_version(folder: str, entry: str) -> str | None:
    path = os.path.join(folder, entry)
    for name in (os.path.join(path, "METADATA"), os.path.join(path, "PKG-INFO"), path):
        if os.path.isfile(name):
            with open(name, encoding="utf-8", errors="replace") as metadata:
                return next((line[8:].strip() for line in metadata if line.startswith("Version:")), None)
    return None


def list_packages() -> None:
    """Reads only metadata, in the order of the import path, so that a broken package does not hide the others."""
    for folder in filter(os.path.isdir, sys.path):
        for entry in sorted(os.listdir(folder)) if os.access(folder, os.R_OK) else []:
            name = entry.partition("-")[0].partition(".")[0].lower()
            if entry.endswith((".dist-info", ".egg-info")) and PACKAGES.fullmatch(name):
                version = installed_version(folder, entry)
                if version:
                    record(name, version)
    for module in ("tbe", "npu_device", "npu_bridge"):
        if importlib.util.find_spec(module):
            record("findable", module)


def import_tensorflow() -> None:
    tf = importlib.import_module("tensorflow")
    record("version", tf.__version__)
    record("file", tf.__file__)
    succeeds(lambda: record("flags", " ".join(tf.sysconfig.get_compile_flags())))


def import_adapter(adapter: str) -> None:
    # An empty folder that an uninstall left behind can be imported too.
    if getattr(importlib.import_module(adapter), "__file__", None) is None:
        raise ImportError(f"No module named '{adapter}', only a folder of that name")


def announce_sum() -> None:
    """Only what the adapter logs after this line is about the sum."""
    sys.stdout.flush()
    os.write(2, b"Summing 1, 2 and 3\n")


def sum_on_device(tf: Any, adapter: str) -> None:
    """The sum is the graph's only computing operator, so a graph on the device proves that the sum ran there."""
    if adapter == "npu_device":
        sys.modules[adapter].open().as_default()
        numbers = tf.constant([1.0, 2.0, 3.0])
        announce_sum()
        record("sum", float(tf.function(tf.reduce_sum)(numbers)))
        return
    config = tf.compat.v1.ConfigProto()
    rewrites = config.graph_options.rewrite_options
    rewrites.custom_optimizers.add().name = "NpuOptimizer"
    rewrites.remapping = rewrites.OFF
    values = tf.compat.v1.placeholder(tf.float32, [3])
    with tf.compat.v1.Session(config=config) as session:
        announce_sum()
        record("sum", float(session.run(tf.reduce_sum(values), {values: [1.0, 2.0, 3.0]})))


def probe_tensorflow(limit: int, adapter: str, device_limit: int) -> None:
    if not stage("tensorflow", limit, import_tensorflow):
        return
    tf = sys.modules["tensorflow"]
    if adapter == "npu_device":
        stage_apart("keras", limit, lambda: tf.keras.layers.Dense(2)(tf.ones((1, 3))))
    if stage("adapter", limit, lambda: import_adapter(adapter)) and device_limit:
        stage("device", device_limit, lambda: sum_on_device(tf, adapter))


def main(mode: str, *arguments: str) -> None:
    if mode == "packages":
        list_packages()
    elif mode == "modules":
        for name in arguments[1:]:
            stage_apart(f"module.{name}", int(arguments[0]), partial(importlib.import_module, name))
    else:
        probe_tensorflow(int(arguments[0]), arguments[1], int(arguments[2]))
        # The adapter closes the device on the way out, which may hang as well.
        faulthandler.dump_traceback_later(int(arguments[0]), exit=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
