"""Measures each operator alone: its work, its own error in 16 bits, and what that error does to the model's outputs.

Beside each operator runs a twin with rounded inputs. The twin's result is only compared, so no error spreads.
"""

from __future__ import annotations

import math
import threading
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from npuwb_base import UserError, np, tf
from npuwb_graph import reach
from npuwb_model import Model, normal_name
from preview_emulator import EditedModel
from preview_graph import EditableGraph, Observer, Operator
from preview_rounding import (
    FLOAT16_LEAST_NORMAL,
    FRACTION_BITS,
    ROUNDS_TO_INFINITY,
    largest_finite,
    to_format,
    to_fraction_bits,
)
from preview_rules import Rules
from tune_gradients import Gradients
from tune_inputs import Feed, Feeds, rows_of, with_rows

# In the order in which they explain a failure best.
REASONS = ("overflow", "underflow", "cancellation", "accumulation")
# An error this many times another is of another kind.
FAR_LARGER = 8.0
MOST_GRADIENT_VALUES = 2**26


@dataclass
class Errors:
    """Sums of squares."""

    own: float = 0.0
    at_outputs: float = 0.0


@dataclass
class Measurement:
    work: float = 0.0
    # The largest magnitude of each of its tensors.
    peaks: dict[int, float] = field(default_factory=dict)
    values: int = 0
    squares: float = 0.0
    has_gradient: bool = False
    # The squares of what its results contribute to the model's outputs.
    weight: float = 0.0
    rounded: Errors = field(default_factory=Errors)
    # With the format's digits, but without its limits on size.
    shortened: Errors = field(default_factory=Errors)

    def size(self) -> float:
        return math.sqrt(self.squares / max(self.values, 1))

    def own_error(self, errors: Errors) -> float:
        return math.sqrt(errors.own / self.squares) if self.squares else float(errors.own > 0)


@dataclass(frozen=True)
class Finding:
    harm: float
    reason: str
    own_error: float
    # The largest magnitude of the tensor that shows the reason.
    size: float | None
    # It overflows only where the outputs seem unaffected, as in an attention mask.
    seems_harmless: bool = False


def matrix_work(node: Any, inputs: list[Any], output: Any) -> float:
    """Multiplications. `inputs` are the two float32 ones."""
    first, second = inputs[:2]
    if node.op == "Einsum":
        terms, _, result = node.attr["equation"].s.decode().partition("->")
        sizes: dict[str, int] = {}
        for term, array in zip(terms.split(","), inputs):
            before, _, after = term.partition("...")
            sizes.update([*zip(before, array.shape), *zip(after[::-1], array.shape[::-1])])
        return float(output.size * np.prod([size for label, size in sizes.items() if label not in result]))
    if "MatMul" in node.op:
        is_turned = any(name in node.attr and node.attr[name].b for name in ("transpose_a", "adj_x"))
        return float(output.size * first.shape[-2 if is_turned else -1])
    kernel = output if "BackpropFilter" in node.op else first if "BackpropInput" in node.op else second
    maps = second if "Backprop" in node.op else output
    return float(maps.size * np.prod(kernel.shape[: -2 if node.op.startswith("Depthwise") else -1]))


def _squares(values: Any) -> float:
    total = float(np.sum(np.square(values, dtype=np.float64)))
    return math.inf if math.isnan(total) else total


