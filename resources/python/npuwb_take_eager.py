"""Takes a model from calls in eager mode: the same Python code is traced again, so its nodes keep their names."""

from __future__ import annotations

import threading
from collections import Counter
from typing import Any, Callable, Iterable

from npuwb_base import np, tf
from npuwb_choice import Callee, fingerprint
from npuwb_freeze import Frozen, freeze_function
from npuwb_record import KERAS_MODULES
from npuwb_recording import Arrays, Call
from npuwb_watch import leaves


def _is_tensor(leaf: Any) -> bool:
    return isinstance(leaf, (tf.Tensor, tf.Variable, np.ndarray, np.generic))


def _is_composite(leaf: Any) -> bool:
    return isinstance(leaf, (tf.RaggedTensor, tf.SparseTensor))


def _parts(leaf: Any) -> list[Any]:
    if _is_composite(leaf):
        return list(tf.nest.flatten(leaf, expand_composites=True))
    return [leaf] if _is_tensor(leaf) else []


def result_tensors(result: Any) -> Arrays:
    """Named as a sweep's recording names them. Text is left out."""
    named = {}
    for name, leaf in leaves(result):
        parts = [part for part in _parts(leaf) if part.dtype != tf.string]
        named.update({name if len(parts) == 1 else f"{name}_{index}": part for index, part in enumerate(parts)})
    return named


def as_array(value: Any) -> Any:
    """A copy, since a script may fill the same buffer again for its next call."""
    array = np.array(value.numpy() if hasattr(value, "numpy") else value)
    return array.astype(object) if array.dtype.kind in "SU" else array


class Layout:
    """The structure of a call's nested arguments, without the tensors. Other tensors can be filled in."""

    def __init__(self, arguments: Any) -> None:
        flat = tf.nest.flatten(arguments)
        self._nesting = tf.nest.map_structure(lambda _leaf: 0, arguments)
        # As when Keras has traced its step for batches of any size.
        self.has_open_batch = any(
            isinstance(leaf, tf.Tensor) and not leaf.shape[:1].is_fully_defined() for leaf in flat
        )
        self._counts = [len(_parts(leaf)) for leaf in flat]
        self._leaves = [
            tf.type_spec_from_value(leaf) if _is_composite(leaf) else None if _is_tensor(leaf) else leaf
            for leaf in flat
        ]

    @staticmethod
    def tensors(arguments: Any) -> list[Any]:
        return [part for leaf in tf.nest.flatten(arguments) for part in _parts(leaf)]

    def signature(self, arrays: Iterable[Any]) -> Any:
        """Equal for calls that one graph can serve."""
        plain = (bool, int, float, str, bytes, type(None))
        fixed = [leaf if isinstance(leaf, plain) else id(leaf) for leaf, n in zip(self._leaves, self._counts) if not n]
        kinds = [(array.dtype.kind, array.ndim) for array in arrays]
        return repr(([name for name, _ in leaves(self._nesting)], fixed, kinds))

    def filled(self, tensors: Iterable[Any]) -> Any:
        rest = iter(tensors)
        flat = []
        for leaf, count in zip(self._leaves, self._counts):
            parts = [next(rest) for _ in range(count)]
            if count and leaf is not None:
                flat.append(tf.nest.pack_sequence_as(leaf, parts, expand_composites=True))
            else:
                flat.append(parts[0] if count else leaf)
        return tf.nest.pack_sequence_as(self._nesting, flat)


def named_inputs(arrays: list[Any]) -> Arrays:
    return {f"input_{number}": array for number, array in enumerate(arrays)}


