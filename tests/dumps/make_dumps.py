#!/usr/bin/env python3
"""Write a SYNTHETIC operator dump set, laid out as a device would.

A small convolutional network is evaluated twice with numpy: in float32 for the
TensorFlow side, and with every result rounded to float16 for the NPU side.
No value comes from a device or from TensorFlow. Needs Python 3.10 and numpy 1.21.

    make_dumps.py OUT --fault scale --fault-op block2/Conv2D
    make_dumps.py OUT --scale 32          # about 200 operators and 200 MB

OUT/tf          reference tensors (.npy)
OUT/npu         dump tree
OUT/graph       GE build graph, as protobuf text and as JSON
OUT/overflow    overflow-detection tree (--fault overflow or saturate)
OUT/stats       statistics tree (--stats)
OUT/layouts     one-tensor dumps with the array each must decode to (--layouts)
OUT/truth.json  what was planted, and where
"""

from __future__ import annotations

import argparse
import hashlib
import json
import math
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from synthetic_network import (
    FUSED_SCOPE,
    Array,
    Fault,
    Network,
    Operator,
    Tensor,
    build_network,
)

NAME_MAX = 255
START_MICROS = 1_700_000_000_000_000
GRAPH_NAME = "ge_default_20231114221320_1"
STEP_FOLDER = Path("20231114221320", "0", GRAPH_NAME, "1", "0")
STREAM_ID = 2
FORMATS = {
    "NCHW": 0, "NHWC": 1, "ND": 2, "NC1HWC0": 3, "FRACTAL_Z": 4,
    "HWCN": 16, "NDHWC": 27, "FRACTAL_NZ": 29, "NDC1HWC0": 32,
}  # fmt: skip
DTYPES = {
    "float32": ("DT_FLOAT", 1),
    "float16": ("DT_FLOAT16", 2),
    "uint8": ("DT_UINT8", 4),
}


# Protobuf wire format


def varint(value: int) -> bytes:
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def int_field(number: int, value: int) -> bytes:
    """Encode a varint field; proto3 leaves zero out."""
    return varint(number << 3) + varint(value) if value else b""


def bytes_field(number: int, payload: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(payload)) + payload


def shape_field(number: int, dims: Sequence[int]) -> bytes:
    packed = b"".join(map(varint, dims))
    return bytes_field(number, bytes_field(1, packed) if packed else b"")


# Dump files


def flat_name(name: str) -> str:
    return name.translate(str.maketrans("./\\ ", "____"))


def tensor_record(tensor: Tensor, stored: Array, is_output: bool) -> bytes:
    """Encode an OpOutput, or an OpInput, whose fields from size on are one lower."""
    size_number = 6 if is_output else 5
    origin = b""
    if is_output and tensor.origin_name:
        origin = bytes_field(
            4,
            bytes_field(1, tensor.origin_name.encode()) + int_field(4, FORMATS[tensor.origin_layout]),
        )
    return (
        int_field(1, DTYPES[stored.dtype.name][1])
        + int_field(2, FORMATS[tensor.layout])
        + shape_field(3, stored.shape)
        + origin
        + int_field(size_number, stored.nbytes)
        + shape_field(size_number + 1, tensor.cpu.shape)
        + int_field(size_number + 2, tensor.groups if tensor.groups > 1 else 0)
    )


def dump_bytes(name: str, micros: int, inputs: Sequence[Tensor], output: Tensor) -> bytes:
    stored_inputs = [tensor.stored() for tensor in inputs]
    stored_output = output.stored()
    header = bytes_field(1, b"2.0") + int_field(2, micros)
    header += bytes_field(3, tensor_record(output, stored_output, is_output=True))
    for tensor, stored in zip(inputs, stored_inputs, strict=True):
        header += bytes_field(4, tensor_record(tensor, stored, is_output=False))
    header += bytes_field(6, name.encode())
    payloads = (array.astype(array.dtype.newbyteorder("<")).tobytes() for array in (*stored_inputs, stored_output))
    return struct.pack("<Q", len(header)) + header + b"".join(payloads)


