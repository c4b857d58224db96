"""Follows a script's sessions, and tells `Choice` of each run that computes a model."""

from __future__ import annotations

import threading
import weakref
from collections import Counter
from typing import Any, Callable, Iterator

from npuwb_base import np, tf
from npuwb_choice import Choice
from npuwb_imports import after_import
from npuwb_record import CallHooks, callers_part, is_compared_fetch
from npuwb_recording import Call
from npuwb_subgraph import Effects, Subgraph
from npuwb_take_eager import as_array
from npuwb_watch import leaves, wrap


def argument_of(args: Any, kwargs: Any, position: int, name: str) -> Any:
    return args[position] if len(args) > position else kwargs.get(name)


class _Context(threading.local):
    # While the script's code is in a predict call: what holds the weights, and an Estimator's features.
    owner: Any = None
    features: frozenset[str] = frozenset()


class SessionTaker(CallHooks):
    """For `session` and `estimator`, and for Keras in graph mode."""

    def __init__(self, kind: str, choice: Choice) -> None:
        self._kind = kind
        self._choice = choice
        self._context = _Context()
        self._loads: Counter[Any] = Counter()
        # By graph: what is known of each set of fetches and feeds.
        self._analyses: dict[Any, dict[Any, tuple[Effects, Subgraph | None]]] = {}
        # By session: the weights that were read since it last wrote any.
        self._weights: Any = weakref.WeakKeyDictionary()
        super().__init__(kind)
        if kind != "session":
            after_import("tensorflow.python.client.session", self._watch_session)

    def _is_taking(self) -> bool:
        return self._kind == "session" or self._context.owner is not None

    def _within(self, owner: Any, call: Callable[[], Any]) -> Any:
        before, self._context.owner = self._context.owner, owner
        try:
            return call()
        finally:
            self._context.owner = before

    def _analyse(self, graph: Any, fetches: Any, fed: set[str]) -> tuple[Effects, Subgraph | None]:
        def elements(structure: Any) -> Iterator[tuple[str, Any]]:
            for name, leaf in leaves(structure):
                parts = tf.nest.flatten(leaf, expand_composites=True)
                for index, part in enumerate(parts):
                    if part is not None:
                        yield name if len(parts) == 1 else f"{name}_{index}", graph.as_graph_element(part)

        every = [element for _, element in elements(fetches)]
        outputs = {
            name: element
            for name, element in elements(callers_part(fetches, fetches))
            if isinstance(element, tf.Tensor) and is_compared_fetch(element)
        }
        key = (tuple(element.name for element in every), tuple(outputs), frozenset(fed))
        known = self._analyses.setdefault(graph, {})
        if key not in known:
            effects = Effects([getattr(element, "op", element) for element in every], fed)
            given = fed | (self._context.features if self._kind == "estimator" else set())
            known[key] = effects, Subgraph(graph, outputs, given) if outputs and not effects.trains else None
        return known[key]

    def _run(self, session: Any, fetches: Any, feed: Any, call: Callable[[], Any], options: Any = ()) -> Any:
        """Makes the script's run, and in the same pass fetches what the model reads."""
        graph = session.graph
        fed = {
            graph.as_graph_element(tensor).name
            for key in feed or {}
            for tensor in tf.nest.flatten(key, expand_composites=True)
        }
        effects, part = self._analyse(graph, fetches, fed)
        try:
            if not self._is_taking():
                return call()
            if effects.trains or (part and part.writes and part.size and part.inputs):
                self._choice.training_calls += 1
            if not part or part.writes or not part.computes:
                return call()
            weights = self._weights.setdefault(session, {})
            with self.nested():
                unread = {name: reader for name, reader in part.readers().items() if name not in weights}
                weights.update({name: np.array(value) for name, value in session.run(unread).items()} if unread else {})
                result, inputs, outputs = session.run(
                    (fetches, {name: name for name in part.inputs}, part.outputs), feed, *options
                )
            owner = self._context.owner or graph
            arrays = [{name: as_array(value) for name, value in each.items()} for each in (inputs, outputs)]
            self._choice.add(part.callee(owner, self._loads[owner], weights), Call(*arrays))
            return result
        finally:
            if effects.writes:
                self._weights.pop(session, None)
            self._loads[graph] += effects.loads

    def _watch_session(self, module: Any) -> None:
        def run(call: Any, args: Any, kwargs: Any) -> Any:
            if self._nesting.depth:
                return call()
            names = ("fetches", "feed_dict", "options", "run_metadata")
            fetches, feed, *options = (argument_of(args, kwargs, place, name) for place, name in enumerate(names, 1))
            return self._run(args[0], fetches, feed, call, options)

        def make(call: Any, args: Any, _kwargs: Any) -> Any:
            made = call()
            made._npuwb_options = args[1]
            return made

        # Keras runs a session through these.
        def run_made(call: Any, args: Any, _kwargs: Any) -> Any:
            session, options = args[0]._session, args[0]._npuwb_options
            if self._context.owner is None or not options.fetch:
                self._weights.pop(session, None)
                return call()
            feed = dict(zip(options.feed, args[1:]))
            with self.nested():
                batch = {link.to_tensor: link.from_tensor for link in options.tensor_connection}
                feed.update(session.run(batch, feed) if batch else {})
            wanted = list(options.fetch)
            fetches = {"caller": wanted if len(wanted) > 1 else wanted[0], "targets": list(options.target)}

            def plainly() -> Any:
                with self.nested():
                    return session.run(fetches, feed)

            return tf.nest.flatten(self._run(session, fetches, feed, plainly)["caller"])

        wrap(module.BaseSession, "run", run)
        wrap(module.BaseSession, "_make_callable_from_options", make)
        wrap(module.BaseSession._Callable, "__call__", run_made)

    def _watch_estimator(self, module: Any) -> None:
        def note_features(call: Any, _args: Any, _kwargs: Any) -> Any:
            result = call()
            tensors = tf.nest.flatten(result[0], expand_composites=True)
            self._context.features = frozenset(tensor.name for tensor in tensors if isinstance(tensor, tf.Tensor))
            return result

        def predict(call: Any, args: Any, kwargs: Any) -> Iterator[Any]:
            # Each call builds its graph again. It is the same model unless the script names another checkpoint.
            owner = (args[0], argument_of(args, kwargs, 4, "checkpoint_path"))
            items, end = call(), object()
            while True:
                item = self._within(owner, lambda: next(items, end))
                if item is end:
                    return
                yield item

        wrap(module.Estimator, "_get_features_from_input_fn", note_features)
        wrap(module.Estimator, "predict", predict)
