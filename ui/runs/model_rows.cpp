#include "ui/runs/run_forms.h"
#include "ui/runs/script_rows.h"
#include "ui/theme/text.h"

namespace npuwb::ui {
namespace {

void addRecordingRows(FormRows& rows) {
    addScriptFields(rows);
    rows.addChoice(
        {"recordedCalls", say("Record"), {}, say("The script's calls to record the model and its inputs from.")},
        {{"predict", say("Calls of Model.predict")},
         {"call", say("Calls of the model itself")},
         {"session", say("Calls of Session.run")},
         {"estimator", say("Calls of Estimator.predict")}});
    rows.addPair(
        {"pick", say("Model number"), say("The largest"),
         say("If the script calls several models, the result lists them with their numbers.")},
        {"mostCalls", say("Calls"), say("All"), say("Use only this many calls or batches, starting with the first.")});
    rows.addText(
        {"recordedOutputs", say("Outputs"), say("The model's own"), say("Tensor names, separated by semicolons.")});
}

void addModelFileRows(FormRows& rows) {
    rows.addText({"model", say("Model"), say("File, folder or host:PATH"),
                  say("A SavedModel, a Keras .h5, a frozen graph, or a checkpoint with its .meta. With a builder, the "
                      "weights to load. If it is on the host, write host:PATH."),
                  Browse::FileOrFolder});
    rows.addText({"customObjects", say("Custom layers"), say("layers.py, if needed"),
                  say("A Python file with the custom layers and functions that Keras needs to load the model."),
                  Browse::File});
    rows.addText({"builder", say("Builder"), say("file.py:function, if needed"),
                  say("A function that returns the model. After browsing, add a colon and the function's name."),
                  Browse::File});
    rows.addText({"inputs", say("Inputs"), say("x.npy; mask=host:m.npy"),
                  say("Files in .npy or .npz form, separated by semicolons. Write NAME=FILE where the model has "
                      "several inputs."),
                  Browse::Files});
    rows.addText({"outputs", say("Outputs"), say("The model's own"), say("Tensor names, separated by semicolons.")});
    rows.addPair({"feeds", say("Feeds"), say("NAME=VALUE"),
                  say("Values for placeholders such as a training flag, separated by semicolons.")},
                 {"batch", say("Batch"), say("All rows"), say("How many input rows the model gets in each call.")});
    rows.addPair(
        {"signature", say("Signature"), say("Default"), say("The signature to use, if the SavedModel has several")},
        {"tags", say("Tags"), say("Default"), say("The tags of the graph to use, if the SavedModel has several")});
}

}  // namespace

ModelRequest modelFileOf(const FormValues& values) {
    ModelRequest model{.model = values.path("model"),
                       .builder = values.path("builder"),
                       .inputs = values.list("inputs"),
                       .outputs = values.list("outputs"),
                       .feeds = values.list("feeds"),
                       .batch = values.number("batch", say("Batch"), 1),
                       .signature = values.text("signature"),
                       .tags = values.text("tags"),
                       .customObjects = values.path("customObjects")};
    if (!model.isGiven()) {
        throw Error(msg("Give a model or a builder. You can drop a .h5, a .pb or a SavedModel on this window."));
    }
    std::ranges::transform(model.inputs, model.inputs.begin(), withHomeExpanded);
    return model;
}

void addSubjectRows(FormRows& rows, FormValues& values, const FormRows& script) {
    rows.addChoice({"subject", say("Run")}, {{"model", say("A model")}, {"script", say("A script")}});
    FormRows model(values);
    addModelFileRows(model);
    rows.addWide(model.widget());
    model.showWhile("subject", "script", false);
    rows.addWide(script.widget());
    script.showWhile("subject", "script", true);
}

void addModelRows(FormRows& rows, FormValues& values) {
    FormRows script(values);
    addRecordingRows(script);
    addSubjectRows(rows, values, script);
}

ModelRequest modelOf(const FormValues& values) {
    if (values.text("subject") != "script") {
        return modelFileOf(values);
    }
    ModelRequest model{.outputs = values.list("recordedOutputs"),
                       .recorded = {.record = recordingFromId(values.text("recordedCalls")),
                                    .pick = values.number("pick", say("Model number"), 1),
                                    .mostCalls = values.number("mostCalls", say("Calls"), 1)}};
    readScriptFields(values, model.recorded);
    if (!model.isGiven()) {
        throw Error(msg("Give the script to run."));
    }
    return model;
}

void fillModel(FormValues& values, const ModelRequest& model) {
    values.set("subject", model.recorded.script.empty() ? "model" : "script");
    if (!model.recorded.script.empty()) {
        fillScriptFields(values, model.recorded);
        values.setText("recordedCalls", std::string(recordingId(model.recorded.record.value_or(Recording::Predict))));
        values.setNumber("pick", model.recorded.pick);
        values.setNumber("mostCalls", model.recorded.mostCalls);
        values.setList("recordedOutputs", model.outputs);
        return;
    }
    values.setText("model", model.model);
    values.setText("customObjects", model.customObjects);
    values.setText("builder", model.builder);
    values.setList("inputs", model.inputs);
    values.setList("outputs", model.outputs);
    values.setList("feeds", model.feeds);
    values.setNumber("batch", model.batch);
    values.setText("signature", model.signature);
    values.setText("tags", model.tags);
}

void takeModelFiles(FormValues& values, const std::string& model, const std::vector<std::string>& inputs) {
    if (!model.empty()) {
        values.setText("model", model);
    }
    if (!inputs.empty()) {
        values.setList("inputs", inputs);
    }
    values.set("subject", "model");
}

}  // namespace npuwb::ui
