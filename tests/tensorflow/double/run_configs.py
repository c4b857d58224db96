"""Runs the files that `npuwb config` wrote, one after the other, and prints what each gave the adapter."""

import json
import os
import runpy
import sys
from pathlib import Path

import tensorflow as tf
from adapter_double import catalogue, record


def read_proto(config):
    """From the bytes of a real ConfigProto."""
    rewrites = tf.compat.v1.ConfigProto.FromString(config.SerializeToString()).graph_options.rewrite_options
    (entry,) = rewrites.custom_optimizers
    return {
        "optimizer": entry.name,
        "options": catalogue.read_parameter_map(entry.parameter_map),
        "remapping": rewrites.remapping,
        "hf32": os.environ.pop("ENABLE_HF32_EXECUTION", None),
    }


def run_session(path):
    names = runpy.run_path(path)
    with tf.Graph().as_default(), tf.compat.v1.Session(config=names["config"]) as session:
        answer = int(session.run(tf.constant(6) * 7))
    if "looped" in names:
        names["looped"](None)
    names["sess"].close()
    return {**read_proto(names["config"]), "answer": answer, "loops": record.count("set_iteration_per_loop")}


def run_runconfig(path):
    def model_fn(features, mode):
        return tf.estimator.EstimatorSpec(mode, predictions=features)

    names = runpy.run_path(path)
    estimator = names["make_estimator"](model_fn, "model")
    options = {
        key: value.decode() if isinstance(value, bytes) else value
        for key, value in names["run_config"].settings.items()
    }
    return {**read_proto(estimator.config.session_config), "options": options}


def run_global(path):
    from adapter_double import eager_api

    eager_api._settings.clear()
    tf.config.experimental.enable_tensor_float_32_execution(True)
    runpy.run_path(path)
    (device,) = (event for event in record.EVENTS if event["name"] == "device")
    return {"options": device["options"], "tf32": device["tf32"], "defaults": record.count("as_default")}


def main():
    runners = {"session": run_session, "runconfig": run_runconfig, "global": run_global}
    results = {}
    for path in sys.argv[1:]:
        record.EVENTS.clear()
        results[path] = runners[Path(path).stem.split("_")[0]](path)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