class Survey:
    def __init__(self, model: Model, rules: Rules, mode: dict[str, Any], chip: dict[str, Any]) -> None:
        graph = EditableGraph(model.graph_def, normal_name)
        self._rules, self._chip, self._format = rules, chip, mode["format"]
        self._formats = rules.formats(graph.operators, mode, ())
        self._operators = graph.operators
        self._measurements = {one: Measurement() for one in graph.operators if rules.is_roundable(one) and one.outputs}
        self._tensors = {one: one.outputs[0] for one in self._measurements if one.body.results is None}
        self._gradients = Gradients(model, list(self._tensors.values()))
        self._slopes: dict[str, Any] = {}
        self._chunks = 0
        self._rounds = self._limits_size = True
        self._lock = threading.Lock()
        graph.add_twins({operator: self._observer(operator) for operator in self._measurements}, self._round)
        self._edited = EditedModel(model, graph)

    def _round(self, values: Any) -> Any:
        if not self._rounds:
            return values
        if self._limits_size:
            return to_format(values, self._format, self._chip)
        return to_fraction_bits(values, FRACTION_BITS[self._format])

    def _observer(self, operator: Operator) -> Observer:
        chosen = self._formats.get(operator)
        rounds_output = chosen is None or chosen.inputs != self._format or chosen.outputs is not None

        def observe(output: Any, twin: Any, *inputs: Any) -> Any:
            with self._lock, np.errstate(all="ignore"):
                self._note(operator, output, self._round(twin) if rounds_output else twin, list(inputs))
            return output

        return observe

    def _note(self, operator: Operator, output: Any, twin: Any, inputs: list[Any]) -> None:
        measurement = self._measurements[operator]
        errors = measurement.rounded if self._limits_size else measurement.shortened
        is_finite = np.isfinite(output)
        # Rounding can change the length of a result, as that of NMS.
        difference = np.atleast_1d(np.where(is_finite, twin - output if twin.shape == output.shape else output, 0))
        errors.own += _squares(difference)
        slope = self._slopes.get(self._tensors.get(operator, ""))
        if slope is not None and slope.size == difference.size and slope.size and np.isfinite(slope).all():
            effects = np.where(slope.ravel() == 0, 0, difference.ravel() * slope.ravel()).reshape(len(difference), -1)
            # The first term is right for independent errors. The second also covers errors that one shared weight
            # causes.
            errors.at_outputs += (_squares(effects) + _squares(effects.sum(1))) / 2
            measurement.has_gradient = True
            measurement.weight += (
                _squares(np.where(is_finite, output, 0).ravel() * slope.ravel()) if self._limits_size else 0
            )
        if self._limits_size:
            is_matrix = self._rules.is_matrix(operator)
            sizes = [array.size for array in (output, *inputs)]
            measurement.work += matrix_work(operator.node, inputs, output) if is_matrix else max(sizes)
            for place, array in enumerate((output, *inputs)):
                measurement.peaks[place] = max(measurement.peaks.get(place, 0.0), largest_finite(array))
            measurement.values += output.size
            measurement.squares += _squares(np.where(is_finite, output, 0))

    def _measure_chunk(self, feed: Feed) -> int:
        """Gives the number of values that its gradients took."""
        self._slopes = self._gradients.of(feed)
        self._chunks += 1
        for limits_size in (True, False):
            self._limits_size = limits_size
            self._edited.run([feed])
        held = sum(int(slope.size) for slope in self._slopes.values())
        self._slopes = {}
        return held

    def measure(self, feeds: Feeds, by_rows: bool) -> None:
        """Adds to what was measured before."""
        try:
            self._measure_in_chunks(feeds, by_rows)
        except (UserError, tf.errors.OpError):
            # A twin failed on its rounded inputs, as a matrix inverse can. The search must then rank by cost alone.
            self._measurements = {operator: Measurement() for operator in self._measurements}
            self._rounds = False
            self._measure_in_chunks(feeds, by_rows)

    def _measure_in_chunks(self, feeds: Feeds, by_rows: bool) -> None:
        step = 1
        for feed in feeds:
            rows = rows_of(feed) if by_rows else 1
            start = 0
            while start < rows:
                end = min(start + step, rows)
                held = self._measure_chunk(with_rows(feed, slice(start, end)) if by_rows else feed)
                step = max(1, MOST_GRADIENT_VALUES * (end - start) // max(held, 1))
                start = end

    def work(self) -> dict[str, float]:
        """By name. A function that is called in several places gives several operators one name."""
        work: dict[str, float] = defaultdict(float)
        for operator, measurement in self._measurements.items():
            work[operator.name] += measurement.work
        return work

    def _harm(self, measurement: Measurement, errors: Errors) -> float:
        if measurement.has_gradient:
            return math.sqrt(errors.at_outputs / self._chunks)
        return measurement.own_error(errors)

    def _own_finding(self, measurement: Measurement) -> Finding:
        harm, own = self._harm(measurement, measurement.rounded), measurement.own_error(measurement.rounded)
        peaks = list(filter(None, measurement.peaks.values())) or [0.0]
        if math.isinf(own) and not math.isinf(harm):
            return Finding(own, "overflow", own, max(peaks), seems_harmless=True)
        if harm > 2 * self._harm(measurement, measurement.shortened):
            if max(peaks) >= ROUNDS_TO_INFINITY:
                return Finding(harm, "overflow", own, max(peaks))
            return Finding(harm, "underflow", own, min(peaks) if min(peaks) < FLOAT16_LEAST_NORMAL else None)
        # A few cancelled values are invisible in a whole tensor's error, but show in their effect on the outputs.
        felt = harm * math.sqrt(self._chunks / measurement.weight) if measurement.weight else 0.0
        if max(own, felt) > FAR_LARGER * 2.0 ** -(FRACTION_BITS[self._format] + 1):
            return Finding(harm, "cancellation", own, max(peaks))
        return Finding(harm, "accumulation", own, None)

    def _large_sources(self, operator: Operator) -> list[Operator]:
        """The operators before a cancellation that carry the large values, and so lose the digits."""
        least = FAR_LARGER * self._measurements[operator].size()

        def sources(reader: Operator) -> list[Operator]:
            return [
                source
                for source in reader.inputs.values()
                if source is not None
                and (source not in self._measurements or self._measurements[source].size() > least)
            ]

        return [source for source in reach([operator], sources) if source in self._measurements]

    def findings(self) -> dict[str, Finding]:
        own = {operator: self._own_finding(measurement) for operator, measurement in self._measurements.items()}
        found = dict(own)
        for operator, cause in own.items():
            for source in self._large_sources(operator) if cause.reason == "cancellation" else ():
                old = found[source]
                harm = old.harm if self._measurements[source].has_gradient else max(old.harm, cause.harm)
                is_part = old.reason == "accumulation" and harm * FAR_LARGER > cause.harm
                found[source] = replace(cause if is_part else old, harm=harm, own_error=old.own_error)
        return {operator.name: found[operator] for operator in sorted(found, key=lambda one: found[one].harm)}
