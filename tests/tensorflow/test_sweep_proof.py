"""The proof of the NPU belongs to the compared call, and the mode must reach the adapter."""

from sweep_case import KERAS, SweepCase, contents

OPEN = "import npu_device\nnpu_device.open().as_default()\n"
BRIDGE = "from npu_bridge.npu_init import *\n"
ONE_MODE = ("--mode", "allow_fp32", "--no-check")
MODELS = """
import json, numpy as np, tensorflow as tf
random = np.random.RandomState(1)
def dense(inputs):
    weights = tf.constant_initializer(random.randn(inputs, 3))
    return tf.keras.Sequential([tf.keras.layers.Dense(3, kernel_initializer=weights, input_shape=[inputs])])
x = random.randn(30, 4).astype("float32")
"""
MANY_WAYS = """
class Compiled(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.inner = dense(4)
    @tf.function
    def call(self, x):
        return self.inner(x)
built = dense(4)
built(x[:1])
tf.function(lambda: tf.ones(1))()
twice = dense(4)
twice.predict(x)
np.savez(
    "y.npz",
    eager=dense(4)(x),
    eager_after_predict=twice(x),
    eager_after_function=dense(4)(tf.function(tf.abs)(x)),
    function_after_eager=tf.function(tf.nn.softmax)(dense(4)(x)),
    function_after_eager_operators=tf.function(tf.exp)(tf.matmul(x, x[:4, :2]) + 1),
    eager_labels=np.argmax(dense(4)(x), 1),
    eager_last_batch=np.concatenate([built.predict(x[:20] + 1), built(x[20:] + 1)]),
    operators=tf.tanh(x),
    numpy=np.exp(x),
    before_opening=early,
    predict=built.predict(x, batch_size=7),
    softmax=tf.nn.softmax(dense(4).predict(x)),
    labels=dense(4).predict(x).argmax(1),
    function=tf.function(dense(4))(x),
    compiled_call=Compiled()(x),
    ids=np.arange(30),
)
"""
FORMATS = """
import os
os.mkdir("out")
y = dense(4).predict(x, batch_size=8)
json.dump({"Y_hat": y.tolist(), "seconds": 1.25}, open("out/a.json", "w"))
np.savetxt("out/b.txt", y, fmt="%.4f")
np.savetxt("out/c.csv", np.c_[np.arange(30), y], fmt="%g", delimiter=",", header="id,p,q,r", comments="")
np.save("out/d.npy", y.astype("float16"))
"""
SESSIONS = """
import numpy as np, tensorflow as tf
x = tf.placeholder(tf.float32, [None, 2])
weights = tf.Variable([0.5, 2.0])
y = tf.exp(x * weights)
config = tf.ConfigProto()
if PORTED:
    from npu_bridge.estimator import npu_ops
    from adapter_double import graph_api
    graph_api.load_optimizer()
    config.graph_options.rewrite_options.custom_optimizers.add(name="NpuOptimizer")
with tf.Session() as plain, tf.Session(config=config) as session:
    plain.run(weights.initializer), session.run(weights.initializer)
    np.savez("y.npz", npu=session.run(y, {x: [[1, 2]]}), cpu=plain.run(y * 3, {x: [[3, 1]]}))
"""
MOSTLY_LACKING = """
import numpy as np, tensorflow as tf
x = tf.placeholder(tf.float32, [2])
np.save("y.npy", tf.Session().run(tf.tanh(tf.tanh(tf.tanh(tf.abs(x)))), {x: [1, 2]}))
"""


