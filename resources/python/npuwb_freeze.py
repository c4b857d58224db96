"""Turns a live model into a GraphDef whose variables are constants."""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from typing import Any

from npuwb_base import UserError, listed, nearest, np, tf
from npuwb_graph import GraphIndex, node_of, normal_name, reach, tensor_of
from npuwb_inputs import Given


@dataclass
class Frozen:
    """`inputs` and `outputs` give the tensor for each name that the model itself declares."""

    graph_def: Any
    inputs: dict[str, str]
    outputs: dict[str, str]


def choose_outputs(graph_def: Any, own: dict[str, str], wanted: list[str]) -> dict[str, str]:
    index = GraphIndex(graph_def)
    own = own or {normal_name(name): name + ":0" for name in index.final_nodes()}
    if not own and not wanted:
        raise UserError("The graph has no output that depends on a placeholder. Name one with --output.")
    nodes = {**{normal_name(name): name for name in index.nodes}, **{name: name for name in index.nodes}}
    chosen = {}
    for name in wanted:
        if name in own:
            chosen[name] = own[name]
        elif node_of(name) in nodes:
            chosen[name] = nodes[node_of(name)] + ":" + tensor_of(name).split(":", 1)[1]
        else:
            raise UserError(
                "The model has no output or operator {}. Its outputs are: {}. The operators with the most "
                "similar names are: {}.",
                name,
                listed(own),
                listed(nearest(name, map(normal_name, index.nodes))),
            )
    return chosen or own


def output_names(structure: Any, declared: list[str]) -> list[str]:
    """One for each tensor, in the order of `tf.nest.flatten`."""
    count = sum(item is not None for item in tf.nest.flatten(structure))
    if isinstance(structure, dict) and len(structure) == count:
        return [str(key) for key in sorted(structure)]
    if len(set(declared)) == count:
        return declared
    return ["output"] if count == 1 else [f"output_{number}" for number in range(count)]


def freeze_function(function: Any, inputs: list[str], outputs: list[str], wanted: list[str]) -> Frozen:
    converter = importlib.import_module("tensorflow.python.framework.convert_to_constants")
    # Lowered loops cannot be frozen. Without the inlining, a recurrent layer stays one opaque call.
    frozen = converter.convert_variables_to_constants_v2(function, lower_control_flow=False, aggressive_inlining=True)
    graph_def = frozen.graph.as_graph_def()
    own = {name: tensor.name for name, tensor in zip(outputs, frozen.outputs)}
    fed = {name: tensor.name for name, tensor in zip(inputs, frozen.inputs)}
    return Frozen(graph_def, fed, choose_outputs(graph_def, own, wanted))


def specs_for(given: list[Given]) -> list[Any]:
    """For a model that declares no inputs."""
    if not given:
        raise UserError("The model does not declare its inputs. Give them in order with --input.")
    return [
        tf.TensorSpec(
            [None, *item.array.shape[1:]] if item.array.ndim else [],
            np.float32 if item.array.dtype == np.float64 else item.array.dtype,
            item.name if item.name.isidentifier() and item.name.isascii() else f"input_{number}",
        )
        for number, item in enumerate(given)
    ]


def trace(model: Any, given: list[Given]) -> tuple[Any, list[str], list[str]]:
    """The concrete function of a Keras model or another callable, with the names of its inputs and outputs."""
    is_keras = isinstance(model, tf.keras.layers.Layer)
    if is_keras and getattr(model, "inputs", None):
        specs = [
            tf.TensorSpec(tensor.shape, tensor.dtype, name) for tensor, name in zip(model.inputs, model.input_names)
        ]
    else:
        specs = list(getattr(model, "input_signature", None) or specs_for(given))

    def forward(*inputs: Any) -> Any:
        return model(inputs[0] if len(inputs) == 1 else list(inputs), training=False) if is_keras else model(*inputs)

    function = tf.function(forward).get_concrete_function(*specs)
    names = [spec.name or f"input_{number}" for number, spec in enumerate(specs)]
    return function, names, output_names(function.structured_outputs, list(getattr(model, "output_names", None) or []))


def freeze_session(session: Any, inputs: dict[str, str], own: dict[str, str], wanted: list[str]) -> Frozen:
    graph_def = session.graph.as_graph_def()
    outputs = choose_outputs(graph_def, own, wanted)
    if not tf.__version__.startswith("1."):
        ends = [node_of(tensor) for tensor in outputs.values()]
        graph_def = tf.compat.v1.graph_util.convert_variables_to_constants(session, graph_def, ends)
        repair_returned_reads(graph_def)
        return Frozen(graph_def, inputs, outputs)
    index = GraphIndex(graph_def)
    needed = index.before(outputs.values())
    variables = [name for name in index.with_op("Variable", "VariableV2", "VarHandleOp") if name in needed]
    with session.graph.as_default():
        values = session.run([read_variable(session.graph.get_operation_by_name(name)) for name in variables])
    for name, value in zip(variables, values):
        make_constant(index, name, value)
    return Frozen(graph_def, inputs, outputs)


def repair_returned_reads(graph_def: Any) -> None:
    """The converter makes each read of a variable an Identity, but a function that returns one keeps the old name."""
    for function in graph_def.library.function:
        renamed = {
            f"{node.name}:value:0": f"{node.name}:output:0" for node in function.node_def if node.op == "Identity"
        }
        for key, source in list(function.ret.items()):
            function.ret[key] = renamed.get(source, source)


def read_variable(operation: Any) -> Any:
    if operation.type != "VarHandleOp":
        return operation.outputs[0]
    return tf.raw_ops.ReadVariableOp(resource=operation.outputs[0], dtype=operation.get_attr("dtype"))


def make_constant(index: GraphIndex, name: str, value: Any) -> None:
    """TensorFlow 1's own converter fails on a variable that is read inside a loop or a branch."""
    variable = index.nodes[name]
    dtype = variable.attr["dtype"].type
    become(variable, "Const", dtype=dtype)
    variable.attr["value"].tensor.CopyFrom(tf.compat.v1.make_tensor_proto(value))

    def readers(source: str) -> list[str]:
        return [reader for reader in index.readers[source] if node_of(index.nodes[reader].input[0]) == source]

    def carriers(source: str) -> list[str]:
        passing = ("Enter", "RefEnter", "Switch", "RefSwitch", "Identity")
        return [reader for reader in readers(source) if index.nodes[reader].op in passing]

    for carrier in reach([name], carriers):
        for node in (index.nodes[reader] for reader in readers(carrier)):
            if node.op in ("Enter", "Switch", "Identity") and node.attr["T"].type == tf.resource.as_datatype_enum:
                node.attr["T"].type = dtype
            elif node.op in ("RefEnter", "RefSwitch"):
                node.op = node.op[len("Ref") :]
            elif node.op == "ReadVariableOp":
                become(node, "Identity", T=dtype)
            elif node.op == "ResourceGather":
                become(node, "Gather", Tparams=dtype, Tindices=node.attr["Tindices"].type)


def become(node: Any, op: str, **types: int) -> None:
    node.op = op
    node.ClearField("attr")
    for key, dtype in types.items():
        node.attr[key].type = dtype
