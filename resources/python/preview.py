"""Runs a model in float32, then once for each precision mode, rounding where an NPU would. Emulated on CPU.

Writes reference.npz, MODE.npz and preview.json. NPU Workbench writes the settings, from facts/emulation.json.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
from collections import Counter
from typing import Any

import npuwb_model
from npuwb_base import UserError, reason_of, tf, write_json
from npuwb_model import normal_name
from preview_advice import range_summary
from preview_emulator import OUTPUT, Emulator, load_for_emulation
from preview_graph import Operator, named_operators
from preview_rounding import FLOAT16_LEAST_NORMAL, FLOAT16_MAX
from preview_rules import Rules

# Other inputs may well give values four times as large.
NEAR_FLOAT16_MAX = FLOAT16_MAX / 4


def range_finding(peaks: dict[int, float], constants: set[int]) -> dict[str, Any] | None:
    """`peaks` has the largest magnitude of each input, and of the output."""
    place = max(peaks, key=lambda place: peaks[place])
    if peaks[place] > NEAR_FLOAT16_MAX:
        kind = "exceeds" if peaks[place] > FLOAT16_MAX else "approaches"
    else:
        tiny = [place for place, peak in peaks.items() if 0 < peak < FLOAT16_LEAST_NORMAL]
        if not tiny:
            return None
        kind, place = "underflows", min(tiny, key=constants.__contains__)
    tensor = "output" if place == OUTPUT else "input"
    is_constant = place in constants or constants >= set(peaks) - {OUTPUT}
    return {"kind": kind, "tensor": tensor, "peak": peaks[place], "constant": is_constant}


def names_of_this_model(names: list[str], operators: list[Operator]) -> list[str]:
    """The kept names that belong to this model. A script's list has the names of all its models."""
    own = []
    for name in names:
        if any((operator.name + "/").startswith(name.rstrip("/") + "/") for operator in operators):
            own.append(name)
        else:
            print(f"This model has no {name}, which is left to the script's other models")
    return own


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    npuwb_model.add_arguments(parser)
    parser.add_argument("--settings", required=True)
    parser.add_argument("--out", required=True)
    arguments = parser.parse_args()
    with open(arguments.settings, encoding="utf-8") as file:
        settings = json.load(file)
    settings["keep"] = [normal_name(scope) for scope in settings["keep"]]
    rules = Rules(settings, tf.__version__.startswith("1."))

    model, is_untrained = load_for_emulation(arguments, arguments.out)
    emulator = Emulator(model, rules, settings["chip"])
    if model.recording.get("others"):
        settings["keep"] = names_of_this_model(settings["keep"], emulator.roundable)
    kept = named_operators(settings["keep"], emulator.roundable)

    print("Running the float32 reference")
    reference = npuwb_model.run(model)
    npuwb_model.save_outputs(os.path.join(arguments.out, "reference.npz"), reference)
    print("Measuring the range of each operator")
    unrounded, peaks = emulator.measure(model.feeds)
    findings = {operator: range_finding(peaks[operator], operator.constants) for operator in emulator.emulated}
    misfits = {operator: finding for operator, finding in findings.items() if finding}
    summary: dict[str, Any] = {
        "emulated": True,
        "emulated_operators": len(emulator.emulated),
        "unemulated": Counter(operator.node.op for operator in emulator.operators if rules.is_left_out(operator)),
        "lists": rules.lists_used(),
        "untrained": is_untrained,
        **range_summary(rules, emulator.operators, kept, misfits, settings["mixlist"]),
        "modes": [],
    }

    for mode in settings["modes"]:
        print(f"Emulating {mode['name']} on CPU")
        formats = rules.formats(emulator.operators, mode, kept)
        entry = {"name": mode["name"], "rewritten": len(formats), "unpaired": [], "error": ""}
        try:
            outputs = emulator.run(formats, model.feeds) if formats else unrounded
        except (UserError, tf.errors.OpError) as error:
            entry["error"] = reason_of(error)
        else:
            # Rounding can change how many boxes a detector keeps.
            entry["unpaired"] = [
                name for name, array in outputs.items() if array.shape != reference[name].shape or not array.size
            ]
            path = os.path.join(arguments.out, mode["name"] + ".npz")
            npuwb_model.save_outputs(path, outputs, is_emulated=True)
        entry["overflowed"] = [one.name for one in emulator.roundable if one in emulator.overflowed and formats]
        summary["modes"].append(entry)
        write_json(os.path.join(arguments.out, "preview.json"), summary)
        if mode["name"] == "mixed_float16" and summary["advised_blocklist"]:
            # The workbench gives the advice only if this passes.
            formats = rules.with_mixlist(summary["advised_blocklist"]).formats(emulator.operators, mode, kept)
            with contextlib.suppress(UserError, tf.errors.OpError):
                outputs = emulator.run(formats, model.feeds)
                npuwb_model.save_outputs(os.path.join(arguments.out, "with_blocklist.npz"), outputs, is_emulated=True)


if __name__ == "__main__":
    npuwb_model.exit_on_mistake(main)
