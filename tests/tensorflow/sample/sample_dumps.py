"""Writes SYNTHETIC operator dumps of the sample's model under force_fp16, with their graph and reference."""

import json
from pathlib import Path

import make_dumps as dumps
import numpy as np
from sample_graph import GRAPH_NAME, read_trace
from synthetic_network import Fault, Network, Operator, Tensor

STEP_FOLDER = Path("20231114221320", "0", GRAPH_NAME, "1", "0")


def network_of(nodes):
    """Adds the casts and changes of layout that a compiler would."""
    net = Network(Fault("none", "", 1))
    tensors = {}
    for node in nodes:
        if node.exact.dtype != np.float32:
            continue  # An axis, which becomes an attribute.
        if node.type == "Data":
            fed = net.source("Data", Tensor(node.name, node.exact, node.exact, "ND", "ND"))
            tensors[node.name] = net.convert(fed, "ND")
            continue
        is_matrix = node.type == "MatMul" or node.name.endswith("/kernel")
        layout = "FRACTAL_NZ" if is_matrix else "ND"
        inputs = [tensors[name] for name in node.inputs if name in tensors]
        inputs = [x if x.layout == layout else net.convert(x, layout) for x in inputs]
        tensors[node.name] = Tensor(node.name, node.exact, node.narrow.astype(np.float16), layout, "ND")
        net.operators.append(Operator(node.type, inputs, tensors[node.name]))
        net.reference[node.name] = node.exact
    return net


def write(work, folder):
    net = network_of(read_trace(work, "prediction"))
    for task, op in enumerate(op for op in net.operators if op.is_dumped):
        micros = dumps.START_MICROS + 1000 * task
        name = f"{op.type}.{dumps.flat_name(op.name)}.{task}.{dumps.STREAM_ID}.{micros}"
        dumps.write_mapped(folder / "npu" / STEP_FOLDER, name, dumps.dump_bytes(op.name, micros, op.inputs, op.output))
    dumps.write_tf_side(net, folder / "tf")
    graph = {"name": GRAPH_NAME, "op": [dumps.op_def(op, number) for number, op in enumerate(net.operators)]}
    (folder / "graph").mkdir()
    (folder / "graph/ge_proto_00001_Build.txt").write_text("".join(dumps.text_lines({"graph": graph})))
    (folder / "truth.json").write_text(json.dumps({"synthetic": True, "mode": "force_fp16"}) + "\n")
