"""Runs a model again and again with other formats for its operators. The graph is built only once."""

from __future__ import annotations

import argparse
from typing import Any

from npuwb_base import tf
from npuwb_forms import plain_config
from npuwb_model import Model, import_graph, join_batches, load, normal_name, plain_key, run_batch, write_notes
from preview_graph import EditableGraph, Filter, Operator, tensor_name
from preview_rounding import ROUNDS_TO_INFINITY, largest_finite, to_format
from preview_rules import Formats, Rules
from preview_weights import weight_events

# The position that means an operator's outputs. Its inputs have the positions from 0 up.
OUTPUT = -1


def load_for_emulation(arguments: argparse.Namespace, folder: str) -> tuple[Model, bool]:
    """Writes the model's notes into the folder. Also says whether a builder left random weights."""
    print("Loading the model")
    with weight_events(bool(arguments.builder and not arguments.model)) as events:
        model = load(arguments)
    if "emulated" in model.fetches:
        # The key "emulated" is reserved for the label of an emulated file.
        model.fetches[plain_key("emulated", model.fetches)] = model.fetches.pop("emulated")
    write_notes(model, folder)
    return model, events == {"drawn"}


class EditedModel:
    """A model whose graph has had filters inserted."""

    def __init__(self, model: Model, graph: EditableGraph) -> None:
        self._model = model
        self._owner = graph
        self._fetches = {name: graph.replaced.get(tensor_name(end), end) for name, end in model.fetches.items()}
        self._graph = import_graph(graph.graph_def)
        self._session: Any = None

    def run(self, feeds: list[dict[str, Any]]) -> dict[str, Any]:
        # In a new session, random operators with a seed draw what they drew for the reference.
        if self._session is None or self._model.notes.get("random"):
            self._session = tf.compat.v1.Session(graph=self._graph, config=plain_config())
        batches = [run_batch(self._session, self._fetches, feed) for feed in feeds]
        return {name: join_batches([batch[name] for batch in batches]) for name in self._fetches}


class Emulator:
    def __init__(self, model: Model, rules: Rules, chip: dict[str, Any]) -> None:
        graph = EditableGraph(model.graph_def, normal_name)
        self.operators = graph.operators
        self.emulated = list(filter(rules.is_emulated, graph.operators))
        self.roundable = list(filter(rules.is_roundable, graph.operators))
        # Of the last run: the operators at which a finite value left float16's range.
        self.overflowed: set[Operator] = set()
        self._chip = chip
        self._roundings: dict[tuple[Operator, int], str] = {}
        self._peaks: dict[tuple[Operator, int], list[float]] = {}
        graph.insert(
            {
                (operator, index): self._filter(operator, index)
                for operator in self.roundable
                for index in operator.inputs
            },
            {operator: self._filter(operator, OUTPUT) for operator in self.roundable},
        )
        self._edited = EditedModel(model, graph)

    def _filter(self, operator: Operator, place: int) -> Filter:
        key = (operator, place)

        def apply(values: Any) -> Any:
            if key in self._peaks:
                # Appending loses nothing when a loop's iterations run at once.
                peak = largest_finite(values)
                if peak > self._peaks[key][-1]:
                    self._peaks[key].append(peak)
            name = self._roundings.get(key)
            if name == "float16" and largest_finite(values) >= ROUNDS_TO_INFINITY:
                self.overflowed.add(operator)
            return to_format(values, name, self._chip) if name else values

        return apply

    def run(self, formats: dict[Operator, Formats], feeds: list[dict[str, Any]]) -> dict[str, Any]:
        self.overflowed = set()
        self._roundings = {(operator, OUTPUT): chosen.outputs for operator, chosen in formats.items() if chosen.outputs}
        for operator, chosen in formats.items():
            for index, source in operator.inputs.items():
                if source is None or source not in formats or formats[source].outputs != chosen.inputs:
                    self._roundings[operator, index] = chosen.inputs
        return self._edited.run(feeds)

    def measure(self, feeds: list[dict[str, Any]]) -> tuple[dict[str, Any], dict[Operator, dict[int, float]]]:
        """Runs with no rounding. Gives the outputs, and the largest magnitude at each place of each operator."""
        self._peaks = {(operator, place): [0.0] for operator in self.emulated for place in (*operator.inputs, OUTPUT)}
        try:
            outputs = self.run({}, feeds)
            peaks: dict[Operator, dict[int, float]] = {operator: {} for operator in self.emulated}
            for (operator, place), seen in self._peaks.items():
                peaks[operator][place] = max(seen)
            return outputs, peaks
        finally:
            self._peaks = {}
