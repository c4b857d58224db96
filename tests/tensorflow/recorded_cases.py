"""Loads the model of several scripts in recorded_scripts.py. TensorFlow is slow to import, so each case is a fork.

Usage: recorded_cases.py JSON, which maps each output folder to its arguments. The model's outputs go to outputs.npz.
"""

import argparse
import json
import os
import sys
import traceback
from pathlib import Path

import tensorflow as tf

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "resources/python"))
import npuwb_model
import npuwb_script
import npuwb_take


def in_a_fork(work):
    process = os.fork()
    if process:
        status = os.waitpid(process, 0)[1]
        return os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
    status = 0
    try:
        npuwb_model.exit_on_mistake(work)
    except SystemExit as end:
        status = end.code or 0
    except Exception:
        traceback.print_exc()
        status = 1
    os._exit(status)


def call_in_tree(words, _tree, _is_copied, _variables):
    sys.argv = words
    return in_a_fork(npuwb_take.main)


def load(flags):
    parser = argparse.ArgumentParser()
    npuwb_model.add_arguments(parser)
    model = npuwb_model.load(parser.parse_args(flags))
    npuwb_model.write_notes(model, ".")
    npuwb_model.save_outputs("outputs.npz", npuwb_model.run(model))
    Path("nodes.json").write_text(json.dumps([npuwb_model.normal_name(node.name) for node in model.graph_def.node]))


tf.keras.Model, tf.estimator.Estimator  # noqa: B018
npuwb_script.call_in_tree = call_in_tree
for folder, flags in {os.path.abspath(name): flags for name, flags in json.loads(sys.argv[1]).items()}.items():
    os.makedirs(folder)
    os.chdir(folder)
    os.environ.update(NPUWB_OUT=folder, NPUWB_FILES=folder + "/files")
    print("case", folder, file=sys.stderr, flush=True)
    Path("status").write_text(str(in_a_fork(lambda flags=flags: load(flags))))
