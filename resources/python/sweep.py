"""One step of a precision sweep: a model or a script, on the CPU or in one precision mode.

Python 3.7 to 3.9, TensorFlow 1.14 to 2.6. The result goes to --save-as, with timing.json beside it.
"""

from __future__ import annotations

import argparse
import atexit
import contextlib
import importlib
import json
import os
import shutil
import statistics
import sys
import time
from pathlib import Path
from typing import Any

# Each step starts this script twice, so our own modules are cached. The user's folders get no __pycache__.
sys.dont_write_bytecode = False
import npuwb_imports  # noqa: E402
import npuwb_modes  # noqa: E402
import npuwb_origins  # noqa: E402
import npuwb_record  # noqa: E402
import npuwb_result  # noqa: E402
import npuwb_script  # noqa: E402
import npuwb_watch  # noqa: E402

sys.dont_write_bytecode = True

FEWEST_TIMES = 5
# The workbench looks for these two in the log: see resources/facts/sweep.json.
NO_RESULT = "npuwb: the script gave no result"
KEEPING_EXPECTED = "npuwb: the tree has operators to keep in float32"
SPOOL_VARIABLE = "NPUWB_SPOOL"
# With NPU_DEBUG=1, npu_device writes these into the working folder.
DEBUG_FILES = ("dp_init_*.pbtxt", "dp_provider_*.pbtxt", "*_subgraph_*.pbtxt")


def parse_step() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("--save-as", type=Path, required=True)
    parser.add_argument("--option", help="the adapter option that selects the mode; without it, this is the reference")
    parser.add_argument("--value")
    parser.add_argument("--hf32", choices=["on", "off"])
    parser.add_argument("--keep", type=Path, help="a list of operators to keep in float32, as npu_keep_dtype.json")
    parser.add_argument("--mixlist", help="the absolute path for modify_mixlist")
    parser.add_argument("--pin", action="append", default=[], help="a variable that the script cannot change")
    parser.add_argument("--untimed", action="store_true")
    parser.add_argument("--needed", action="store_true", help="fail without a result, as later steps need it")
    parser.add_argument("--key", help="the one output that is compared")
    parser.add_argument("--exclude", action="append", default=[], help="an output that is not compared")
    parser.add_argument("--inner", action="store_true", help="this process is the script's own")
    parser.add_argument("subject", choices=["model", "script"])
    parser.add_argument("rest", nargs=argparse.REMAINDER)
    return parser.parse_args()


def parse_script(words: list[str]) -> argparse.Namespace:
    end = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser()
    parser.add_argument("--tree", type=Path, required=True)
    parser.add_argument("--copy", action="store_true", help="run in a fresh copy of the tree")
    parser.add_argument("--file", required=True)
    parser.add_argument("--result")
    parser.add_argument("--record", choices=npuwb_record.KINDS)
    return parser.parse_args(words[:end], argparse.Namespace(arguments=words[end + 1 :]))


def hold_to_mode(step: argparse.Namespace) -> None:
    npuwb_modes.pin_variables(step.pin)
    if step.option:
        npuwb_modes.Mode(step.option, step.value, step.hf32 and step.hf32 == "on", step.mixlist).enforce()
    else:
        npuwb_modes.forbid_adapters()


def kept_names(step: argparse.Namespace) -> list[str]:
    return list(json.loads(step.keep.read_text("utf-8"))["kept"]) if step.keep else []


def names_of_tree(file: str) -> list[str] | None:
    """The names of the nearest kept list, beside the script or above it. None if the source folder has no list."""
    for folder in Path(file).parents:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            return list(json.loads((folder / "npu_keep_dtype.json").read_text("utf-8-sig"))["kept"])
    return None


def keep_in_script(names: list[str], file: str) -> None:
    """Code that has its own list must install it by itself, as it does outside a sweep. Only the names are replaced."""

    def replace_list(module: Any) -> None:
        stock = module.install
        module.install = lambda *_, **__: stock(names)

    own = names_of_tree(file)
    if own:
        npuwb_modes.say(KEEPING_EXPECTED)
    if names and own is not None:
        npuwb_imports.after_import("npu_keep_dtype", replace_list)
    elif names:
        import npu_keep_dtype

        npuwb_imports.after_import("tensorflow", lambda _: npu_keep_dtype.install(names))


def write_timing(
    step: argparse.Namespace, seconds: float, times: list[float], calls: int = 1, cut_short: bool = False
) -> None:
    """`times` are of equal amounts of work. Their spread is the noise of `seconds`."""
    is_measured = len(times) >= FEWEST_TIMES and sum(times) > 0
    noise = seconds * statistics.stdev(times) / statistics.mean(times) if is_measured else None
    timing = {"seconds": seconds, "noise": noise, "calls": calls, "cut_short": cut_short}
    step.save_as.with_name("timing.json").write_text(json.dumps(timing))


