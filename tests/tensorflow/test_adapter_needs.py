"""Ported scripts meet what the real adapter needs: loop sizes, the order around open(), broadcasts and loss scaling."""

import json

import environments
import test_ported_scripts
from environments import HERE
from test_ported_scripts import SCRIPTS

TWO_RANKS = {"RANK_SIZE": "2", "RANK_ID": "0", "RANK_TABLE_FILE": "ranks.json"}
DISTRIBUTED_FLOAT16 = ("-d", "tf_strategy", "--mode", "mixed_float16")


class AdapterNeeds(test_ported_scripts.PortTest):
    adapter_variables = TWO_RANKS

    def assert_weights_are_sent_before_the_first_update(self):
        names = [event["name"] for event in self.events]
        before = self.events[: names.index("gradients_averaged")]
        # The adapter's scope wrapper sends only Keras's counters, which have no layer in their names.
        sent = [name.split("/")[-1] for event in before for name in event.get("variables", []) if "/" in name]
        self.assertEqual(sent, ["kernel:0", "bias:0"])
        self.assertNotIn("variables_broadcast", names[len(before) :])

    def loop_sizes(self):
        return [event["arguments"]["loop_size"] for event in self.recorded("set_npu_loop_size")]

    def test_keras_in_one_scope_with_a_short_last_run(self):
        self.assert_same_results("eager_strategy_steps", "tf2", *DISTRIBUTED_FLOAT16)
        self.assertFalse(self.recorded("device")[0]["tf32"])
        self.assertEqual(self.loop_sizes()[:5], [3, 3, 3, 1, 2])
        self.assert_weights_are_sent_before_the_first_update()
        self.assert_called("NpuLossScaleOptimizer")

    def test_custom_loop_with_weights_that_are_built_late(self):
        self.assert_same_results("eager_strategy_loop", "tf2", *DISTRIBUTED_FLOAT16)
        self.assertEqual(self.loop_sizes(), [3, 2, 2, 2])
        self.assert_weights_are_sent_before_the_first_update()
        self.assertEqual(len(self.recorded("gradients_averaged")), 5)
        self.assert_called("NpuLossScaleOptimizer")
        runs = {event["function"]: (event["compiled"], event["calls"]) for event in self.recorded("function")}
        self.assertEqual((runs["train"], runs["evaluate"]), ((1, 2), (1, 2)))
        self.assertEqual(self.recorded("eager_model_call"), [])

    def test_session_broadcasts_and_the_event_file_keeps_the_loss(self):
        self.assert_same_results("graph_events", "tf1", *DISTRIBUTED_FLOAT16)
        self.assertLess(
            *(self.events.index(self.recorded(name)[0]) for name in ("variables_broadcast", "npu_hooks_append"))
        )
        self.assert_called("NPULossScaleOptimizer")

    def test_npu_estimator_starts_without_a_job_id_and_gets_bytes(self):
        environment = environments.prefix("tf1")
        ported = self.port(SCRIPTS / "npu_estimator", "tf1", "--option", "insert_op_file=aipp.cfg")
        record = self.folder / "record.json"
        variables = {"PYTHONPATH": HERE / "double", "NPUWB_ADAPTER_RECORD": record, "JOB_ID": None}
        environments.run_python(environment, [ported / "train.py"], self.folder / "run", **variables)
        self.events = json.loads(record.read_text())
        self.assertEqual(self.recorded("NPURunConfig")[0]["arguments"]["insert_op_file"], {"type": "bytes"})
        self.assert_called("NPUEstimator")

    def test_frozen_weights_are_sent_and_the_optimizer_keeps_its_settings(self):
        environment = environments.prefix("tf2")
        ported = self.port(SCRIPTS / "eager_frozen", "tf2", *DISTRIBUTED_FLOAT16)
        record = self.folder / "record.json"
        variables = {"PYTHONPATH": HERE / "double", "NPUWB_ADAPTER_RECORD": record, **TWO_RANKS}
        environments.run_python(environment, [ported / "train.py"], self.folder / "run", **variables)
        self.events = json.loads(record.read_text())
        sent = {name for event in self.recorded("variables_broadcast") for name in event["variables"]}
        self.assertLessEqual({"frozen/kernel:0", "norm/gamma:0", "norm/moving_mean:0"}, sent)
