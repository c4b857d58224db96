"""Opens each format in which a model can be saved."""

from __future__ import annotations

import argparse
import contextlib
import glob
import importlib.util
import os
import re
from typing import Any, Iterator

from npuwb_base import UserError, listed, reason_of, tf
from npuwb_builder import find_builder, find_custom_objects
from npuwb_freeze import Frozen, choose_outputs, freeze_function, freeze_session, output_names, specs_for, trace
from npuwb_graph import node_of
from npuwb_inputs import Given

CHECKPOINT_PART = re.compile(r"\.(meta|index|data-\d+-of-\d+)$")


def plain_config() -> Any:
    """On the CPU, with the graph optimisers off: they fuse and reorder, which changes the last bits."""
    config = tf.compat.v1.ConfigProto(device_count={"GPU": 0}, allow_soft_placement=True)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    return config


def new_session() -> Any:
    return tf.compat.v1.Session(graph=tf.Graph(), config=plain_config())


def parse_file(path: str, message: Any) -> Any:
    with open(path, "rb") as file:
        content = file.read()
    if path.endswith("txt"):
        return importlib.import_module("google.protobuf.text_format").Parse(content.decode("utf-8-sig"), message)
    message.ParseFromString(content)
    return message


def checkpoint_prefix(path: str) -> str:
    """For a folder, the latest checkpoint. The folder's `checkpoint` file may contain paths of another machine."""
    if not os.path.isdir(path):
        return CHECKPOINT_PART.sub("", path)
    if os.path.isfile(os.path.join(path, "variables", "variables.index")):
        return os.path.join(path, "variables", "variables")
    found = [name[: -len(".index")] for name in glob.glob(os.path.join(glob.escape(path), "*.index"))]
    state = tf.train.get_checkpoint_state(path) if found else None
    named = os.path.join(path, os.path.basename(state.model_checkpoint_path)) if state else ""
    by_step = sorted(found, key=lambda name: [int(number) for number in re.findall(r"\d+", name)])
    return named if named in found or not found else by_step[-1]


def form_of(path: str) -> str:
    if any(os.path.isfile(os.path.join(path, "saved_model." + ending)) for ending in ("pb", "pbtxt")):
        return "saved_model"
    if os.path.isfile(path) and not CHECKPOINT_PART.search(path):
        with open(path, "rb") as file:
            if file.read(4) == b"\x89HDF":
                return "keras"
        return "saved_model" if os.path.basename(path).startswith("saved_model.pb") else "frozen_graph"
    prefix = checkpoint_prefix(path)
    if os.path.isfile(prefix + ".meta"):
        return "checkpoint"
    if os.path.isfile(prefix + ".index"):
        raise UserError("{} contains weights but no graph. Add --builder FILE.py:FUNCTION.", os.path.basename(path))
    if not os.path.exists(path):
        raise UserError("{} does not exist.", path)
    raise UserError("The folder {} does not contain a SavedModel or a checkpoint.", os.path.basename(path))