class PredictTap:
    """Gets each batch from Keras's own predict step, so that a generator or a data set is read only once.

    Keras traces that step once for a model, so a model keeps its tap.
    """

    def __init__(self, model: Any, most_bytes: int) -> None:
        self.step = model.predict_step
        self._model = model
        self._most_bytes = most_bytes
        self._lock = threading.Lock()
        self._batches: list[tuple[Layout, Call | None]] = []
        self._bytes = 0

    def _add_to_graph(self, data: Any, result: Any) -> None:
        if self.step.__module__ in KERAS_MODULES:
            # Keras's step reads only the inputs, not the labels that follow them.
            data = data[:1] if isinstance(data, tuple) else (data,)
        layout, inputs, outputs = Layout(data), Layout.tensors(data), result_tensors(result)
        count, names = len(inputs), list(outputs)

        def keep(*values: Any) -> bool:
            arrays = [as_array(value) for value in values]
            call = Call(named_inputs(arrays[:count]), dict(zip(names, arrays[count:])))
            self._batches.append((layout, call if self._bytes < self._most_bytes else None))
            self._bytes += call.size()
            return True

        if outputs:
            tf.numpy_function(keep, [*inputs, *outputs.values()], tf.bool)

    def during(self, predict: Callable[[], Any]) -> tuple[Any, list[tuple[Layout, Call | None]]]:
        """The result of `predict`, and its batches. Those past the limit have no values."""
        add_to_graph = tf.autograph.experimental.do_not_convert(self._add_to_graph)

        def predict_step(data: Any) -> Any:
            result = self.step(data)
            add_to_graph(data, result)
            return result

        attributes = vars(self._model)
        with self._lock:
            own = {name: attributes[name] for name in attributes.keys() & {"predict_step"}}
            attributes["predict_step"] = predict_step
            try:
                return predict(), self._batches
            finally:
                del attributes["predict_step"]
                attributes.update(own)
                self._batches, self._bytes = [], 0


def _specs(calls: list[Call], has_open_batch: bool) -> list[Any]:
    """An axis has an unknown size if its size differs between the calls."""
    specs = []
    for name in calls[0].inputs:
        arrays = [call.inputs[name] for call in calls]
        shape = [sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*(array.shape for array in arrays))]
        dtype = max((array.dtype for array in arrays), key=lambda dtype: int(dtype.itemsize))
        specs.append(tf.TensorSpec([None, *shape[1:]] if has_open_batch and shape else shape, dtype, name))
    return specs


def _of_commonest_shape(calls: list[Call]) -> list[Call]:
    shapes = [tuple(array.shape for array in call.inputs.values()) for call in calls]
    commonest = Counter(shapes).most_common(1)[0][0]
    return [call for call, shape in zip(calls, shapes) if shape == commonest]


def _freeze(
    run: Callable[[Any], Any], layout: Layout, calls: list[Call], has_open_batch: bool
) -> tuple[Frozen, list[Call]]:
    def forward(*inputs: Any) -> Any:
        return result_tensors(run(layout.filled(inputs)))

    def traced(served: list[Call], is_open: bool) -> Any:
        return tf.function(forward).get_concrete_function(*_specs(served, is_open))

    try:
        function = traced(calls, has_open_batch)
    except Exception:
        # The model's code may need sizes that are known, and can then fail in any way.
        try:
            function = traced(calls, False)
        except Exception:
            calls = _of_commonest_shape(calls)
            function = traced(calls, False)
    frozen = freeze_function(function, list(calls[0].inputs), sorted(function.structured_outputs), [])
    frozen.outputs = {name: frozen.outputs[name] for name in calls[0].results}
    return frozen, calls


def eager_callee(
    owner: Any, models: list[Any], loads: int, run: Callable[[Any], Any], layout: Layout, signature: Any
) -> Callee:
    """`owner` is a Keras model, or a function that calls `models`. `run` makes the call from its arguments."""
    variables = list({id(variable): variable for model in models for variable in model.variables}.values())
    # These share the variables' memory until the script changes a variable.
    values = [variable.read_value() for variable in variables]
    arrays = [np.asarray(value._numpy()) for value in values]

    def freeze(calls: list[Call]) -> tuple[Frozen, list[Call]]:
        for variable, value in zip(variables, values):
            variable.assign(value)
        return _freeze(run, layout, calls, layout.has_open_batch or bool(getattr(owner, "inputs", None)))

    name = str(getattr(owner, "name", None) or getattr(owner, "__name__", "function"))
    return Callee(owner, signature, name, sum(array.size for array in arrays), fingerprint(arrays), loads, freeze)