def sweep_model(step: argparse.Namespace, words: list[str]) -> None:
    hold_to_mode(step)
    # These import TensorFlow, so they are imported only here. A user's script must be the first to import it.
    import npuwb_model
    import npuwb_passes

    def main() -> None:
        parser = argparse.ArgumentParser()
        npuwb_model.add_arguments(parser)
        model = npuwb_model.load(parser.parse_args(words))
        npuwb_model.write_notes(model, str(step.save_as.parent))
        npuwb_passes.keep_in_float32(model, kept_names(step))
        outputs, times = npuwb_passes.measure(model, on_npu=bool(step.option), is_timed=not step.untimed)
        npuwb_model.save_outputs(str(step.save_as), outputs)
        write_timing(step, statistics.median(times or [0.0]), times)

    npuwb_model.exit_on_mistake(main)


def save_recording(step: argparse.Namespace, recorder: npuwb_record.Recorder, process: int) -> None:
    if recorder.durations and os.getpid() == process:
        importlib.import_module("npuwb_model").save_outputs(str(step.save_as), recorder.arrays())
        durations = recorder.durations[1:] or recorder.durations
        size = len(durations) // FEWEST_TIMES
        parts = [sum(durations[part * size : (part + 1) * size]) for part in range(FEWEST_TIMES)]
        write_timing(step, sum(durations), parts, len(recorder.durations), recorder.is_cut_short)
        if step.option:
            npuwb_watch.tell_origins(npuwb_origins.compared(recorder.origins(), step.key, step.exclude))


def become_script(step: argparse.Namespace, script: argparse.Namespace) -> None:
    hold_to_mode(step)
    if step.option:
        keep_in_script(kept_names(step), script.file)
    npuwb_result.note_files()
    watcher = npuwb_watch.Watcher(bool(step.option), os.environ.pop(SPOOL_VARIABLE, None))
    if script.record:
        # Registered first, so it runs after the script's own exit handlers.
        atexit.register(save_recording, step, npuwb_record.Recorder(script.record, watcher), os.getpid())
    npuwb_script.run_as_main(script.file, script.arguments)


def run_script(script: argparse.Namespace, tree: Path, journal: str = "", result: str = "") -> int:
    words = [os.path.abspath(__file__), "--inner", *sys.argv[1:]]
    variables = {npuwb_result.JOURNAL_VARIABLE: json.dumps([journal, result])}
    return npuwb_script.call_in_tree(words, tree, script.copy, variables)


def run_for_result(step: argparse.Namespace, script: argparse.Namespace, tree: Path) -> int:
    result = (tree / os.path.expanduser(script.result)).resolve()
    for needed in (tree / script.file, step.save_as):
        if result in (needed.resolve(), *needed.resolve().parents):
            sys.exit(f"npuwb: the result {script.result} would hold {needed}. Name what the script writes.")
    is_ours = script.copy and tree.resolve() in result.parents
    if is_ours and result.is_file():
        # A script may add to a result that is there, or skip its work.
        result.unlink()
    earlier = []
    own_journal = contextlib.nullcontext(os.path.abspath("journal"))
    with own_journal if is_ours else npuwb_result.protected(str(result)) as journal:
        before = npuwb_result.files_at(str(result))
        start = time.perf_counter()
        status = run_script(script, tree, journal, str(result))
        if status == 0:
            write_timing(step, time.perf_counter() - start, [])
            earlier = npuwb_result.collect(str(result), before, journal, step.save_as, not is_ours)
    notes = {"earlier": earlier, "kept": npuwb_result.kept_copies(str(result))}
    if any(notes.values()):
        # A name that is not UTF-8 is only shown, and JSON cannot hold it.
        text = json.dumps(notes, ensure_ascii=False)
        step.save_as.with_name("result_notes.json").write_text(text, "utf-8", "replace")
    return status


def run_and_trace(step: argparse.Namespace, script: argparse.Namespace, tree: Path) -> int:
    spool = os.environ[SPOOL_VARIABLE] = os.path.abspath("graph_outputs")
    os.mkdir(spool)
    try:
        status = run_for_result(step, script, tree)
        if status == 0 and os.listdir(spool):
            origins = npuwb_origins.origins_of_result(str(step.save_as), script.result, spool, step.key, step.exclude)
            npuwb_watch.tell_origins(origins)
        return status
    finally:
        shutil.rmtree(spool)


def supervise_script(step: argparse.Namespace, script: argparse.Namespace) -> int:
    """Runs the script in a separate process, because its result is complete only after that process has ended."""
    if not (script.tree / script.file).is_file():
        sys.exit(f"npuwb: {script.tree / script.file} does not exist. Check --script, --original and --ported.")
    tree = npuwb_script.working_tree(script.tree, script.copy)
    with contextlib.ExitStack() as guards:
        for pattern in DEBUG_FILES if not script.copy and os.environ.get("NPU_DEBUG") == "1" and step.option else ():
            guards.enter_context(npuwb_result.protected(str(tree.resolve() / pattern), owns_all=True))
        if script.result:
            status = (run_and_trace if step.option else run_for_result)(step, script, tree)
        else:
            status = run_script(script, tree)
    if status == 0 and step.needed and not any(state[1] for state in npuwb_result.files_at(str(step.save_as)).values()):
        sys.exit(NO_RESULT)
    return status


def main() -> None:
    step = parse_step()
    if step.subject == "model":
        sweep_model(step, step.rest)
    elif step.inner:
        become_script(step, parse_script(step.rest))
    else:
        sys.exit(supervise_script(step, parse_script(step.rest)))


if __name__ == "__main__":
    main()
