"""Tunes small models with $NPUWB under real TensorFlow: on the emulation, and on the adapter double."""

import json
import time

from environments import HERE, prefix, run_python
from sweep_case import SweepCase

KERAS = """
import numpy as np, tensorflow as tf
tf.random.set_seed(0)
layers = tf.keras.layers

class Fault(layers.Layer):
    def call(self, v):
        if self.name == "large":
            return v * 900.0 / tf.sqrt(tf.reduce_mean(tf.square(900.0 * v), -1, keepdims=True))
        return tf.abs(v + 3000.0) - 3000.0 if self.name == "offset" else tf.tanh(v * 1e-8) * 1e4 * 1e4

value = start = tf.keras.Input([8], name="x")
for name in ("large", "plain", "offset", "small"):
    branch = layers.Dense(8, "tanh")(value)
    value = value + 0.2 * layers.Dense(8)(branch if name == "plain" else Fault(name=name)(branch))
model = tf.keras.Model(start, layers.Dense(4, name="head")(value), name="net")
model.save("model")
x = np.random.RandomState(0).normal(size=(32, 8)).astype("float32")
np.save("x.npy", x)
np.save("y.npy", model.predict(x).argmax(1))
"""
# The loop's body has no gradient to go by. Only the fourth row, which is held back, overflows at "late".
GRAPH = """
import numpy as np, tensorflow.compat.v1 as tf
tf.disable_eager_execution()
random = np.random.RandomState(0)
def dense(value, name):
    return tf.matmul(value, random.normal(0, 0.3, (8, 8)).astype("float32"), name=name)
def step(count, value):
    return count + 1, tf.subtract(tf.add(tf.tanh(dense(value, "inner")), 3000.0, name="offset"), 3000.0)
x = tf.placeholder(tf.float32, [None, 8], name="x")
looped = tf.while_loop(lambda count, _: count < 2, step, [0, tf.tanh(x)], name="loop")[1]
late = tf.sqrt(tf.square(dense(x, "wide"), name="late")) / 100
tf.add(tf.tanh(dense(looped, "last"), name="squash"), tf.tanh(late), name="y")
# In float16 the range gets longer, and the matrix is singular.
awkward = tf.reduce_mean(tf.range(0.0, 2051.0)) * tf.reduce_sum(tf.linalg.cholesky([[1, 1], [1, 1.0001]])) / 1e4
tf.add(looped, awkward, name="awkward")
open("graph.pb", "wb").write(tf.get_default_graph().as_graph_def().SerializeToString())
rows = random.normal(size=(16, 8)).astype("float32")
np.save("calm.npy", rows)
np.save("copies.npy", rows[[0] * 8])
rows[3] *= 1000
np.save("rough.npy", rows)
"""
MARKS = """
import json, sys, tensorflow.compat.v1 as tf
graph = tf.GraphDef.FromString(open(sys.argv[1], "rb").read())
nodes = [*graph.node, *(node for function in graph.library.function for node in function.node_def)]
print(json.dumps({node.name: node.attr["_keep_dtype"].i for node in nodes if "_keep_dtype" in node.attr}))
"""
LOOP = ["--model", "graph.pb", "--output", "y"]


