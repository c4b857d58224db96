"""Forces a process to use one precision mode, or the CPU, whatever its script asks for."""

from __future__ import annotations

import functools
import importlib
import inspect
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from npuwb_imports import after_import

ADAPTERS = ("npu_device", "npu_bridge")
# The workbench looks for these two in the log: see resources/facts/sweep.json.
MODE_SET = "npuwb: the mode is set:"
MODE_REFUSED = "npuwb: this adapter cannot have the mode:"
# For each value of precision_mode_v2, the same in precision_mode, which is all that older adapters read.
OLDER_VALUES = {
    "origin": "must_keep_origin_dtype",
    "fp16": "force_fp16",
    "mixed_float16": "allow_mix_precision",
    "mixed_bfloat16": "allow_mix_precision_bf16",
    "cube_fp16in_fp32out": "cube_fp16in_fp32out",
}
SESSION_ADAPTERS = ("npu_bridge", "npu_device.compat.v1")

_said: set[str] = set()


def say(line: str) -> None:
    """Writes where the adapter's own log goes, so that the order holds even if a script replaces sys.stderr."""
    os.write(2, f"{line}\n".encode(errors="replace"))


def say_once(line: str) -> None:
    if line not in _said:
        _said.add(line)
        say(line)


def pin_variables(names: list[str]) -> None:
    """Scripts often silence TensorFlow's log, which would hide the proof, or set the HF32 switch themselves."""
    environ: Any = type(os.environ)

    def guard(stock: Any) -> Any:
        def change(self: Any, name: Any, *value: Any) -> None:
            if name not in names:
                stock(self, name, *value)

        return change

    environ.__setitem__ = guard(environ.__setitem__)
    environ.__delitem__ = guard(environ.__delitem__)


