"""A small network in NumPy with a planted fault, and its tensors in the layouts of the device."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TILE = 16
FP16_MAX = 65504.0
# Long enough that the fused operator's file name needs mapping.csv.
FUSED_SCOPE = "block1/a_scope_whose_name_is_long_enough_to_push_the_fused_dump_file_into_mapping_csv"


# Device layouts


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def split_axis(x: Array, axis: int) -> Array:
    """Zero-pad an axis to whole tiles and split it into (tiles, TILE)."""
    padding = [(0, 0)] * x.ndim
    padding[axis] = (0, -x.shape[axis] % TILE)
    return np.pad(x, padding).reshape(*x.shape[:axis], -1, TILE, *x.shape[axis + 1 :])


def to_channel_tiles(x: Array) -> Array:
    """Convert NHWC to NC1HWC0, or NDHWC to NDC1HWC0."""
    return np.moveaxis(split_axis(x, x.ndim - 1), -2, -4)


def to_fractal_nz(x: Array) -> Array:
    """Convert [..., M, N] to [..., N1, M1, M0, N0]."""
    return np.moveaxis(split_axis(split_axis(x, x.ndim - 1), x.ndim - 2), -2, -4)


def to_fractal_z(kernel: Array, groups: int) -> Array:
    """Convert an HWCN filter, whose C counts the input channels of one group."""
    height, width, c_in, n_all = kernel.shape
    c_out = n_all // groups
    per_pack = min(math.lcm(math.lcm(c_in, TILE) // c_in, math.lcm(c_out, TILE) // c_out), groups)
    shape = (ceil_div(groups, per_pack), height, width, per_pack * c_in, per_pack * c_out)
    packs = np.zeros(shape, kernel.dtype)
    for group in range(groups):
        pack, slot = divmod(group, per_pack)
        rows = slice(slot * c_in, (slot + 1) * c_in)
        columns = slice(slot * c_out, (slot + 1) * c_out)
        packs[pack, :, :, rows, columns] = kernel[..., group * c_out : (group + 1) * c_out]
    tiles = split_axis(split_axis(packs, 4), 3)  # pack, H, W, C1, C0, N1, N0
    return tiles.transpose(0, 3, 1, 2, 5, 6, 4).reshape(-1, tiles.shape[5], TILE, TILE)


@dataclass(frozen=True)
class Tensor:
    """One operator output. Both arrays have the TensorFlow shape."""

    producer: str
    cpu: Array
    npu: Array
    layout: str
    origin_layout: str
    origin_name: str = ""  # set where the TensorFlow node has another name
    groups: int = 1

    def stored(self) -> Array:
        """Return the NPU values as they lie in device memory."""
        if self.layout in ("NC1HWC0", "NDC1HWC0"):
            return to_channel_tiles(self.npu)
        if self.layout == "FRACTAL_NZ":
            return to_fractal_nz(self.npu)
        if self.layout == "FRACTAL_Z":
            return to_fractal_z(self.npu, self.groups)
        return self.npu


@dataclass(frozen=True)
class Operator:
    type: str
    inputs: Sequence[Tensor]
    output: Tensor
    # None: same name as in TensorFlow. Empty: inserted by the graph compiler.
    originals: Sequence[str] | None = None

    @property
    def name(self) -> str:
        return self.output.producer

    @property
    def is_dumped(self) -> bool:
        return self.type not in ("Const", "Reshape")


# The network


def conv2d(x: Array, kernel: Array) -> Array:
    """Convolve NHWC by a 3x3 HWCN filter, with stride 1 and SAME padding."""
    padded = np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))
    return np.tensordot(windows, kernel, axes=([4, 5, 3], [0, 1, 2]))


def relu(x: Array) -> Array:
    return np.maximum(x, 0)


def softmax(x: Array) -> Array:
    powers: Array = np.exp(x - x.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers


def evaluate(function: Callable[..., Array], *arguments: Array) -> Array:
    """Compute in float64, so that results barely depend on summation order."""
    return function(*(argument.astype(np.float64) for argument in arguments))


@dataclass(frozen=True)
class Fault:
    kind: str
    operator: str
    factor: float

    def apply(self, name: str, values: Array) -> Array:
        if self.kind == "none" or name != self.operator:
            return values
        if self.kind == "scale":
            return values * self.factor
        too_large: Array = values * (2 * FP16_MAX / np.abs(values).max())
        return too_large.clip(-FP16_MAX, FP16_MAX) if self.kind == "saturate" else too_large


@dataclass
class Network:
    """Records NPU operators and TensorFlow tensors in order of execution."""

    fault: Fault
    operators: list[Operator] = field(default_factory=list)
    reference: dict[str, Array] = field(default_factory=dict)
    computing: list[str] = field(default_factory=list)

    def source(self, op_type: str, tensor: Tensor) -> Tensor:
        self.reference[tensor.producer] = tensor.cpu
        self.operators.append(Operator(op_type, [], tensor))
        return tensor

    def constant(self, name: str, values: Array, layout: str, origin_layout: str) -> Tensor:
        cpu = values.astype(np.float32)
        return self.source("Const", Tensor(name, cpu, cpu.astype(np.float16), layout, origin_layout))

    def convert(self, x: Tensor, layout: str) -> Tensor:
        """Insert a Cast to float16 if the layout stays, else a TransData."""
        op_type = "Cast" if layout == x.layout else "TransData"
        name = f"trans_{op_type}_{len(self.operators)}"
        output = Tensor(name, x.cpu, x.npu.astype(np.float16), layout, x.origin_layout)
        self.operators.append(Operator(op_type, [x], output, originals=[]))
        return output

    def flatten(self, name: str, x: Tensor) -> Tensor:
        shape = (-1, x.cpu.shape[-1])
        output = Tensor(name, x.cpu.reshape(shape), x.npu.reshape(shape), "ND", "ND")
        self.reference[name] = output.cpu
        self.operators.append(Operator("Reshape", [x], output))
        return output

    def compute(
        self,
        op_type: str,
        name: str,
        function: Callable[..., Array],
        inputs: Sequence[Tensor],
        fused_from: Sequence[str] | None = None,
    ) -> Tensor:
        """Add an operator whose output keeps the layout of its first input."""
        cpu = evaluate(function, *(x.cpu for x in inputs)).astype(np.float32)
        npu = self.fault.apply(name, evaluate(function, *(x.npu for x in inputs)))
        origin_name = fused_from[-1] if fused_from else ""
        output = replace(inputs[0], producer=name, cpu=cpu, npu=npu.astype(np.float16), origin_name=origin_name)
        self.reference[origin_name or name] = cpu
        self.operators.append(Operator(op_type, inputs, output, fused_from))
        self.computing.append(name)
        return output


def add_block(net: Network, rng: np.random.Generator, index: int, x: Tensor) -> Tensor:
    """Add Conv2D, BiasAdd and Relu; in block 1 the NPU runs them as one operator."""
    scope = FUSED_SCOPE if index == 1 else f"block{index}"
    channels = 20 if index % 2 else 24
    weights = rng.standard_normal((3, 3, x.cpu.shape[-1], channels))
    weights /= conv2d(x.cpu, weights).std()  # keeps deep networks inside float16
    kernel = net.constant(f"block{index}/kernel", weights, "FRACTAL_Z", "HWCN")
    bias = net.constant(f"block{index}/bias", rng.normal(0, 0.1, channels), "ND", "ND")
    names = [f"{scope}/{op_type}" for op_type in ("Conv2D", "BiasAdd", "Relu")]
    if index != 1:
        x = net.compute("Conv2D", names[0], conv2d, [x, kernel])
        x = net.compute("BiasAdd", names[1], np.add, [x, bias])
        return net.compute("Relu", names[2], relu, [x])

    def fused(image: Array, filters: Array, offsets: Array) -> Array:
        return relu(conv2d(image, filters) + offsets)

    net.reference[names[0]] = evaluate(conv2d, x.cpu, kernel.cpu).astype(np.float32)
    net.reference[names[1]] = net.reference[names[0]] + bias.cpu
    return net.compute("Conv2D", "".join(names), fused, [x, kernel, bias], fused_from=names)


def build_network(scale: int, seed: int, fault: Fault) -> Network:
    rng = np.random.default_rng(seed)
    net = Network(fault)
    height, width = round(10 * math.sqrt(scale)), round(7 * math.sqrt(scale))
    image = rng.standard_normal((2, height, width, 3)).astype(np.float32)
    x = net.source("Data", Tensor("input", image, image, "NHWC", "NHWC"))
    x = net.convert(net.convert(x, "NHWC"), "NC1HWC0")
    for index in range(1, 2 * scale + 2):
        x = add_block(net, rng, index, x)
    x = net.convert(net.flatten("head/Reshape", net.convert(x, "NHWC")), "FRACTAL_NZ")
    weights = rng.normal(0, 0.3, (x.cpu.shape[-1], 19))
    kernel = net.constant("head/kernel", weights, "FRACTAL_NZ", "ND")
    x = net.compute("MatMul", "head/MatMul", np.matmul, [x, kernel])
    net.compute("SoftmaxV2", "head/Softmax", softmax, [net.convert(x, "ND")])
    return net
