"""Keeps a search's files and tune.json up to date after every trial, so that a cancelled search has its best result."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path
from typing import Any

from npuwb_model import save_outputs
from tune_inputs import Inputs
from tune_judge import CANDIDATE, Answer, replace_json
from tune_search import Names
from tune_subject import Subject

GRAPH = "tuned_model.pb"
MODULE = "npu_keep_dtype.py"
NAMES = "npu_keep_dtype.json"
MIXLIST = "ops_info.json"
STAGED = ".staged"
# For each place, the names under which the outputs of its first trial and of its best one are saved.
SAVED_TRIALS = {"emulation": ("untuned", "tuned"), "device": ("device_first", "device")}


class Results:
    def __init__(self, subject: Subject, folder: Path, facts: dict[str, Any]) -> None:
        self._subject, self._folder = subject, folder
        # The kept operators of the best trial so far.
        self.best: Names | None = None
        # Files of the working folder that `save` will publish.
        self._staged: set[str] = set()
        self._emulated_best: Names = frozenset()
        # It also has the question of each trial in SAVED_TRIALS.
        self.summary: dict[str, Any] = {**facts, "trials": [], "kept": None, "minimal": False, "is_complete": False}
        save_outputs(str(folder / "reference.npz"), subject.reference)
        self.save()

    def save(self) -> None:
        """The files move in at once, just before the summary that describes them."""
        replace_json("tune.json", self.summary)
        for name in [*self._staged, "tune.json"]:
            os.replace(name, self._folder / name.replace(STAGED, ""))
        self._staged.clear()

    def trial_count(self) -> int:
        return len(self.summary["trials"])

    def note_inputs(self, inputs: Inputs) -> None:
        held_back = len(inputs.held_back)
        entry = {"count": inputs.count, "are_rows": inputs.by_rows, "first_held_back": held_back}
        self.summary.setdefault("inputs", entry)["held_back"] = held_back

    def note_device_check(self, has_run: bool) -> None:
        shutil.copyfile("check.log", self._folder / "check.log")
        self.summary["device_has_run"] = has_run
        self.save()

    def _copy(self, source: str, name: str) -> None:
        self._staged.add(shutil.copyfile(source, name + STAGED))

    def _keep_candidate(self, name: str, question: dict[str, Any]) -> None:
        if question["rows"] is not None:
            self._copy(f"reference-{question['reference']}.npz", f"reference-{question['reference']}.npz")
        if question["on"] == "device":
            self._copy("device.log", name + ".log")
        self._copy(CANDIDATE, name + ".npz")
        self.summary[name] = question

    def _adopt(self, kept: Names, place: str) -> None:
        if kept == self.best:
            return
        self.best, self.summary["minimal"] = kept, False
        self.summary["kept"] = self._subject.describe(kept)
        self._emulated_best = kept if place == "emulation" else self._emulated_best
        for entry in self.summary["kept"]:
            if entry["name"] not in self._emulated_best:
                entry.update(reason="device", at=entry["name"], size=None)
        self.summary["share_16_bit"] = self._subject.share_in_16_bits(self._subject.formats(kept))
        Path(GRAPH).write_bytes(self._subject.marked_graph(kept).SerializeToString())
        replace_json(NAMES, {"kept": [entry["name"] for entry in self.summary["kept"]]})
        self._copy(str(Path(__file__).with_name(MODULE)), MODULE)
        self._staged.update((GRAPH, NAMES))

    def drop_best(self) -> None:
        self.best = self.summary["kept"] = None
        self.summary["minimal"] = False
        for key in ("share_16_bit", "tuned", "device"):
            self.summary.pop(key, None)
        self.save()
        for name in (GRAPH, MODULE, NAMES):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._folder / name)

    def add_mixlist(self, content: dict[str, Any], **figures: object) -> None:
        replace_json(str(self._folder / MIXLIST), content)
        self.summary["mixlist"] = {"content": content, **figures}
        self.save()

    def add_trial(self, place: str, kept: Names, on_all_inputs: bool, answer: Answer, question: dict[str, Any]) -> None:
        is_first = all(trial["on"] != place for trial in self.summary["trials"])
        trial: dict[str, Any] = {"on": place, "kept": len(kept), "all_inputs": on_all_inputs}
        self.summary["trials"].append({**trial, "passes": answer.passes, "error": answer.error})
        self.summary["problem"] = answer.problem
        first, best = SAVED_TRIALS[place]
        if question and is_first:
            self._keep_candidate(first, question)
        if answer.passes:
            self._keep_candidate(best, question)
            self._adopt(kept, place)
        elif kept == self.best and not answer.is_final:
            # The best set has failed on more inputs, or on the device.
            self.drop_best()
        print(f"Trial {self.trial_count()} on the {place}: {len(kept)} kept, {'pass' if answer.passes else 'no pass'}")
        self.save()
