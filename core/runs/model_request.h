#pragma once

#include "core/base/json.h"
#include "core/report/assessment.h"
#include "core/report/document.h"
#include "core/runs/script_request.h"

namespace npuwb {

/// A script that runs on the CPU, and whose calls give a model and its inputs.
struct RecordedScript {
    /// Relative to `original`. If `original` is empty, this is any path, and the script's folder is the source folder.
    std::string script;
    std::vector<std::string> arguments;
    std::string original;
    std::optional<Recording> record;
    /// Which of several models, from 1 in the order of their first calls. By default the largest.
    std::optional<std::size_t> pick;
    /// Takes only the first calls or batches.
    std::optional<std::size_t> mostCalls;

    bool operator==(const RecordedScript&) const = default;
};

/// A model with its inputs, as every kind of run takes it. Any path may start with `onHostPrefix`.
struct ModelRequest {
    /// A SavedModel, a Keras .h5, a frozen graph or a checkpoint. With a builder, the weights to load, if any.
    std::string model;
    /// "file.py:function". The file's source folder is uploaded with it.
    std::string builder;
    /// "[NAME=]FILE", each .npy or .npz.
    std::vector<std::string> inputs;
    /// By default, the model's own.
    std::vector<std::string> outputs;
    /// "NAME=VALUE", for placeholders such as a training flag.
    std::vector<std::string> feeds;
    /// Rows of the inputs for each call; by default all at once.
    std::optional<std::size_t> batch;
    /// Of a SavedModel that has several. The tags are separated by commas.
    std::string signature;
    std::string tags;
    /// A Python file with the custom layers and functions of a Keras model. Its source folder is uploaded with it.
    std::string customObjects;
    /// Replaces all members above except `outputs`.
    RecordedScript recorded;

    bool operator==(const ModelRequest&) const = default;

    bool isGiven() const { return !model.empty() || !builder.empty() || !recorded.script.empty(); }
};

/// They are saved under the key "model".
Options optionsOf(ModelRequest& request);
/// The same without those of `recorded`, for a request that has a script of its own.
Options modelFileOptions(ModelRequest& request);

/// The name of its file, its builder or its script.
std::string modelTitle(const ModelRequest& request);
/// The flags for the scripts of `resources/python`, with the files placed on the host. Throws `Error`.
std::string modelArguments(const ModelRequest& request, RunPlan& plan);

/// Warnings from the `model.json` in a step's output folder; nothing if there is none.
Blocks modelNotes(const std::string& outputFolder);
/// What a recording could not take from its script, read from the same file. These gaps belong in the run's assessment.
std::vector<Assessment::Gap> modelGaps(const std::string& outputFolder);
/// The problem of the gap for a recording that reached its limit.
constexpr std::string_view recordingCutShort = "recording-cut-short";
/// The user's mistake that ended the step, such as an input of the wrong shape. It says more than `explainFailure`.
std::optional<Callout> modelMistake(const std::string& outputFolder);

}  // namespace npuwb
