"""Sweeps models and scripts with $NPUWB, under real TensorFlow and the adapter double, here and through sshd."""

import time
from concurrent.futures import ThreadPoolExecutor

from environments import HERE, prefix, run_python
from sweep_case import KERAS, SweepCase, contents

OPEN = """
import os
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
import npu_device, tensorflow as tf
npu_device.global_options().precision_mode = "allow_mix_precision"
npu_device.global_options().modify_mixlist = "list.json"
npu_device.global_options().graph_compiler_cache_dir = "."
tf.config.experimental.enable_tensor_float_32_execution(False)
npu_device.open().as_default()
"""
SESSION = """
import os, tensorflow.compat.v1 as tf
tf.disable_eager_execution()
os.environ["ENABLE_HF32_EXECUTION"] = "1"
config = tf.ConfigProto()
if "npu_config_proto" in globals():
    entry = config.graph_options.rewrite_options.custom_optimizers.add(name="NpuOptimizer")
    entry.parameter_map["precision_mode"].s = b"force_fp16"
    entry.parameter_map["graph_compiler_cache_dir"].s = b"."
x = tf.placeholder(tf.float32, [None, 2])
y = tf.tanh(x * tf.Variable([0.5, 2.0]))
with tf.Session(config=config) as session:
    session.run(tf.global_variables_initializer())
    for rows in (3, 2):
        session.run({"y": y}, {x: [[1, 2]] * rows})
"""
ESTIMATOR = """
import tensorflow as tf
def model_fn(features, labels, mode):
    return tf.estimator.EstimatorSpec(mode, predictions={"scores": tf.tanh(features)})
estimator = MAKE
print(list(estimator.predict(lambda: tf.data.Dataset.from_tensor_slices([[1.0, 2.0]] * 5).batch(2))))
"""
FROZEN = """
import numpy as np, tensorflow as tf
np.save("x.npy", np.ones([6, 3], "float32"))
tf.io.write_graph(tf.tanh(tf.placeholder(tf.float32, [None, 3], "x"), "answer").graph, ".", "m.pb", as_text=False)
"""
# Without TensorFlow, which is slow to start. Each step's name says how it behaves.
UNRULY = """
import json, os, pathlib, sys, time
step = os.environ["NPUWB_STEP"].split("/")[-1]
pathlib.Path("seen").open("a").write(step + " ")
if step == "allow_hf32":
    pathlib.Path("scores.json").write_text("[1, 2")
    time.sleep(600)
if step == "mixed_float16":
    raise RuntimeError("the kernel is missing")
if step == "mixed_bfloat16":
    os.kill(os.getpid(), 9)
if step != "origin":
    pathlib.Path("scores.json").write_text("[1, 2" if step == "force_fp16" else "[1.5, 2.5]")
"""


