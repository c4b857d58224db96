"""Finds whose format each operator takes if it is gray, through calls, branches and loops.

The graph engine gives a gray operator the format of its first input that is not a constant or a variable. Whether it
folds an expression of weights or shapes into a constant depends on how the model is run. Such an input therefore
counts, and so does the next one: the operator is in 16 bits if either is.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Iterator

if TYPE_CHECKING:
    from preview_graph import Body, Operator

WEIGHTS = {"Const", "HostConst", "VarHandleOp", "Variable", "VariableV2"}
OF_SHAPE_ALONE = {"OnesLike", "Rank", "Shape", "ShapeN", "Size", "ZerosLike"}
LOOPS = {"StatelessWhile", "While"}
BRANCHES = {"Case", "If", "StatelessCase", "StatelessIf"}
CALLS = {"PartitionedCall", "StatefulPartitionedCall"}
CONTAINERS = ("TensorArray", "TensorList")
# These may pass on a container.
CARRIERS = {"Enter", "Exit", "Identity", "NextIteration", "Switch"}


@dataclass(eq=False, repr=False)
class Step:
    """An operator, or a place where a value enters or leaves a function."""

    # Those that are in 16 bits if this one is, unless a list or a mark prevents it.
    followers: list[Step] = field(default_factory=list)
    consumers: list[Step] = field(default_factory=list)
    # How many more of its sources must depend on the model's inputs before this step is known to depend on them.
    missing: int = 1

    @property
    def varies(self) -> bool:
        return self.missing <= 0

    def hand_to(self, other: Step) -> None:
        self.followers.append(other)
        self.consumers.append(other)


def data_inputs(node: Any) -> list[str]:
    return [reference for reference in node.input if not reference.startswith("^")]


def functions_of(node: Any) -> Iterator[str]:
    for attribute in sorted(node.attr):
        for function in [node.attr[attribute].func, *node.attr[attribute].list.func]:
            if function.name:
                yield function.name


class Flow:
    def __init__(self, bodies: dict[str, Body], functions: dict[str, Any]) -> None:
        self._bodies = bodies
        self._functions = functions
        self._nodes = {key: {node.name: node for node in body.nodes} for key, body in bodies.items()}
        self._operators = {key: {one.node.name: one for one in body.operators} for key, body in bodies.items()}
        # By body, name and output: the arguments of functions, and the outputs of the nodes that only route values.
        self._junctions: dict[tuple[str, str, int], Step] = defaultdict(Step)
        self._callers: dict[Step, int] = defaultdict(int)

    def _routes(self, node: Any) -> bool:
        return node.op == "IdentityN" or any(node.op in kind for kind in (LOOPS, BRANCHES, CALLS, self._functions))

    def _maker(self, key: str, reference: str) -> Step:
        name, *rest = reference.split(":")
        node = self._nodes[key].get(name)
        if node is not None and not self._routes(node):
            return self._operators[key][name].step
        index = int(rest[-1]) if rest else 0
        if node is not None and node.op in self._functions and len(rest) == 2:
            index = [result.name for result in self._functions[node.op].signature.output_arg].index(rest[0])
        return self._junctions[key, name, index]

    def _route(self, key: str, node: Any) -> None:
        given = [self._maker(key, reference) for reference in data_inputs(node)][node.op in BRANCHES :]
        if node.op == "IdentityN" or node.op in LOOPS:
            for index, step in enumerate(given):
                step.hand_to(self._junctions[key, node.name, index])
        if node.op in LOOPS:
            # A loop's variable holds its first value or the body's result, inside the loop and after it.
            given = [self._junctions[key, node.name, index] for index in range(len(given))]
        for callee in filter(self._bodies.__contains__, [node.op, *functions_of(node)]):
            function = self._functions[callee]
            for step, argument in zip(given, function.signature.input_arg):
                entry = self._junctions[callee, argument.name, 0]
                step.hand_to(entry)
                # A shared function's argument may be a constant in one of the calls.
                self._callers[entry] += 1
                entry.missing = self._callers[entry]
            if node.op not in LOOPS or callee == node.attr["body"].func.name:
                for index, result in enumerate(function.signature.output_arg):
                    self._maker(callee, function.ret[result.name]).hand_to(self._junctions[key, node.name, index])

    def link(self) -> None:
        """Fills in each operator's `step` and `constants`."""
        sources: dict[Operator, list[Step]] = {}
        for key, body in self._bodies.items():
            for node in body.nodes:
                if self._routes(node):
                    self._route(key, node)
                else:
                    sources[self._operators[key][node.name]] = [self._maker(key, one) for one in data_inputs(node)]
        varying = []
        for operator, steps in sources.items():
            if not steps and operator.node.op not in WEIGHTS:
                operator.step.missing = 0
                varying.append(operator.step)
            for step in steps if operator.node.op not in OF_SHAPE_ALONE else []:
                step.consumers.append(operator.step)
        while varying:
            for consumer in varying.pop().consumers:
                consumer.missing -= 1
                if consumer.missing == 0:
                    varying.append(consumer)
        for operator, steps in sources.items():
            operator.constants = {index for index in operator.inputs if not steps[index].varies}
            for step in leading(operator, steps):
                step.followers.append(operator.step)
        for operator in sources:
            if not (operator.outputs or holds_any(operator) or operator.node.op in CARRIERS):
                operator.step.followers.clear()


def holds_any(operator: Operator) -> bool:
    """Its output may be any of its inputs, or hold any of them."""
    return bool(operator.node.op == "Merge" or operator.node.op.startswith(CONTAINERS))


def leading(operator: Operator, steps: list[Step]) -> Iterator[Step]:
    """The producers of the operator's inputs whose format it may take."""
    if holds_any(operator):
        yield from steps
        return
    for index in [0] if operator.node.op in CARRIERS else list(operator.inputs):
        yield steps[index]
        if steps[index].varies:
            return
