"""Decides which format each operator runs in under a precision mode, as CANN's graph engine does."""

from __future__ import annotations

import copy
import dataclasses
from typing import Any, Collection, Iterable

from npuwb_base import tf
from preview_flow import Step
from preview_graph import Operator
from preview_lists import load_lists

LOWERING_RULES = ("matrix", "matrix_inputs", "mixed", "all")


@dataclasses.dataclass(frozen=True)
class Formats:
    inputs: str
    # None for float32.
    outputs: str | None = None


class Rules:
    def __init__(self, settings: dict[str, Any], is_tensorflow_1: bool) -> None:
        self._kinds = {op: kind for kind, ops in settings["operators"].items() for op in ops}
        self._chip = settings["chip"].get("id", "")
        self._has_hf32 = settings["chip"]["hf32_bits"] > 0
        self._is_tensorflow_1 = is_tensorflow_1
        self._lists = load_lists(settings)
        # The kind and the colour of each type met so far.
        self._known: dict[str, tuple[str, str]] = {}

    def with_mixlist(self, content: dict[str, Any]) -> Rules:
        """The same rules with this modify_mixlist file in place of any other."""
        rules = copy.copy(self)
        rules._lists = dataclasses.replace(self._lists, mixlist=content)
        rules._known = {}
        return rules

    def mixlist_for(self, tensorflow_types: Iterable[str]) -> dict[str, Any]:
        """The content of a modify_mixlist file that makes these types black."""
        return self._lists.mixlist_for(tensorflow_types)

    def lists_used(self) -> dict[str, Any]:
        """With the chip family that they were used for."""
        return {"source": "host" if self._lists.files else "built-in", "files": self._lists.files, "chip": self._chip}

    def type_of(self, operator: Operator) -> str:
        """An Einsum of one tensor is a transposition or a sum."""
        op: str = operator.node.op
        return "Sum" if op == "Einsum" and len(operator.inputs) == 1 else op

    def _kind_and_colour(self, operator: Operator) -> tuple[str, str]:
        op = self.type_of(operator)
        if op not in self._known:
            kind = self._kinds.get(op, "computing" if self._lists.knows(op) and operator.is_pure else "unknown")
            colour = "gray" if kind == "passing" else self._lists.colour(op)
            self._known[op] = "computing" if kind == "moving" and colour == "white" else kind, colour
        return self._known[op]

    def kind(self, operator: Operator) -> str:
        return self._kind_and_colour(operator)[0]

    def mixed_list(self, operator: Operator) -> str:
        return self._kind_and_colour(operator)[1]

    def is_matrix(self, operator: Operator) -> bool:
        return self.kind(operator) in ("product", "convolution")

    def is_emulated(self, operator: Operator) -> bool:
        return bool(operator.inputs) and self.kind(operator) in ("product", "convolution", "computing")

    def is_roundable(self, operator: Operator) -> bool:
        """Includes operators that only rearrange values.

        They lose nothing in their input's format, but force_fp16 rounds them.
        """
        return self.is_emulated(operator) or (bool(operator.inputs) and self.kind(operator) == "moving")

    def cannot_be_kept(self, operator: Operator, narrow: str) -> bool:
        """It has no float32 kernel, so neither a mark nor a list takes it out of float16."""
        return narrow == "float16" and self.is_emulated(operator) and self._lists.lacks_float32(operator.node.op)

    def is_left_out(self, operator: Operator) -> bool:
        """It computes with floating-point numbers, and no mode changes it here."""
        if self.kind(operator) in ("moving", "passing") or self.is_emulated(operator):
            return False
        return bool(operator.inputs) or operator.has_other_floats

    def _by_default_switch(self, operator: Operator) -> Formats | None:
        """By default, the HF32 switch covers convolutions in TensorFlow 1, and all matrix operators in TensorFlow 2."""
        is_covered = self.kind(operator) == "convolution" if self._is_tensorflow_1 else self.is_matrix(operator)
        return Formats("hf32") if self._has_hf32 and is_covered else None

    def _starts_16_bits(self, operator: Operator, narrow: str) -> bool:
        """Whether the operator is in 16 bits under a mixed mode, whatever comes before it."""
        node = operator.node
        if node.op == "Cast":
            # A gray operator looks through a Cast that widens the mode's own format.
            is_widening = node.attr["SrcT"].type == tf.as_dtype(narrow).as_datatype_enum and bool(operator.outputs)
            return is_widening and self._lists.colour("Cast") != "black"
        return self.cannot_be_kept(operator, narrow) or (self.mixed_list(operator) == "white" and bool(operator.inputs))

    def _lowered_when_mixed(self, operators: list[Operator], narrow: str, kept: Collection[Operator]) -> set[Operator]:
        """Spreads 16 bits from the white operators along the gray ones.

        An operator that is in no list may be known to CANN by another name, so it passes 16 bits on too.
        """
        owners = {operator.step: operator for operator in operators}
        waiting = [operator.step for operator in operators if self._starts_16_bits(operator, narrow)]
        reached: set[Step] = set(waiting)
        while waiting:
            step = waiting.pop()
            owner = owners.get(step)
            if owner is not None and owner in kept and self.kind(owner) != "passing":
                continue
            for follower in step.followers:
                if follower not in reached and (follower not in owners or self.mixed_list(owners[follower]) != "black"):
                    reached.add(follower)
                    waiting.append(follower)
        return {operator for operator in operators if operator.step in reached and self.is_emulated(operator)}

    def lowered(self, operators: list[Operator], mode: dict[str, Any], kept: Collection[Operator]) -> set[Operator]:
        """Those that the mode would put in 16 bits if they had no mark themselves, given the marks of all others."""
        rule, narrow = mode["rule"], mode.get("format", "")
        # A graph may come with marks, as a tuned one does.
        marked = self._holding([operator for operator in operators if operator.is_marked], narrow)
        if rule == "mixed":
            return self._lowered_when_mixed(operators, narrow, marked | self._holding(kept, narrow)) - marked
        return {
            operator
            for operator in (filter(self.is_roundable, operators) if rule in LOWERING_RULES else [])
            if rule == "all" or self.is_matrix(operator) or (rule == "matrix" and self.cannot_be_kept(operator, narrow))
        } - marked

    def _holding(self, kept: Collection[Operator], narrow: str) -> set[Operator]:
        return {operator for operator in kept if not self.cannot_be_kept(operator, narrow)}

    def formats(
        self, operators: list[Operator], mode: dict[str, Any], kept: Collection[Operator]
    ) -> dict[Operator, Formats]:
        """Only the operators that the mode changes, in running order."""
        rule, narrow = mode["rule"], mode.get("format", "")
        lowered = self.lowered(operators, mode, kept) - self._holding(kept, narrow)
        narrowed = Formats(narrow, None if rule == "matrix_inputs" else narrow)
        chosen: dict[Operator, Formats | None] = {}
        for operator in operators if rule != "none" else []:
            if operator in lowered:
                chosen[operator] = narrowed
            elif operator.inputs and self.is_matrix(operator):
                chosen[operator] = Formats("hf32") if rule == "hf32" else self._by_default_switch(operator)
        return {operator: formats for operator, formats in chosen.items() if formats}
