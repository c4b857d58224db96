"""Loads a user's model as a frozen graph, and runs it. Python 3.7 to 3.9, TensorFlow 1.14 to 2.6.

A script calls `exit_on_mistake(main)`, so that a `UserError` ends it without a traceback. No adapter is imported.
"""

from __future__ import annotations

import argparse
import gc
import os
import re
import zipfile
from dataclasses import dataclass, field
from typing import Any, Iterable

from npuwb_base import UserError, exit_on_mistake, listed, np, reason_of, tf, write_json
from npuwb_forms import open_model, plain_config
from npuwb_freeze import Frozen, choose_outputs
from npuwb_from_script import add_script_arguments, record_script
from npuwb_graph import GraphIndex, is_random, node_of, normal_name, selecting_inputs, untaken_nodes
from npuwb_inputs import Given, Slot, feed_value, fitted, match, read_arrays, split
from npuwb_recording import Call, is_same_result

__all__ = [
    "Model",
    "UserError",
    "add_arguments",
    "exit_on_mistake",
    "fetch",
    "import_graph",
    "join_batches",
    "load",
    "normal_name",
    "open_session",
    "plain_config",
    "plain_key",
    "run",
    "run_batch",
    "save_outputs",
    "write_notes",
]


@dataclass
class Model:
    form: str
    # Only what the fetches need, with the function library.
    graph_def: Any
    # For each batch, the array of each tensor.
    feeds: list[dict[str, Any]]
    # The tensor of each output. The names are plain, and are the keys that `save_outputs` writes.
    fetches: dict[str, str]
    # Lists of names, by kind: "random", "selecting", "after_selection" and "before_selection" (both of outputs),
    # "by_order", "unused_arrays" and "initial_weights".
    notes: dict[str, list[str]] = field(default_factory=dict)
    # For a model from a script: which was taken, and what was left out.
    recording: dict[str, Any] = field(default_factory=dict)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for flag in ("--model", "--builder", "--builder-project", "--signature", "--tags"):
        parser.add_argument(flag, default="")
    for flag in ("--custom-objects", "--custom-objects-project"):
        parser.add_argument(flag, default="")
    add_script_arguments(parser)
    for flag in ("--input", "--output", "--feed"):
        parser.add_argument(flag, action="append", default=[])
    parser.add_argument("--batch", type=int)


def plain_key(name: str, taken: Iterable[str]) -> str:
    key = stem = re.sub(r"[^\w.-]+", "_", re.sub(r":0$", "", name)).strip("_") or "output"
    others = set(taken)
    number = 1
    while key in others:
        number += 1
        key = f"{stem}_{number}"
    return key


def prune(graph_def: Any, fetches: Iterable[str]) -> None:
    needed = GraphIndex(graph_def).before(fetches)
    for position in reversed(range(len(graph_def.node))):
        node = graph_def.node[position]
        node.device = ""
        if "_class" in node.attr:
            del node.attr["_class"]
        if node.name not in needed:
            del graph_def.node[position]
        elif node.op in ("Variable", "VariableV2", "VarHandleOp"):
            raise UserError("The graph is not frozen: {} has no value. Give its checkpoint or SavedModel.", node.name)
        elif node.op.startswith(("IteratorGetNext", "QueueDequeue")):
            raise UserError(
                "The graph reads its data from {}, not from a placeholder. Export it for inference, or use --builder.",
                node.name,
            )


def slots_of(frozen: Frozen, op: str) -> list[Slot]:
    """In the order that the model declares, else in the graph's."""
    names = {tensor: name for name, tensor in frozen.inputs.items()}
    slots = []
    for node in frozen.graph_def.node:
        if node.op == op:
            tensor = node.name + ":0"
            shape = tf.TensorShape(node.attr["shape"].shape if "shape" in node.attr else None)
            dtype = tf.as_dtype(node.attr["dtype"].type).as_numpy_dtype
            slots.append(
                Slot(names.get(tensor, node.name), tensor, dtype, None if shape.dims is None else shape.as_list())
            )
    order = list(names)
    return sorted(slots, key=lambda slot: order.index(slot.tensor) if slot.tensor in names else len(order))


def bind(model: Model, frozen: Frozen, given: list[Given], arguments: argparse.Namespace) -> None:
    required, optional = slots_of(frozen, "Placeholder"), slots_of(frozen, "PlaceholderWithDefault")
    constants = {}
    for feed in arguments.feed:
        name, _, text = feed.partition("=")
        slot = next((slot for slot in required + optional if slot.is_called(name)), None)
        if slot is None:
            raise UserError(
                "The model has no input {}. Its inputs are: {}.", name, listed(map(str, required + optional))
            )
        constants[slot.tensor] = feed_value(text, slot)
    slots = required + [slot for slot in optional if any(slot.is_called(item.name) for item in given)]
    slots = [slot for slot in slots if slot.tensor not in constants]
    matched, model.notes["by_order"] = match(given, slots)
    model.notes["unused_arrays"] = [item.name for item in given if all(item is not used for used in matched.values())]
    arrays = {slot.tensor: fitted(matched[slot.tensor], slot) for slot in slots}
    model.feeds = [{**batch, **constants} for batch in split(arrays, slots, arguments.batch)]