class _AdapterRefusal:
    """Makes the adapters look absent, so a script that asks first takes its CPU branch."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        return None if name in ADAPTERS else self._finder.find_spec(name, path, target)


def forbid_adapters() -> None:
    for name in ADAPTERS:
        if name in sys.modules:
            sys.exit(f"npuwb: {name} is imported as Python starts, so this interpreter cannot give a CPU reference.")
    sys.meta_path[:] = [_AdapterRefusal(finder) if hasattr(finder, "find_spec") else finder for finder in sys.meta_path]
    stock = sys.excepthook

    def explain(kind: Any, error: Any, traceback: Any) -> None:
        stock(kind, error, traceback)
        if isinstance(error, ImportError) and error.name in ADAPTERS:
            say_once(
                f"npuwb: the CPU reference must not import {error.name}. Give the tree before porting as --original."
            )

    sys.excepthook = explain


def _refuse(what: str) -> NoReturn:
    say(f"{MODE_REFUSED} {what}")
    sys.exit(1)


@functools.lru_cache(maxsize=None)
def _sessions_read_v2(root: str) -> bool:
    """A session silently ignores an unknown option, so this looks at the options that NPURunConfig has."""
    try:
        config = importlib.import_module(f"{root}.estimator.npu.npu_config").NPURunConfig
    except (ImportError, AttributeError):
        return False
    return "precision_mode_v2" in inspect.signature(config.__init__).parameters


@functools.lru_cache(maxsize=None)
def _sessions_read_hf32(root: str) -> bool:
    """The HF32 switch is older than precision_mode_v2.

    In adapters without that option, only the compiled library shows it.
    """
    folder = Path(sys.modules[root.partition(".")[0]].__path__[0])
    libraries = folder.rglob("_tf_adapter*.so")
    return _sessions_read_v2(root) or any(b"ENABLE_HF32_EXECUTION" in path.read_bytes() for path in libraries)


class Mode:
    def __init__(self, option: str, value: str, hf32: bool | None, mixlist: str | None = None) -> None:
        self._option = option
        self._value = value
        self._hf32 = hf32
        self._added = {"modify_mixlist": mixlist} if mixlist else {}
        self._is_open = False
        # The adapter refuses both options at once, and a mix list without a mixed mode. It finds a cached graph by
        # its name alone, and would run the one that another mode has compiled.
        self._overridden = ["precision_mode", "precision_mode_v2", "graph_compiler_cache_dir"]
        self._overridden += [] if "mix" in value and not mixlist else ["modify_mixlist"]

    def enforce(self) -> None:
        # NPUEstimator raises an error without JOB_ID.
        os.environ["JOB_ID"] = os.environ.get("JOB_ID") or "npuwb"
        after_import("npu_device", self._change_device)
        after_import("tensorflow.python.client.session", self._change_sessions)
        for root in SESSION_ADAPTERS:
            after_import(f"{root}.estimator.npu.npu_plugin", functools.partial(self._change_early_start, root))

    def _setting(self, reads_v2: bool) -> tuple[str, str]:
        if reads_v2 or self._option == "precision_mode":
            return self._option, self._value
        return "precision_mode", OLDER_VALUES[self._value]

    def _session_setting(self, root: str) -> tuple[str, str]:
        if self._hf32 and not _sessions_read_hf32(root):
            _refuse("HF32")
        return self._setting(_sessions_read_v2(root))

    def _announce(self, option: str, value: str) -> None:
        hf32 = {None: "", True: ", HF32 on", False: ", HF32 off"}[self._hf32]
        say_once(f"{MODE_SET} {option}={value}{hf32}")

    def _change_device(self, package: Any) -> None:
        # An option cannot be unset again, so the script's own assignments must be blocked.
        options: Any = type(package.global_options())
        stock_set, stock_open = options.__setattr__, package.open
        option, value = self._setting(hasattr(package.global_options(), "precision_mode_v2"))

        def set_option(target: Any, name: str, given: Any) -> None:
            if name in self._overridden:
                say_once(f"npuwb: the script's own {name} is overridden")
            else:
                stock_set(target, name, given)

        @functools.wraps(stock_open)
        def open_device(*args: Any, **kwargs: Any) -> Any:
            if not self._is_open:
                try:
                    stock_set(package.global_options(), option, value)
                except ValueError:
                    _refuse(f"{option}={value}")
                for name, given in self._added.items():
                    if not hasattr(package.global_options(), name):
                        _refuse(name)
                    stock_set(package.global_options(), name, given)
                if self._hf32 is not None:
                    tf = importlib.import_module("tensorflow")
                    tf.config.experimental.enable_tensor_float_32_execution(self._hf32)
            device = stock_open(*args, **kwargs)
            self._is_open = True
            self._announce(option, value)
            return device

        options.__setattr__ = set_option
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == "npu_device" and getattr(module, "open", None) is stock_open:
                vars(module)["open"] = open_device

    def _change_early_start(self, root: str, module: Any) -> None:
        """npu_resource_init starts the graph engine before any session does, and the first start sets the mode."""
        stock: Any = getattr(module, "npu_resource_init", None)
        if stock is None:
            return

        @functools.wraps(stock)
        def start(*args: Any, **kwargs: Any) -> Any:
            given = inspect.signature(stock).bind(*args, **kwargs).arguments
            option, value = self._session_setting(root)
            own = {name: given[name] for name in given if name not in self._overridden}
            added = {name: path for name, path in self._added.items() if name in inspect.signature(stock).parameters}
            return stock(**own, **added, **{option: value})

        module.npu_resource_init = start

    def _change_sessions(self, module: Any) -> None:
        """Every session ends up here, also those of Keras and of an NPUEstimator with its NPURunConfig."""
        stock = module.BaseSession.__init__

        @functools.wraps(stock)
        def construct(session: Any, target: Any = "", graph: Any = None, config: Any = None) -> None:
            stock(session, target, graph, self._with_mode(config) if hasattr(config, "graph_options") else config)

        module.BaseSession.__init__ = construct

    def _with_mode(self, given: Any) -> Any:
        root = next((name for name in SESSION_ADAPTERS if name.partition(".")[0] in sys.modules), None)
        config = type(given)()
        config.CopyFrom(given)
        for optimizer in config.graph_options.rewrite_options.custom_optimizers:
            if optimizer.name != "NpuOptimizer" or root is None:
                continue
            for name in self._overridden:
                if name in optimizer.parameter_map:
                    say_once(f"npuwb: the script's own {name} is overridden")
                    del optimizer.parameter_map[name]
            option, value = self._session_setting(root)
            for name, text in {option: value, **self._added}.items():
                optimizer.parameter_map[name].s = os.fsencode(text)
            self._announce(option, value)
        return config
