"""Loads each form of model with real TensorFlow, and checks what is captured against NumPy and TensorFlow's own run."""

import json
import os
import shlex
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from environments import HERE, prefix, run, run_python
from ssh_server import SshServer

sys.path.insert(0, str(HERE.parent / "dumps"))
from make_dumps import dump_bytes
from synthetic_network import Tensor

BUILDERS = shlex.quote(str(HERE / "make_models.py"))
DENSE = "--model dense.h5 --input dense_x.npy"
PAIR = """
import tensorflow as tf
from .factor import FACTOR

class Difference(tf.keras.Model):
    def call(self, inputs):
        return {"scaled/difference": FACTOR * (inputs[0] - inputs[1])}

def subclassed():
    return Difference()

def pair():
    a, b = tf.keras.Input([2], name="a"), tf.keras.Input([2], name="b")
    return tf.keras.Model([a, b], tf.keras.layers.Subtract(name="difference")([a, b]))
"""


class Captures(unittest.TestCase):
    """Makes the models, and captures each of `cases` into a folder under `out`."""

    @classmethod
    def prepare(cls, environment, models, cases):
        cls.environment = prefix(environment)
        cls.folder = Path(tempfile.mkdtemp(prefix="it's a capture "))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        run_python(cls.environment, [HERE / "make_models.py", ".", *models], cls.folder)
        package = cls.folder / "project/nets"
        package.mkdir(parents=True)
        for name, text in {"__init__": "", "factor": "FACTOR = 3", "pair": PAIR}.items():
            (package / f"{name}.py").write_text(text)
        np.savez(cls.folder / "pair.npz", b=[[1.0, 2.0]], a=[[10.0, 20.0]])
        np.save(cls.folder / "pickled.npy", np.array([{}]))
        flags = {"out/" + name: shlex.split(line) for name, line in cases.items()}
        run_python(cls.environment, [HERE / "capture_cases.py", json.dumps(flags)], cls.folder)

    def read(self, case, name="capture"):
        return json.loads((self.folder / "out" / case / f"{name}.json").read_text())

    def outputs(self, case):
        with np.load(self.folder / "out" / case / "outputs.npz") as archive:
            return dict(archive)

    def tensor(self, case, ending):
        (file,) = (self.folder / "out" / case / "reference").glob(f"*{ending}.0.*.npy")
        return np.load(file)

    def mistake(self, case):
        mistake = self.read(case, "mistake")
        return mistake["sentence"].format(*mistake["values"])

    def assert_reproduces(self, case, model):
        (output,) = self.outputs(case).values()
        np.testing.assert_allclose(output, np.load(self.folder / f"{model}_y.npy"), atol=1e-6, err_msg=case)

    def npuwb(self, line, status=0):
        command = [os.environ["NPUWB"], *shlex.split(line)]
        if line.startswith("capture"):
            command += ["--python", self.environment / "bin/python", "--cann-script", "none"]
        variables = {**os.environ, "HOME": str(self.folder), "LC_ALL": "C.UTF-8"}
        return run(command, accepted_statuses=(status,), cwd=self.folder, env=variables)


