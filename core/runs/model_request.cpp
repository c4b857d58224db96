#include "core/runs/model_request.h"

#include <cstdlib>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// A path, with the text before or after it.
struct ModelPath {
    std::string path;
    std::string rest;
};

ModelPath splitModelInput(const std::string& input) {
    const std::size_t sign = input.find('=');
    if (sign == std::string::npos || input.starts_with(onHostPrefix) || pathExists(input)) {
        return {input, ""};
    }
    return {input.substr(sign + 1), input.substr(0, sign + 1)};
}

ModelPath splitBuilder(const std::string& builder) {
    const std::size_t end = builder.find(".py:");
    return end == std::string::npos ? ModelPath{builder, ""}
                                    : ModelPath{builder.substr(0, end + 3), builder.substr(end + 3)};
}

/// The source folder of a file: the folder above its packages, or a slightly higher one that is clearly the top of the
/// code.
std::string projectOfCode(const std::string& file) {
    std::string root = parentFolder(file);
    while (root.size() > 1 && pathExists(root + "/__init__.py")) {
        root = parentFolder(root);
    }
    const char* home = std::getenv("HOME");
    std::string folder = root;
    for (int level = 0; level < 3 && folder.size() > 1 && (home == nullptr || folder != home); ++level) {
        for (const char* marker : {"/.git", "/setup.py", "/pyproject.toml", "/requirements.txt"}) {
            if (pathExists(folder + marker)) {
                return folder;
            }
        }
        folder = parentFolder(folder);
    }
    return root;
}

/// Writes `flag` with the file and its `rest`, and "`flag`-project" with the source folder that is uploaded for it.
std::string placeCode(const std::string& flag, const ModelPath& code, RunPlan& plan) {
    if (code.path.starts_with(onHostPrefix) || !pathExists(code.path)) {
        return join({" ", flag, "=", placeOnHost(plan, code.path), shellWord(code.rest)}, "");
    }
    const std::string path = absolutePath(code.path);
    const std::string project = projectOfCode(path);
    const std::string there = placeOnHost(plan, project, true);
    return join(
        {" ", flag, "=", there, shellWord(path.substr(project.size()) + code.rest), " ", flag, "-project=", there}, "");
}

std::string placeBuilder(const std::string& builder, RunPlan& plan) {
    const ModelPath code = splitBuilder(builder);
    if (code.rest.size() < 2) {
        throw Error(msg("--builder takes FILE.py:FUNCTION, not {}.", inQuotes(builder)));
    }
    return placeCode("--builder", code, plan);
}

std::string placeCustomObjects(const std::string& file, RunPlan& plan) {
    if (!file.ends_with(".py") || isFolder(file)) {
        throw Error(msg("--custom-objects takes a Python file, not {}.", inQuotes(file)));
    }
    return placeCode("--custom-objects", {file, ""}, plan);
}

std::string recordingArguments(const ModelRequest& request, RunPlan& plan) {
    RecordedScript recorded = request.recorded;
    if (!request.model.empty() || !request.builder.empty()) {
        throw Error(msg("Give either a model with its inputs, or a script with --script."));
    }
    if (request != ModelRequest{.outputs = request.outputs, .recorded = recorded}) {
        throw Error(msg(
            "--input, --feed, --batch, --signature, --tags and --custom-objects are for a model. A script makes its "
            "own inputs; give its arguments after --."));
    }
    if (!recorded.record) {
        throw Error(msg("Add --record, with the calls that run the model: predict, call, session or estimator."));
    }
    if (recorded.pick == 0U || recorded.mostCalls == 0U) {
        throw Error(msg("--pick and --calls must be at least 1."));
    }
    std::string sameTree;
    settleTrees(recorded.script, recorded.original, sameTree);
    const std::string place = treeArguments(plan, recorded.original, recorded.script);
    recorded.script.clear();
    recorded.original.clear();
    return place + argumentsOf(ModelRequest{.outputs = request.outputs, .recorded = recorded});
}

/// A checkpoint is several files with one prefix. Only those are uploaded, not the others of its folder.
std::string placeModelFile(const std::string& model, RunPlan& plan) {
    if (model.starts_with(onHostPrefix) || isFolder(model)) {
        return placeOnHost(plan, model);
    }
    const std::string path = absolutePath(model);
    if (fileName(path).starts_with("saved_model.pb")) {
        return placeOnHost(plan, parentFolder(path));
    }
    const std::string extension = fileExtension(path);
    const bool isPart = isAnyOf(extension, {".meta", ".index"}) || extension.starts_with(".data-");
    const std::string prefix = path.substr(0, path.size() - (isPart ? extension.size() : 0));
    if (!pathExists(prefix + ".index")) {
        return placeOnHost(plan, model);
    }
    const auto earlier = std::ranges::find(plan.uploads, prefix + ".index", &Upload::path);
    const std::string folder =
        earlier == plan.uploads.end() ? std::to_string(plan.uploads.size()) : parentFolder(earlier->name);
    if (earlier == plan.uploads.end()) {
        for (const std::string& file : listFolder(parentFolder(prefix))) {
            if (file == prefix + ".index" || file == prefix + ".meta" || file.starts_with(prefix + ".data-")) {
                plan.uploads.push_back({file, join({folder, fileName(file)}, "/")});
            }
        }
    }
    return "\"$NPUWB_FILES\"/" + shellWord(folder + "/" + fileName(prefix));
}

}  // namespace

