"""One trial on the NPU. The adapter reads its options once, so each trial is a process of its own."""

from __future__ import annotations

import dataclasses
import os
import pickle
import subprocess
import sys
from typing import Any

from npuwb_base import exit_on_mistake, tf
from npuwb_model import Model, save_outputs
from npuwb_modes import Mode
from npuwb_passes import measure

TASK = "device-trial.pickle"


def run_on_device(model: Model, device: dict[str, Any], is_check: bool, result: str, log: str) -> bool:
    """Returns whether the trial gave a result. A check run logs which operators ran on the NPU."""
    with open(TASK, "wb") as file:
        pickle.dump((dataclasses.replace(model, graph_def=model.graph_def.SerializeToString()), device), file, 4)
    variables = {**os.environ, **device["variables"], **(device["check_variables"] if is_check else {})}
    with open(log, "wb") as file, subprocess.Popen(
        [sys.executable, __file__, result], env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        # In a check run, CANN's other parts write far more than the adapter.
        lines = process.stdout or ()
        file.writelines(line for line in lines if not line.startswith(b"[INFO] ") or b"TF_ADAPTER" in line)
    return process.returncode == 0


def main() -> None:
    with open(TASK, "rb") as file:
        model, device = pickle.load(file)
    Mode(device["option"], device["value"], None).enforce()
    model.graph_def = tf.compat.v1.GraphDef.FromString(model.graph_def)
    save_outputs(sys.argv[1], measure(model, on_npu=True, is_timed=False)[0])


if __name__ == "__main__":
    exit_on_mistake(main)