class Proof(SweepCase):
    def origins(self):
        return self.modes["allow_fp32"]["origins"]

    def text(self):
        return " ".join(self.npuwb("runs", self.run_folder).stdout.split())

    def test_each_output_of_a_result_has_its_own_origin(self):
        early = MODELS + "early = dense(4).predict(x)\n"
        self.sweep("tf2", *self.trees(early + MANY_WAYS, early + OPEN + MANY_WAYS), "--result", "y.npz", *ONE_MODE)
        expected = {name: "eager" for name in self.origins() if "eager" in name}
        expected.update(dict.fromkeys(["predict", "softmax", "labels", "function", "compiled_call"], "npu"))
        expected.update(operators="unknown", numpy="unknown", before_opening="cpu_graph", ids="unknown")
        self.assertEqual((self.origins(), len(expected), self.report["verdict"]), (expected, 16, "suspect"))

    def test_results_are_tied_in_each_format_unless_left_out(self):
        script = FORMATS + "np.save('out/e.npy', x)\n"
        trees = self.trees(MODELS + script, OPEN + MODELS + script)
        self.sweep("tf2", *trees, "--result", "out", "--exclude", "e", *ONE_MODE)
        self.assertEqual(self.origins(), {"a/Y_hat": "npu", "b": "npu", "c": "npu", "c/id": "data", "d": "npu"})
        self.assertEqual(self.report["verdict"], "pass")

    def test_another_function_does_not_prove_a_recorded_call(self):
        script = KERAS + "model(x)\ntf.function(lambda: tf.ones(1))()\nmodel(x)"
        self.sweep("tf2", *self.trees(script, OPEN + script), "--record", "call", *ONE_MODE)
        self.assertEqual((self.report["verdict"], self.origins()), ("suspect", {"output": "eager"}))
        self.assertIn("ran eagerly", self.text())

    def test_a_graph_that_was_compiled_before_the_recorded_call_counts(self):
        script = KERAS + "model.make_predict_function()(iter(tf.data.Dataset.from_tensors(x)))\nmodel.predict(x)"
        self.sweep("tf2", *self.trees(script, OPEN + script), "--record", "predict", *ONE_MODE)
        self.assert_passes({"output": [5, 3]})

    def test_a_device_that_is_only_opened_proves_nothing(self):
        script = KERAS + "model.predict(x)"
        ported = "import npu_device, tensorflow as tf\nwith npu_device.open().scope(): tf.function(tf.abs)(1.0)"
        self.sweep("tf2", *self.trees(script, ported + script), "--record", "predict", *ONE_MODE)
        self.assertEqual((self.report["verdict"], self.origins()), ("suspect", {"output": "cpu_graph"}))

    def test_a_session_does_not_prove_another(self):
        trees = self.trees("PORTED = False" + SESSIONS, "PORTED = True" + SESSIONS)
        self.sweep("tf1", *trees, "--result", "y.npz", *ONE_MODE)
        self.assertEqual((self.report["verdict"], self.origins()), ("suspect", {"npu": "npu", "cpu": "cpu_graph"}))

    def test_keras_in_a_session(self):
        self.adapter("NPUWB_ADAPTER_LOG=none")
        script = KERAS + "np.save('y.npy', model.predict(x, batch_size=2))"
        trees = self.trees(script, BRIDGE + script)
        for what, name in [(("--result", "y.npy"), None), (("--record", "predict"), "output")]:
            self.run_folder = self.folder / what[1]
            self.sweep("tf1", *trees, *what, "--mode", "allow_fp32")
            self.assert_passes({name: [5, 3]})
            self.assertEqual(self.modes["allow_fp32"]["compiled_graphs"], 1)

    def test_one_offloaded_node_is_no_pass(self):
        trees = self.trees(MOSTLY_LACKING, BRIDGE + MOSTLY_LACKING)
        self.sweep("tf1", *trees, "--result", "y.npy", "--mode", "allow_fp32")
        (check,) = [check for check in self.report["assessment"]["checks"] if check["id"] == "offloaded-share"]
        self.assertEqual((self.report["verdict"], check["figure"], check["limit"]), ("suspect", 0.25, 0.5))
        self.assertIn("partly: 1 of 4 nodes", self.text())

    def test_matrix_operators_that_fall_back_are_no_pass(self):
        self.adapter("NPUWB_ADAPTER_LOG=MatMul")
        script = KERAS + "model.predict(x)"
        self.sweep("tf2", *self.trees(script, OPEN + script), "--record", "predict", "--mode", "allow_fp32")
        self.assertEqual(self.report["verdict"], "suspect")
        self.assertIn("matrix operators ran on the CPU", self.text())

    def sweep_older_adapter(self, environment, start, modes):
        self.adapter("NPUWB_ADAPTER_LOG=none NPUWB_ADAPTER_OLD=1")
        script = KERAS + "model.predict(x)"
        self.sweep(
            environment, *self.trees(script, start + script), "--record", "predict", "--no-check", "--mode", modes
        )
        verdicts = {name: mode["verdict"] for name, mode in self.modes.items()}
        self.assertEqual(verdicts, {**dict.fromkeys(modes.split(","), "suspect"), "mixed_float16": "pass"})
        self.assertIn("The adapter does not support the mode allow_hf32", self.text())

    def test_an_older_bridge_gets_the_option_that_it_reads(self):
        self.sweep_older_adapter("tf1", BRIDGE, "mixed_float16,allow_hf32")
        self.assert_received("mixed_float16", "session", {"precision_mode": "allow_mix_precision"}, None)

    def test_an_older_device_gets_the_option_that_it_reads(self):
        self.sweep_older_adapter("tf2", OPEN, "mixed_float16,allow_hf32,mixed_bfloat16")
        self.assert_received("mixed_float16", "device", {"precision_mode": "allow_mix_precision"}, True)

    def test_the_check_run_leaves_no_debug_files_in_a_folder_of_the_host(self):
        opening = f"import importlib.util\nif importlib.util.find_spec('npu_device'): exec({OPEN!r})"
        tree = self.tree("project", opening + KERAS + "model.predict(x)")
        (tree / "dp_init_mine.pbtxt").write_text("mine")
        before = contents(tree)
        self.sweep("tf2", "--script", f"host:{tree}/main.py", "--record", "predict", "--mode", "allow_fp32")
        self.assert_passes({"output": [5, 3]})
        self.assertEqual(contents(tree), before)
