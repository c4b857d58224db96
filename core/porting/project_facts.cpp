#include "core/porting/project_facts.h"

#include <functional>
#include <utility>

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

bool leadsToFramework(const Script& script, const ProjectSettings& settings) {
    // Modules are known by their last names only, which a package that serves several frameworks defeats.
    const bool isOtherFramework = script.imports({"torch", "mxnet", "jax", "paddle", "horovod.torch", "horovod.mxnet"});
    return std::ranges::any_of(script.names().imports(), [&](const Import& entry) {
        return isOtherFramework ? isFrameworkModule(entry.path) : settings.leadsToFramework(entry.path);
    });
}

/// Adds the modules that pass the test until no more do, since the test looks at those already found.
void gatherModules(const ParsedFiles& files, std::set<std::string, std::less<>>& modules,
                   const std::function<bool(const Script&)>& passes) {
    for (bool hasGrown = true; std::exchange(hasGrown, false);) {
        for (const auto& parsed : files) {
            const std::string module = moduleNameOf(parsed->file.path);
            if (parsed->script && !modules.contains(module) && passes(*parsed->script)) {
                hasGrown = modules.insert(module).second;
            }
        }
    }
}

bool runsKerasItsOwnWay(const std::unique_ptr<ParsedFile>& parsed) {
    return parsed->script &&
           parsed->script->uses({"tf.keras.backend.set_session", "tf.estimator.Estimator", "tf.keras.estimator"});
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

bool shardsData(const ParsedFile& parsed) {
    if (!parsed.script) {
        return false;
    }
    const Script& script = *parsed.script;
    const auto mayBeDataset = [&](const Call& call) {
        return script.nameOf(call.callee()).empty() && script.imports({"tensorflow"});
    };
    return std::ranges::any_of(script.methodCalls("shard"), mayBeDataset) ||
           script.uses({"npu.shard_and_rebatch_dataset", "tf.data.experimental.filter_for_shard"});
}

}  // namespace

std::pair<Target, Message> detectTarget(const ParsedFiles& files, Distributed distributed) {
    std::vector<TargetHint> hints;
    for (const auto& parsed : files) {
        const PortedFile& file = parsed->file;
        if (const auto hint = parsed->script ? hintOf(*parsed->script, file.path) : std::nullopt) {
            hints.push_back(*hint);
        }
        if (const auto hint = hintOfMagics(file)) {
            hints.push_back(*hint);
        }
        // Deeper ones belong to parts of the project.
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
        // A file that does not parse gets the benefit of the doubt.
        settings.importsAdapter |= parsed.file.language == SourceLanguage::Python &&
                                   (contains(text, "npu_bridge") || contains(text, "npu_device"));
        return;
    }
    const Script& script = *parsed.script;
    for (const Import& entry : script.names().imports()) {
        for (const std::string_view part : split(entry.path, '.')) {
            if (!isFrameworkModule(entry.path)) {
                settings.importedNames.emplace(part);
            }
        }
    }
    if (std::ranges::count(path, '/') == (fileName(path) == "__init__.py" ? 1 : 0)) {
        settings.ownModules.insert(moduleNameOf(path));
    }
    if (mentionsAdapter(text) || contains(text, "_iteration_per_loop")) {
        const auto calls = [&](const auto& test) { return std::ranges::any_of(script.module().all("call"), test); };
        settings.importsAdapter |= script.imports({"npu_bridge", "npu_device"}) || calls(loadsAdapterByName);
        if (!script.callsTo({"npu.open"}).empty() && !findMainGuard(script.module())) {
            settings.openingModules.insert(moduleNameOf(path));
        }
        settings.appliesLoop |= calls(appliesIterationLoop);
    }
}

void learnModules(const ParsedFiles& files, ProjectSettings& settings) {
    for (const auto& parsed : files) {
        learnFromFile(*parsed, settings);
    }
    gatherModules(files, settings.frameworkModules,
                  [&](const Script& script) { return leadsToFramework(script, settings); });
    if (settings.target != Target::Tf2 && std::ranges::none_of(files, runsKerasItsOwnWay)) {
        gatherModules(files, settings.kerasModules,
                      [&](const Script& script) { return settings.leadsToKerasModel(script); });
    }
}

void markEntryScripts(const ParsedFiles& files, const std::vector<std::string>& named,
                      const ProjectSettings& settings) {
    for (const auto& parsed : files) {
        const Script* script = parsed->script.get();
        parsed->file.isEntry =
            named.empty() ? script != nullptr && findMainGuard(script->module()) && leadsToFramework(*script, settings)
                          : isAmong(parsed->file.path, named);
    }
}

std::vector<Finding> findInWholeProject(const ParsedFiles& files, const ProjectSettings& settings) {
    std::vector<Finding> findings;
    const auto hasAny = [&](const auto& test) {
        return std::ranges::any_of(files, [&](const auto& parsed) { return test(*parsed); });
    };
    const bool hasPython = hasAny([](const ParsedFile& parsed) { return parsed.script != nullptr; });
    const bool hasCpp = hasAny([](const ParsedFile& parsed) { return parsed.file.language == SourceLanguage::Cpp; });
    if (hasPython && !hasAny([](const ParsedFile& parsed) { return parsed.file.isEntry; }) &&
        !(hasCpp && settings.frameworkModules.empty())) {
        findings.push_back(makeFinding("no-entry", "", 0, msg("No script that uses TensorFlow has a main guard")));
    }
    if (hasPython && !hasAny(shardsData)) {
        findings.push_back(
            makeFinding("dataset-not-sharded", "", 0, msg("Nothing in the project splits the data among the ranks")));
    }
    findings.push_back(makeFinding("launch-single-device", "", 0, msg("Each process drives one NPU")));
    findings.push_back(makeFinding("baseline-first", "", 0, msg("Run the original first")));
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
                                               msg("{} is left out unless it is accepted", fix.rule->id)));
            }
        }
    }
    if (request.mode && !setsMode) {
        findings.push_back(makeFinding("precision-mode-manual", "", 0,
                                       msg("No session or device was found to write {} into", *request.mode)));
    }
    return findings;
}

std::optional<std::string> likeliestTrainingScript(const std::vector<PortedFile>& files) {
    const auto rank = [](const PortedFile& file) {
        const std::vector<std::string> words = wordsOf(fileName(file.path));
        return std::tuple(file.isEntry, !isAmong("test", words), isAmong("train", words),
                          isAmong("main", words) || isAmong("run", words), -std::ranges::count(file.path, '/'));
    };
    const auto best = std::ranges::max_element(files, {}, rank);
    return best != files.end() && best->isEntry ? std::optional(best->path) : std::nullopt;
}

}  // namespace npuwb
