#pragma once

#include "core/base/json.h"
#include "core/report/document.h"
#include "core/runs/plan.h"

namespace npuwb {

/// A model with its inputs, as sweep, preview and capture take it. Any path may start with `onHostPrefix`.
struct ModelRequest {
    /// A SavedModel, a Keras .h5, a frozen graph or a checkpoint. With a builder, the weights to load, if any.
    std::string model;
    /// "file.py:function". The file's project is uploaded with it.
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

    bool operator==(const ModelRequest&) const = default;

    bool isGiven() const { return !model.empty() || !builder.empty(); }
};

/// They are saved under the key "model".
Options optionsOf(ModelRequest& request);

/// Its file's or its builder's name.
std::string modelTitle(const ModelRequest& request);
/// The flags for the scripts of `resources/python`, with the files placed on the host. Throws `Error`.
std::string modelArguments(const ModelRequest& request, RunPlan& plan);

/// Warnings from the `model.json` in a step's output folder; nothing if there is none.
Blocks modelNotes(const std::string& outputFolder);
/// The user's mistake that ended the step, such as an input of the wrong shape. It says more than `explainFailure`.
std::optional<Callout> modelMistake(const std::string& outputFolder);

}  // namespace npuwb
