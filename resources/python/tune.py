"""Searches for the cheapest set of operators to keep in float32, so that a precision mode passes.

Writes tune.json and the files that tune_results.py names. NPU Workbench writes the settings, and judges each trial.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import json
from pathlib import Path
from typing import Any

import npuwb_model
from npuwb_base import tf
from preview_emulator import load_for_emulation
from preview_rules import Rules
from tune_bench import DeviceBench, EmulationBench, Halt
from tune_judge import Referee
from tune_results import Results
from tune_search import Bench, Names, Search
from tune_subject import Subject

# With less of the matrix work left in 16 bits, another mode may well be the better choice.
GOOD_SHARE = 0.5


def search(bench: Bench, start: Names, results: Results, most_trials: int) -> None:
    outcome = Search(bench, most_trials).run(start)
    if outcome.kept is None:
        results.drop_best()
    elif outcome.kept != results.best:
        # The search remembered an earlier trial, whose files have been replaced since.
        bench.passes(outcome.kept, on_all_inputs=True)
    # If the device only confirmed the emulation's set, the emulation's findings stay.
    if outcome.kept != start or not start:
        results.summary["reached_limit"] = outcome.reached_limit
        results.summary["minimal"] = outcome.kept is not None and not outcome.reached_limit


def try_mixlist(bench: EmulationBench, results: Results) -> None:
    subject = bench.subject
    if results.best and subject.mode["rule"] == "mixed":
        content = subject.rules.mixlist_for(subject.listed_types(results.best))
        rules, operators = subject.rules.with_mixlist(content), subject.emulator.operators
        formats = rules.formats(operators, subject.mode, ())
        still_lowered = {operator.name for operator in rules.lowered(operators, subject.mode, ())}
        answer, _ = bench.referee.judge(bench.emulate(formats, subject.model.feeds), on_all_inputs=True)
        results.add_mixlist(
            content,
            share_16_bit=subject.share_in_16_bits(formats),
            more_operators=len(subject.lowered(results.best) - results.best - still_lowered),
            passes=answer.passes,
        )


def try_other_modes(bench: EmulationBench, results: Results, modes: list[dict[str, Any]]) -> None:
    """Tries the other modes from the fastest, and stops at the first that passes."""
    subject = bench.subject
    tried = results.summary["other_modes"] = []
    for mode in modes:
        print(f"Emulating {mode['name']} on CPU")
        formats = subject.rules.formats(subject.emulator.operators, mode, ())
        answer, _ = bench.referee.judge(bench.emulate(formats, subject.model.feeds), on_all_inputs=True)
        tried.append({"mode": mode["name"], "passes": answer.passes, "error": answer.error})
        if answer.passes:
            return


def tune(subject: Subject, results: Results, settings: dict[str, Any]) -> None:
    referee = Referee(subject)
    results.note_inputs(referee.inputs)
    # The work of each operator is needed even if the mode passes as it is.
    subject.measure(referee.inputs, [0])
    emulation = EmulationBench(subject, referee, results)
    search(emulation, frozenset(), results, settings["trials"])
    if settings["device"]:
        adapter = "npu_bridge" if tf.__version__.startswith("1.") else "npu_device"
        if importlib.util.find_spec(adapter):
            device = DeviceBench(subject, referee, results, settings["device"])
            search(device, results.best or frozenset(), results, settings["trials"])
        else:
            results.summary["lacking_adapter"] = adapter
    try_mixlist(emulation, results)
    if results.best is None or (results.best and results.summary["share_16_bit"] < GOOD_SHARE):
        try_other_modes(emulation, results, settings["modes"][1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    npuwb_model.add_arguments(parser)
    parser.add_argument("--settings", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    settings = json.loads(arguments.settings.read_text("utf-8"))
    rules = Rules(settings, tf.__version__.startswith("1."))

    model, is_untrained = load_for_emulation(arguments, str(arguments.out))
    print("Running the float32 reference")
    subject = Subject(model, rules, settings["modes"][0], settings["chip"])
    facts = {
        "mode": subject.mode["name"],
        "chip": settings["chip"]["id"],
        "lists": rules.lists_used(),
        "has_matrix_work": subject.has_matrix_work(),
        "untrained": is_untrained,
        "checks_device": bool(settings["device"]),
        "operators": len(subject.emulator.emulated),
        "lowered_operators": len(subject.lowered(frozenset())),
        "unemulated": sorted({one.node.op for one in subject.emulator.operators if rules.is_left_out(one)}),
    }
    results = Results(subject, arguments.out, facts)
    with contextlib.suppress(Halt):
        tune(subject, results, settings)
    results.summary["is_complete"] = True
    results.save()


if __name__ == "__main__":
    npuwb_model.exit_on_mistake(main)
