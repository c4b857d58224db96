"""The double's own tests. They need TensorFlow, so test_adapter_double.py runs them in each environment."""

import importlib
import os
import unittest
from unittest import mock

import tensorflow
from adapter_double import catalogue, record

tf = tensorflow.compat.v1
IS_TF2 = tensorflow.__version__.startswith("2.")
ROOT = "npu_device.compat.v1" if IS_TF2 else "npu_bridge"
npu_init = importlib.import_module(f"{ROOT}.npu_init")


def config_with(*settings, optimizer="NpuOptimizer"):
    config = tf.ConfigProto()
    entry = config.graph_options.rewrite_options.custom_optimizers.add(name=optimizer)
    for key, field, value in settings:
        setattr(entry.parameter_map[key], field, value)
    return config


class GraphApi(unittest.TestCase):
    def setUp(self):
        record.EVENTS.clear()
        if IS_TF2:
            importlib.import_module("npu_device").compat.enable_v1()

    def test_catalogued_names_import_where_the_catalogue_says(self):
        for api in catalogue.APIS:
            if api["package"] != "npu_bridge" or api["kind"] == "method":
                continue
            with self.subTest(api["name"]):
                statement = f"from {api['module'].replace('npu_bridge', ROOT)} import {api['name']}"
                exists = not IS_TF2 or api.get("compat_v1", True)
                if exists:
                    exec(statement, {})
                else:
                    self.assertRaises(ImportError, exec, statement, {})
                self.assertEqual(hasattr(npu_init, api["name"]), exists and api["star"] == "yes")

    def test_star_import_overwrites_common_names(self):
        names = {"util": "the script's own"}
        exec(f"from {ROOT}.npu_init import *", names)
        self.assertLessEqual(set(catalogue.STAR_IMPORT_BINDS), set(names))
        self.assertTrue(hasattr(names["util"], "set_iteration_per_loop"))

    def test_unknown_names_are_rejected(self):
        self.assertRaises(ImportError, importlib.import_module, f"{ROOT}.npu_config")
        self.assertRaises(ImportError, exec, f"from {ROOT}.npu_init import npu_session", {})
        self.assertFalse(hasattr(npu_init.hccl_ops, "alltoallv"))

    def test_the_other_tensorflow_s_package_is_rejected(self):
        self.assertRaisesRegex(ImportError, "needs", importlib.import_module, "npu_bridge" if IS_TF2 else "npu_device")

    def test_wrong_arguments_are_rejected(self):
        self.assertRaisesRegex(TypeError, "config", npu_init.npu_config_proto, config=tf.ConfigProto())
        self.assertRaisesRegex(TypeError, "rate", npu_init.npu_ops.dropout, 1.0, 0.5, rate=0.5)
        self.assertRaisesRegex(TypeError, "root_rank", npu_init.NPUBroadcastGlobalVariablesCallback)
        self.assertRaisesRegex(TypeError, "device_fn", npu_init.NPURunConfig, device_fn=None)
        self.assertRaisesRegex(TypeError, "ConfigProto", npu_init.npu_config_proto, tf.GraphOptions())

    def test_a_name_without_a_cpu_version_does_not_pretend(self):
        self.assertRaises(NotImplementedError, npu_init.hccl_ops.send, 1.0, 0, 1)

    def test_bad_session_options_are_rejected(self):
        both_modes = config_with(("precision_mode", "s", b"force_fp16"), ("precision_mode_v2", "s", b"fp16"))
        for error, message, config in [
            (ValueError, "not a session option", config_with(("sump_mode", "s", b"all"))),
            (TypeError, r"from \.s", config_with(("jit_compile", "b", True))),
            (ValueError, "not a value", config_with(("precision_mode", "s", b"allow_fp32"))),
            (ValueError, "exclude", both_modes),
            (ValueError, "NPUOptimizer", config_with(optimizer="NPUOptimizer")),
        ]:
            with self.subTest(message):
                self.assertRaisesRegex(error, message, tf.Session, config=config)

    def test_a_session_records_its_options(self):
        tf.Session("", None, config_with(("precision_mode_v2", "s", b"origin"), ("graph_run_mode", "i", 0))).close()
        self.assertEqual(record.EVENTS[-1]["options"], {"precision_mode_v2": "origin", "graph_run_mode": 0})

    def test_run_config_options_are_checked_and_applied(self):
        self.assertRaisesRegex(ValueError, "not a value", npu_init.NPURunConfig, precision_mode="allow_hf32")
        self.assertRaisesRegex(ValueError, "not a value", npu_init.DumpConfig, dump_mode="both")
        config = npu_init.NPURunConfig(model_dir="model", dump_config=npu_init.DumpConfig(dump_mode="all"))
        estimator = npu_init.NPUEstimator(lambda features: None, config=config)
        tf.Session(config=estimator.config.session_config).close()
        self.assertEqual(record.EVENTS[-1]["options"]["dump_mode"], "all")

    def test_npu_estimator_needs_a_job_id_and_bytes(self):
        def make(**options):
            return npu_init.NPUEstimator(lambda features: None, config=npu_init.NPURunConfig(**options))

        self.assertRaises(TypeError, make, insert_op_file="aipp.cfg")
        with mock.patch.dict(os.environ, JOB_ID=""):
            self.assertRaisesRegex(ValueError, "JOB_ID", make)

    def test_distribution_mistakes_are_rejected(self):
        self.assertRaisesRegex(RuntimeError, "init_resource", npu_init.get_npu_rank_size)
        optimizer = npu_init.npu_distributed_optimizer_wrapper(tf.train.AdamOptimizer())
        self.assertRaisesRegex(ValueError, "twice", npu_init.npu_distributed_optimizer_wrapper, optimizer)


