"""Questions about a GraphDef."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any, Callable, Iterable, TypeVar

Item = TypeVar("Item")

CALL_SCOPE = re.compile(r"(?:^|(?<=/))(?:Stateful)?PartitionedCall(?:_\d+)?/")
RANDOM = re.compile(
    r"Random(?!Access|Dataset)\w*|\w*TruncatedNormal|Multinomial|\w+CandidateSampler|Stateful\w*Uniform\w*"
)
# Operators whose result can jump after a tiny change of input, each with the number of leading inputs that are data.
SELECTING = {"NonMaxSuppression": 2, "CombinedNonMaxSuppression": 2, "TopK": 1, "ArgMax": 1, "ArgMin": 1}
GUARDS = ("NoOp", "Assert")
HOUSEKEEPING = re.compile(
    r"Assign\w*|(Resource)?(Sparse)?Apply\w+|(Save|Restore)(V2)?|\w+Summary(V2)?|\w*Is\w*Initialized\w*"
)


def normal_name(name: str) -> str:
    """Without the `StatefulPartitionedCall/` scopes that saving a model adds."""
    return CALL_SCOPE.sub("", name)


def node_of(tensor: str) -> str:
    return tensor.lstrip("^").split(":")[0]


def tensor_of(name: str) -> str:
    return name if ":" in name else name + ":0"


def is_random(node: Any) -> bool:
    return RANDOM.fullmatch(node.op) is not None


def selecting_inputs(node: Any) -> list[str]:
    return [tensor_of(name) for name in node.input[: SELECTING.get(re.sub(r"V\d+$", "", node.op), 0)]]


def reach(starts: Iterable[Item], following: Callable[[Item], Iterable[Item]]) -> set[Item]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        fresh = set(following(waiting.pop())) - found
        found |= fresh
        waiting.extend(fresh)
    return found


class GraphIndex:
    def __init__(self, graph_def: Any) -> None:
        self.nodes: dict[str, Any] = {node.name: node for node in graph_def.node}
        self.functions: dict[str, Any] = {body.signature.name: body for body in graph_def.library.function}
        self.readers: dict[str, list[str]] = defaultdict(list)
        for node in graph_def.node:
            for name in node.input:
                self.readers[node_of(name)].append(node.name)

    def before(self, tensors: Iterable[str]) -> set[str]:
        """These nodes, and all nodes that they depend on."""
        return reach(map(node_of, tensors), lambda name: map(node_of, self.nodes[name].input))

    def after(self, names: Iterable[str]) -> set[str]:
        return reach(names, lambda name: self.readers[name])

    def with_op(self, *ops: str) -> list[str]:
        return [name for name, node in self.nodes.items() if node.op in ops]

    def in_loops(self) -> set[str]:
        """The nodes of TensorFlow 1 loops, which cannot be fetched. An outermost loop's `Exit` can."""
        depths: dict[str, int] = {}
        waiting = [(name, 0) for name, node in self.nodes.items() if not node.input]
        while waiting:
            name, depth = waiting.pop()
            if name not in depths:
                op = self.nodes[name].op
                depths[name] = depth + (op in ("Enter", "RefEnter")) - (op in ("Exit", "RefExit"))
                waiting.extend((reader, depths[name]) for reader in self.readers[name])
        return {name for name, depth in depths.items() if depth > 0}

    def in_branches(self) -> set[str]:
        """The nodes of TensorFlow 1 conditions, which have a value only if their branch is taken."""
        return reach(
            set(self.with_op("Switch")) - self.in_loops(),
            lambda name: (reader for reader in self.readers[name] if self.nodes[reader].op != "Merge"),
        )

    def called_by(self, nodes: Iterable[Any]) -> list[Any]:
        """The nodes of every function that these call, at any depth."""

        def callees(callers: Iterable[Any]) -> set[str]:
            names = set()
            for node in callers:
                names.add(node.op)
                for value in node.attr.values():
                    names.update([value.func.name], (function.name for function in value.list.func))
            return names & self.functions.keys()

        called = reach(callees(nodes), lambda name: callees(self.functions[name].node_def))
        return [node for name in sorted(called) for node in self.functions[name].node_def]

    def final_nodes(self) -> list[str]:
        """The nodes that are computed from a placeholder, and that only training, saving or summaries read."""
        aside = self.after(
            name
            for name, node in self.nodes.items()
            if re.search(r"(^|/)gradients(_\d+)?/", name) or HOUSEKEEPING.fullmatch(node.op)
        )
        computed = self.after(self.with_op("Placeholder")) - aside
        return [
            name
            for name, node in self.nodes.items()
            if name in computed
            and node.op not in ("Placeholder", "Switch", "Exit", "Shape", *GUARDS)
            and not computed.intersection(self.readers[name])
            and not name.endswith(("/switch_t", "/switch_f", "/pred_id"))
        ]


def untaken_nodes(index: GraphIndex, values_of: Callable[[list[str]], Any]) -> set[str]:
    """The nodes in untaken branches of TensorFlow 1 conditions.

    Evaluates each predicate, from the outermost inwards.
    """
    in_loops = index.in_loops()
    switches = [index.nodes[name] for name in index.with_op("Switch") if name not in in_loops]
    dead_tensors: set[str] = set()
    dead: set[str] = set()

    def is_dead(name: str) -> bool:
        return node_of(name) in dead or tensor_of(name) in dead_tensors

    while switches:
        undecided = index.after(reader for node in switches for reader in index.readers[node.name])
        ready = [node for node in switches if node.name not in undecided]
        taken = values_of([tensor_of(node.input[1]) for node in ready])
        dead_tensors.update(f"{node.name}:{int(not value)}" for node, value in zip(ready, taken))
        waiting = [reader for node in ready for reader in index.readers[node.name]]
        while waiting:
            node = index.nodes[waiting.pop()]
            if node.op == "Merge":
                later = ("NextIteration", "RefNextIteration")
                data = [name for name in node.input if name[0] != "^" and index.nodes[node_of(name)].op not in later]
                has_no_value = all(map(is_dead, data))
            else:
                has_no_value = any(map(is_dead, node.input))
            if has_no_value and node.name not in dead:
                dead.add(node.name)
                waiting += index.readers[node.name]
        switches = [node for node in switches if node.name in undecided and node.name not in dead]
    return dead
