"""Has the workbench judge each trial, so that a search passes exactly what `npuwb compare` passes.

A question is `question-N.json` in the working folder, and its answer `answer-N.json`. See core/runs/tune/judge.cpp.
"""

from __future__ import annotations

import dataclasses
import json
import os
import shutil
import time
from typing import Any

from npuwb_base import UserError, tf
from npuwb_model import save_outputs
from tune_inputs import Feeds, Inputs, has_free_rows
from tune_subject import Subject

CANDIDATE = "candidate.npz"
PATIENCE_SECONDS = 3600


@dataclasses.dataclass(frozen=True)
class Answer:
    passes: bool
    # The largest figure of a check, divided by its limit. None for NaN or Inf.
    error: float | None = None
    # Other marks cannot change the answer: the files cannot be compared, or the NPU did not compute them.
    is_final: bool = False
    problem: str = ""


def replace_json(path: str, content: object) -> None:
    """Writes atomically, because a cancel may come at any moment and must leave a complete file."""
    with open(path + ".part", "w", encoding="utf-8") as file:
        json.dump(content, file, indent=1, allow_nan=False)
    os.replace(path + ".part", path)


class Referee:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._asked = 0
        self._shapes: dict[int, dict[str, Any]] = {}
        # A graph network needs all rows of a batch, for example.
        for by_rows in [True, False] if has_free_rows(subject.model) else [False]:
            self._shapes.clear()
            self.inputs = Inputs(subject.model.feeds, by_rows)
            if not self.inputs.held_back or self._can_judge_apart():
                return
        self.inputs.use_all()

    def selection(self, on_all_inputs: bool) -> tuple[Feeds, list[int] | None]:
        return (self.inputs.all, None) if on_all_inputs else self.inputs.select(self.inputs.used())

    def _reference(self, on_all_inputs: bool) -> int:
        """The number in the reference file's name, which is how many samples it leaves out."""
        number = 0 if on_all_inputs else len(self.inputs.held_back)
        if number not in self._shapes:
            outputs = self._subject.emulator.run({}, self.selection(False)[0]) if number else self._subject.reference
            save_outputs(f"reference-{number}.npz", outputs)
            self._shapes[number] = {name: array.shape for name, array in outputs.items()}
        return number

    def _can_judge_apart(self) -> bool:
        try:
            number = self._reference(on_all_inputs=False)
        except (UserError, tf.errors.OpError):
            return False
        shutil.copyfile(f"reference-{number}.npz", CANDIDATE)
        return self.judge(self._shapes[number], on_all_inputs=False)[0].passes

    def judge(self, shapes: dict[str, Any] | None, on_all_inputs: bool, **trial: Any) -> tuple[Answer, dict[str, Any]]:
        """Judges the candidate's file, whose outputs have these shapes. None means that the run failed."""
        if shapes is None:
            return Answer(passes=False), {}
        number = self._reference(on_all_inputs)
        wanted = self._shapes[number]
        question = {
            **trial,
            "reference": number,
            "rows": self.selection(on_all_inputs)[1],
            "row_count": self.inputs.row_count,
            # Rounding can change how many boxes a detector keeps.
            "changed": [name for name, shape in wanted.items() if shapes[name] != shape],
            "empty": [name for name, shape in wanted.items() if 0 in shape],
        }
        return self._ask(question), question

    def _ask(self, question: dict[str, Any]) -> Answer:
        self._asked += 1
        replace_json(f"question-{self._asked}.json", {"number": self._asked, **question})
        path = f"answer-{self._asked}.json"
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not os.path.exists(path):
            if time.monotonic() > deadline:
                raise UserError(
                    "The search ended, because NPU Workbench did not follow it for an hour. Repeat the run."
                )
            time.sleep(0.005)
        os.unlink(f"question-{self._asked}.json")
        with open(path, encoding="utf-8") as file:
            return Answer(**json.load(file))