def random_operators(model: Model, index: GraphIndex) -> list[str]:
    """Leaves out the operators that a training flag has switched off."""
    nodes = list(index.nodes.values())
    if any(is_random(index.nodes[name]) for name in index.in_branches()):
        graph = import_graph(model.graph_def)
        untaken = untaken_nodes(index, lambda predicates: fetch(graph, predicates, model.feeds[0]))
        nodes = [node for node in nodes if node.name not in untaken]
    return [normal_name(node.name) for node in nodes + index.called_by(nodes) if is_random(node)]


def note_operators(model: Model) -> None:
    """Also fetches what the first NMS, TopK or ArgMax on each path reads."""
    index = GraphIndex(model.graph_def)
    nodes = list(index.nodes.values())
    model.notes["random"] = random_operators(model, index)
    computed = index.after(map(node_of, model.feeds[0]))
    selecting = [
        node
        for node in nodes
        if node.name in computed and any(selecting_inputs(inner) for inner in [node, *index.called_by([node])])
    ]
    later = index.after(node.name for node in selecting)
    model.notes["selecting"] = [normal_name(node.name) for node in selecting]
    model.notes["after_selection"] = [name for name, tensor in model.fetches.items() if node_of(tensor) in later]
    model.notes["before_selection"] = []
    fetchable = computed - later - index.in_loops() - index.in_branches()
    for node in selecting:
        tensors = selecting_inputs(node)
        for tensor, role in zip(tensors, ("boxes", "scores") if len(tensors) == 2 else ("input",)):
            if node_of(tensor) in fetchable and tensor not in model.fetches.values():
                key = plain_key(f"{normal_name(node.name).split('/')[-1]}_{role}", model.fetches)
                model.fetches[key] = tensor
                model.notes["before_selection"].append(key)


def pruned_model(form: str, frozen: Frozen, outputs: dict[str, str]) -> Model:
    model = Model(form, frozen.graph_def, [], {})
    for name, tensor in outputs.items():
        model.fetches[plain_key(name, model.fetches)] = tensor
    prune(model.graph_def, model.fetches.values())
    return model


def feeds_of(frozen: Frozen, calls: list[Call]) -> list[dict[str, Any]]:
    """Leaves out inputs that the graph does not read, such as the labels of a data set."""
    nodes = {node.name for node in frozen.graph_def.node}
    read = {name: tensor for name, tensor in frozen.inputs.items() if node_of(tensor) in nodes}
    return [{tensor: call.inputs[name] for name, tensor in read.items()} for call in calls]


def first_mismatch(graph: Any, frozen: Frozen, calls: list[Call], config: Any) -> tuple[int, str] | None:
    """The number of the first call that differs, and the name of the output."""
    with tf.compat.v1.Session(graph=graph, config=config) as session:
        for number, (call, feed) in enumerate(zip(calls, feeds_of(frozen, calls)), 1):
            try:
                computed = session.run(frozen.outputs, feed)
            except (ValueError, tf.errors.OpError) as error:
                raise UserError("The model does not run outside its script: {}", reason_of(error)) from None
            for name, recorded in call.results.items():
                if not is_same_result(recorded, computed[name]):
                    return number, name
    return None


def require_same_results(frozen: Frozen, calls: list[Call]) -> None:
    """The frozen model must reproduce the script's results, or the verdict would be about a different model."""
    index = GraphIndex(frozen.graph_def)
    nodes = list(index.nodes.values())
    nodes += index.called_by(nodes)
    for node in nodes:
        if "PyFunc" in node.op:
            raise UserError("The model calls Python code at {}, so it cannot run outside its script.", node.name)
    graph = import_graph(frozen.graph_def)
    mismatch = first_mismatch(graph, frozen, calls, plain_config())
    # The script may have had TensorFlow's graph optimisers on, whose last bits can decide a tie.
    if mismatch and first_mismatch(graph, frozen, calls, tf.compat.v1.ConfigProto(device_count={"GPU": 0})):
        drawn = [normal_name(node.name) for node in nodes if is_random(node)]
        if drawn:
            raise UserError(
                "The model draws random numbers at {}, so it cannot reproduce the script's results. Call it "
                "for inference, with dropout and sampling off.",
                listed(drawn, 5),
            )
        raise UserError(
            "The frozen model does not reproduce the script's result in call {}, output {}. The model may"
            " keep a state between calls, or its Python code may branch on tensor values. Save the model,"
            " and give it with --model.",
            *mismatch,
        )