class Sweep(SweepCase):
    def test_each_mode_overrides_the_scripts_own(self):
        save = "import sys\nassert sys.argv[1:] == ['--', '-n', 'a $b']\nnp.save('y.npy', model.predict(x))\n"
        trees = self.trees(KERAS + save, OPEN + KERAS + save)
        before = contents(trees[3]), contents(trees[5])
        sweep = self.sweep("tf2", *trees, "--result", "y.npy", "--", "--", "-n", "a $b")
        self.assert_passes({None: [5, 3]})
        self.assert_received("allow_fp32", "device", {"precision_mode_v2": "origin"}, False)
        self.assert_received("allow_hf32", "device", {"precision_mode_v2": "origin"}, True)
        mixed = {"precision_mode_v2": "mixed_float16", "modify_mixlist": "list.json"}
        self.assert_received("mixed_float16", "device", mixed, False)
        self.assertIn(sweep["recommended"], self.modes)
        self.assertEqual(sweep["check"], {"failure": None, "graph_fallbacks": ["Tanh"], "eager_fallbacks": []})
        self.assertNotIn("Unsupported ops", (self.run_folder / "allow_fp32/log").read_text())
        self.assertEqual((contents(trees[3]), contents(trees[5])), before)

    def test_bridge_sessions(self):
        trees = self.trees(SESSION, "from npu_bridge.npu_init import *" + SESSION)
        sweep = self.sweep("tf1", *trees, "--record", "session", "--mode", "allow_fp32")
        self.assert_passes({"y": [5, 2]})
        self.assert_received("allow_fp32", "session", {"precision_mode_v2": "origin"}, "0")
        # Neither the initialiser's graph nor the second run counts.
        mode = self.modes["allow_fp32"]
        self.assertEqual((mode["compiled_graphs"], mode["partly_compiled_graphs"]), (0, 1))
        self.assertIn("partly: 3 of 4 nodes", self.npuwb("runs", self.run_folder).stdout)
        self.assertEqual(sweep["check"]["graph_fallbacks"], ["Tanh"])
        self.assertNotIn("graph engine", (self.run_folder / "check/log").read_text())

    def test_compat_v1_sessions(self):
        start = "import npu_device\nfrom npu_device.compat.v1.npu_init import *\nnpu_device.compat.enable_v1()"
        trees = self.trees(SESSION, start + SESSION)
        self.sweep("tf2", *trees, "--record", "session", "--mode", "allow_fp32_to_fp16", "--no-check")
        self.assert_passes({"y": [5, 2]})
        self.assert_received("allow_fp32_to_fp16", "session", {"precision_mode": "allow_fp32_to_fp16"}, "1")

    def test_run_config(self):
        ported = 'NPUEstimator(model_fn, config=NPURunConfig(precision_mode="force_fp16"))'
        trees = self.trees(
            ESTIMATOR.replace("MAKE", "tf.estimator.Estimator(model_fn)"),
            "from npu_bridge.npu_init import *" + ESTIMATOR.replace("MAKE", ported),
        )
        self.sweep("tf1", *trees, "--record", "estimator", "--mode", "allow_hf32", "--no-check")
        self.assert_passes({"scores": [5, 2]})
        self.assert_received("allow_hf32", "session", {"precision_mode_v2": "origin"}, "1")

    def test_a_call_inside_a_function_is_recorded(self):
        trees = self.trees(KERAS + "model(x)", OPEN + KERAS + "tf.function(lambda x: model(x))(x)")
        self.sweep("tf2", *trees, "--record", "call", "--mode", "allow_hf32", "--no-check")
        self.assert_passes({"output": [5, 3]})

    def test_opening_the_device_is_no_proof(self):
        script = KERAS + "model.run_eagerly = True\nmodel.predict(x)\nmodel.predict(x[:2])"
        trees = self.trees(script, OPEN + "tf.function(lambda: tf.ones(1))()" + script)
        sweep = self.sweep("tf2", *trees, "--record", "predict", "--mode", "allow_hf32", "--no-check")
        self.assertEqual((self.report["verdict"], sweep["recommended"]), ("suspect", None))
        self.assertEqual([entry["shape"] for entry in self.report["comparisons"]], [[7, 3]])
        self.assertIn("no graph was compiled", self.npuwb("runs", self.run_folder).stdout)

    def test_a_model_through_ssh_outlasts_a_dropped_connection(self):
        run_python(prefix("tf2"), [HERE / "make_models.py", ".", "dense.h5"], self.folder / "models")
        server = self.server()
        model = ["--model", "models/dense.h5", "--input", "models/dense_x.npy", "--batch", "4"]
        with ThreadPoolExecutor() as pool:
            sweep = pool.submit(self.sweep, "tf2", *model, *server.flags, "--mode", "allow_fp32", "--no-check")
            while not sweep.done() and not (self.run_folder / "cpu/log").exists():
                time.sleep(0.05)
            logins = server.logins()
            server.drop_connections()
            sweep.result()
        self.assertGreater(server.logins(), logins)
        self.assert_passes({"scores": [6, 4]})
        self.assert_received("allow_fp32", "device", {"precision_mode_v2": "origin"}, False)

    def test_a_model_through_the_bridge(self):
        run_python(prefix("tf1"), ["-c", FROZEN], self.folder / "models")
        model = ["--model", "models/m.pb", "--input", "models/x.npy", "--output", "answer"]
        self.adapter("NPUWB_ADAPTER_LOG=none")
        self.sweep("tf1", *model, "--mode", "fp16")
        self.assertEqual(self.modes["force_fp16"]["offload"], {"npu_nodes": 1, "nodes": 1})
        self.assertIn('"graph_run_mode": 0', (self.run_folder / "force_fp16/out/adapter.json").read_text())
        self.assert_passes({"answer": [6, 3]})
        self.assert_received("force_fp16", "session", {"precision_mode_v2": "fp16"}, None)

    def sweep_unruly(self, tree, *host):
        reasons = {
            "allow_hf32": "time limit",
            "mixed_float16": "the kernel is missing",
            "mixed_bfloat16": "signal 9",
            "origin": "did not write scores.json",
            "force_fp16": "cannot be compared",
        }
        flags = ["--result", "scores.json", "--time-limit", "3", "--mode", ",".join([*reasons, "allow_fp32"])]
        self.sweep("tf2", "--script", f"{tree}/main.py", *flags, "--no-check", *host)
        for mode, reason in reasons.items():
            self.assertEqual(self.modes[mode]["verdict"], "fail")
            self.assertIn(reason, self.modes[mode]["failure"])
        self.assertEqual((self.report["verdict"], self.modes["allow_fp32"]["verdict"]), ("fail", "suspect"))

    def test_failing_modes_stop_no_other(self):
        tree = self.tree("project", UNRULY + "assert pathlib.Path('seen').read_text() == step + ' '")
        (tree / "scores.json").write_text("[1.5, 2.5]")
        before = contents(tree)
        self.sweep_unruly(tree)
        self.assertEqual(contents(tree), before)

    def test_an_earlier_result_on_the_host_is_neither_used_nor_changed(self):
        server = self.server()
        tree = self.tree("server/project", UNRULY)
        (tree / "scores.json").write_text("[1.5,  2.5]")
        before = contents(tree)
        self.sweep_unruly("host:project", *server.flags)
        (tree / "seen").unlink()
        self.assertEqual(contents(tree), before)

    def test_what_tensorflow_and_h5py_overwrite_in_a_result_folder_is_put_back(self):
        writes = """
import pathlib
model.save_weights("out/weights.h5")
np.save(tf.io.gfile.GFile("out/y.npy", "wb"), x)
np.save("a.npy", x), pathlib.Path("a.npy").replace("out/a.npy")
np.save("b.npy", x), tf.io.gfile.rename("b.npy", "out/b.npy", overwrite=True)
"""
        tree = self.tree("project", KERAS + writes)
        (tree / "out").mkdir()
        for name in ("weights.h5", "y.npy", "a.npy", "b.npy"):
            (tree / "out" / name).write_text("earlier")
        before = contents(tree)
        for environment in ("tf1", "tf2"):
            self.run_folder = self.folder / environment
            self.sweep(
                environment, "--script", f"host:{tree}/main.py", "--result", "out", "--mode", "origin", "--no-check"
            )
            self.assertTrue((self.run_folder / "cpu/out/cpu/y.npy").exists())
            self.assertEqual(contents(tree), before)

    def test_the_reference_cannot_import_an_adapter(self):
        tree = self.tree("project", "import npu_device")
        sweep = self.sweep("tf2", "--script", tree / "main.py", "--record", "predict")
        self.assertIn("--original", sweep["reference"]["failure"])
        self.assertEqual([step["outcome"] for step in self.report["run"]["steps"]], ["failed"] + ["skipped"] * 4)

    def test_a_second_reference_exposes_randomness(self):
        tree = self.tree("project", "import random\nprint([random.random(), 1.0], file=open('y.json', 'w'))")
        sweep = self.sweep("tf2", "--script", tree / "main.py", "--result", "y.json", "--twice", "--no-check")
        self.assertFalse(sweep["repeat"]["identical"])
        self.assertGreater(sweep["repeat"]["worst_error"], 0)

    def test_incomplete_requests_start_nothing(self):
        script = ["--script", self.tree("project", "") / "main.py"]
        for words, remedy in [
            ([], "either a model"),
            (script, "either --result"),
            ([*script, "--record", "fit"], "predict, call"),
            ([*script, "--result", "."], "separate file or folder"),
            ([*script, "--result", "y", "--mode", "fp8"], "allow_hf32"),
            (["--script", "other.py", "--original", "project", "--result", "y"], "no such script"),
            (["--model", "m.h5", "--record", "call"], "not a model"),
        ]:
            self.assertIn(remedy, self.npuwb("sweep", "-o", self.run_folder, *words, statuses=[2]).stderr)
        self.assertFalse(self.run_folder.exists())
