"""Runs each form of a model with npu_keep_dtype, and checks which nodes have the mark. For TensorFlow 1.14 and 2.6.

The kept names are taken from the frozen model, as a search takes them. The marks are read from the graph that runs.
"""

import argparse
import contextlib
import gc
import io
import unittest
from unittest import mock

import npu_keep_dtype
import npuwb_model
import numpy as np
import tensorflow as tf
from preview_graph import EditableGraph
from tensorflow.python.framework import convert_to_constants

v1, keras, layers = tf.compat.v1, tf.keras, tf.keras.layers
IS_TF2 = tf.__version__.startswith("2.")
X = np.ones((2, 4), "float32")


class Norm(layers.Layer):
    def call(self, x):
        return x / tf.sqrt(tf.reduce_sum(tf.square(x)))


class TracedNorm(layers.Layer):
    @tf.function
    def call(self, x):
        return tf.square(x)


class Subclassed(keras.Model):
    def __init__(self):
        super().__init__(name="net")
        self.first, self.norm, self.last = (
            layers.Dense(3, name="first"),
            Norm(name="norm"),
            layers.Dense(1, name="last"),
        )

    def call(self, x):
        return self.last(self.norm(self.first(x)))


def twins(name="model"):
    x = keras.Input((4,))
    a, b = (keras.Sequential([layers.Dense(4, name="dense", input_shape=[4])], name=twin) for twin in "ab")
    return keras.Model(x, layers.Dense(1, name="head")(b(a(x))), name=name)


def session_model():
    x = v1.placeholder(tf.float32, [None, 4], "x")
    with v1.variable_scope("b"):
        inner = v1.layers.dense(x, 4, name="dense")
    hidden = v1.layers.dense(inner, 4, name="dense")
    looped = tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, tf.tanh(y)), (0, hidden))[1]
    return x, tf.identity(tf.tanh(looped), "y")


def operators(graph_def):
    return EditableGraph(graph_def, npuwb_model.normal_name).operators


def marked(graph):
    if hasattr(graph, "graph"):
        graph = convert_to_constants.convert_variables_to_constants_v2(graph, False, aggressive_inlining=True).graph
    found = operators(graph.as_graph_def())
    return sorted(one.name for one in found if "_keep_dtype" in one.node.attr and one.node.attr["_keep_dtype"].i == 1)


def traced(function, x=X):
    concrete = tf.function(function).get_concrete_function(tf.constant(x))
    # A function does not keep its model's variables alive.
    concrete.owner = function
    return concrete


class Case(unittest.TestCase):
    def setUp(self):
        keras.backend.clear_session()

    @contextlib.contextmanager
    def keeping(self, *names, unmarked=()):
        from tensorflow.python.framework import importer, ops
        from tensorflow.python.saved_model import function_deserialization as functions
        from tensorflow.python.training.tracking.graph_view import ObjectGraphView

        with contextlib.ExitStack() as undo:
            hooked = (
                (ops.Graph, "_add_op"),
                (importer, "_ProcessGraphDefParam"),
                (functions, "load_function_def_library"),
                (ObjectGraphView, "__init__"),
            )
            for owner, name in hooked:
                undo.enter_context(mock.patch.object(owner, name, getattr(owner, name)))
            undo.enter_context(mock.patch.multiple(npu_keep_dtype, _kept={}, _models_by_stem={}, _unmarked=set()))
            undo.enter_context(mock.patch("sys.__stderr__", io.StringIO()))
            npu_keep_dtype._keras_models.clear()
            npu_keep_dtype._layers.clear()
            npu_keep_dtype.install(list(names))
            yield
            self.assertEqual(npu_keep_dtype.unmarked(), list(unmarked))

    def frozen_names(self, path, *endings, x=X):
        np.save("x.npy", x)
        parser = argparse.ArgumentParser()
        npuwb_model.add_arguments(parser)
        model = npuwb_model.load(parser.parse_args(["--model", path, "--input", "x.npy"]))
        names = sorted(one.name for one in operators(model.graph_def) if one.name.endswith(endings))
        self.assertEqual(len(names), len(endings), [one.name for one in operators(model.graph_def)])
        keras.backend.clear_session()
        return names


