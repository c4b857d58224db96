"""Writes the CPU output of a model's operators, for its first batch, as a folder of NODE.OUTPUT.TIME.npy files.

It writes `reference`, `capture.json` and `model.json` into the folder of --out.
"""

from __future__ import annotations

import argparse
import fnmatch
import os
import shutil
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any, Iterator

import npuwb_model
from npuwb_base import exit_on_mistake, np, tf, write_json
from npuwb_graph import GraphIndex, is_random, node_of, normal_name, untaken_nodes
from npuwb_model import fetch

HEADER_BYTES = 128
LONGEST_FILE_NAME = 255


@dataclass
class Output:
    tensor: Any
    is_constant: bool
    size: int = 0

    @property
    def name(self) -> str:
        return normal_name(self.tensor.op.name)


def matching(index: GraphIndex, patterns: list[str]) -> set[str]:
    """A pattern is tried as a type first.

    Otherwise `Conv2D` would also match the weights `conv/Conv2D/ReadVariableOp`.
    """
    found: set[str] = set()
    for pattern in patterns:
        found.update(index.with_op(pattern) or fnmatch.filter(index.nodes, f"*{pattern}*"))
    return found


def holds_numbers(tensor: Any) -> bool:
    return bool(tensor.dtype.is_floating or tensor.dtype.is_integer or tensor.dtype.is_bool)


def file_name(tensor: Any, stamp: int) -> str:
    return f"{tensor.op.name.replace('/', '_')}.{tensor.value_index}.{stamp}.npy"


def select(
    graph: Any, index: GraphIndex, feed: dict[str, Any], arguments: argparse.Namespace, stamp: int
) -> tuple[list[Output], dict[str, int]]:
    """The tensors to write, and the number of operators left out for each reason."""
    in_loops = index.in_loops()
    untaken = untaken_nodes(index, lambda predicates: fetch(graph, predicates, feed))
    varying = index.after([*map(node_of, feed), *(name for name, node in index.nodes.items() if is_random(node))])
    included = matching(index, arguments.include) if arguments.include else set(index.nodes)
    wanted = included - matching(index, arguments.exclude)
    left_out: Counter[str] = Counter()
    for reason, ops in (("in_loops", ("While", "StatelessWhile")), ("in_functions", None)):
        callers = (node for node in index.nodes.values() if (node.op in ops if ops else "While" not in node.op))
        left_out[reason] = len(index.called_by(callers))
    outputs = []
    files: set[str] = set()
    for name, node in index.nodes.items():
        tensors = [tensor for tensor in graph.get_operation_by_name(name).outputs if holds_numbers(tensor)]
        # The further outputs of batch normalisation are scratch space, unset in inference.
        tensors = tensors[:1] if node.op.startswith("FusedBatchNorm") and "Grad" not in node.op else tensors
        reasons = {
            "in_loops": name in in_loops,
            "branch_not_taken": name in untaken,
            "plumbing": not tensors or node.op == "Switch" or (node.op == "Identity" and name.startswith("Func/")),
            "filtered": name not in wanted,
            "constants": arguments.no_constants and name not in varying,
            "file_name": any(
                file in files or len(file) > LONGEST_FILE_NAME for file in (file_name(each, stamp) for each in tensors)
            ),
        }
        why = next((reason for reason, holds in reasons.items() if holds), None)
        if why:
            left_out[why] += 1
        else:
            files.update(file_name(tensor, stamp) for tensor in tensors)
            outputs += [Output(tensor, name not in varying) for tensor in tensors]
    return outputs, {reason: count for reason, count in left_out.items() if count}


def fix_random_draws(graph: Any, index: GraphIndex, feed: dict[str, Any]) -> dict[str, Any]:
    """Feeds one draw of each random operator back in, so that the files of the model's several runs are consistent."""
    hidden = index.in_loops() | index.in_branches()
    drawn = [name + ":0" for name, node in index.nodes.items() if is_random(node) and name not in hidden]
    return {**feed, **dict(zip(drawn, fetch(graph, drawn, feed)))}