class TuneTest(SweepCase):
    def start(self, command, environment, folder, *words):
        host = ["--python", prefix(environment) / "bin/python", "--cann-script", self.folder / "set_env.sh"]
        return json.loads(self.npuwb(command, "--json", "-o", self.folder / folder, *host, *words).stdout)

    def tune(self, environment, *words):
        self.report = self.start("tune", environment, "run", *words)
        self.out = self.run_folder / "tune/out"
        self.text = " ".join(self.npuwb("runs", self.run_folder).stdout.split())
        return self.report["tune"]

    def make(self, environment, code):
        run_python(prefix(environment), ["-c", code], self.folder)

    def marks(self, environment):
        return json.loads(
            run_python(prefix(environment), ["-c", MARKS, self.out / "tuned_model.pb"], self.folder).stdout
        )

    def test_each_planted_fault_is_kept_with_its_reason_and_each_form_passes(self):
        self.make("tf2", KERAS)
        tune = self.tune("tf2", "--model", "model", "--input", "x.npy", "--labels", "y.npy")
        wanted = {"net/large/Square": "overflow", "net/offset/add": "cancellation", "net/small/mul": "underflow"}
        self.assertEqual({kept["name"]: kept["reason"] for kept in tune["kept"]}, wanted)
        facts = [tune[key] for key in ("verdict", "minimal", "share_16_bit", "held_back", "on_device")]
        self.assertEqual(facts, ["pass", True, 1, 8, False])
        self.assertLessEqual(tune["trials"], 20)
        self.assertEqual([one["emulated"] for one in self.report["comparisons"]], [True])
        self.assertIn("has not been checked against a device", self.text)

        self.assertEqual(self.marks("tf2"), {"StatefulPartitionedCall/" + name: 1 for name in wanted})
        self.assertEqual(json.loads((self.out / "npu_keep_dtype.json").read_text()), {"kept": list(wanted)})
        self.assertTrue(tune["mixlist"]["passes"])
        forms = {
            "graph": ["--model", self.out / "tuned_model.pb"],
            "list": ["--model", "model", "--blocklist", self.out / "ops_info.json"],
            "names": ["--model", "model", "--tuned", self.run_folder],
        }
        for name, words in forms.items():
            preview = self.start("preview", "tf2", name, *words, "--input", "x.npy", "--mode", "mixed_float16")
            self.assertEqual(preview["verdict"], "pass", name)

    def test_a_fault_in_a_loop_and_one_that_only_held_back_rows_show(self):
        self.make("tf1", GRAPH)
        tune = self.tune("tf1", *LOOP, "--input", "rough.npy")
        wanted = {"loop/offset": "cancellation", "late": "overflow"}
        self.assertEqual({kept["name"]: kept["reason"] for kept in tune["kept"]}, wanted)
        self.assertEqual((tune["verdict"], tune["held_back"]), ("pass", 2))
        self.assertIn("An earlier result failed that check", self.text)
        self.assertEqual(self.marks("tf1"), dict.fromkeys(wanted, 1))

    def test_awkward_operators_are_no_obstacle_but_copies_of_one_sample_check_nothing(self):
        self.make("tf1", GRAPH)
        tune = self.tune("tf1", "--model", "graph.pb", "--output", "awkward", "--input", "copies.npy")
        self.assertEqual((tune["verdict"], tune["held_back"]), ("suspect", 0))
        self.assertEqual([kept["name"].split("/")[0] for kept in tune["kept"]], ["loop", "Cholesky"])

    def test_it_names_another_mode_if_nothing_short_of_float32_passes(self):
        self.make("tf1", GRAPH)
        tune = self.tune("tf1", *LOOP, "--input", "calm.npy", "--tol", "1e-7")
        self.assertEqual((tune["verdict"], tune["share_16_bit"], tune["best_other_mode"]), ("fail", 0, "allow_fp32"))
        self.assertIn("passes only when it runs in float32", self.text)
        self.assertIn(
            "no settings that pass",
            self.npuwb("port", "-i", HERE / "scripts/graph_session", "--tuned", "run", statuses=[2]).stderr,
        )

    def test_the_search_goes_on_where_the_device_disagrees(self):
        self.make("tf1", GRAPH)
        self.adapter("NPUWB_ADAPTER_LOG=none NPUWB_ADAPTER_FAULTS=squash")
        tune = self.tune("tf1", *LOOP, "--input", "calm.npy", *self.server().flags)
        self.assertEqual([(kept["name"], kept["reason"]) for kept in tune["kept"]], [("squash", "device")])
        self.assertEqual((tune["verdict"], tune["on_device"], tune["minimal"]), ("pass", True, True))
        on_device = [trial["passes"] for trial in tune["history"] if trial["on"] == "device"]
        self.assertFalse(on_device[0])
        self.assertEqual((self.report["emulated"], self.marks("tf1")), (False, {"squash": 1}))

    def test_the_device_confirms_a_result_only_with_proof(self):
        self.make("tf2", KERAS)
        words = ["--model", "model", "--input", "x.npy", "--prefix", "env"]
        for log, verdict in (("none", "pass"), ("MatMul", "suspect")):
            self.adapter(f"NPUWB_ADAPTER_LOG={log} NPUWB_ADAPTER_FAULTS=StatefulPartitionedCall/net/large/Square")
            tune = self.start("tune", "tf2", log, *words)["tune"]
            self.assertEqual((tune["verdict"], tune["on_device"], len(tune["kept"])), (verdict, log == "none", 3))
            self.assertEqual([trial["on"] for trial in tune["history"]].count("device"), 1)

    def test_a_detached_search_goes_on_and_a_cancelled_one_keeps_its_best_result(self):
        self.make("tf1", GRAPH)
        (self.folder / "stuck").mkdir()
        (self.folder / "stuck/npu_bridge.py").write_text("import time\ntime.sleep(600)\n")
        (self.folder / "set_env.sh").write_text(f"export PYTHONPATH={self.folder}/stuck\n")
        run = self.start("tune", "tf1", "run", *LOOP, "--input", "calm.npy", "--prefix", "env", "--detach")["run"]
        log, deadline = self.run_folder / "tune/log", time.monotonic() + 200
        while time.monotonic() < deadline and not (log.exists() and "on the device" in log.read_text()):
            time.sleep(0.1)
        self.npuwb("runs", run["folder"], "--cancel")
        tune = json.loads(self.npuwb("runs", run["folder"], "--json").stdout)["tune"]
        self.assertEqual((tune["verdict"], [kept["name"] for kept in tune["kept"]]), ("suspect", ["loop/offset"]))
        self.assertTrue((self.run_folder / "tune/out/tuned_model.pb").exists())
