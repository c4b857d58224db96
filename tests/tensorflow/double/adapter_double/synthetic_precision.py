"""Makes an imported graph less exact, if NPUWB_ADAPTER_FAULTS is set. No device is known to compute like this.

The variable lists the nodes whose result the pretended device gets wrong by a tenth, or is "none". Every MatMul is
rounded to float16. As in the graph engine, only the integer 1 in `_keep_dtype` spares a node.
"""

import os

import tensorflow as tf

_SETTING = os.environ.get("NPUWB_ADAPTER_FAULTS", "")
_FLOAT, _HALF = tf.float32.as_datatype_enum, tf.float16.as_datatype_enum


def _add(graph_def, name, op, inputs, **types):
    node = graph_def.node.add(name=name, op=op, input=inputs)
    for key, dtype in types.items():
        node.attr[key].type = dtype
    return node


def _changed(original):
    graph_def = type(original)()
    graph_def.CopyFrom(original)
    for node in list(graph_def.node):
        name = node.name
        is_faulty = name in _SETTING.split(",")
        if ("_keep_dtype" in node.attr and node.attr["_keep_dtype"].i == 1) or not (is_faulty or node.op == "MatMul"):
            continue
        node.name += "/exact"
        if is_faulty:
            factor = _add(graph_def, name + "/factor", "Const", [], dtype=_FLOAT)
            factor.attr["value"].tensor.CopyFrom(tf.compat.v1.make_tensor_proto(1.1))
            _add(graph_def, name, "Mul", [node.name, factor.name], T=_FLOAT)
        else:
            _add(graph_def, name + "/half", "Cast", [node.name], SrcT=_FLOAT, DstT=_HALF)
            _add(graph_def, name, "Cast", [name + "/half"], SrcT=_HALF, DstT=_FLOAT)
    return graph_def


def watch_imports():
    if _SETTING:
        stock = tf.import_graph_def
        tf.import_graph_def = lambda graph_def, *args, **kwargs: stock(_changed(graph_def), *args, **kwargs)
