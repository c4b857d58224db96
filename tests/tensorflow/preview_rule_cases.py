"""Small graphs whose formats follow from the graph engine's rules. test_preview.py runs this in TensorFlow 1 and 2."""

import json
import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import tensorflow as tf2
from npuwb_base import UserError
from preview_advice import advised_blocklist
from preview_graph import EditableGraph, named_operators
from preview_rules import Formats, Rules
from preview_settings import emulation_settings
from preview_weights import weight_events

tf = tf2.compat.v1
IS_TENSORFLOW_1 = tf2.__version__.startswith("1.")


def ones():
    return tf.constant(1.0, shape=[2, 2])


def operators_of(build):
    """`build` gets a float32 input, and the result of a white operator."""
    with tf.Graph().as_default() as graph:
        fed = tf.placeholder(tf.float32, [2, 2])
        build(fed, tf.matmul(fed, ones(), name="white"))
    return EditableGraph(graph.as_graph_def(), str).operators


def rules_with(mixlist=None):
    return Rules(emulation_settings(), IS_TENSORFLOW_1).with_mixlist(mixlist or {})


def mode_named(name):
    return emulation_settings(name)["modes"][0]


def is_narrow(build, mixlist=None, keep=(), mode="mixed_float16"):
    """Whether the operator named `probe` runs in 16 bits."""
    operators = operators_of(build)
    formats = rules_with(mixlist).formats(operators, mode_named(mode), named_operators(keep, operators))
    (probe,) = [operator for operator in operators if operator.name.split("/")[-1] in ("probe", "probe_0")]
    return probe in formats and formats[probe].inputs != "hf32"


def probe(value):
    return tf.exp(value, name="probe")


def black(*types):
    return {"black-list": {"to-add": list(types)}}


class GrayOperators(unittest.TestCase):
    def check(self, expected, cases):
        for name, build in cases.items():
            with self.subTest(name):
                self.assertEqual(is_narrow(build), expected)

    def test_follow_their_first_input_that_is_no_constant(self):
        self.check(
            True,
            {
                "white": lambda x, h: probe(h),
                "white first": lambda x, h: tf.add(h, x, name="probe"),
                "constant": lambda x, h: tf.add(ones(), h, name="probe"),
                "folded": lambda x, h: tf.add(tf.sqrt(ones() * 2), h, name="probe"),
                "shape": lambda x, h: tf.add(tf.cast(tf.raw_ops.Shape(input=x), tf.float32), h, name="probe"),
                "variable": lambda x, h: tf.add(tf.Variable(ones()), h, name="probe"),
                "condition": lambda x, h: tf.where(x > 0, h, x, name="probe"),
                "joined": lambda x, h: tf.concat([h, x], 0, name="probe"),
                "moved": lambda x, h: probe(tf.reshape(tf.transpose(h), [4])),
                "second output": lambda x, h: probe(tf.identity_n([x, h])[1]),
                "unknown": lambda x, h: probe(tf.lgamma(h)),
                "sum": lambda x, h: tf.reduce_sum(h, name="probe"),
                "listed": lambda x, h: tf.asinh(h, name="probe"),
                "widened": lambda x, h: probe(tf.cast(tf.cast(x, tf.float16), tf.float32)),
                "pooled": lambda x, h: probe(tf.nn.max_pool(x[None, ..., None], [1] * 4, [1] * 4, "SAME")),
                "no kernel": lambda x, h: probe(tf.nn.avg_pool(x[None, ..., None], [1] * 4, [1] * 4, "SAME")),
            },
        )

    def test_nothing_keeps_an_operator_that_has_no_float32_kernel(self):
        def pool(x, _):
            tf.nn.avg_pool(x[None, ..., None], [1] * 4, [1] * 4, "SAME", name="probe")

        self.assertTrue(is_narrow(pool, keep=["probe"]))
        self.assertTrue(is_narrow(pool, black("AvgPool")))

    def test_force_fp16_lowers_an_operator_that_only_rearranges_values(self):
        def turn(x, _):
            tf.transpose(x, name="probe")

        self.assertTrue(is_narrow(turn, mode="force_fp16"))
        self.assertFalse(is_narrow(turn, mode="force_fp16", keep=["probe"]))

    def test_stay_in_float32_after_a_float32_input(self):
        self.check(
            False,
            {
                "input": lambda x, h: probe(x),
                "input first": lambda x, h: tf.add(x, h, name="probe"),
                "black": lambda x, h: probe(tf.log(h)),
                "constants": lambda x, h: probe(ones() * 2),
                "integers": lambda x, h: probe(tf.cast(tf.argmax(h), tf.float32)),
                "embedding": lambda x, h: probe(tf.gather(ones(), tf.math.top_k(h).indices)),
                "first output": lambda x, h: probe(tf.identity_n([x, h])[0]),
            },
        )

    def test_follow_across_functions(self):
        def loop(start, step):
            return tf.while_loop(lambda i, _: i < 2, lambda i, v: (i + 1, step(v)), [0, start])[1]

        def stacked(h):
            array = tf.TensorArray(tf.float32, 2)
            return tf.while_loop(lambda i, _: i < 2, lambda i, a: (i + 1, a.write(i, h)), [0, array])[1].stack()

        def shared(x, h):
            add = tf2.function(lambda a, b: tf.add(a, b, name="probe"), autograph=False)
            return add(x, x), add(ones(), h)

        def call(function):
            return tf2.function(function, autograph=False)

        self.check(
            True,
            {
                "into a call": lambda x, h: call(probe)(h),
                "out of a call": lambda x, h: probe(call(lambda v: tf.matmul(v, v))(x)),
                "shared call": shared,
                "into a loop": lambda x, h: loop(h, probe),
                "around a loop": lambda x, h: loop(x, lambda v: tf.matmul(probe(v), ones())),
                "out of a loop": lambda x, h: probe(loop(x, lambda v: tf.matmul(v, v))),
                "collected in a loop": lambda x, h: probe(stacked(h)),
                "into a branch": lambda x, h: tf.cond(x[0, 0] > 0, lambda: probe(h), lambda: x),
                "out of a branch": lambda x, h: probe(tf.cond(x[0, 0] > 0, lambda: x, lambda: h)),
            },
        )
        self.check(
            False,
            {
                "other argument": lambda x, h: call(lambda a, b: (probe(a), b))(x, h),
                "other result": lambda x, h: probe(call(lambda a, b: (a, b))(h, x)[1]),
                "loop": lambda x, h: loop(x, probe),
            },
        )