Options modelFileOptions(ModelRequest& request) {
    Value builder(&request.builder);
    builder.visitPaths = [&](const PathVisitor& visit) {
        ModelPath parts = splitBuilder(request.builder);
        visit(parts.path, PathRole::Data);
        request.builder = parts.path + parts.rest;
    };
    Value inputs(&request.inputs);
    inputs.visitPaths = [&](const PathVisitor& visit) {
        for (std::string& input : request.inputs) {
            ModelPath parts = splitModelInput(input);
            visit(parts.path, PathRole::Data);
            input = parts.rest + parts.path;
        }
    };
    return savedUnder(
        "model",
        {{"--model", pathValue(&request.model), "PATH",
          msg("A SavedModel, Keras .h5, frozen graph or checkpoint; with --builder, the weights"), "model"},
         {"--builder", builder, "FILE.py:FUNCTION", msg("A Python function that builds and returns the model"),
          "builder"},
         {"--custom-objects", pathValue(&request.customObjects), "FILE",
          msg("A Python file with the model's custom layers and functions"), "custom_objects"},
         {"--input", inputs, "[NAME=]FILE", msg("An .npy or .npz file with inputs for the model"), "inputs"},
         {"--output", &request.outputs, "NAME", msg("An output or operator to compute; by default the model's outputs"),
          "outputs"},
         {"--feed", &request.feeds, "NAME=VALUE", msg("A value for a placeholder, such as training=false"), "feeds"},
         {"--batch", &request.batch, "ROWS",
          msg("How many input rows the model gets in each call; by default all rows"), "batch"},
         {"--signature", &request.signature, "NAME", msg("The signature to use, if the SavedModel has several"),
          "signature"},
         {"--tags", &request.tags, "TAG,...", msg("The tags of the graph to use, if the SavedModel has several"),
          "tags"}});
}

Options optionsOf(ModelRequest& request) {
    RecordedScript& recorded = request.recorded;
    Options script =
        scriptOptions(recorded, msg("Take the model and its inputs from this Python script, which runs the model"));
    if (!recorded.original.empty()) {
        // A stored request must not depend on the working folder.
        script.front().value.visitPaths = [&recorded](const PathVisitor& /*visit*/) {
            recorded.script = scriptInTree(recorded.script, storedPath(recorded.original));
        };
    }
    return modelFileOptions(request) +
           savedUnder(
               "model",
               script + Options{{"--pick", &recorded.pick, "N",
                                 msg("The number of the script's model to use; by default the largest model"), "pick"},
                                {"--calls", &recorded.mostCalls, "N",
                                 msg("Use only the script's first N calls or batches"), "calls"}});
}

std::string modelTitle(const ModelRequest& request) {
    if (const RecordedScript& recorded = request.recorded; !recorded.script.empty()) {
        return fileName(recorded.script) + (recorded.pick ? " #" + std::to_string(*recorded.pick) : "");
    }
    const ModelPath builder = splitBuilder(request.builder);
    return request.builder.empty() ? fileName(request.model) : fileName(builder.path) + builder.rest;
}

std::string modelArguments(const ModelRequest& request, RunPlan& plan) {
    if (!request.isGiven()) {
        throw Error(msg("Give a model with --model or --builder, or a script with --script and --record."));
    }
    if (!request.recorded.script.empty()) {
        return recordingArguments(request, plan);
    }
    if (request.recorded != RecordedScript()) {
        throw Error(msg("--original, --record, --pick, --calls and arguments are for a script, not a model."));
    }
    if (request.batch == 0U) {
        throw Error(msg("--batch must be at least 1."));
    }
    for (const std::string& feed : request.feeds) {
        if (!contains(feed, "=")) {
            throw Error(msg("--feed takes NAME=VALUE, not {}.", inQuotes(feed)));
        }
    }
    std::string arguments = request.model.empty() ? "" : " --model=" + placeModelFile(request.model, plan);
    arguments += request.builder.empty() ? "" : placeBuilder(request.builder, plan);
    arguments += request.customObjects.empty() ? "" : placeCustomObjects(request.customObjects, plan);
    for (const std::string& input : request.inputs) {
        const auto [path, name] = splitModelInput(input);
        arguments += join({" --input=", name.empty() ? "" : shellWord(name), placeOnHost(plan, path)}, "");
    }
    return arguments + argumentsOf(ModelRequest{.outputs = request.outputs,
                                                .feeds = request.feeds,
                                                .batch = request.batch,
                                                .signature = request.signature,
                                                .tags = request.tags});
}

}  // namespace npuwb
