#include "core/porting/project_facts.h"

#include <utility>

#include "core/porting/data_use.h"
#include "core/porting/dependency_files.h"
#include "core/porting/lint/lint_pass.h"
#include "core/porting/notebook_findings.h"
#include "core/porting/project_tree.h"
#include "core/porting/target_detection.h"

namespace npuwb {
namespace {

std::string moduleNameOf(const std::string& path) {
    return fileName(path) == "__init__.py" ? fileName(parentFolder(path)) : fileStem(path);
}

/// A script without a main guard is recognised by what its top-level code calls.
bool worksAtTopLevel(const Script& script, std::size_t file, const ProjectSettings& settings) {
    const bool isImported = settings.index->isImported(file);
    return std::ranges::any_of(script.module().all("call"), [&](Node call) {
        if (call.enclosing({"function_definition", "lambda", "class_definition", "decorator"})) {
            return false;
        }
        const bool trains = isAnyOf(call.firstChild().field("attribute").text(),
                                    {"fit", "fit_generator", "train", "train_and_evaluate"});
        // A module that builds a model for others to import is not a script.
        return trains ||
               (!isImported && (call.firstChild().text().ends_with("app.run") ||
                                settings.reach->ofCall(call).hasAny(Traits::RunsModel | Traits::ImportsByName)));
    });
}

bool runsModel(const ParsedFile& parsed, std::size_t file, const ProjectSettings& settings) {
    const Traits run = settings.reach->ofRun(file);
    const bool mayLoadModel = run.hasAny(Traits::ImportsByName) &&
                              settings.reach->ofProject().hasAny(Traits::RunsModel) &&
                              !parsed.script->imports({"torch", "mxnet", "jax", "paddle", "setuptools", "distutils"});
    if (findMainGuard(parsed.script->module()) || settings.reach->isConsoleScript(file) ||
        isAnyOf(fileName(parsed.file.path), {"wsgi.py", "asgi.py", "__main__.py"})) {
        return run.hasAny(Traits::RunsModel | Traits::UsesModelParts) || mayLoadModel;
    }
    return (run.hasAny(Traits::RunsModel) || mayLoadModel) &&
           !isAnyOf(fileName(parsed.file.path), {"__init__.py", "conf.py"}) &&
           worksAtTopLevel(*parsed.script, file, settings);
}

bool loadsAdapterByName(Node call) {
    const std::string_view callee = call.firstChild().text();
    const std::string_view arguments = call.field("arguments").text();
    return (callee.ends_with("import_module") || callee == "__import__" || callee.ends_with("_library")) &&
           (contains(arguments, "npu_bridge") || contains(arguments, "npu_device") ||
            contains(arguments, "tf_adapter"));
}

bool appliesIterationLoop(Node call) {
    const std::string_view callee = call.firstChild().text();
    return callee.ends_with("set_iteration_per_loop") || callee.ends_with("_iteration_per_loop_var");
}

bool shardsData(const ParsedFile& parsed, const Tracer& tracer) {
    if (!parsed.script) {
        return false;
    }
    const Script& script = *parsed.script;
    const auto mayBeDataset = [&](const Call& call) {
        return (script.nameOf(call.callee()).empty() || tracer.kindOf(call.receiver()) == ObjectKind::Dataset) &&
               script.imports({"tensorflow"}) && purposeOfShard(tracer, call) == ShardPurpose::Ranks;
    };
    return std::ranges::any_of(script.methodCalls("shard"), mayBeDataset) ||
           script.uses({"npu.shard_and_rebatch_dataset", "tf.data.experimental.filter_for_shard"});
}

}  // namespace

std::pair<Target, Message> detectTarget(const ParsedFiles& files, const Reach& reach, Distributed distributed) {
    std::vector<TargetHint> hints;
    for (std::size_t number = 0; number < files.size(); ++number) {
        const ParsedFile* parsed = files[number].get();
        const PortedFile& file = parsed->file;
        if (parsed->script && !reach.isReached(number)) {
            continue;
        }
        if (const auto hint = parsed->script ? hintOf(*parsed->script, file.path) : std::nullopt) {
            hints.push_back(*hint);
        }
        if (const auto hint = hintOfMagics(file)) {
            hints.push_back(*hint);
        }
        // Only dependency files at the top count. Deeper ones belong to parts of the code.
        if (const auto major = isDependencyFile(file.path) && !contains(file.path, "/")
                                   ? pinnedTensorFlow(file.source.text())
                                   : std::nullopt) {
            hints.push_back({major == 1 ? Target::Tf1 : Target::Tf2, TargetHint::Strength::Pin, file.path});
        }
    }
    return detectTarget(hints, distributed);
}

void learnFromFile(const ParsedFile& parsed, ProjectSettings& settings) {
    const std::string& path = parsed.file.path;
    const std::string& text = parsed.file.source.text();
    if (!parsed.script) {
        // A file that does not parse is assumed to import the adapter.
        settings.importsAdapter |= parsed.file.language == SourceLanguage::Python &&
                                   (contains(text, "npu_bridge") || contains(text, "npu_device"));
        return;
    }
    const Script& script = *parsed.script;
    settings.usesTpuEstimator |= script.uses({"tf.estimator.tpu.TPUEstimator", "tf.contrib.tpu.TPUEstimator"});
    if (!settings.lintOnly && (!script.methodCalls("add_loss").empty() || contains(text, "activity_regularizer"))) {
        settings.filesAddingLosses.push_back(&script);
    }
    if (path.ends_with(".py") && std::ranges::count(path, '/') == (fileName(path) == "__init__.py" ? 1 : 0)) {
        settings.ownModules.insert(moduleNameOf(path));
    }
    if (mentionsAdapter(text) || contains(text, "_iteration_per_loop")) {
        const auto calls = [&](const auto& test) { return std::ranges::any_of(script.module().all("call"), test); };
        settings.importsAdapter |= script.imports({"npu_bridge", "npu_device"}) || calls(loadsAdapterByName);
        settings.appliesLoop |= calls(appliesIterationLoop);
    }
}

std::vector<std::string> importPathsOf(const ParsedFile& parsed) {
    std::vector<std::string> paths = parsed.imports;
    if (parsed.script) {
        std::ranges::transform(parsed.script->names().imports(), std::back_inserter(paths), &Import::path);
    }
    return paths;
}

ProjectIndex indexFiles(const ParsedFiles& files, const std::string& folder) {
    std::vector<IndexedFile> indexed;
    for (const auto& parsed : files) {
        indexed.push_back({parsed->file.path, &parsed->file.source, parsed->script.get(), importPathsOf(*parsed)});
    }
    return {std::move(indexed), folder.empty() ? "" : fileName(absolutePath(folder))};
}

std::vector<std::size_t> markEntryScripts(const ParsedFiles& files, const std::vector<std::string>& named,
                                          const ProjectSettings& settings) {
    std::vector<std::size_t> entries;
    const auto mark = [&](const auto& isEntry) {
        for (std::size_t file = 0; file < files.size(); ++file) {
            if (isEntry(*files[file], file)) {
                files[file]->file.isEntry = true;
                entries.push_back(file);
            }
        }
    };
    mark([&](const ParsedFile& parsed, std::size_t file) {
        return named.empty() ? parsed.script && runsModel(parsed, file, settings) : isAmong(parsed.file.path, named);
    });
    // The code may compute with TensorFlow and have nothing that looks like a model.
    if (entries.empty() && named.empty()) {
        mark([&](const ParsedFile& parsed, std::size_t file) {
            return parsed.script && findMainGuard(parsed.script->module()) &&
                   settings.reach->ofRun(file).hasAny(Traits::Computes);
        });
    }
    return entries;
}

std::vector<Finding> findInWholeProject(const ParsedFiles& files, const ProjectSettings& settings) {
    std::vector<Finding> findings;
    const auto hasAny = [&](const auto& test) {
        return std::ranges::any_of(files, [&](const auto& parsed) { return test(*parsed); });
    };
    const bool hasPython = hasAny([](const ParsedFile& parsed) { return parsed.script != nullptr; });
    const bool hasCpp = hasAny([](const ParsedFile& parsed) { return parsed.file.language == SourceLanguage::Cpp; });
    if (hasPython && !hasAny([](const ParsedFile& parsed) { return parsed.file.isEntry; }) &&
        !(hasCpp && !settings.reach->ofProject().hasAny(Traits::ImportsFramework))) {
        findings.push_back(makeFinding("no-entry", "", 0, msg("No script was found that runs a model")));
    }
    const Tracer tracer(*settings.index);
    if (hasPython && !hasAny([&](const ParsedFile& parsed) { return shardsData(parsed, tracer); })) {
        findings.push_back(
            makeFinding("dataset-not-sharded", "", 0, msg("Nothing in your code splits the data among the ranks")));
    }
    findings.push_back(makeFinding("launch-single-device", "", 0, msg("Each process uses one NPU")));
    findings.push_back(makeFinding("baseline-first", "", 0, msg("Run the original code first")));
    return findings;
}

std::vector<Finding> findGapsInPort(const PortResult& result) {
    const PortRequest& request = result.request;
    std::vector<Finding> findings;
    bool setsMode = false;
    const auto namesMode = [](std::string_view text) { return contains(text, "precision_mode"); };
    for (const PortedFile& file : result.files) {
        setsMode = setsMode || (request.mode && namesMode(file.source.text()));
        for (const Fix& fix : file.fixes) {
            setsMode = setsMode || std::ranges::any_of(fix.edits, namesMode, &TextEdit::text) ||
                       std::ranges::any_of(fix.header, namesMode, &HeaderLine::text);
            if (request.safeOnly && fix.rule->kind == RuleClass::Review && !fix.rule->modes.empty()) {
                findings.push_back(makeFinding("distribution-incomplete", file.path, file.source.lineOf(fix.code.begin),
                                               msg("{} is not applied unless you approve it", fix.rule->id)));
                std::tie(findings.back().cell, findings.back().cellLine) = file.source.cellOf(findings.back().line);
            }
        }
    }
    if (request.mode && !setsMode) {
        findings.push_back(
            makeFinding("precision-mode-manual", "", 0,
                        msg("{} was not written, because no session or device was found", *request.mode)));
    }
    return findings;
}

std::optional<std::string> likeliestTrainingScript(const std::vector<PortedFile>& files) {
    const auto canLaunch = [](const PortedFile& file) { return file.isEntry && file.source.notebook() == nullptr; };
    const auto rank = [&](const PortedFile& file) {
        const std::vector<std::string> words = wordsOf(fileName(file.path));
        return std::tuple(canLaunch(file), !isAmong("test", words), isAmong("train", words),
                          isAmong("main", words) || isAmong("run", words), -std::ranges::count(file.path, '/'));
    };
    const auto best = std::ranges::max_element(files, {}, rank);
    return best != files.end() && canLaunch(*best) ? std::optional(best->path) : std::nullopt;
}

}  // namespace npuwb