def write_mapped(folder: Path, name: str, content: bytes) -> None:
    """Write a file; an over-long name becomes digits and a row of mapping.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    if len(name.encode()) > NAME_MAX:
        digits = str(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "little"))
        with (folder / "mapping.csv").open("a", newline="") as mapping:
            mapping.write(f"{digits},{name}\n")
        name = digits
    (folder / name).write_bytes(content)


def stats_csv(inputs: Sequence[Tensor], output: Tensor) -> bytes:
    lines = [
        (
            "Input/Output,Index,Data Size,Data Type,Format,Shape,Max Value,Min Value,"
            "Avg Value,Count,Nan Count,Negative Inf Count,Positive Inf Count"
        )
    ]
    for side, tensors in (("Input", inputs), ("Output", [output])):
        for index, tensor in enumerate(tensors):
            stored = tensor.stored()
            values = stored.astype(np.float64)
            shape = "x".join(map(str, stored.shape))
            cells = [side, index, stored.nbytes, DTYPES[stored.dtype.name][0], tensor.layout, shape]
            extremes = np.fmax.reduce(values, None), np.fmin.reduce(values, None)
            cells += [f"{value:g}" for value in (*extremes, values.mean())]
            cells += [values.size, np.isnan(values).sum()]
            cells += [np.isneginf(values).sum(), np.isposinf(values).sum()]
            lines.append(",".join(map(str, cells)))
    return "".join(f"{line}\n" for line in lines).encode()


def overflow_record(task_id: int, tagged: bool) -> Tensor:
    """Build the Opdebug payload for a floating-point overflow on an AI Core."""
    record = bytearray(2048)
    model_id, status = 1, 0x20
    if tagged:
        struct.pack_into("<6I", record, 0, 0x5A5A5A5A, 0, 1, 0, 0, 88)
        struct.pack_into("<6Q", record, 24, model_id, STREAM_ID, task_id, 0, 0xFFFF, 0xFFFF)
        struct.pack_into("<Q", record, 104, status)
    else:
        struct.pack_into("<3Q", record, 256, model_id, STREAM_ID, task_id)
        struct.pack_into("<Q", record, 1040, status)
    values = np.frombuffer(record, np.uint8)
    return Tensor("Node_OpDebug", values, values, "ND", "ND")


def write_npu_side(net: Network, out: Path, with_inputs: bool, with_stats: bool) -> None:
    for task_id, op in enumerate(op for op in net.operators if op.is_dumped):
        micros = START_MICROS + 1000 * task_id
        name = f"{op.type}.{flat_name(op.name)}.{task_id}.{STREAM_ID}.{micros}"
        inputs = op.inputs if with_inputs else []
        write_mapped(out / "npu" / STEP_FOLDER, name, dump_bytes(op.name, micros, inputs, op.output))
        if with_stats:
            write_mapped(out / "stats" / STEP_FOLDER, f"{name}.csv", stats_csv(inputs, op.output))
        if op.name == net.fault.operator and net.fault.kind in ("overflow", "saturate"):
            folder = out / "overflow" / STEP_FOLDER
            write_mapped(folder, name, dump_bytes(op.name, micros, op.inputs, op.output))
            record = overflow_record(task_id, tagged=net.fault.kind == "overflow")
            debug_name = f"Opdebug.Node_OpDebug.0.{STREAM_ID}.{micros + 1}"
            write_mapped(folder, debug_name, dump_bytes(record.producer, micros + 1, [], record))


def write_tf_side(net: Network, folder: Path) -> None:
    folder.mkdir(parents=True)
    for index, (name, values) in enumerate(net.reference.items()):
        np.save(folder / f"{flat_name(name)}.0.{START_MICROS + index}.npy", values)


def write_layout_samples(folder: Path) -> None:
    """Write tensors that count 1, 2, 3, ... so that any misplaced element shows."""
    samples = [
        ("nc1hwc0", "NC1HWC0", "NHWC", (2, 3, 5, 19), 1),
        ("ndc1hwc0", "NDC1HWC0", "NDHWC", (2, 3, 2, 4, 19), 1),
        ("nz", "FRACTAL_NZ", "ND", (19, 35), 1),
        ("nz_batched", "FRACTAL_NZ", "ND", (2, 17, 35), 1),
        ("fz", "FRACTAL_Z", "HWCN", (2, 3, 17, 19), 1),
        ("fz_groups4", "FRACTAL_Z", "HWCN", (2, 3, 8, 32), 4),
        ("fz_groups20_depthwise", "FRACTAL_Z", "HWCN", (3, 3, 1, 20), 20),
    ]
    for task_id, (name, layout, origin_layout, shape, groups) in enumerate(samples):
        values = np.arange(1, math.prod(shape) + 1).reshape(shape).astype(np.float16)
        tensor = Tensor(name, values, values, layout, origin_layout, groups=groups)
        file_name = f"TransData.{name}.{task_id}.{STREAM_ID}.{START_MICROS}"
        write_mapped(folder, file_name, dump_bytes(name, START_MICROS, [], tensor))
        np.save(folder / f"{name}.expected.npy", values)


# The GE graph


def attributes(values: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"key": key, "value": value} for key, value in sorted(values.items())]


def tensor_desc(tensor: Tensor, is_output: bool) -> dict[str, Any]:
    values: dict[str, dict[str, Any]] = {
        "origin_data_type": {"s": "DT_FLOAT"},
        "origin_format": {"s": tensor.origin_layout},
        "origin_shape": {"list": {"i": list(tensor.cpu.shape), "val_type": "VT_LIST_INT"}},
    }
    if is_output and tensor.origin_name:
        values["_datadump_origin_data_type"] = {"s": "DT_FLOAT"}
        values["_datadump_origin_format"] = {"s": tensor.origin_layout}
        values["_datadump_origin_name"] = {"s": tensor.origin_name}
        values["_datadump_origin_output_index"] = {"i": 0}
    return {
        "dtype": DTYPES[tensor.npu.dtype.name][0],
        "shape": {"dim": list(tensor.stored().shape)},
        "layout": tensor.layout,
        "attr": attributes(values),
    }


def op_def(op: Operator, op_id: int) -> dict[str, Any]:
    result: dict[str, Any] = {"name": op.name, "type": op.type}
    if op.inputs:
        result["input"] = [f"{tensor.producer}:0" for tensor in op.inputs]
    if op.originals is not None:
        names = {"s": list(op.originals)} if op.originals else {}
        value = {"list": {**names, "val_type": "VT_LIST_STRING"}}
        result["attr"] = attributes({"_datadump_original_op_names": value})
    if op_id:
        result["id"] = op_id
    if op.inputs:
        result["input_desc"] = [tensor_desc(tensor, is_output=False) for tensor in op.inputs]
    result["output_desc"] = [tensor_desc(op.output, is_output=True)]
    return result


def text_lines(message: dict[str, Any], indent: str = "") -> Iterator[str]:
    """Render a message as protobuf text."""
    for key, value in message.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield f"{indent}{key} {{\n"
                yield from text_lines(item, indent + "  ")
                yield f"{indent}}}\n"
            else:
                is_enum = key in ("dtype", "val_type")
                yield f"{indent}{key}: {item if is_enum else json.dumps(item)}\n"


def write_graph(net: Network, folder: Path) -> None:
    ops = [op_def(op, op_id) for op_id, op in enumerate(net.operators)]
    model = {"graph": [{"name": GRAPH_NAME, "op": ops}]}
    folder.mkdir(parents=True)
    (folder / "ge_proto_00001_Build.txt").write_text("".join(text_lines(model)))
    (folder / "ge_proto_00001_Build.json").write_text(json.dumps(model) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path, help="a new or empty folder")
    parser.add_argument("--scale", type=int, default=1, help="depth and image area both grow with it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--fault", choices=["none", "scale", "overflow", "saturate"], default="none")
    parser.add_argument("--fault-op", default="block2/Conv2D", help="an operator's name, or 'fused'")
    parser.add_argument("--factor", type=float, default=1.25, help="multiplier of --fault scale")
    parser.add_argument("--dump-mode", choices=["all", "output"], default="all")
    parser.add_argument("--stats", action="store_true", help="also write statistics files")
    parser.add_argument("--layouts", action="store_true", help="also write layout samples")
    args = parser.parse_args()
    if args.scale < 1:
        parser.error("--scale must be at least 1")
    if args.out.exists() and (not args.out.is_dir() or any(args.out.iterdir())):
        parser.error(f"{args.out} is not an empty folder")

    fused_name = "".join(f"{FUSED_SCOPE}/{name}" for name in ("Conv2D", "BiasAdd", "Relu"))
    fault = Fault(args.fault, fused_name if args.fault_op == "fused" else args.fault_op, args.factor)
    with np.errstate(over="ignore", invalid="ignore"):  # Inf and NaN are planted on purpose
        net = build_network(args.scale, args.seed, fault)
        if fault.operator not in net.computing:
            names = ("fused" if name == fused_name else name for name in net.computing)
            parser.error(f"--fault-op must be one of: {', '.join(names)}")
        write_npu_side(net, args.out, args.dump_mode == "all", args.stats)
    write_tf_side(net, args.out / "tf")
    write_graph(net, args.out / "graph")
    if args.layouts:
        write_layout_samples(args.out / "layouts")

    truth = {
        "synthetic": True,
        "scale": args.scale,
        "seed": args.seed,
        "fault": fault.kind,
        "fault_operator": None if fault.kind == "none" else fault.operator,
        "factor": fault.factor if fault.kind == "scale" else None,
        "execution_order": [op.name for op in net.operators if op.is_dumped],
    }
    (args.out / "truth.json").write_text(json.dumps(truth, indent=2) + "\n")


if __name__ == "__main__":
    main()