def measure(graph: Any, outputs: list[Output], feed: dict[str, Any]) -> None:
    """Measures the exact size, with one pass that keeps only each tensor's number of elements."""
    with graph.as_default():
        sizes = [tf.raw_ops.Size(input=output.tensor, out_type=tf.int64) for output in outputs]
    for output, count in zip(outputs, fetch(graph, sizes, feed)):
        width = 4 if output.tensor.dtype == tf.bfloat16 else output.tensor.dtype.size
        output.size = int(count) * width + HEADER_BYTES


def groups(outputs: list[Output], most_bytes: int) -> Iterator[list[Output]]:
    group: list[Output] = []
    size = 0
    for output in outputs:
        if group and size + output.size > most_bytes:
            yield group
            group, size = [], 0
        group.append(output)
        size += output.size
    yield group


def write_group(graph: Any, group: list[Output], feed: dict[str, Any], folder: str, stamp: int) -> list[str]:
    """Returns the computed operators whose output has NaN or Inf."""
    not_finite = []
    for output, value in zip(group, fetch(graph, [output.tensor for output in group], feed)):
        array = npuwb_model.storable(value)
        np.save(os.path.join(folder, file_name(output.tensor, stamp)), array, allow_pickle=False)
        if array.dtype.kind == "f" and not output.is_constant and not np.isfinite(array).all():
            not_finite.append(output.name)
    return not_finite


def summary(outputs: list[Output]) -> dict[str, Any]:
    types: dict[str, list[Output]] = {}
    for output in outputs:
        types.setdefault(output.tensor.op.type, []).append(output)
    rows = [(sum(output.size for output in same), op, len(same)) for op, same in types.items()]
    return {
        "operators": len({output.tensor.op.name for output in outputs}),
        "tensors": len(outputs),
        "bytes": sum(output.size for output in outputs),
        "constant_bytes": sum(output.size for output in outputs if output.is_constant),
        "types": [{"type": op, "tensors": count, "bytes": size} for size, op, count in sorted(rows, reverse=True)],
    }


def status_of(result: dict[str, Any], arguments: argparse.Namespace) -> str:
    reasons = {
        "nothing_selected": not result["tensors"],
        "estimated": arguments.estimate,
        "over_limit": result["bytes"] > arguments.limit,
        "no_space": result["bytes"] > result["free_bytes"],
    }
    return next((status for status, holds in reasons.items() if holds), "written")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    npuwb_model.add_arguments(parser)
    parser.add_argument("--out", required=True)
    parser.add_argument("--include", action="append", default=[])
    parser.add_argument("--exclude", action="append", default=[])
    parser.add_argument("--no-constants", action="store_true")
    parser.add_argument("--estimate", action="store_true")
    parser.add_argument("--limit", type=int, required=True, help="bytes of all files")
    parser.add_argument("--pass-bytes", type=int, default=256 << 20, help="bytes of outputs held at a time")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    model = npuwb_model.load(arguments)
    npuwb_model.write_notes(model, arguments.out)
    index = GraphIndex(model.graph_def)
    stamp = int(time.time() * 1e6)
    graph = npuwb_model.import_graph(model.graph_def)
    feed = fix_random_draws(graph, index, model.feeds[0])
    outputs, left_out = select(graph, index, feed, arguments, stamp)
    measure(graph, outputs, feed)
    result: dict[str, Any] = {
        **summary(outputs),
        "left_out": left_out,
        "free_bytes": shutil.disk_usage(arguments.out).free,
    }
    result["unmatched_patterns"] = [
        pattern for pattern in arguments.include + arguments.exclude if not matching(index, [pattern])
    ]
    result["examples"] = [normal_name(name) for name in index.nodes if index.nodes[name].input][-5:]
    result["status"] = status_of(result, arguments)
    result["not_finite"] = []
    print(f"{len(outputs)} tensors, {result['bytes']:,} bytes", flush=True)
    if result["status"] == "written":
        # The folder is renamed when it is complete, so that a cancelled capture is not mistaken for a reference.
        folder = os.path.join(arguments.out, "incomplete")
        os.mkdir(folder)
        done = 0
        for group in groups(outputs, arguments.pass_bytes):
            result["not_finite"] += write_group(graph, group, feed, folder, stamp)
            done += len(group)
            print(f"wrote {done} of {len(outputs)}", flush=True)
        os.rename(folder, os.path.join(arguments.out, "reference"))
    write_json(os.path.join(arguments.out, "capture.json"), result)


if __name__ == "__main__":
    exit_on_mistake(main)
