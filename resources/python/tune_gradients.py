"""How strongly a model's outputs react to a change in the result of each operator."""

from __future__ import annotations

from typing import Any

from npuwb_base import np, tf
from npuwb_forms import plain_config
from npuwb_graph import GraphIndex
from npuwb_model import Model, import_graph, run_batch


def _probe(output: Any, random: Any) -> Any:
    """Random signs, scaled so that a product with errors is near their RMS, relative to the size of the values."""
    sizes = np.abs(np.nan_to_num(output))
    usual = np.sqrt(np.mean(np.square(np.minimum(sizes, np.percentile(sizes, 90))))) if sizes.size else 0
    scales = np.maximum(sizes, usual or 1.0) * np.sqrt(sizes.size)
    return np.asarray(random.choice([-1.0, 1.0], sizes.shape) / scales, np.float32)


class Gradients:
    """Covers only tensors that have a gradient. Those in loops and branches, or behind certain operators, have none."""

    def __init__(self, model: Model, tensors: list[str]) -> None:
        index = GraphIndex(model.graph_def)
        hidden = index.in_loops() | index.in_branches()
        tensors = [name for name in tensors if name.partition(":")[0] not in hidden]
        graph = import_graph(model.graph_def)
        ends = [
            graph.as_graph_element(end)
            for name, end in model.fetches.items()
            if name not in model.notes["after_selection"]
        ]
        self._ends = [end for end in ends if end.dtype == tf.float32]
        # TensorFlow 1 prints warnings about its own gradients, which do not concern the user.
        tf.compat.v1.logging.set_verbosity(tf.compat.v1.logging.ERROR)
        with graph.as_default():
            self._probes = [tf.compat.v1.placeholder(tf.float32, end.shape) for end in self._ends]
            try:
                found = tf.gradients(self._ends, list(map(graph.get_tensor_by_name, tensors)), self._probes)
            except Exception:
                # An operator has no gradient, or TensorFlow cannot make one for an imported loop.
                found = []
            self._gradients = {name: tf.convert_to_tensor(one) for name, one in zip(tensors, found) if one is not None}
        self._session = tf.compat.v1.Session(graph=graph, config=plain_config())
        self._random = np.random.RandomState(0)

    def of(self, feed: dict[str, Any]) -> dict[str, Any]:
        if not self._gradients:
            return {}
        outputs = run_batch(self._session, self._ends, feed)
        probes = {probe: _probe(output, self._random) for probe, output in zip(self._probes, outputs)}
        try:
            found: dict[str, Any] = self._session.run(self._gradients, {**feed, **probes})
        except tf.errors.OpError:
            # The CPU has no kernel for a gradient, or not enough memory.
            self._gradients = found = {}
        return found