class Marks(unittest.TestCase):
    def test_hold_in_every_mode_that_lowers_but_leave_hf32(self):
        operators = operators_of(lambda x, h: None)
        kept = named_operators(["white"], operators)
        for name in ("allow_fp32_to_fp16", "cube_fp16in_fp32out", "mixed_float16", "mixed_bfloat16", "force_fp16"):
            formats = rules_with().formats(operators, mode_named(name), kept)
            self.assertEqual(list(formats.values()), [] if IS_TENSORFLOW_1 else [Formats("hf32")], name)
            self.assertEqual(rules_with().lowered(operators, mode_named(name), kept), kept, name)

    def test_return_the_gray_chain_to_float32(self):
        operators = operators_of(lambda x, h: probe(tf.square(h, name="first")))
        lowered = rules_with().lowered(
            operators, mode_named("mixed_float16"), named_operators(["first", "probe"], operators)
        )
        self.assertEqual({operator.name for operator in lowered}, {"white", "first"})


class Lists(unittest.TestCase):
    def test_take_only_the_names_of_cann(self):
        for name, build in {
            "Softmax": lambda x, h: tf.nn.softmax(h, name="probe"),
            "Sum": lambda x, h: tf.reduce_sum(h, name="probe"),
            "Mean": lambda x, h: tf.reduce_mean(h, name="probe"),
            "MatMul": lambda x, h: tf.matmul(x, x, name="probe"),
        }.items():
            self.assertTrue(is_narrow(build, black(name)), name)
            self.assertFalse(is_narrow(build, rules_with().mixlist_for([name])), name)

    def test_adding_to_the_gray_list_does_nothing_alone(self):
        def build(x, h):
            return tf.log(h, name="probe")

        self.assertFalse(is_narrow(build, {"gray-list": {"to-add": ["Log"]}}))
        self.assertTrue(is_narrow(build, {"gray-list": {"to-add": ["Log"]}, "black-list": {"to-remove": ["Log"]}}))
        self.assertTrue(is_narrow(build, {"white-list": {"to-add": ["Log"]}}))

    def test_cover_operators_that_move_data(self):
        self.assertFalse(is_narrow(lambda x, h: probe(tf.transpose(h)), black("Transpose", "TransposeD")))
        self.assertTrue(is_narrow(lambda x, h: probe(tf.transpose(x)), {"white-list": {"to-add": ["TransposeD"]}}))

    def test_are_the_hosts_own_where_it_has_them(self):
        with tempfile.TemporaryDirectory("[opp]") as root, mock.patch.dict(os.environ, ASCEND_OPP_PATH=root):
            self.assertEqual(rules_with().lists_used()["source"], "built-in")
            path = Path(root, "built-in/op_impl/ai_core/tbe/config/ascend910b/aic-ascend910b-ops-info-math.json")
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps({"Exp": {"precision_reduce": {"flag": "false"}}, "Log": {}}))
            self.assertEqual(rules_with().lists_used(), {"source": "host", "files": [str(path)], "chip": "a2"})
            self.assertFalse(is_narrow(lambda x, h: probe(h)))
            self.assertTrue(is_narrow(lambda x, h: tf.log(h, name="probe")))
            for damaged in ("", "{}", "[1]", '{"Exp": 1}', '{"Exp": {"precision_reduce": {"flag": "maybe"}}}'):
                path.write_text(damaged)
                self.assertRaises(UserError, rules_with)


class Advice(unittest.TestCase):
    def advised(self, findings, mixlist=None):
        operators = operators_of(lambda x, h: probe(tf.reduce_mean(tf.square(h, name="square"), name="mean")))
        found = {operator: findings[operator.name] for operator in operators if operator.name in findings}
        return advised_blocklist(rules_with(mixlist), operators, set(), found, mixlist or {})

    def test_names_the_fewest_types_and_never_a_matrix_type(self):
        large = {"kind": "exceeds", "constant": False}
        self.assertEqual(self.advised({"square": large, "mean": large}), black("Square"))
        self.assertEqual(self.advised({"mean": large}, black("Sub")), black("Sub", "ReduceMean", "ReduceMeanD"))
        self.assertIsNone(self.advised({"white": large, "square": large}))
        self.assertIsNone(self.advised({"probe": {"kind": "underflows", "constant": True}}))


class Weights(unittest.TestCase):
    def events_of(self, prepare):
        with weight_events(True) as events:
            model = tf.keras.Sequential([tf.keras.layers.Dense(2, input_shape=[2])])
            prepare(model)
        return events

    def test_random_ones_are_told_from_loaded_ones(self):
        self.assertEqual(self.events_of(lambda model: None), {"drawn"})
        self.assertIn("loaded", self.events_of(lambda model: model.set_weights(model.get_weights())))
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "weights")
            self.events_of(lambda model: model.save_weights(path))
            self.assertIn("loaded", self.events_of(lambda model: model.load_weights(path)))


if __name__ == "__main__":
    unittest.main()