@unittest.skipUnless(IS_TF2, "eager")
class Eager(Case):
    def test_h5_with_operator_layers_in_predict_a_function_and_fit(self):
        x = keras.Input((4,))
        keras.Model(x, tf.square(tf.square(layers.Dense(1)(layers.Dense(4)(x))) + 1)).save("ops.h5")
        kept = self.frozen_names("ops.h5", "/dense/MatMul", "square_1/Square")
        with self.keeping(*kept):
            model = keras.models.load_model("ops.h5")
            self.assertEqual(npu_keep_dtype.unmarked(), kept)
            model.compile("sgd", "mse")
            model.predict(X)
            model.fit(X, X[:, :1], verbose=0)
            for function in (model.predict_function, model.train_function):
                self.assertEqual(marked(function._list_all_concrete_functions()[-1].graph), kept)
            self.assertEqual(marked(traced(model)), kept)

    def test_twins_outer_scopes_and_a_numbered_model(self):
        twins().save("twins.h5")
        (kept,) = self.frozen_names("twins.h5", "a/dense/MatMul")
        with self.keeping(kept):
            model = twins()
            self.assertEqual(marked(traced(model)), [kept])
            self.assertEqual(marked(traced(keras.Sequential([model], name="outer"))), ["outer/" + kept])
            self.assertEqual(marked(traced(twins("model_1"))), ["model_1/a/dense/MatMul"])
            self.assertEqual(marked(traced(twins("other"))), [])
            loop = traced(lambda x: tf.while_loop(lambda y: y[0, 0] < 0, lambda y: [y + model(y)], [x]))
            self.assertEqual(marked(loop.graph), ["while/" + kept])

    def test_a_model_that_one_function_calls_twice(self):
        x = keras.Input((4,))
        model = keras.Model(x, layers.Lambda(lambda x: tf.square(tf.square(x)))(layers.BatchNormalization()(x)))
        with self.keeping("model/lambda/Square_1", "model/batch_normalization/batchnorm/Rsqrt"):
            expected = ["model/batch_normalization/batchnorm/Rsqrt", "model/batch_normalization/batchnorm_1/Rsqrt"]
            expected += ["model/lambda/Square_1", "model/lambda/Square_3"]
            self.assertEqual(marked(traced(lambda x: model(model(x)))), expected)

    def test_a_name_of_another_layer_is_not_taken_for_a_numbered_one(self):
        with self.keeping("dense_7/MatMul", "model/head_1/MatMul", unmarked=["dense_7/MatMul", "model/head_1/MatMul"]):
            self.assertEqual(marked(traced(twins())), [])

    def test_a_layer_keeps_its_mark_in_every_model_that_shares_it(self):
        with self.keeping("model/a/dense/MatMul"):
            model = twins()
            inner = model.get_layer("a")
            self.assertEqual(marked(traced(inner)), ["a/dense/MatMul"])
            self.assertEqual(marked(traced(model.get_layer("b"))), [])
        with self.keeping("whole/norm/Square"):
            x = keras.Input((4,))
            model = keras.Model(x, Norm(name="last")(Norm(name="norm")(x)), name="whole")
            model = keras.Model(model.input, model.layers[-2].output, name="part")
            gc.collect()
            self.assertEqual(marked(traced(model)), ["part/norm/Square"])
            self.assertEqual(marked(traced(keras.Sequential([Norm(name="norm")], name="other"))), [])
        with self.keeping("net/norm/Square"):
            model = Subclassed()
            self.assertEqual(marked(traced(model.norm)), ["norm/Square"])

    def test_a_scope(self):
        with self.keeping("net/norm"):
            expected = ["net/norm/" + name for name in ("Const", "Sqrt", "Square", "Sum", "truediv")]
            self.assertEqual(marked(traced(Subclassed())), expected)

    def test_a_layer_that_is_traced_before_its_model_exists(self):
        with self.keeping("model/traced/Square"):
            x = keras.Input((4,))
            model = keras.Model(x, TracedNorm(name="other")(TracedNorm(name="traced")(x)))
            self.assertEqual(marked(traced(model)), ["model/traced/Square"])
        with self.keeping("model/traced/Square"):
            model = keras.Sequential([TracedNorm(name="traced")], name="model")
            model(X)
            self.assertEqual(marked(traced(model)), ["model/traced/Square"])

    def assert_saved_forms_have(self, path, kept, x=X):
        """Loaded functions lose the model's scope, or have it twice."""

        def ends(names):
            return [name.split("/")[-2:] for name in names]

        with self.keeping(*kept):
            loaded = tf.saved_model.load(path)
            self.assertEqual(marked(loaded.signatures["serving_default"]), kept)
            self.assertEqual(ends(marked(traced(loaded, x))), ends(kept))
            self.assertEqual(marked(traced(keras.models.load_model(path), x)), kept)

    def test_subclassed_and_its_saved_model(self):
        model = Subclassed()
        model.predict(X)
        model.save("subclassed")
        kept = self.frozen_names("subclassed", "last/MatMul", "norm/Square")
        with self.keeping(*kept):
            self.assertEqual(marked(traced(Subclassed())), kept)
        self.assert_saved_forms_have("subclassed", kept)

    def test_saved_twins(self):
        twins().save("twins")
        self.assert_saved_forms_have("twins", self.frozen_names("twins", "b/dense/MatMul"))

    def test_the_body_of_one_of_two_recurrent_layers(self):
        steps = np.ones((2, 3, 4), "float32")
        model = keras.Sequential([layers.LSTM(4, return_sequences=True, input_shape=[3, 4]), layers.LSTM(2)])
        model.save("lstm.h5")
        model.save("lstm")
        kept = self.frozen_names("lstm.h5", "lstm_1/while/MatMul_1", x=steps)
        with self.keeping(*kept):
            self.assertEqual(marked(traced(keras.models.load_model("lstm.h5"), steps)), kept)
        self.assert_saved_forms_have("lstm", kept, steps)

    def test_a_frozen_graph_with_a_branch_inside_a_function(self):
        def branching(x):
            return tf.square(tf.cond(x[0, 0] > 0, lambda: tf.square(x), lambda: tf.exp(x)), "last")

        graph_def = traced(branching).graph.as_graph_def()
        with self.keeping("cond/Square"):
            self.assertEqual(marked(traced(branching).graph), ["cond/Square"])
            imported = traced(lambda x: tf.import_graph_def(graph_def, {"x": x}, ["last:0"]))
            self.assertEqual(marked(imported.graph), ["import/cond/Square"])

    def test_marks_outlive_the_graph_optimisers(self):
        with self.keeping("net/first/MatMul", "net/norm/Square"):
            function = traced(Subclassed())
        config = v1.ConfigProto()
        config.graph_options.rewrite_options.remapping = config.graph_options.rewrite_options.OFF
        frozen = convert_to_constants.convert_variables_to_constants_v2(function)
        with tf.Graph().as_default() as graph, v1.Session(config=config) as session:
            tf.import_graph_def(frozen.graph.as_graph_def(), name="")
            notes = v1.RunMetadata()
            options = v1.RunOptions(output_partition_graphs=True)
            session.run(frozen.outputs[0].name, {frozen.inputs[0].name: X}, options, notes)
        kept = [node.name for node in notes.partition_graphs[0].node if "_keep_dtype" in node.attr]
        self.assertEqual(sorted(kept), marked(graph))
        self.assertEqual(len(kept), 2)


