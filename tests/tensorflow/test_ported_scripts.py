"""Ports scripts with $NPUWB, runs each before and after under real TensorFlow, and compares what they compute.

The double computes on the CPU whatever the precision mode, so a run with a mode checks the results and the settings.
"""

import json
import math
import os
import re
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import environments
from environments import HERE

SCRIPTS = HERE / "scripts"
SAMPLE_PROJECT = HERE.parents[1] / "resources/samples/project"


class PortTest(unittest.TestCase):
    adapter_variables = {}

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.events = []

    def port(self, project, target, *flags):
        command = [os.environ["NPUWB"], "port", "-i", project, "-o", self.folder / "out", "-r", self.folder / "reports"]
        result = environments.run([*command, "--target", target, *flags, "--json"], accepted_statuses=(0, 1))
        return Path(json.loads(result.stdout)["output"])

    def run_both(self, project, target, *flags):
        """Returns what train.py prints before and after porting, and keeps the double's record."""
        environment = environments.prefix("tf1" if target == "tf1" else "tf2")
        ported = self.port(project, target, "-m", project / "train.py", *flags)
        record = self.folder / "record.json"

        def run(tree, name, **variables):
            return environments.run_python(environment, [tree / "train.py"], self.folder / name, **variables).stdout

        with ThreadPoolExecutor() as pool:
            before = pool.submit(run, project, "before", PYTHONPATH=HERE / "stand_ins")
            after = pool.submit(
                run, ported, "after", PYTHONPATH=HERE / "double", NPUWB_ADAPTER_RECORD=record, **self.adapter_variables
            )
        outputs = before.result(), after.result()
        self.events = json.loads(record.read_text())
        return outputs

    def assert_same_results(self, script, target, *flags):
        before, after = (json.loads(text.splitlines()[-1]) for text in self.run_both(SCRIPTS / script, target, *flags))
        self.assertTrue(before)
        self.assertEqual(before.keys(), after.keys())
        for name, expected in before.items():
            self.assertEqual(len(expected), len(after[name]), name)
            for left, right in zip(expected, after[name], strict=True):
                self.assertTrue(math.isclose(left, right, rel_tol=1e-5), f"{name}: {expected} became {after[name]}")

    def recorded(self, name):
        return [event for event in self.events if event["name"] == name]

    def assert_called(self, *names):
        self.assertEqual([name for name in names if not self.recorded(name)], [], "never called")

    def assert_once_in_order(self, *names):
        self.assertEqual([event["name"] for event in self.events if event["name"] in names], list(names))

    def assert_every_session_has(self, precision_mode, hf32=None):
        sessions = self.recorded("session")
        self.assertTrue(sessions)
        for session in sessions:
            self.assertEqual((session["options"].get("precision_mode_v2"), session["hf32"]), (precision_mode, hf32))

    def closed_sessions(self):
        return [event["arguments"]["sess"]["session"] for event in self.recorded("close_session")]


class GraphCases:
    """What holds for both tf1 and compat-v1."""

    def test_every_session_gets_the_chosen_options(self):
        folder = self.folder / '转储 "a\\b"'
        options = ["--option", "enable_dump=true", "--option", f"dump_path={folder}"]
        self.assert_same_results("graph_estimator", self.target, "--mode", "mixed_float16", *options)
        self.assert_every_session_has("mixed_float16")
        self.assertEqual({session["options"]["dump_path"] for session in self.recorded("session")}, {str(folder)})
        self.assertTrue(folder.is_dir())

    def test_keras_keeps_its_mode_when_cleared_and_closes_after_sys_exit(self):
        self.assert_same_results("graph_keras", self.target, "--mode", "allow_fp32")
        self.assert_once_in_order("set_keras_session_npu_config", "npu_clear_session")
        self.assertIn(self.recorded("keras_session")[0]["number"], self.closed_sessions())
        self.assertEqual(self.events[-1]["name"], "close_session")
        self.assert_every_session_has("origin", hf32="0")

    def test_estimator_keeps_its_config_and_its_short_evaluation_batch(self):
        self.assert_same_results("graph_estimator", self.target, "--mode", "mixed_float16")
        self.assert_called("npu_run_config_init")
        self.assert_every_session_has("mixed_float16")
        self.assertEqual({session["threads"] for session in self.recorded("session")}, {1})

    def test_horovod_session(self):
        self.assert_same_results("horovod_session", self.target, "-d", "horovod")
        self.assert_once_in_order(
            "init_resource", "npu_distributed_optimizer_wrapper", "variables_broadcast", "collectives_stopped"
        )
        self.assertEqual(self.closed_sessions(), [0])
        self.assert_every_session_has(None)


