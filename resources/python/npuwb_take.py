"""The process of a script whose calls give a model and its inputs. `npuwb_from_script` starts it."""

from __future__ import annotations

import json
import os
import sys
import threading
import traceback
import weakref
from pathlib import Path
from typing import Any

import npuwb_modes
import npuwb_script
from npuwb_base import UserError, exit_on_mistake, reason_of, tf
from npuwb_choice import Callee, Choice
from npuwb_imports import after_import
from npuwb_record import KERAS_MODULES, PREDICTING
from npuwb_recording import Call
from npuwb_take_eager import Layout, PredictTap, as_array, eager_callee, named_inputs, result_tensors
from npuwb_take_session import SessionTaker
from npuwb_watch import wrap


def _is_taking_gradients() -> bool:
    return bool(sys.modules["tensorflow.python.eager.tape"].could_possibly_record())


class Taker(SessionTaker):
    """Adds `predict` and `call` in eager mode."""

    def __init__(self, kind: str, choice: Choice) -> None:
        # By tf.function: the models that it calls, each with whether it is called for training.
        self._models_in: Any = weakref.WeakKeyDictionary()
        # Counts the restores of any tf.train.Checkpoint, which may contain any of the models.
        self._restores = 0
        self._taps: dict[Any, PredictTap] = {}
        super().__init__(kind, choice)
        for name in KERAS_MODULES:
            after_import(name, self._watch_loading)
        after_import("tensorflow.python.training.tracking.util", self._watch_checkpoints)

    def _watch_checkpoints(self, module: Any) -> None:
        def around(call: Any, _args: Any, _kwargs: Any) -> Any:
            self._restores += 1
            return call()

        for name in ("restore", "read"):
            wrap(module.Checkpoint, name, around)

    def _watch_loading(self, module: Any) -> None:
        def around(call: Any, args: Any, _kwargs: Any) -> Any:
            self._loads[args[0]] += 1
            return call()

        wrap(module.Model, "load_weights", around)

    def _callee(self, owner: Any, models: list[Any], run: Any, layout: Layout, signature: Any) -> Callee:
        loads = self._restores + sum(self._loads[model] for model in models)
        return eager_callee(owner, models, loads, run, layout, signature)

    def _predict_eagerly(self, model: Any, call: Any) -> Any:
        tap = self._taps.setdefault(model, PredictTap(model, self._choice.most_bytes))
        with self.nested():
            result, batches = tap.during(call)
        callee = None
        for layout, batch in batches:
            if batch:
                signature = layout.signature(batch.inputs.values())
                if callee is None or callee.signature != signature:
                    callee = self._callee(model, [model], tap.step, layout, signature)
            if callee:
                self._choice.add(callee, batch)
        return result

    def _watch_predict(self, module: Any) -> None:
        def around(call: Any, args: Any, _kwargs: Any) -> Any:
            if self._nesting.depth or self._context.owner is not None:
                return call()
            if tf.executing_eagerly() and hasattr(args[0], "predict_step"):
                return self._predict_eagerly(args[0], call)
            return self._within(args[0], call)

        for name in PREDICTING:
            wrap(module.Model, name, around)

    def _take(self, owner: Any, models: list[Any], arguments: Any, result: Any) -> None:
        inputs = named_inputs([as_array(tensor) for tensor in Layout.tensors(arguments)])
        results = {name: as_array(tensor) for name, tensor in result_tensors(result).items()}
        if results:
            # `model(x)` and `model(x, training=False)` are one model.
            named = {name: value for name, value in arguments[1].items() if name != "training"}
            signature = Layout((arguments[0], named)).signature(inputs.values())
            callee = self._callee(
                owner, models, lambda given: owner(*given[0], **given[1]), Layout(arguments), signature
            )
            self._choice.add(callee, Call(inputs, results))

    def _call_model(self, call: Any, args: Any, kwargs: Any) -> Any:
        if self._nesting.depth:
            return call()
        trains = kwargs.get("training") is True or _is_taking_gradients()
        with self.nested():
            result = call()
        if tf.executing_eagerly():
            if trains:
                self._choice.training_calls += 1
            else:
                self._take(args[0], [args[0]], (args[1:], kwargs), result)
        elif self._nesting.function is not None:
            self._models_in.setdefault(self._nesting.function, {})[args[0]] = trains
        return result

    def _call_function(self, call: Any, args: Any, kwargs: Any) -> Any:
        """Inside a tf.function a model has no values, so the whole function is taken as the model."""
        function, outer = args[0], self._nesting.function
        if self._nesting.depth:
            return call()
        self._nesting.function = function
        try:
            result = call()
        finally:
            self._nesting.function = outer
        models = self._models_in.get(function)
        if models and outer is not None:
            self._models_in.setdefault(outer, {}).update(models)
        elif models and (any(models.values()) or _is_taking_gradients()):
            self._choice.training_calls += 1
        elif models and tf.executing_eagerly():
            self._take(function, list(models), (args[1:], kwargs), result)
        return result


def run_to_its_end(file: str, arguments: list[str]) -> None:
    """An error, or an exit status other than 0, ends this process too."""
    process = os.getpid()
    try:
        npuwb_script.run_as_main(file, arguments)
    except SystemExit as end:
        if end.code not in (None, 0):
            raise
    if os.getpid() != process:
        sys.exit(0)
    for thread in threading.enumerate():
        if thread is not threading.current_thread() and not thread.daemon:
            thread.join()


def main() -> None:
    task = json.loads(sys.argv[1])
    npuwb_modes.pin_variables(["CUDA_VISIBLE_DEVICES"])
    npuwb_modes.forbid_adapters()
    choice = Choice(task["pick"], task["calls"], task["most_bytes"])
    taker = Taker(task["kind"], choice)
    run_to_its_end(task["file"], sys.argv[2:])
    with taker.nested():
        try:
            choice.recording(task["kind"]).save(Path(task["folder"]))
        except UserError:
            raise
        except Exception as error:
            traceback.print_exc()
            raise UserError(
                "TensorFlow {} cannot make a frozen graph of the script's model: {}", tf.__version__, reason_of(error)
            ) from None


if __name__ == "__main__":
    exit_on_mistake(main)
