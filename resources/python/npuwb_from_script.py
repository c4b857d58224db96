"""Runs a user's script in a separate process, and reads the model and the calls that were recorded there."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

import npuwb_script
from npuwb_base import UserError
from npuwb_record import KINDS
from npuwb_recording import Recording
from npuwb_watch import MOST_BYTES


def add_script_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tree", type=Path)
    parser.add_argument("--copy", action="store_true", help="run in a fresh copy of the tree")
    parser.add_argument("--file")
    parser.add_argument("--arg", action="append", default=[])
    parser.add_argument("--record", choices=KINDS)
    parser.add_argument("--pick", type=int)
    parser.add_argument("--calls", type=int)
    parser.add_argument("--recorded-bytes", type=int, default=MOST_BYTES)


def record_script(arguments: argparse.Namespace) -> Recording:
    """Later steps of the run get the same recording: a second run of the script could draw other weights."""
    folder = npuwb_script.copies_folder() / "recording"
    if not Recording.is_in(folder):
        if not (arguments.tree / arguments.file).is_file():
            raise UserError("{} does not exist. Check --script and --original.", arguments.tree / arguments.file)
        folder.mkdir(0o700, parents=True, exist_ok=True)
        task = {
            "file": arguments.file,
            "kind": arguments.record,
            "pick": arguments.pick,
            "calls": arguments.calls,
            "most_bytes": arguments.recorded_bytes,
            "folder": str(folder.resolve()),
        }
        # argparse turns the value "--" into an empty list.
        words = ["--" if word == [] else word for word in arguments.arg]
        print(f"Running {arguments.file} on the CPU, to record its calls", flush=True)
        status = npuwb_script.call_in_tree(
            [str(Path(__file__).resolve().with_name("npuwb_take.py")), json.dumps(task), *words],
            npuwb_script.working_tree(arguments.tree, arguments.copy),
            arguments.copy,
            {"CUDA_VISIBLE_DEVICES": "-1"},
        )
        if status:
            # The log ends with the script's own error, which the workbench explains.
            sys.exit(status)
        if not Recording.is_in(folder):
            raise UserError(
                "The script ended its process immediately, as os._exit does. Make it end with sys.exit instead."
            )
    return Recording.read(folder)