class Tf1(GraphCases, PortTest):
    target = "tf1"

    def test_session(self):
        self.assert_same_results("graph_session", "tf1")
        self.assert_called("npu_config_proto", "npu_graph_options", "npu_optimizer_options", "gelu")
        self.assertEqual([call["arguments"]["keep_prob"] for call in self.recorded("dropout")], [0.625])
        self.assertEqual([session["threads"] for session in self.recorded("session")], [1, 0])
        self.assert_every_session_has(None)

    def test_loss_scales(self):
        self.assert_same_results("graph_loss_scale", "tf1")
        self.assert_called("FixedLossScaleManager", "ExponentialUpdateLossScaleManager", "NPULossScaleOptimizer")

    def test_horovod_keras_runs_inside_the_collectives(self):
        self.assert_same_results("horovod_keras", "tf1", "-d", "horovod", "--mode", "mixed_float16")
        self.assert_once_in_order("init_resource", "keras_session", "variables_broadcast", "collectives_stopped")
        self.assertEqual(self.closed_sessions(), [1, 0])
        self.assert_every_session_has("mixed_float16")

    def test_strategy_keeps_hooks_given_as_a_tuple(self):
        self.assert_same_results("graph_strategy", "tf1", "-d", "tf_strategy")
        self.assert_once_in_order("NPUStrategy", "npu_distributed_optimizer_wrapper", "variables_broadcast")

    def test_sample_project_reaches_the_same_accuracy(self):
        before, after = (float(re.search(r"accuracy (\S+)", text)[1]) for text in self.run_both(SAMPLE_PROJECT, "tf1"))
        self.assertGreater(before, 0.7)
        # TensorFlow derives unstated seeds from an operator's place in the graph, which porting moves.
        self.assertAlmostEqual(before, after, delta=0.05)
        self.assert_called("npu_config_proto", "dropout", "gelu")


class CompatV1(GraphCases, PortTest):
    target = "compat-v1"

    def test_session(self):
        self.assert_same_results("graph_session", "compat-v1", "--mode", "allow_fp32")
        self.assert_called("enable_v1", "gelu")
        self.assertEqual([session["threads"] for session in self.recorded("session")], [1, 0])
        self.assert_every_session_has("origin", hf32="0")


class Tf2(PortTest):
    def opened_device(self):
        self.assert_once_in_order("device", "as_default")
        return self.recorded("device")[0]

    def test_keras_in_pure_float32(self):
        self.assert_same_results("eager_keras", "tf2", "--mode", "allow_fp32")
        self.assert_called("NpuLossScaleOptimizer")
        self.assertEqual(self.opened_device()["options"], {"precision_mode_v2": "origin"})
        self.assertFalse(self.opened_device()["tf32"])

    def test_custom_loop_in_mixed_precision(self):
        self.assert_same_results("eager_loop", "tf2", "--mode", "mixed_float16")
        self.assert_called("NpuExperimentalLossScaleOptimizer")
        self.assertEqual(self.opened_device()["options"], {"precision_mode_v2": "mixed_float16"})
        self.assertTrue(self.opened_device()["tf32"], "the mode must leave TensorFlow's default alone")

    def test_eager_calls_across_files_become_graphs_that_are_kept(self):
        self.assert_same_results("eager_project", "tf2")
        self.assertEqual(self.recorded("eager_model_call"), [])
        runs = {event["function"]: (event["compiled"], event["calls"]) for event in self.recorded("function")}
        self.assertEqual((runs["step"], runs["saliency"]), ((1, 3), (1, 1)))
        # Of these calls, eight have different lengths and soon share one graph.
        self.assertEqual(runs["model_call"][1], 15)
        self.assertLessEqual(runs["model_call"][0], 8)

    def test_strategy_leaves_the_script_s_callback_list_alone(self):
        self.assert_same_results("eager_strategy", "tf2", "-d", "tf_strategy")
        self.assertEqual(self.opened_device()["options"], {})
        self.assert_once_in_order(
            "npu_broadcast_scope_wrapper", "npu_distributed_keras_optimizer_wrapper", "npu_callbacks_append"
        )


class Cpp(PortTest):
    def test_ported_sources_compile_against_tensorflow_s_headers(self):
        environment = environments.prefix("tf2")
        headers = next(environment.glob("lib/python3.*/site-packages/tensorflow/include"))
        # TensorFlow's generated headers accept only the protobuf release that made them.
        compiler = ["g++", "-std=c++14", "-fsyntax-only", "-isystem", headers, "-isystem", environment / "include"]
        ported = self.port(SCRIPTS / "cpp_session", "compat-v1", "--mode", "mixed_float16")
        sources = [ported / "declared.cpp", ported / "temporary.cpp"]
        for source in sources:
            self.assertEqual(source.read_text().count('"NpuOptimizer"'), 1, source.name)
            self.assertIn('"mixed_float16"', source.read_text())
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda source: environments.run([*compiler, source]), sources))
