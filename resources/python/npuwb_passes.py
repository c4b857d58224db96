"""Runs a loaded model over its inputs on the CPU or the NPU, and times it once it is compiled."""

from __future__ import annotations

import contextlib
import importlib
import time
from typing import Any, Callable, Iterator

from npuwb_base import UserError, tf
from npuwb_model import Model, join_batches, normal_name, open_session, run_batch
from npuwb_watch import Watcher, tell_origins
from preview_graph import EditableGraph, mark_kept, named_operators

MOST_PASSES = 25
ENOUGH_SECONDS = 1.0
# Fewer passes cannot show the noise, so a slow model gets extra time to complete this many.
FEWEST_PASSES = 5
MOST_SECONDS = 60.0
# A model is only run forward, and a chip for inference cannot compile for training, which is the default.
INFERENCE = 0

Batch = Callable[[Any], Any]


def _adapter(name: str) -> Any:
    package = name.partition(".")[0]
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != package:
            raise
        raise UserError(
            "This interpreter has no {}. Choose an interpreter that has it, or use npuwb preview.", package
        ) from None


@contextlib.contextmanager
def _on_cpu(model: Model) -> Iterator[Batch]:
    with open_session(model.graph_def) as session:
        yield lambda feed: run_batch(session, model.fetches, feed)


@contextlib.contextmanager
def _through_bridge(model: Model) -> Iterator[Batch]:
    _adapter("npu_bridge.npu_init")
    config = tf.compat.v1.ConfigProto(allow_soft_placement=True)
    rewrites = config.graph_options.rewrite_options
    rewrites.custom_optimizers.add(name="NpuOptimizer").parameter_map["graph_run_mode"].i = INFERENCE
    rewrites.remapping = rewrites.memory_optimization = rewrites.OFF
    with open_session(model.graph_def, config) as session:
        yield lambda feed: session.run(model.fetches, feed)


@contextlib.contextmanager
def _through_device(model: Model) -> Iterator[Batch]:
    adapter = _adapter("npu_device")
    adapter.global_options().graph_run_mode = INFERENCE
    adapter.open().as_default()

    def swept_model(feed: Any) -> Any:
        outputs = tf.import_graph_def(model.graph_def, feed, list(model.fetches.values()), name="")
        return dict(zip(model.fetches, outputs))

    function = tf.function(swept_model, autograph=False)

    def run(feed: Any) -> Any:
        outputs = function({name: tf.constant(value) for name, value in feed.items()})
        return {name: tensor.numpy() for name, tensor in outputs.items()}

    yield run


def keep_in_float32(model: Model, names: list[str]) -> None:
    """Marks that the graph already has stay."""
    if names:
        graph = EditableGraph(model.graph_def, normal_name)
        mark_kept(named_operators(map(normal_name, names), graph.operators))
        model.graph_def = graph.graph_def


def _needs_another(times: list[float]) -> bool:
    return len(times) < MOST_PASSES and sum(times) < (MOST_SECONDS if len(times) < FEWEST_PASSES else ENOUGH_SECONDS)


def measure(model: Model, on_npu: bool, is_timed: bool) -> tuple[dict[str, Any], list[float]]:
    """The outputs of the first pass, and the times of the later ones."""
    through_adapter = _through_bridge if tf.__version__.startswith("1.") else _through_device
    watcher = Watcher(is_active=on_npu)
    with (through_adapter if on_npu else _on_cpu)(model) as run:
        batches, origins = [], set()
        for feed in model.feeds:
            mark = watcher.mark()
            batches.append(run(feed))
            origins.add(watcher.origin_since(mark))
        if on_npu:
            tell_origins(dict.fromkeys(model.fetches, origins))
        times: list[float] = []
        while is_timed and _needs_another(times):
            start = time.perf_counter()
            for feed in model.feeds:
                run(feed)
            times.append(time.perf_counter() - start)
    outputs = {name: join_batches([batch[name] for batch in batches]) for name in model.fetches}
    return outputs, times