def open_saved_model(arguments: argparse.Namespace, given: list[Given]) -> Frozen:
    folder = arguments.model if os.path.isdir(arguments.model) else os.path.dirname(arguments.model) or "."
    saved = importlib.import_module("tensorflow.python.saved_model.loader_impl").parse_saved_model(folder)
    graphs = {",".join(sorted(graph.meta_info_def.tags)): graph for graph in saved.meta_graphs}
    tags = ",".join(sorted(arguments.tags.split(","))) or (next(iter(graphs)) if len(graphs) == 1 else "serve")
    if tags not in graphs:
        raise UserError("The SavedModel has no graph tagged {}. Choose with --tags from: {}.", tags, "; ".join(graphs))
    signatures = {key: value for key, value in graphs[tags].signature_def.items() if not key.startswith("__")}
    key = arguments.signature or (next(iter(signatures)) if len(signatures) == 1 else "serving_default")
    is_object = graphs[tags].HasField("object_graph_def")
    if key not in signatures and (signatures or arguments.signature or is_object):
        raise UserError(
            "The SavedModel has no signature {}. Choose with --signature from: {}.", key, listed(sorted(signatures))
        )
    if is_object:
        if tf.__version__.startswith("1."):
            raise UserError("This SavedModel needs TensorFlow 2. Choose another interpreter with --python.")
        loaded = tf.saved_model.load(folder, tags.split(","))
        function = loaded.signatures[key]
        outputs = output_names(function.structured_outputs, [])
        return freeze_function(function, sorted(signatures[key].inputs), outputs, arguments.output)
    with new_session() as session:
        tf.compat.v1.saved_model.loader.load(session, tags.split(","), folder, clear_devices=True)
        ends = (signatures[key].inputs, signatures[key].outputs) if signatures else ({}, {})
        inputs, own = ({name: tensors[name].name for name in sorted(tensors)} for tensors in ends)
        return freeze_session(session, inputs, own, arguments.output)


def open_frozen_graph(arguments: argparse.Namespace, given: list[Given]) -> Frozen:
    try:
        graph_def = parse_file(arguments.model, tf.compat.v1.GraphDef())
    except Exception:
        graph_def = tf.compat.v1.GraphDef()
    if not graph_def.node:
        raise UserError(
            "{} is not a complete SavedModel, Keras .h5 file, frozen graph or checkpoint.",
            os.path.basename(arguments.model),
        )
    return Frozen(graph_def, {}, choose_outputs(graph_def, {}, arguments.output))


def open_checkpoint(arguments: argparse.Namespace, given: list[Given]) -> Frozen:
    prefix = checkpoint_prefix(arguments.model)
    reader = importlib.import_module("tensorflow.python.framework.meta_graph")
    meta_graph = reader.read_meta_graph_file(prefix + ".meta")
    for node in meta_graph.graph_def.node:
        # TensorFlow 2 infers other shapes for some of TensorFlow 1's gradients, and then refuses the graph.
        if "_output_shapes" in node.attr:
            del node.attr["_output_shapes"]
    with new_session() as session:
        saver = tf.compat.v1.train.import_meta_graph(meta_graph, clear_devices=True)
        if saver:
            saver.restore(session, prefix)
        return freeze_session(session, {}, {}, arguments.output)


def freeze_in_session(session: Any, built: Any, arguments: argparse.Namespace) -> Frozen:
    """`built` is a Keras model, or the output tensors."""
    inputs = dict(zip(getattr(built, "input_names", []), (tensor.name for tensor in getattr(built, "inputs", []))))
    ends = getattr(built, "outputs", built)
    tensors = tf.nest.flatten(ends)
    if not all(isinstance(tensor, tf.Tensor) for tensor in tensors):
        raise UserError("The builder returned {}, not a model, a function or output tensors.", type(built).__name__)
    names = output_names(ends, getattr(built, "output_names", [node_of(tensor.name) for tensor in tensors]))
    return freeze_session(session, inputs, {name: end.name for name, end in zip(names, tensors)}, arguments.output)


@contextlib.contextmanager
def text_attributes_as_bytes() -> Iterator[None]:
    """TensorFlow 1 cannot read an .h5 file through h5py 3, which pip installs with it: it expects bytes."""
    if not tf.__version__.startswith("1.") or not importlib.util.find_spec("h5py"):
        yield
        return
    attributes = importlib.import_module("h5py").AttributeManager
    read = attributes.__getitem__

    def read_bytes(self: Any, name: str) -> Any:
        value = read(self, name)
        if getattr(value, "dtype", None) == "O":
            return [item.encode() if isinstance(item, str) else item for item in value]
        return value.encode() if isinstance(value, str) else value

    attributes.__getitem__ = read_bytes
    try:
        yield
    finally:
        attributes.__getitem__ = read