class DeviceApi(unittest.TestCase):
    def setUp(self):
        record.EVENTS.clear()
        self.npu = importlib.import_module("npu_device")

    def test_attribute_paths_are_not_import_paths(self):
        self.assertTrue(callable(self.npu.train.optimizer.NpuLossScaleOptimizer))
        exec("from npu_device.train.optimizer.npu_loss_scale_optimizer import NpuLossScaleOptimizer", {})
        self.assertRaises(ImportError, exec, "from npu_device.train.optimizer import NpuLossScaleOptimizer", {})
        self.assertFalse(hasattr(self.npu.distribute, "npu_callbacks_append"))

    def test_bad_global_options_are_rejected(self):
        options = self.npu.global_options()
        self.assertRaisesRegex(ValueError, "not a global option", setattr, options, "auto_tune_mode", "RL")
        self.assertRaisesRegex(ValueError, "not a global option", setattr, options, "enable_dump", True)
        self.assertRaisesRegex(ValueError, "not a value", setattr, options, "precision_mode", "allow_hf32")
        self.assertRaisesRegex(TypeError, "takes str", setattr, options, "jit_compile", True)

    def test_open_reads_the_options_once(self):
        self.npu.global_options().dump_config.enable_dump = True
        self.npu.open()
        self.assertEqual(record.EVENTS[-1]["options"], {"enable_dump": True})
        self.assertRaisesRegex(RuntimeError, "after open", setattr, self.npu.global_options(), "deterministic", 1)

    def test_a_session_needs_enable_v1(self):
        self.assertRaisesRegex(RuntimeError, "enable_v1", tf.Session)


class OpenDevice(unittest.TestCase):
    """It needs a process of its own, since the other suites switch eager execution off."""

    def test_what_open_changes(self):
        npu, config = importlib.import_module("npu_device"), tensorflow.config
        config.threading.set_intra_op_parallelism_threads(3)
        npu.open().as_default()
        self.assertEqual(config.threading.get_intra_op_parallelism_threads(), 0)
        self.assertRaises(RuntimeError, config.threading.set_inter_op_parallelism_threads, 3)

        @tensorflow.function
        def draw(iterator):
            for _ in tensorflow.range(2):
                next(iterator)

        batches = iter(tensorflow.data.Dataset.range(9))
        self.assertRaisesRegex(RuntimeError, "drew 2 batches, but the loop size is 1", draw, batches)
        npu.set_npu_loop_size(2)
        draw(batches)

        symbol = tensorflow.keras.Input((1,))
        model = tensorflow.keras.Model(
            symbol, tensorflow.keras.Sequential([tensorflow.keras.layers.ReLU()])(symbol), name="outer"
        )
        model(tensorflow.ones((1, 1)))
        self.assertEqual(
            [event for event in record.EVENTS if "calls" in event],
            [
                {"name": "function", "function": "draw", "calls": 2, "compiled": 1, "traces": 1},
                {"name": "eager_model_call", "model": "outer", "calls": 1},
            ],
        )


if __name__ == "__main__":
    unittest.main()
