"""Finds a cheap and minimal set of operators to keep in float32. It knows them only by name, cost and harm."""

from __future__ import annotations

import heapq
import statistics
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import FrozenSet, Iterable

Names = FrozenSet[str]

# An operator with this many times the usual harm is suspected from the start.
STANDS_OUT = 30.0
GROWTH = 4
# The trials that are saved for checking a result on all inputs.
MOST_SAVED_TRIALS = 3


@dataclass(frozen=True)
class Candidate:
    name: str
    # The work that moves from 16 bits to float32 if the operator is kept. Above 0.
    cost: float
    # An estimate of the error that it adds to the model's outputs.
    harm: float


class Bench(ABC):
    """Where the trials run: on the emulation, or on a device."""

    @abstractmethod
    def candidates(self) -> list[Candidate]:
        """Measured on the inputs that the search uses."""

    @abstractmethod
    def lowered(self, kept: Names) -> Names:
        """The operators that would run in 16 bits without a mark of their own."""

    @abstractmethod
    def passes(self, kept: Names, on_all_inputs: bool) -> bool:
        """One trial."""

    @abstractmethod
    def held_back(self) -> int:
        """How many inputs the search does not use."""

    @abstractmethod
    def use_more_inputs(self) -> None:
        """Lowers `held_back`."""


@dataclass(frozen=True)
class Outcome:
    # It passes on all inputs. None if no such set was found.
    kept: Names | None
    reached_limit: bool = False


class _OutOfTrials(Exception):
    pass


def ranked(candidates: list[Candidate]) -> tuple[list[Candidate], int]:
    """Ranks the operators whose harm stands out first, then the rest by harm per cost.

    Also returns how many stand out.
    """
    harms = [candidate.harm for candidate in candidates if 0 < candidate.harm < float("inf")]
    usual = statistics.median(harms) if harms else 0.0

    def stands_out(candidate: Candidate) -> bool:
        return candidate.harm > STANDS_OUT * usual

    # Independent errors add up as squares.
    order = sorted(candidates, key=lambda one: (not stands_out(one), -one.harm * one.harm / one.cost, one.cost))
    return order, sum(map(stands_out, candidates))


class Search:
    def __init__(self, bench: Bench, most_trials: int) -> None:
        self._bench = bench
        self._trials_left = most_trials
        self._saved_trials = min(MOST_SAVED_TRIALS, max(1, most_trials // 4))
        # By the marks, and by how many inputs were left out.
        self._known: dict[tuple[Names, int], bool] = {}
        self._costs: dict[str, float] = {}

    def _marks(self, wanted: Names) -> Names:
        """An operator that follows a kept one into float32 needs no mark."""
        return wanted & self._bench.lowered(wanted)

    def _passes(self, wanted: Names, on_all_inputs: bool = False) -> bool:
        key = (self._marks(wanted), 0 if on_all_inputs else self._bench.held_back())
        if key not in self._known:
            if self._trials_left <= (self._saved_trials if key[1] else 0):
                raise _OutOfTrials
            self._trials_left -= 1
            self._known[key] = self._bench.passes(key[0], key[1] == 0)
        return self._known[key]

    def _cost(self, names: Iterable[str]) -> float:
        return sum(self._costs.get(name, 0.0) for name in names)

    def _additions(self, wanted: Names) -> list[str] | None:
        """A prefix of the ranking that passes together with `wanted`. None if even the whole ranking fails."""
        candidates = self._bench.candidates()
        self._costs = {candidate.name: candidate.cost for candidate in candidates}
        lowered = self._bench.lowered(wanted) - wanted
        order, suspects = ranked([candidate for candidate in candidates if candidate.name in lowered])
        names = [candidate.name for candidate in order]
        failing, size = 0, suspects or GROWTH
        while not self._passes(wanted.union(names[:size])):
            if size >= len(names):
                return None
            failing, size = size, min(size * GROWTH, len(names))
        # The pruning that follows does the fine work.
        while failing and size - failing > max(2, size // 16):
            middle = (failing + size) // 2
            failing, size = (failing, middle) if self._passes(wanted.union(names[:middle])) else (middle, size)
        return names[:size]

    def _pruned(self, wanted: Names, additions: list[str]) -> Names:
        """Removes groups of the additions, the most costly first. A group that cannot be removed is split in half."""
        groups: list[tuple[float, list[str]]] = []

        def add_halves(group: list[str]) -> None:
            for half in filter(None, (group[: len(group) // 2], group[len(group) // 2 :])):
                heapq.heappush(groups, (-self._cost(half), half))

        wanted = wanted.union(additions)
        add_halves(additions)
        # These stay wanted while they follow a kept operator, so that a cheap operator can replace a costly one.
        following: list[str] = []
        while groups:
            group = heapq.heappop(groups)[1]
            rest = wanted.difference(group)
            if self._passes(rest):
                lowered = self._bench.lowered(rest)
                following += [name for name in group if name not in lowered]
                wanted = rest.union(following)
                if not self._marks(wanted).isdisjoint(following):
                    heapq.heappush(groups, (-self._cost(following), following))
                    following = []
            elif len(group) > 1:
                add_halves(group)
        return self._marks(wanted)

    def _minimal(self, kept: Names) -> Outcome:
        """Errors can cancel each other, so after each removal all remaining operators are tried again."""
        waiting = sorted(kept, key=lambda name: (-self._costs.get(name, 0.0), name))
        needed: list[str] = []
        try:
            while waiting:
                name = waiting.pop(0)
                if self._passes(kept - {name}, on_all_inputs=True):
                    kept -= {name}
                    waiting, needed = waiting + needed, []
                else:
                    needed.append(name)
        except _OutOfTrials:
            return Outcome(kept, reached_limit=True)
        return Outcome(kept)

    def _last_resort(self) -> Outcome:
        """When the trials run out: the latest set that passed, or an earlier one with more margin for other inputs."""
        passing = [marks for (marks, _), passes in self._known.items() if passes]
        try:
            for marks in passing[-1:] + passing[len(passing) // 2 :][:1] + passing[:1]:
                if self._passes(marks, on_all_inputs=True):
                    return Outcome(marks, reached_limit=True)
        except _OutOfTrials:
            pass
        return Outcome(None, reached_limit=True)

    def run(self, start: Names) -> Outcome:
        """If `start` passes, it is the result as it is."""
        if self._passes(start, on_all_inputs=True):
            return Outcome(start)
        kept = start
        try:
            additions = self._additions(kept)
            while True:
                if additions is not None:
                    kept = self._pruned(kept, additions)
                    if self._passes(kept, on_all_inputs=True):
                        return self._minimal(kept)
                # A limit on a mean or a share can be met on all inputs, and yet not on a part of them.
                elif not self._passes(kept.union(self._costs), on_all_inputs=True):
                    return Outcome(None)
                self._bench.use_more_inputs()
                additions = [] if self._passes(kept) else self._additions(kept)
        except _OutOfTrials:
            return self._last_resort()
