"""Finds the TensorFlow environments that create_environments.sh makes, and runs programs in them."""

import os
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
TIMEOUT_SECONDS = 240


def prefix(name):
    """The folder of the environment tf1 or tf2. Without it the test is skipped, or fails where skips are forbidden."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "npu-workbench" / name
    if (folder / ".complete").is_file():
        return folder
    message = f"{folder} is missing or incomplete: run tests/tensorflow/create_environments.sh"
    if os.environ.get("NPUWB_REQUIRE_TENSORFLOW") == "1":
        raise AssertionError(message)
    raise unittest.SkipTest(message)


def run(command, accepted_statuses=(0,), **options):
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, **options
    )
    # An exception in an exit handler leaves the status at 0.
    if result.returncode not in accepted_statuses or "Error in atexit" in result.stderr:
        shown = " ".join(map(str, command))
        raise AssertionError(f"{shown} exited with {result.returncode}\n{result.stdout[-2000:]}{result.stderr[-4000:]}")
    return result


def run_python(environment, arguments, folder, **variables):
    """Runs in `folder`, without the caller's variables: a RANK_ID or a PYTHONPATH would change the outcome."""
    folder.mkdir(exist_ok=True)
    variables.update(HOME=folder, TMPDIR=folder, PATH=os.defpath, LC_ALL="C.UTF-8", CUDA_VISIBLE_DEVICES="")
    variables.setdefault("JOB_ID", "test")
    command = [environment / "bin/python", "-B", "-s", "-W", "ignore", *arguments]
    return run(command, cwd=folder, env={name: str(value) for name, value in variables.items() if value is not None})
