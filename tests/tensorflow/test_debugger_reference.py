"""Gives `$NPUWB dumps` the files of TensorFlow 1's debugger as its reference. The NPU side is synthetic."""

import json
import os
import struct
import tempfile
import unittest
from pathlib import Path

import environments

MODEL = """
import tensorflow as tf
from tensorflow.python import debug as tf_debug

x = tf.placeholder(tf.float32, [2, 2], name="x")
with tf.name_scope("block_v1.5"):
    product = tf.matmul(x, [[1.0, 0.0, -1.0], [0.0, 2.0, 0.0]], name="product")
    relu = tf.nn.relu(product, name="relu_1")
top, bottom = tf.split(relu, 2, name="rows")
fetches = [top, tf.cast(bottom, tf.float16, name="half"), tf.reduce_sum(relu, name="loss")]
fetches += [tf.argmax(relu, 1, name="best"), tf.as_string(x, name="text")]
config = tf.ConfigProto()
config.graph_options.rewrite_options.disable_meta_optimizer = True
config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
session = tf_debug.DumpingDebugWrapperSession(tf.Session(config=config), "reference")
session.run(fetches, {x: [[9, 9], [9, 9]]})
session.run(fetches, {x: [[1, 2], [3, 1]]})
"""

# Each node's outputs in the second run, as shape and values.
OUTPUTS = {
    "block_v1.5/product": [((2, 3), [1, 4, -1, 3, 2, -3])],
    "block_v1.5/relu_1": [((2, 3), [1, 4, 0, 3, 2, 0])],
    "rows": [((1, 3), [1, 4, 0]), ((1, 3), [3, 2, 0])],
    "half": [((1, 3), [3, 2, 0])],
    "loss": [((), [10])],
    "best": [((2,), [1, 0])],
    "text": [((2, 2), [1, 2, 3, 1])],
}


def short_field(number, content):
    return bytes([number << 3 | 2, len(content)]) + content


def dump_bytes(node, outputs):
    """A dump of float32 tensors in the layout ND, all of whose sizes fit in one byte."""
    header, payload = short_field(1, b"2.0") + short_field(6, node.encode()), b""
    for shape, values in outputs:
        dimensions = short_field(3, short_field(1, bytes(shape)))
        header += short_field(3, b"\x08\x01\x10\x02" + dimensions + bytes([6 << 3, 4 * len(values)]))
        payload += struct.pack(f"<{len(values)}f", *values)
    return struct.pack("<Q", len(header)) + header + payload


class DebuggerReference(unittest.TestCase):
    def test_the_latest_run_is_read_exactly_and_strings_are_explained(self):
        environment = environments.prefix("tf1")
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            environments.run_python(environment, ["-c", MODEL], folder)
            (folder / "npu").mkdir()
            for task, (node, outputs) in enumerate(OUTPUTS.items()):
                flat = node.replace("/", "_").replace(".", "_")
                (folder / "npu" / f"Op.{flat}.{task}.2.170000000000000{task}").write_bytes(dump_bytes(node, outputs))
            command = [os.environ["NPUWB"], "dumps", "--json", folder / "reference", folder / "npu"]
            result = json.loads(environments.run(command, accepted_statuses=(1,)).stdout)
        tensors = {operator["name"]: operator["tensors"] for operator in result["operators"]}
        self.assertIn("for example a string", tensors.pop("text")[0]["not_compared"]["message"])
        errors = {node: [tensor["error"] for tensor in outputs] for node, outputs in tensors.items()}
        self.assertEqual(errors, {node: [0] * len(outputs) for node, outputs in OUTPUTS.items() if node != "text"})