class TensorFlow2(Captures):
    @classmethod
    def setUpClass(cls):
        cases = {
            "h5": DENSE,
            "saved": "--model dense --input x=dense_x.npy",
            "frozen": "--model dense.pb --input dense_x.npy --batch 4",
            "builder": f"--builder {BUILDERS}:dense {DENSE}",
            "conv": "--model conv.h5 --input conv_x.npy",
            "lstm": "--model lstm.h5 --input lstm_x.npy",
            "detector": "--model detector.h5 --input detector_x.npy",
            "noisy": "--model noisy.h5 --input noisy_x.npy --pass-bytes 1",
            "inner": "--model dense.pb --input dense_x.npy --output model/hidden/Relu",
            "filter": f"{DENSE} --include MatMul --include Rleu --exclude scores/",
            "computed": f"{DENSE} --no-constants",
            "estimate": f"{DENSE} --estimate",
            "by_name": "--builder project/nets/pair.py:pair --input pair.npz",
            "subclassed": "--builder project/nets/pair.py:subclassed --input pair.npz",
            "no_input": "--model dense.pb --input image=dense_x.npy",
            "no_output": "--model dense.pb --input dense_x.npy --output Relu",
            "no_signature": "--model dense --signature predict",
            "no_model": "--model dense_x.npy",
            "shape": "--model dense.pb --input conv_x.npy",
            "pickled": "--model dense.pb --input pickled.npy",
            "other_weights": f"--builder {BUILDERS}:dense(units=3) {DENSE}",
        }
        cls.prepare("tf2", ["dense", "conv.h5", "lstm.h5", "detector.h5", "noisy.h5"], cases)

    def hidden_layer(self):
        with np.load(self.folder / "dense_weights.npz") as weights:
            product = np.load(self.folder / "dense_x.npy") @ weights["arr_0"]
            return {
                "MatMul": product,
                "BiasAdd": product + weights["arr_1"],
                "Relu": (product + weights["arr_1"]).clip(0),
            }

    def test_each_form_gives_the_models_own_output(self):
        for case in ("h5", "saved", "frozen", "builder"):
            self.assert_reproduces(case, "dense")
        self.assert_reproduces("conv", "conv")
        self.assert_reproduces("lstm", "lstm")

    def test_dense_operators_equal_numpy(self):
        for operator, expected in self.hidden_layer().items():
            for case, rows in (("h5", 6), ("saved", 6), ("frozen", 4)):
                np.testing.assert_allclose(self.tensor(case, "hidden_" + operator), expected[:rows], atol=1e-6)
        np.testing.assert_allclose(self.outputs("inner")["model_hidden_Relu"], self.hidden_layer()["Relu"], atol=1e-6)

    def test_a_convolution_equals_numpy(self):
        windows = np.lib.stride_tricks.sliding_window_view(np.load(self.folder / "conv_x.npy"), (3, 3), (1, 2))
        expected = np.einsum("nhwcij,ijco->nhwo", windows, self.tensor("conv", "conv_Conv2D_ReadVariableOp"))
        np.testing.assert_allclose(self.tensor("conv", "conv_Conv2D"), expected, atol=1e-5)

    def test_a_loops_operators_are_counted_and_those_after_it_written(self):
        self.assertGreater(self.read("lstm")["left_out"]["in_loops"], 20)
        np.testing.assert_allclose(
            self.tensor("lstm", "scores_BiasAdd"), np.load(self.folder / "lstm_y.npy"), atol=1e-6
        )

    def test_the_estimate_is_exact_and_writes_nothing(self):
        files = list((self.folder / "out/h5/reference").iterdir())
        estimate = self.read("estimate")
        self.assertEqual((estimate["tensors"], estimate["bytes"]), (len(files), sum(f.stat().st_size for f in files)))
        self.assertFalse((self.folder / "out/estimate/reference").exists())
        self.assertEqual(self.read("computed")["bytes"], estimate["bytes"] - estimate["constant_bytes"])

    def test_filters(self):
        (file,) = (self.folder / "out/filter/reference").iterdir()
        self.assertRegex(file.name, r"^model_hidden_MatMul\.0\.\d{16}\.npy$")
        self.assertEqual(self.read("filter")["unmatched_patterns"], ["Rleu"])

    def test_what_argmax_reads_is_an_output_too(self):
        outputs = self.outputs("detector")
        np.testing.assert_array_equal(outputs["ArgMax_input"].argmax(1), outputs["best"])
        self.assertEqual(self.read("detector", "model")["notes"]["after_selection"], ["best"])

    def test_random_operators_are_named_and_all_passes_share_one_draw(self):
        self.assertRegex(self.read("noisy", "model")["notes"]["random"][0], "noise/.*RandomUniform")
        self.assertNotIn("random", self.read("h5", "model")["notes"])
        kept = self.tensor("noisy", "RandomUniform") >= 0.5
        np.testing.assert_array_equal(
            self.tensor("noisy", "dropout_Mul_1"), 2 * kept * np.load(self.folder / "noisy_x.npy")
        )

    def test_inputs_go_by_name_or_else_by_order(self):
        self.assertEqual(self.outputs("by_name")["difference"].tolist(), [[9, 18]])
        self.assertEqual(self.outputs("subclassed")["scaled_difference"].tolist(), [[-27, -54]])

    def test_mistakes_say_what_the_model_has(self):
        for case, words in {
            "no_input": "no input image. Its inputs are: x (float32 [?, 8])",
            "no_output": "model/hidden/Relu",
            "no_signature": "--signature from: serving_default",
            "no_model": "dense_x.npy is not a complete SavedModel",
            "shape": "[6, 12, 12, 3], which does not fit the input x",
            "pickled": "Pickled objects are never loaded",
            "other_weights": "cannot load dense.h5",
        }.items():
            self.assertIn(words, self.mistake(case))

    def test_dumps_finds_a_planted_fault_against_a_capture(self):
        result = json.loads(self.npuwb("capture --model dense --input dense_x.npy -o whole --json").stdout)
        self.assertIn("dump_config.enable_dump = True", result["npu_settings"]["code"])
        step = self.folder / "npu/20260105101500/0/graph/1/0"
        step.mkdir(parents=True)
        inputs = []
        for task, (operator, cpu) in enumerate(self.hidden_layer().items()):
            name = "model/hidden/" + operator
            output = Tensor(name, cpu, cpu[::-1].copy() if operator == "Relu" else cpu, "ND", "ND", name)
            micros = 1767608100000000 + task
            (step / f"{operator}.model_hidden_{operator}.{task}.1.{micros}").write_bytes(
                dump_bytes(name, micros, inputs, output)
            )
            inputs = [output]
        found = json.loads(self.npuwb(f"dumps {shlex.quote(result['reference_folder'])} npu --json", 1).stdout)
        self.assertEqual(found["cause"]["operator"], "model/hidden/Relu")

    def test_a_capture_through_ssh_comes_back_whole(self):
        server = SshServer(self.folder / "server")
        self.addCleanup(server.stop)
        line = f"capture --model dense --input dense_x.npy -o remote --json {shlex.join(map(str, server.flags))}"
        reference = Path(json.loads(self.npuwb(line).stdout)["reference_folder"])
        self.assertTrue(reference.is_relative_to(self.folder / "remote"), reference)
        self.assertEqual(len(list(reference.iterdir())), len(list((self.folder / "out/saved/reference").iterdir())))
        for operator, expected in self.hidden_layer().items():
            (file,) = reference.glob(f"*hidden_{operator}.0.*.npy")
            np.testing.assert_allclose(np.load(file), expected, atol=1e-6)

    def test_a_capture_over_the_limit_is_refused_with_the_filter_that_helps(self):
        line = "capture --builder project/nets/pair.py:subclassed --input pair.npz --size-limit 0.2K -o large"
        shown = " ".join(self.npuwb(line, 1).stdout.split())
        self.assertIn("Nothing was written", shown)
        self.assertIn("--no-constants", shown)
        self.assertEqual(list((self.folder / "large/capture/out").rglob("*.npy")), [])

    def test_a_mistake_is_shown_without_a_traceback(self):
        done = self.npuwb("capture --model dense.pb --input pickled.npy -o mistaken", 1)
        self.assertIn("pickled.npy is not a complete", done.stdout)
        self.assertNotIn("Traceback", done.stdout + done.stderr)


