"""The model that is tuned, loaded once, with all that is known of its operators by name."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, Iterable

import npuwb_model
from npuwb_model import Model, normal_name
from preview_emulator import Emulator
from preview_graph import EditableGraph, Operator, mark_kept
from preview_rules import Formats, Rules
from tune_inputs import Inputs
from tune_search import Names
from tune_survey import REASONS, Finding, Survey

# A kept operator's reason is looked for in the followers whose harm is at least this share of the greatest harm.
TELLING_HARM = 0.1


class Subject:
    def __init__(self, model: Model, rules: Rules, mode: dict[str, Any], chip: dict[str, Any]) -> None:
        self.model, self.rules, self.mode = model, rules, mode
        self.reference = npuwb_model.run(model)
        self.emulator = Emulator(model, rules, chip)
        # A function that is called in several places gives several operators one name.
        self._named: dict[str, list[Operator]] = defaultdict(list)
        for operator in self.emulator.operators:
            if rules.is_roundable(operator) or (rules.is_left_out(operator) and operator.inputs):
                self._named[operator.name].append(operator)
        # In running order.
        self.computing = list(self._named)
        self._survey = Survey(model, rules, mode, chip)
        self._measured: set[int] = set()
        self._findings: dict[str, Finding] = {}

    def _operators(self, names: Iterable[str]) -> set[Operator]:
        return {operator for name in names for operator in self._named[name]}

    def type_of(self, name: str) -> str:
        return str(self._named[name][0].node.op)

    def listed_types(self, kept: Names) -> list[str]:
        return sorted(set(map(self.rules.type_of, self._operators(kept))))

    def formats(self, kept: Names) -> dict[Operator, Formats]:
        return self.rules.formats(self.emulator.operators, self.mode, self._operators(kept))

    def lowered(self, kept: Names) -> Names:
        lowered = self.rules.lowered(self.emulator.operators, self.mode, self._operators(kept))
        return frozenset(operator.name for operator in lowered)

    def marked_graph(self, kept: Names) -> Any:
        graph = EditableGraph(self.model.graph_def, normal_name)
        chosen = self._operators(kept)
        mark_kept(copy for copy, own in zip(graph.operators, self.emulator.operators) if own in chosen)
        return graph.graph_def

    def measure(self, inputs: Inputs, samples: list[int]) -> dict[str, Finding]:
        """Each sample is measured only once."""
        fresh = [sample for sample in samples if sample not in self._measured]
        if fresh:
            self._measured.update(fresh)
            self._survey.measure(inputs.select(fresh)[0], inputs.by_rows)
            self._findings = self._survey.findings()
        return self._findings

    def work(self) -> dict[str, float]:
        return self._survey.work()

    def has_matrix_work(self) -> bool:
        return any(map(self.rules.is_matrix, self.emulator.emulated))

    def share_in_16_bits(self, formats: dict[Operator, Formats]) -> float:
        """Of the matrix work or, in a model that has none, of all work."""
        emulated = self.emulator.emulated
        counted = [operator for operator in emulated if self.rules.is_matrix(operator)] or emulated
        narrow = {one.name for one in counted if one in formats and formats[one].inputs == self.mode["format"]}
        work = self.work()
        total = sum(work.get(name, 0.0) for name in {operator.name for operator in counted})
        return min(1.0, sum(work.get(name, 0.0) for name in narrow) / total) if total else 0.0

    def describe(self, kept: Names) -> list[dict[str, Any]]:
        """In running order. A mark also keeps the following operators in float32, and its reason may be one of them."""
        lowered = self.lowered(kept)
        described = []
        for name in filter(kept.__contains__, self.computing):
            followers = self.lowered(kept - {name}) - lowered - kept
            found = {one: self._findings[one] for one in sorted({name, *followers}) if one in self._findings}
            found = {one: finding for one, finding in found.items() if one == name or not finding.seems_harmless}
            least = TELLING_HARM * max((finding.harm for finding in found.values()), default=0.0)
            cause = min(
                (one for one in found if found[one].harm >= least),
                key=lambda one: (REASONS.index(found[one].reason), one != name, -found[one].own_error),
                default=name,
            )
            described.append(
                {
                    "name": name,
                    "type": self.type_of(name),
                    "reason": found[cause].reason if found else REASONS[-1],
                    "at": cause,
                    "size": found[cause].size if found else None,
                    "followers": len(followers),
                }
            )
        return described