def load_from_script(arguments: argparse.Namespace) -> Model:
    recording = record_script(arguments)
    frozen = recording.frozen
    prune(frozen.graph_def, frozen.outputs.values())
    require_same_results(frozen, recording.calls)
    outputs = choose_outputs(frozen.graph_def, frozen.outputs, arguments.output)
    model = pruned_model("recorded_" + arguments.record, frozen, outputs)
    model.feeds = feeds_of(frozen, recording.calls)
    model.recording = recording.facts
    note_operators(model)
    return model


def load(arguments: argparse.Namespace) -> Model:
    if arguments.record:
        return load_from_script(arguments)
    if arguments.batch is not None and arguments.batch < 1:
        raise UserError("--batch must be at least 1.")
    given = read_arrays(arguments.input)
    form, frozen = open_model(arguments, given)
    # The live model and the converter's graphs hold several copies of the weights, in reference cycles.
    gc.collect()
    model = pruned_model(form, frozen, frozen.outputs)
    bind(model, frozen, given, arguments)
    note_operators(model)
    model.notes["initial_weights"] = [] if arguments.model else [os.path.basename(arguments.builder)]
    return model


def import_graph(graph_def: Any) -> Any:
    graph = tf.Graph()
    with graph.as_default():
        try:
            tf.import_graph_def(graph_def, name="")
        except (ValueError, tf.errors.NotFoundError) as error:
            raise UserError("TensorFlow {} cannot load the graph: {}", tf.__version__, reason_of(error)) from None
    return graph


def open_session(graph_def: Any, config: Any = None) -> Any:
    return tf.compat.v1.Session(graph=import_graph(graph_def), config=plain_config() if config is None else config)


def run_batch(session: Any, fetches: Any, feed: dict[str, Any]) -> Any:
    try:
        return session.run(fetches, feed)
    except (ValueError, tf.errors.InvalidArgumentError, tf.errors.FailedPreconditionError) as error:
        raise UserError("The model does not run on these inputs: {}", reason_of(error)) from None


def fetch(graph: Any, tensors: list[Any], feed: dict[str, Any]) -> Any:
    """Uses a fresh session, because a session keeps a copy of the weights for each fetched list of tensors."""
    if not tensors:
        return []
    with tf.compat.v1.Session(graph=graph, config=plain_config()) as session:
        return run_batch(session, tensors, feed)


def join_batches(parts: list[Any]) -> Any:
    """Along the first axis. Scalars become a row, and parts that differ in their other axes are flattened."""
    arrays = [np.asarray(part) for part in parts]
    if len(arrays) == 1:
        return arrays[0]
    is_regular = arrays[0].ndim and len({array.shape[1:] for array in arrays}) == 1
    return np.concatenate(arrays if is_regular else [array.ravel() for array in arrays])


def run(model: Model, graph_def: Any = None, extra_fetches: Iterable[str] = (), config: Any = None) -> dict[str, Any]:
    """The outputs by name, and each extra fetch under its tensor's name."""
    fetches = {**model.fetches, **{tensor: tensor for tensor in extra_fetches}}
    with open_session(model.graph_def if graph_def is None else graph_def, config) as session:
        # With a caller's config the failure may be the device's, and its whole text is needed in the log.
        batches = [
            run_batch(session, fetches, feed) if config is None else session.run(fetches, feed) for feed in model.feeds
        ]
    return {name: join_batches([batch[name] for batch in batches]) for name in fetches}


def storable(array: Any) -> Any:
    """Converts to a type that needs no pickle. Adds an axis to a scalar, which would be mistaken for a run time."""
    array = np.atleast_1d(np.asarray(array))
    if array.dtype.name == "bfloat16":
        return array.astype(np.float32)
    return array.astype(np.bytes_) if array.dtype.kind == "O" else array


def save_outputs(path: str, arrays: dict[str, Any], is_emulated: bool = False) -> None:
    keys: list[str] = []
    with zipfile.ZipFile(path, "w") as archive:
        if is_emulated:
            keys.append("emulated")
            with archive.open("emulated.npy", "w") as member:
                np.lib.format.write_array(member, np.array(True))
        for name, array in arrays.items():
            keys.append(plain_key(name, keys))
            with archive.open(keys[-1] + ".npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, storable(array), allow_pickle=False)


def write_notes(model: Model, folder: str) -> None:
    content = {
        "form": model.form,
        "tensorflow": tf.__version__,
        "inputs": {tensor: list(array.shape) for tensor, array in model.feeds[0].items()},
        "outputs": model.fetches,
        "batches": len(model.feeds),
        "notes": {kind: names for kind, names in model.notes.items() if names},
        "recording": model.recording,
    }
    write_json(os.path.join(folder, "model.json"), content)