class Sessions(Case):
    KEPT = ("dense/MatMul", "while/Tanh")

    def run(self, result=None):
        v1.disable_control_flow_v2() if IS_TF2 else None
        with tf.Graph().as_default():
            super().run(result)
        v1.enable_control_flow_v2() if IS_TF2 else None

    def setUp(self):
        pass

    def test_code_its_checkpoint_and_its_frozen_graph(self):
        with v1.Session(graph=tf.Graph()) as session:
            session_model()
            session.run(v1.global_variables_initializer())
            v1.train.Saver().save(session, "./checkpoint/m")
            frozen = v1.graph_util.convert_variables_to_constants(session, session.graph_def, ["y"])
        with self.keeping(*self.KEPT):
            with v1.Session(graph=tf.Graph()) as session:
                x, y = session_model()
                step = v1.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(y))
                session.run(v1.global_variables_initializer())
                session.run(step, {x: X})
                self.assertEqual(marked(session.graph), list(self.KEPT))
            with tf.Graph().as_default() as graph:
                v1.train.import_meta_graph("./checkpoint/m.meta")
                self.assertEqual(marked(graph), list(self.KEPT))
            with tf.Graph().as_default() as graph:
                tf.import_graph_def(frozen)
                tf.import_graph_def(frozen, name="deep/er")
                self.assertEqual(
                    marked(graph), [scope + name for scope in ("deep/er/", "import/") for name in self.KEPT]
                )

    def test_an_outer_scope_and_a_reused_one(self):
        with self.keeping("Tanh"), v1.variable_scope("tower"):
            session_model()
        self.assertEqual(marked(v1.get_default_graph()), ["tower/Tanh"])
        with self.keeping("net/dense/MatMul"), tf.Graph().as_default() as graph:
            for scope in ("net", "net", "net_2"):
                with v1.variable_scope(scope, reuse=v1.AUTO_REUSE):
                    v1.layers.dense(tf.constant(X), 1, name="dense")
            self.assertEqual(marked(graph), ["net/dense/MatMul", "net_1/dense/MatMul"])

    def test_a_mark_of_the_users_own_stays(self):
        x = tf.constant(X)
        with self.keeping("Square"):
            with v1.get_default_graph()._attr_scope({"_keep_dtype": v1.AttrValue(i=1)}):
                tf.square(x, "own/Square")
            tf.square(x)
        self.assertEqual(marked(v1.get_default_graph()), ["Square", "own/Square"])

    def test_keras_with_names_from_either_version(self):
        for kept in ("head/MatMul", "model/head/MatMul"):
            with self.keeping(kept), v1.Session(graph=tf.Graph()) as session:
                model = twins()
                model.predict(X)
                self.assertEqual(marked(session.graph), ["head/MatMul"])
                model(tf.constant(X))
                self.assertEqual(marked(session.graph), ["head/MatMul", "model/head/MatMul"])

    def test_an_estimator(self):
        found = []

        def model(features, mode):
            y = v1.layers.dense(v1.layers.dense(features, 3), 1)
            found.append(marked(y.graph))
            return tf.estimator.EstimatorSpec(mode, y)

        with self.keeping("dense_1/MatMul"):
            next(tf.estimator.Estimator(model, "estimator").predict(lambda: tf.constant(X)))
        self.assertEqual(found, [["dense_1/MatMul"]])


if __name__ == "__main__":
    unittest.main()
