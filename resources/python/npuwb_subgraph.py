"""The part of a session's graph between its data and its fetches, as a model of its own."""

from __future__ import annotations

import functools
import re
from typing import Any, Iterable

from npuwb_base import listed, np, tf
from npuwb_choice import Callee, fingerprint
from npuwb_forms import new_session
from npuwb_freeze import Frozen, freeze_session
from npuwb_graph import node_of, reach, tensor_of
from npuwb_recording import Arrays, Call

VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
BATCH_SOURCES = ("IteratorGetNext", "QueueDequeue")
# These operators need things that end with the script's process. If they come before the model, their results become
# its inputs.
OUTSIDE_HELP = ("PyFunc", "EagerPyFunc", "LookupTableFind", "ReadFile", "ReaderRead")
MATRIX = re.compile(r"\w*MatMul\w*|\w*Conv\dD\w*|DepthwiseConv\w*|Einsum")
TRAINS = re.compile(r"(Resource)?(Sparse)?Apply\w+")
GRADIENTS = re.compile(r"(^|/)gradients(_\d+)?/")
WRITES = re.compile(r"Assign\w*|(Resource)?Scatter(Nd)?(Add|Sub|Mul|Div|Min|Max|Update)|CountUpTo")


def _operations_before(ends: Iterable[Any], cuts: set[str]) -> set[Any]:
    def sources(operation: Any) -> list[Any]:
        return [*(tensor.op for tensor in operation.inputs if tensor.name not in cuts), *operation.control_inputs]

    return reach(ends, sources)


def _is_model(operation: Any) -> bool:
    return operation.type in VARIABLES or MATRIX.fullmatch(operation.type) is not None


def _count_weights(operation: Any) -> int:
    if operation.type in VARIABLES:
        return int(tf.TensorShape(operation.get_attr("shape")).num_elements() or 0)
    # Those of a frozen graph.
    is_weight = (
        operation.type == "Const" and operation.outputs[0].dtype.is_floating and operation.outputs[0].shape.ndims
    )
    return int(operation.outputs[0].shape.num_elements()) if is_weight else 0


def _reader(variable: Any) -> Any:
    """The graph may not allow new operators, but every resource variable already has an operator that reads it."""
    if variable.type != "VarHandleOp":
        return variable.outputs[0]
    readers = [reader for reader in variable.outputs[0].consumers() if reader.type == "ReadVariableOp"]
    return min(readers, key=lambda reader: (bool(reader.control_inputs), reader._id)).outputs[0]


class Effects:
    """What a run does to the weights."""

    def __init__(self, operations: list[Any], fed: set[str]) -> None:
        needed = _operations_before(operations, fed)
        self.trains = any(TRAINS.fullmatch(one.type) or GRADIENTS.search(one.name) for one in needed)
        self.writes = self.trains or any(WRITES.fullmatch(one.type) for one in needed)
        self.loads = any(one.type in ("Restore", "RestoreV2") for one in needed)


class Subgraph:
    """What computes `outputs`, tensors by name, from the tensors in `given` and from a data set."""

    def __init__(self, graph: Any, outputs: Arrays, given: set[str]) -> None:
        self.graph = graph
        self.outputs = {name: tensor.name for name, tensor in outputs.items()}
        cuts = set(given)
        ends = [tensor.op for tensor in outputs.values() if tensor.name not in cuts]
        for operation in _operations_before(ends, cuts):
            is_source = operation.type.startswith(BATCH_SOURCES) or (
                operation.type.startswith(OUTSIDE_HELP)
                and not any(map(_is_model, _operations_before([operation], given)))
            )
            if is_source and graph.is_fetchable(operation):
                cuts.update(tensor.name for tensor in operation.outputs)
        self._needed = _operations_before([tensor.op for tensor in outputs.values() if tensor.name not in cuts], cuts)
        read = {tensor.name for operation in self._needed for tensor in operation.inputs} | set(self.outputs.values())
        self.inputs = sorted(cuts & read)
        self.variables = sorted((one for one in self._needed if one.type in VARIABLES), key=lambda one: str(one.name))
        has_matrices = any(MATRIX.fullmatch(one.type) for one in self._needed)
        # False for a run that only reads a variable, or takes a batch from the script's data set.
        self.computes = has_matrices or bool(self.inputs and self._needed)
        self.writes = any(WRITES.fullmatch(one.type) for one in self._needed)
        self.size = max(1, sum(map(_count_weights, self._needed))) if has_matrices or self.variables else 0

    def readers(self) -> dict[str, Any]:
        return {variable.name: _reader(variable) for variable in self.variables}

    def callee(self, owner: Any, loads: int, weights: Arrays) -> Callee:
        own = {variable.name: weights[variable.name] for variable in self.variables}
        signature = (tuple(self.outputs.items()), tuple(self.inputs))
        name = listed(map(node_of, self.outputs.values()), 3)
        mark = fingerprint([np.asarray(value) for value in own.values()])
        return Callee(owner, signature, name, self.size, mark, loads, functools.partial(self._freeze, own))

    def _extract(self) -> tuple[Any, dict[str, str]]:
        """Its GraphDef, and the placeholder that stands for each input there."""
        whole = self.graph.as_graph_def()
        graph_def = tf.compat.v1.GraphDef(versions=whole.versions, library=whole.library)
        names = {operation.name for operation in self._needed}
        taken = {node.name for node in whole.node}
        placeholders = {}
        for source in self.inputs:
            tensor = self.graph.get_tensor_by_name(source)
            name = tensor.op.name
            if len(tensor.op.outputs) > 1 or name in names:
                name = f"{name}/output_{tensor.value_index}"
                while name in taken:
                    name += "_"
            node = graph_def.node.add(name=name, op="Placeholder")
            node.attr["dtype"].type = tensor.dtype.base_dtype.as_datatype_enum
            node.attr["shape"].shape.CopyFrom(tensor.shape.as_proto())
            placeholders[source] = name
        for original in whole.node:
            if original.name in names:
                node = graph_def.node.add()
                node.CopyFrom(original)
                node.input[:] = [placeholders.get(tensor_of(source), source) for source in original.input]
                node.device = ""
                for key in {"_class", "_output_shapes"} & set(node.attr):
                    del node.attr[key]
        return graph_def, {source: name + ":0" for source, name in placeholders.items()}

    def _freeze(self, weights: Arrays, calls: list[Call]) -> tuple[Frozen, list[Call]]:
        """Uses our own session, because the script may have closed its session, or continued to train."""
        graph_def, inputs = self._extract()
        with new_session() as session:
            tf.import_graph_def(graph_def, name="")
            for name, value in weights.items():
                variable = session.graph.get_operation_by_name(name)
                fed = tf.compat.v1.placeholder(variable.get_attr("dtype"), name="npuwb_weights")
                if variable.type == "VarHandleOp":
                    write = tf.raw_ops.AssignVariableOp(resource=variable.outputs[0], value=fed)
                    # TensorFlow 2's converter reads the variable by this name.
                    tf.raw_ops.ReadVariableOp(
                        resource=variable.outputs[0], dtype=fed.dtype, name=f"{name}/Read/ReadVariableOp"
                    )
                else:
                    write = tf.raw_ops.Assign(ref=variable.outputs[0], value=fed, validate_shape=False).op
                session.run(write, {fed: value})
            outputs = {name: inputs.get(tensor, tensor) for name, tensor in self.outputs.items()}
            return freeze_session(session, inputs, outputs, []), calls
