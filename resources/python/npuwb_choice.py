"""Sorts a script's calls by model, and keeps the inputs and weights of the one model that will be taken."""

from __future__ import annotations

import threading
import zlib
from dataclasses import dataclass, field
from typing import Any, Callable, List, Tuple

from npuwb_base import UserError, listed
from npuwb_freeze import Frozen
from npuwb_recording import Call, Recording
from npuwb_watch import MOST_BYTES

SAMPLES_OF_A_WEIGHT = 1024
# Gives the frozen model, and those of the calls that it can run.
Freezer = Callable[[List[Call]], Tuple[Frozen, List[Call]]]


def fingerprint(weights: list[Any]) -> int:
    """Uses a sample of the weights, so that a call's cost does not grow with them.

    The final check finds what it misses.
    """
    mark = 0
    for array in weights:
        mark = zlib.crc32(array.ravel()[:: array.size // SAMPLES_OF_A_WEIGHT | 1].tobytes(), mark)
    return mark


@dataclass
class Callee:
    """What a call ran, with the weights that it had then."""

    # The object that owns the weights.
    owner: Any
    # Distinguishes the ways to call it, such as its fetches.
    signature: Any
    name: str
    # The number of weights. It is 0 for a call that only prepares data.
    size: int
    mark: int
    # How often the script had loaded weights into the owner.
    loads: int
    freeze: Freezer


@dataclass(eq=False)
class Candidate:
    number: int
    size: int
    name: str
    owner: Any
    mark: int
    loads: int
    count: int = 0
    earlier: int = 0

    def describe(self) -> dict[str, Any]:
        return {"number": self.number, "name": self.name, "weights": self.size, "calls": self.count}


@dataclass
class Held:
    candidate: Candidate
    freeze: Freezer
    calls: list[Call] = field(default_factory=list)
    size: int = 0
    over_limit: int = 0


class Choice:
    def __init__(self, pick: int | None, most_calls: int | None, most_bytes: int = MOST_BYTES) -> None:
        self._pick = pick
        self._most_calls = most_calls
        self.most_bytes = most_bytes
        self.training_calls = 0
        self._current: dict[Any, Candidate] = {}
        self._models: list[Candidate] = []
        self._held: Held | None = None
        self._lock = threading.Lock()

    def _candidate(self, callee: Callee) -> Candidate:
        key = (callee.owner, callee.signature)
        known = self._current.get(key)
        # Weights from a second file are a second model. Training, or a first file, only replaces the weights.
        if known is None or (known.mark != callee.mark and known.loads not in (0, callee.loads)):
            number = len(self._models) + 1
            known = Candidate(number, callee.size, callee.name, callee.owner, callee.mark, callee.loads)
            self._current[key] = known
            self._models.append(known)
        elif known.mark != callee.mark:
            known.earlier, known.count, known.mark = known.earlier + known.count, 0, callee.mark
        known.loads = callee.loads
        return known

    def _is_preferred(self, new: Candidate) -> bool:
        if self._pick:
            return new.number == self._pick
        held = self._held.candidate if self._held else None
        return held is None or (new.size, new.number) >= (held.size, held.number)

    def add(self, callee: Callee, call: Call | None) -> None:
        """If `call` is None, the call is over the recording limit, and is only counted."""
        with self._lock:
            candidate = self._candidate(callee)
            if candidate.count == 0 and self._is_preferred(candidate):
                self._held = Held(candidate, callee.freeze)
            candidate.count += 1
            held = self._held
            if held is None or held.candidate is not candidate or len(held.calls) == self._most_calls:
                return
            if call is None or held.size >= self.most_bytes:
                held.over_limit += 1
            else:
                held.size += call.size()
                held.calls.append(call)

    def recording(self, kind: str) -> Recording:
        held = self._held
        if held is None and self._models:
            models = listed(f"{model.number} ({model.name})" for model in self._models)
            raise UserError("The script calls no model number {}. Choose with --pick from: {}.", self._pick, models)
        if held is None and self.training_calls:
            raise UserError("The script calls its model only to train it. Give a script that predicts.")
        if held is None:
            raise UserError(
                "The script made no call that --record {} can record. Check the script's arguments, or choose"
                " another kind of call: predict, call, session or estimator.",
                kind,
            )
        taken = held.candidate
        others = [model for model in self._models if model is not taken and (model.size or not taken.size)]
        # For example, a call that only builds the model before its weights are loaded.
        outdated = [
            model
            for model in others
            if (model.owner, model.loads) == (taken.owner, 0)
            and model.size == taken.size
            and model.mark != taken.mark
            and model.number < taken.number
        ]
        frozen, calls = held.freeze(held.calls)
        facts = {
            "taken": taken.describe(),
            "others": [model.describe() for model in others if model not in outdated],
            "picked": bool(self._pick),
            "batches": len(calls),
            "earlier_weights": taken.earlier + sum(model.count for model in outdated),
            "training": self.training_calls,
            "over_limit": held.over_limit,
            "limit_bytes": self.most_bytes,
            "other_shapes": len(held.calls) - len(calls),
        }
        return Recording(frozen, calls, facts)