def keras_for_inference(session: Any) -> None:
    tf.compat.v1.keras.backend.set_session(session)
    tf.compat.v1.keras.backend.set_learning_phase(0)


def open_keras(arguments: argparse.Namespace, given: list[Given]) -> Frozen:
    def read() -> Any:
        try:
            return tf.keras.models.load_model(arguments.model, compile=False)
        except (ValueError, TypeError, NameError) as error:
            raise UserError(
                "Keras cannot rebuild {}: {} Give the file that defines its custom layers with --custom-objects "
                "FILE.py. For a file of weights, add --builder FILE.py:FUNCTION.",
                os.path.basename(arguments.model),
                reason_of(error),
            ) from None

    if tf.executing_eagerly():
        return freeze_function(*trace(read(), given), arguments.output)
    with new_session() as session:
        keras_for_inference(session)
        return freeze_in_session(session, read(), arguments)


def load_weights(built: Any, path: str, session: Any = None) -> None:
    prefix = checkpoint_prefix(path)
    if hasattr(built, "load_weights"):
        status = built.load_weights(prefix)
    elif session:
        status = tf.compat.v1.train.Saver().restore(session, prefix)
    else:
        status = tf.train.Checkpoint(root=built).read(prefix)
    if status is not None:
        # Otherwise a checkpoint of another model would leave the random weights in place without a warning.
        status.expect_partial().assert_existing_objects_matched()


def open_builder(arguments: argparse.Namespace, given: list[Given]) -> Frozen:
    build = find_builder(arguments.builder, arguments.builder_project)
    if tf.executing_eagerly():
        built = build()
        if not callable(built):
            raise UserError("The builder returned {}, not a model, a function or output tensors.", type(built).__name__)
        traced = trace(built, given)
        if arguments.model:
            load_weights(built, arguments.model)
        return freeze_function(*traced, arguments.output)
    with new_session() as session:
        keras_for_inference(session)
        built = build()
        is_keras = isinstance(built, tf.keras.Model)
        if is_keras and not built.inputs:
            fed = [tf.keras.Input(spec.shape[1:], name=spec.name, dtype=spec.dtype) for spec in specs_for(given)]
            ends = tf.keras.Model(fed, built(fed[0] if len(fed) == 1 else fed))
        else:
            ends = built
        if is_keras:
            # Keras initialises only what is still unset, which keeps weights that the builder loaded.
            tf.compat.v1.keras.backend.get_session()
        else:
            variables = tf.compat.v1.global_variables()
            are_set = session.run([tf.compat.v1.is_variable_initialized(variable) for variable in variables])
            session.run([variable.initializer for variable, is_set in zip(variables, are_set) if not is_set])
        if arguments.model:
            load_weights(built, arguments.model, session)
        return freeze_in_session(session, ends, arguments)


OPENERS = {
    "saved_model": open_saved_model,
    "keras": open_keras,
    "frozen_graph": open_frozen_graph,
    "checkpoint": open_checkpoint,
    "builder": open_builder,
}


def open_model(arguments: argparse.Namespace, given: list[Given]) -> tuple[str, Frozen]:
    if not arguments.model and not arguments.builder:
        raise UserError("Give a model with --model or --builder.")
    form = "builder" if arguments.builder else form_of(arguments.model)
    scope: Any = contextlib.nullcontext()
    if arguments.custom_objects:
        objects = find_custom_objects(arguments.custom_objects, arguments.custom_objects_project)
        scope = tf.keras.utils.custom_object_scope(objects)
    try:
        with text_attributes_as_bytes(), scope:
            return form, OPENERS[form](arguments, given)
    except (ValueError, OSError, LookupError, ImportError, RuntimeError, AssertionError, tf.errors.OpError) as error:
        name = os.path.basename(arguments.model or arguments.builder)
        raise UserError("TensorFlow {} cannot load {}: {}", tf.__version__, name, reason_of(error)) from None
