"""Lists the operators of a GraphDef, function bodies too, and passes their float32 tensors through Python functions."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Callable, Iterable, Iterator

from npuwb_base import UserError, listed, tf
from preview_flow import Flow, Step, functions_of

Filter = Callable[[Any], Any]
# Gets an operator's first output, its twin's first output, and its inputs. Returns the operator's first output.
Observer = Callable[..., Any]
KEEP_ATTRIBUTE = "_keep_dtype"
FLOAT32 = tf.float32.as_datatype_enum


@dataclass(eq=False)
class Body:
    """The graph itself, or a function of its library."""

    nodes: Any
    # A function's results; None for the graph.
    results: Any = None
    operators: list[Operator] = field(default_factory=list)


@dataclass(eq=False)
class Operator:
    node: Any
    body: Body
    # As the user knows it.
    name: str
    # The float32 inputs by position, each with the operator that makes it, if that came earlier in this body.
    inputs: dict[int, Operator | None]
    # The float32 outputs, as the body refers to them.
    outputs: list[str]
    has_other_floats: bool
    # It has no state, and changes no variable.
    is_pure: bool
    # The graph came with a mark that keeps it in float32.
    is_marked: bool
    # Its node in the flow graph, along which 16 bits spread under a mixed mode.
    step: Step = field(default_factory=Step)
    # The positions of the float32 inputs that may not depend on the model's inputs.
    constants: set[int] = field(default_factory=set)


def tensor_name(reference: str) -> str:
    return reference if ":" in reference else reference + ":0"


def node_name(reference: str) -> str:
    return reference.lstrip("^").split(":")[0]


def in_running_order(nodes: Any) -> Iterator[Any]:
    by_name = {node.name: node for node in nodes}
    seen = set()
    stack = [(node, False) for node in reversed(nodes)]
    while stack:
        node, is_ready = stack.pop()
        if is_ready:
            yield node
        elif node.name not in seen:
            seen.add(node.name)
            stack.append((node, True))
            sources = [by_name.get(node_name(reference)) for reference in reversed(node.input)]
            stack += [(source, False) for source in sources if source is not None and source.op != "NextIteration"]


def tensors_of(node: Any, definition: Any, arguments: Any) -> Iterator[tuple[Any, int, int]]:
    """For each tensor: its argument, its place within that, and its type."""
    defaults = {attribute.name: attribute.default_value for attribute in definition.attr}

    def attribute(name: str) -> Any:
        return node.attr[name] if name in node.attr else defaults[name]

    for argument in arguments:
        if argument.type_list_attr:
            types = list(attribute(argument.type_list_attr).list.type)
        else:
            count = attribute(argument.number_attr).i if argument.number_attr else 1
            types = [attribute(argument.type_attr).type if argument.type_attr else argument.type] * count
        for place, dtype in enumerate(types):
            yield argument, place, dtype


def name_within(caller: str, name: str) -> str:
    """Joins a scope and a name. A name in a body may already repeat the end of the calling scope, or all of it."""
    parts = caller.split("/") if caller else []
    for start in range(len(parts)):
        if name.startswith("/".join(parts[start:]) + "/"):
            return "/".join([*parts[:start], name])
    return "/".join([*parts, name])


def named_operators(names: Iterable[str], operators: list[Operator]) -> set[Operator]:
    """An operator's whole name means that operator alone. Any other name is a scope, and means all within it."""
    chosen = set()
    for name in names:
        scope = name.rstrip("/") + "/"
        found = [operator for operator in operators if operator.name == name]
        found = found or [operator for operator in operators if (operator.name + "/").startswith(scope)]
        if not found:
            known = listed(operator.name for operator in operators)
            raise UserError("The model has no operator or scope {} to keep. Its operators are: {}.", name, known)
        chosen.update(found)
    return chosen


def mark_kept(operators: Iterable[Operator]) -> None:
    """The graph engine reads this attribute as an integer, and ignores a boolean."""
    for operator in operators:
        operator.node.attr[KEEP_ATTRIBUTE].i = 1


