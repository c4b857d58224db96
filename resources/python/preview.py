"""Runs a model in float32, then once for each precision mode, rounding where an NPU would. Emulated on CPU.

Writes reference.npz, MODE.npz and preview.json. NPU Workbench writes the settings, from facts/emulation.json.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
from collections import Counter, defaultdict
from typing import Any

import npuwb_model
from npuwb_base import UserError, reason_of, tf, write_json
from npuwb_model import Model, normal_name
from preview_advice import range_summary
from preview_graph import EditableGraph, Filter, Operator, named_operators, tensor_name
from preview_rounding import (
    BFLOAT16_FRACTION_BITS,
    FLOAT16_LEAST_NORMAL,
    FLOAT16_MAX,
    largest_finite,
    to_float16,
    to_fraction_bits,
)
from preview_rules import Rules
from preview_weights import weight_events

# Other inputs may well give values four times as large.
NEAR_FLOAT16_MAX = FLOAT16_MAX / 4
ROUNDS_TO_INFINITY = 65520.0
OUTPUT = -1


def run_edited(model: Model, graph: EditableGraph) -> dict[str, Any]:
    fetches = {name: graph.replaced.get(tensor_name(tensor), tensor) for name, tensor in model.fetches.items()}
    return npuwb_model.run(dataclasses.replace(model, fetches=fetches), graph.graph_def)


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


def observe(model: Model, graph: EditableGraph, rules: Rules) -> tuple[dict[str, Any], dict[Operator, dict[str, Any]]]:
    """Runs with every filter in place but no rounding. Gives the outputs, and what fits float16 badly."""
    seen: dict[Operator, dict[int, list[float]]] = defaultdict(dict)

    def recorder(operator: Operator, place: int) -> Filter:
        peaks = seen[operator][place] = [0.0]

        def record(values: Any) -> Any:
            # Appending loses nothing when a loop's iterations run at once.
            peak = largest_finite(values)
            if peak > peaks[-1]:
                peaks.append(peak)
            return values

        return record

    emulated = list(filter(rules.is_emulated, graph.operators))
    graph.insert(
        {(operator, index): recorder(operator, index) for operator in emulated for index in operator.inputs},
        {operator: recorder(operator, OUTPUT) for operator in emulated},
    )
    outputs = run_edited(model, graph)
    findings = {}
    for operator in emulated:
        finding = range_finding({place: max(peaks) for place, peaks in seen[operator].items()}, operator.constants)
        if finding:
            findings[operator] = finding
    return outputs, findings


def emulate(model: Model, rules: Rules, mode: dict[str, Any], settings: dict[str, Any], entry: dict[str, Any]) -> Any:
    """The outputs. It fills in the mode's entry of the summary, also if the run fails."""
    graph = EditableGraph(model.graph_def, normal_name)
    chip = settings["chip"]
    formats = rules.formats(graph.operators, mode, kept_operators(graph, rules, settings))
    overflowed = set()

    def rounder(operator: Operator, name: str) -> Filter:
        def round_values(values: Any) -> Any:
            if name != "float16":
                return to_fraction_bits(values, chip["hf32_bits"] if name == "hf32" else BFLOAT16_FRACTION_BITS)
            if largest_finite(values) >= ROUNDS_TO_INFINITY:
                overflowed.add(operator)
            return to_float16(values, chip["clips"])

        return round_values

    graph.insert(
        {
            (operator, index): rounder(operator, chosen.inputs)
            for operator, chosen in formats.items()
            for index, source in operator.inputs.items()
            if source is None or source not in formats or formats[source].outputs != chosen.inputs
        },
        {operator: rounder(operator, chosen.outputs) for operator, chosen in formats.items() if chosen.outputs},
    )
    entry["rewritten"] = len(formats)
    try:
        return run_edited(model, graph)
    finally:
        entry["overflowed"] = [operator.name for operator in graph.operators if operator in overflowed]


def kept_operators(graph: EditableGraph, rules: Rules, settings: dict[str, Any]) -> set[Operator]:
    return named_operators(settings["keep"], list(filter(rules.is_emulated, graph.operators)))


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

    print("Loading the model")
    with weight_events(bool(arguments.builder and not arguments.model)) as events:
        model = npuwb_model.load(arguments)
    if "emulated" in model.fetches:
        # That key is the label of an emulated file.
        model.fetches[npuwb_model.plain_key("emulated", model.fetches)] = model.fetches.pop("emulated")
    npuwb_model.write_notes(model, arguments.out)
    graph = EditableGraph(model.graph_def, normal_name)
    emulated = list(filter(rules.is_emulated, graph.operators))
    kept = kept_operators(graph, rules, settings)

    print("Running the float32 reference")
    reference = npuwb_model.run(model)
    npuwb_model.save_outputs(os.path.join(arguments.out, "reference.npz"), reference)
    print("Measuring the range of each operator")
    unrounded, findings = observe(model, graph, rules)
    summary: dict[str, Any] = {
        "emulated": True,
        "emulated_operators": len(emulated),
        "unemulated": Counter(operator.node.op for operator in graph.operators if rules.is_left_out(operator)),
        "lists": rules.lists_used(),
        "untrained": events == {"drawn"},
        **range_summary(rules, graph.operators, kept, findings, settings["mixlist"]),
        "modes": [],
    }
    del graph, emulated, kept, findings

    for mode in settings["modes"]:
        print(f"Emulating {mode['name']} on CPU")
        entry = {"name": mode["name"], "rewritten": 0, "overflowed": [], "unpaired": [], "error": ""}
        try:
            outputs = unrounded if mode["rule"] == "none" else emulate(model, rules, mode, settings, entry)
        except (UserError, tf.errors.OpError) as error:
            entry["error"] = reason_of(error)
        else:
            # Rounding can change how many boxes a detector keeps.
            entry["unpaired"] = [
                name for name, array in outputs.items() if array.shape != reference[name].shape or not array.size
            ]
            path = os.path.join(arguments.out, mode["name"] + ".npz")
            npuwb_model.save_outputs(path, outputs, is_emulated=True)
        summary["modes"].append(entry)
        write_json(os.path.join(arguments.out, "preview.json"), summary)


if __name__ == "__main__":
    npuwb_model.exit_on_mistake(main)
