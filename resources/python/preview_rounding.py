"""Rounds float32 arrays to narrower formats: to nearest, ties to even. The result is float32 again."""

from __future__ import annotations

from typing import Any

from npuwb_base import np

Array = Any

FLOAT16_MAX = 65504.0
FLOAT16_LEAST_NORMAL = 2.0**-14
FLOAT32_FRACTION_BITS = 23
FRACTION_BITS = {"float16": 10, "bfloat16": 7}
ROUNDS_TO_INFINITY = 65520.0


def to_fraction_bits(values: Array, bits: int) -> Array:
    """HF32 and bfloat16, which have float32's exponent."""
    flat = np.asarray(values, np.float32).ravel()
    pattern = flat.view(np.uint32)
    dropped = FLOAT32_FRACTION_BITS - bits
    rounded = (pattern >> np.uint32(dropped)) & np.uint32(1)
    rounded += np.uint32((1 << (dropped - 1)) - 1)
    rounded += pattern
    rounded &= np.uint32(0xFFFFFFFF >> dropped << dropped)
    result = rounded.view(np.float32)
    # A carry out of a NaN's payload would make it a number.
    result[np.isnan(flat)] = np.nan
    return result.reshape(np.shape(values))


def to_float16(values: Array, clips: bool) -> Array:
    # Rounds by adding and subtracting a power of two, because NumPy's own conversion is many times slower on
    # subnormals.
    flat = np.asarray(values, np.float32).ravel()
    with np.errstate(all="ignore"):
        result = np.abs(flat)
        shift = (result.view(np.uint32) & np.uint32(0x7F800000)).view(np.float32)
        np.clip(shift, FLOAT16_LEAST_NORMAL, 2.0**16, out=shift)
        shift *= np.float32(2.0 ** (FLOAT32_FRACTION_BITS - 10))
        result += shift
        result -= shift
        result[result > FLOAT16_MAX] = FLOAT16_MAX if clips else np.inf
    return np.copysign(result, flat, out=result).reshape(np.shape(values))


def to_format(values: Array, name: str, chip: dict[str, Any]) -> Array:
    if name == "float16":
        return to_float16(values, chip["clips"])
    return to_fraction_bits(values, chip["hf32_bits"] if name == "hf32" else FRACTION_BITS[name])


def largest_finite(values: Array) -> float:
    """The largest finite magnitude, or 0."""
    flat = np.asarray(values).ravel()
    if flat.size == 0:
        return 0.0
    with np.errstate(invalid="ignore"):
        low, high = float(flat.min()), float(flat.max())
    if np.isfinite(low) and np.isfinite(high):
        return max(abs(low), abs(high))
    return largest_finite(flat[np.isfinite(flat)])
