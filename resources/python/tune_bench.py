"""The two places where a search runs its trials: the emulation, and the host's NPU."""

from __future__ import annotations

import dataclasses
import os
import statistics
from abc import abstractmethod
from typing import Any

from npuwb_base import UserError, np, tf
from npuwb_model import save_outputs
from tune_device import run_on_device
from tune_inputs import Feeds
from tune_judge import CANDIDATE, Referee
from tune_results import Results
from tune_search import Bench, Candidate, Names
from tune_subject import Subject


class Halt(Exception):
    """No choice of operators can change the outcome. The workbench finds the cause in the files."""


class JudgedBench(Bench):
    place = ""

    def __init__(self, subject: Subject, referee: Referee, results: Results) -> None:
        self.subject, self.referee, self._results = subject, referee, results

    @abstractmethod
    def _run(self, kept: Names, feeds: Feeds) -> dict[str, Any] | None:
        """Writes the candidate's file, and gives the shape of each output. None if the model did not run."""

    def held_back(self) -> int:
        return len(self.referee.inputs.held_back)

    def use_more_inputs(self) -> None:
        self.referee.inputs.use_more()
        self._results.note_inputs(self.referee.inputs)

    def candidates(self) -> list[Candidate]:
        print("Measuring the error of each operator")
        findings = self.subject.measure(self.referee.inputs, self.referee.inputs.used())
        work = self.subject.work()
        # A mark also costs conversions around its operator, however small the operator is.
        least = statistics.median(work.values() or [0.0]) + 1
        return [
            Candidate(name, work.get(name, 0.0) + least, findings[name].harm if name in findings else 0.0)
            for name in self.subject.computing
        ]

    def passes(self, kept: Names, on_all_inputs: bool) -> bool:
        shapes = self._run(kept, self.referee.selection(on_all_inputs)[0])
        trial = {"on": self.place, "trial": self._results.trial_count() + 1, "kept": len(kept)}
        answer, question = self.referee.judge(shapes, on_all_inputs, **trial)
        self._results.add_trial(self.place, kept, on_all_inputs, answer, question)
        if answer.is_final:
            raise Halt
        return answer.passes


class EmulationBench(JudgedBench):
    place = "emulation"

    def lowered(self, kept: Names) -> Names:
        return self.subject.lowered(kept)

    def emulate(self, formats: Any, feeds: Feeds) -> dict[str, Any] | None:
        try:
            outputs = self.subject.emulator.run(formats, feeds)
        except (UserError, tf.errors.OpError):
            # A NaN can become an index, or fail an assertion.
            return None
        save_outputs(CANDIDATE, outputs, is_emulated=True)
        return {name: array.shape for name, array in outputs.items()}

    def _run(self, kept: Names, feeds: Feeds) -> dict[str, Any] | None:
        return self.emulate(self.subject.formats(kept), feeds)


class DeviceBench(JudgedBench):
    place = "device"

    def __init__(self, subject: Subject, referee: Referee, results: Results, device: dict[str, Any]) -> None:
        super().__init__(subject, referee, results)
        self._device = device

    def lowered(self, kept: Names) -> Names:
        """The device has just proved the emulation's rules wrong, so any operator may need a mark."""
        return frozenset(self.subject.computing)

    def _start(self, kept: Names, feeds: Feeds, log: str, is_check: bool) -> bool:
        model = dataclasses.replace(self.subject.model, graph_def=self.subject.marked_graph(kept), feeds=feeds)
        return run_on_device(model, self._device, is_check, CANDIDATE, log)

    def _run(self, kept: Names, feeds: Feeds) -> dict[str, Any] | None:
        if not os.path.exists("check.log"):
            print("Checking the result on the device")
            has_run = self._start(kept, feeds[:1], "check.log", is_check=True)
            self._results.note_device_check(has_run)
            if not has_run:
                raise Halt
        if not self._start(kept, feeds, "device.log", is_check=False):
            return None
        with np.load(CANDIDATE) as saved:
            # A lone number is saved with an axis.
            return {
                name: saved[name].shape[: None if np.ndim(array) else 0]
                for name, array in self.subject.reference.items()
            }
