"""A strict stand-in for `npu_bridge` and `npu_device` that computes on the CPU, as rank 0.

The catalogues in resources/facts decide which names, arguments and options exist. This is stricter than the adapter,
which ignores a misspelt session option. A catalogued name without a CPU version raises NotImplementedError when called.
If NPUWB_ADAPTER_OLD is set, it is a release without precision_mode_v2, bfloat16 and the HF32 switch.
If NPUWB_ADAPTER_RECORD names a file, it receives every call, session and device start as a JSON list.
"""