class TensorFlow1(Captures):
    @classmethod
    def setUpClass(cls):
        cases = {
            "checkpoint": "--model v1 --input v1_x.npy --feed doubled=true",
            "other_branch": "--model v1/model.ckpt-7.meta --input v1_x.npy --feed doubled=False",
            "saved": "--model v1_saved --input image=v1_x.npy --feed flag=1 --batch 4",
            "builder": f"--builder {BUILDERS}:v1_graph --model v1 --input v1_x.npy --feed doubled=true",
            "h5": "--model v1_lstm.h5 --input v1_lstm_x.npy",
            "unfed": "--model v1 --input v1_x.npy",
        }
        cls.prepare("tf1", [], cases)

    def test_each_form_gives_the_models_own_output(self):
        for case in ("checkpoint", "saved", "builder"):
            self.assert_reproduces(case, "v1")
        self.assert_reproduces("h5", "v1_lstm")

    def test_only_the_branch_taken_is_written(self):
        for case, operator, factor in (("checkpoint", "cond_twice", 2), ("other_branch", "cond_minus", -1)):
            state = factor * self.tensor(case, "Conv2D").mean((1, 2))
            np.testing.assert_allclose(self.tensor(case, operator), state, atol=1e-6)
            for _ in range(3):
                state = np.tanh(state @ self.tensor(case, "step"))
            np.testing.assert_allclose(self.tensor(case, "logits"), state @ self.tensor(case, "weights"), atol=1e-6)
            self.assertGreater(self.read(case)["left_out"]["branch_not_taken"], 0)
            self.assertGreater(self.read(case)["left_out"]["in_loops"], 10)

    def test_a_random_operator_counts_only_in_the_branch_taken(self):
        self.assertIn("random", self.read("other_branch", "model")["notes"])
        self.assertNotIn("random", self.read("checkpoint", "model")["notes"])

    def test_a_placeholder_without_a_value_is_named(self):
        self.assertIn("doubled (bool [])", self.mistake("unfed"))

    def test_a_checkpoint_is_given_by_its_prefix(self):
        line = "capture --model v1/model.ckpt-7 --input v1_x.npy --feed doubled=true --include logits -o run --json"
        result = json.loads(self.npuwb(line).stdout)
        (file,) = Path(result["reference_folder"]).iterdir()
        np.testing.assert_allclose(np.load(file), np.load(self.folder / "v1_y.npy"), atol=1e-6)
        self.assertIn('["enable_dump"].b = True', result["npu_settings"]["code"])