class EditableGraph:
    """A copy of a GraphDef. Keep this object while the copy runs: it owns the filters."""

    def __init__(self, original: Any, normalise: Callable[[str], str]) -> None:
        self.graph_def = type(original)()
        self.graph_def.CopyFrom(original)
        # In running order. A function's operators follow its first caller.
        self.operators: list[Operator] = []
        # The graph's own tensors, with the filtered tensor that replaces each.
        self.replaced: dict[str, str] = {}
        self._normalise = normalise
        self._functions = {function.signature.name: function for function in self.graph_def.library.function}
        self._bodies: dict[str, Body] = {}
        self._owner = tf.Graph()
        with self._owner.as_default():
            self._argument = tf.compat.v1.placeholder(tf.float32)
        self._visit("", Body(self.graph_def.node), "")
        Flow(self._bodies, self._functions).link()

    def _visit(self, key: str, body: Body, caller: str) -> None:
        self._bodies[key] = body
        earlier: dict[str, Operator] = {}
        for node in in_running_order(body.nodes):
            name = name_within(caller, self._normalise(node.name))
            if node.op not in self._functions:
                earlier[node.name] = self._describe(node, body, name, earlier)
                body.operators.append(earlier[node.name])
                self.operators.append(earlier[node.name])
            for callee in [node.op, *functions_of(node)]:
                if callee in self._functions and callee not in self._bodies:
                    function = self._functions[callee]
                    scope = name.rpartition("/")[0] if node.op.endswith("PartitionedCall") else name
                    self._visit(callee, Body(function.node_def, function.ret), scope)

    def _describe(self, node: Any, body: Body, name: str, earlier: dict[str, Operator]) -> Operator:
        definition = self._owner._get_op_def(node.op)
        inputs = list(tensors_of(node, definition, definition.input_arg))
        outputs = list(tensors_of(node, definition, definition.output_arg))
        types = [tf.as_dtype(dtype) for _, _, dtype in inputs + outputs if dtype not in (0, FLOAT32)]

        def is_data(argument: Any, dtype: int) -> bool:
            # Batch normalisation's statistics, of type U, are float32 whatever the data are.
            return bool(dtype == FLOAT32 and argument.type_attr != "U")

        return Operator(
            node,
            body,
            name,
            {
                index: earlier.get(node_name(node.input[index]))
                for index, (argument, _, dtype) in enumerate(inputs)
                if is_data(argument, dtype)
            },
            [
                f"{node.name}:{index}" if body.results is None else f"{node.name}:{argument.name}:{place}"
                for index, (argument, place, dtype) in enumerate(outputs)
                if is_data(argument, dtype)
            ],
            any(dtype.is_floating or dtype.is_complex for dtype in types),
            not definition.is_stateful and not any(argument.is_ref for argument in definition.input_arg),
            KEEP_ATTRIBUTE in node.attr and node.attr[KEEP_ATTRIBUTE].i == 1,
        )

    def _add_filter(self, body: Body, sources: list[str], function: Observer) -> str:
        # One node without constants, so it is valid in any loop frame and any function.
        with self._owner.as_default():
            template = tf.numpy_function(function, [self._argument] * len(sources), tf.float32, name="npuwb_filter")
        node = body.nodes.add()
        node.CopyFrom(template.op.node_def)
        node.op = "PyFuncStateless"
        node.input[:] = sources
        return str(node.name + (":0" if body.results is None else ":output:0"))

    def _redirect(self, key: str, readers: list[Any], replaced: dict[str, str]) -> None:
        body = self._bodies[key]
        for node in readers:
            node.input[:] = [replaced.get(tensor_name(reference), reference) for reference in node.input]
        for result, reference in list((body.results or {}).items()):
            body.results[result] = replaced.get(reference, reference)
        # XLA cannot call Python.
        for holder in list(body.nodes) + ([self._functions[key]] if key else []):
            if "_XlaMustCompile" in holder.attr:
                del holder.attr["_XlaMustCompile"]
        if not key:
            self.replaced = replaced

    def insert(self, on_inputs: dict[tuple[Operator, int], Filter], on_outputs: dict[Operator, Filter]) -> None:
        for key, body in self._bodies.items():
            readers = list(body.nodes)
            replaced = {
                output: self._add_filter(body, [output], on_outputs[operator])
                for operator in body.operators
                if operator in on_outputs
                for output in operator.outputs
            }
            self._redirect(key, readers, replaced)
        for (operator, index), function in on_inputs.items():
            operator.node.input[index] = self._add_filter(operator.body, [operator.node.input[index]], function)

    def add_twins(self, observers: dict[Operator, Observer], on_inputs: Filter) -> None:
        """Each of these operators gets a copy, which reads its inputs through the filter."""
        for key, body in self._bodies.items():
            readers = list(body.nodes)
            replaced = {}
            for operator in filter(observers.__contains__, body.operators):
                twin = body.nodes.add()
                twin.CopyFrom(operator.node)
                twin.name += "_npuwb_twin"
                inputs = [twin.input[index] for index in operator.inputs]
                for index in operator.inputs:
                    twin.input[index] = self._add_filter(body, [twin.input[index]], on_inputs)
                output = operator.outputs[0]
                sources = [output, twin.name + output[len(operator.node.name) :], *inputs]
                replaced[output] = self._add_filter(body, sources, observers[operator])
            self._redirect(key, readers, replaced)
