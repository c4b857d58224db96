#include "core/porting/kept_names.h"

#include "core/base/strings.h"
#include "core/porting/fix_settling.h"
#include "core/porting/model_paths.h"
#include "core/porting/project_tree.h"

namespace npuwb {
namespace {

bool onlySpeedsUpModel(const Fix& fix) {
    return isAnyOf(fix.rule->id, {"gelu-npu", "dropout-npu", "keras-dropout-import"});
}

bool changesModelNodes(const Fix& fix) {
    // A fixed batch size counts too, because code that computes shapes then makes fewer nodes. That fix counts only
    // where it is offered, and not where the data is known to be for training.
    return onlySpeedsUpModel(fix) ||
           isAnyOf(fix.rule->id, {"cudnn-layer", "cudnn-model-load", "cudnn-any-model-load"}) ||
           (fix.rule->id == "batch-drop-remainder" && fix.isOffered);
}

/// Leaves out the lines that cannot change a model: blank lines, comments and the precision mode.
std::vector<std::string_view> linesOfModelCode(std::string_view text) {
    std::vector<std::string_view> lines;
    for (const std::string_view line : split(text, '\n')) {
        const std::string_view code = trimmed(line);
        if (!code.empty() && !code.starts_with('#') && !contains(code, "precision_mode")) {
            lines.push_back(code);
        }
    }
    return lines;
}

}  // namespace

void noteModelCode(const RuleContext& context, PortedFile& file) {
    noteModelPaths(context, file);
    const Script& script = context.script;
    const auto runs = [&](Node code) {
        return context.settings.reach->isReached(context.fileNumber(), code.range().begin);
    };
    for (const Reference& reference : script.references()) {
        if (runs(reference.node)) {
            file.loadsModel |= readsWholeModel(reference);
            file.restoresWeights |=
                isAnyOf(reference.name, {"tf.estimator.Estimator", "tf.train.init_from_checkpoint"});
            file.hasAdapterOperators |= isAnyOf(reference.name, {"npu.gelu", "npu.dropout"});
        }
    }
    for (const std::string_view method : {"load_weights", "set_weights", "restore"}) {
        file.restoresWeights |= std::ranges::any_of(script.methodCalls(method), runs, &Call::node);
    }
    for (const Import& entry : script.names().imports()) {
        file.hasAdapterOperators |= entry.path.ends_with(".npu_convert_dropout") && runs(entry.statement);
    }
}

bool takesNamesFromFile(const PortResult& code) {
    return std::ranges::any_of(code.files, &PortedFile::loadsModel) &&
           std::ranges::none_of(code.files,
                                [](const PortedFile& file) { return file.restoresWeights && !file.loadsModel; });
}

Words filesWithReplacements(const PortResult& port, const Decisions& decisions) {
    Words paths;
    for (const PortedFile& file : port.files) {
        const std::vector<bool> applied = appliedFixes(port, file, decisions);
        bool has = file.hasAdapterOperators;
        for (std::size_t index = 0; index < applied.size(); ++index) {
            has |= applied[index] && changesModelNodes(file.fixes[index]);
        }
        if (has) {
            paths.push_back(file.path);
        }
    }
    return paths;
}

Words filesEditedByHand(const PortResult& port, const Decisions& decisions, const PortResult* tree) {
    Words paths;
    for (const PortedFile& file : port.files) {
        if (file.language != SourceLanguage::Python || (!file.isEntry && file.apiUses.empty())) {
            continue;
        }
        std::string now = reviewedText(port, file, decisions).text;
        if (tree != nullptr) {
            const auto written = std::ranges::lower_bound(tree->files, file.path, {}, &PortedFile::path);
            now = written != tree->files.end() && written->path == file.path ? written->source.text() : "";
        }
        const std::string fixed = portedText(file, appliedFixes(port, file, decisions)).text;
        if (linesOfModelCode(now) != linesOfModelCode(fixed)) {
            paths.push_back(file.path);
        }
    }
    return paths;
}

void protectKeptNames(PortResult& result) {
    for (PortedFile& file : result.files) {
        for (Fix& fix : file.fixes) {
            if (onlySpeedsUpModel(fix)) {
                fix.isOffered = true;
                fix.finding.message =
                    msg("{} (this can change the numbers in the names of the kept operators)", fix.finding.message);
            }
        }
    }
    const auto warn = [&](const Message& why) {
        result.findings.push_back(makeFinding("keep-dtype-names", "", 0, why));
    };
    const NameOrigin origin = result.request.tunedOn;
    if (const Words replaced = filesWithReplacements(result, {}); !replaced.empty()) {
        warn(whyReplacementsRename(replaced));
    } else if (origin == NameOrigin::Builder || (origin == NameOrigin::File && !takesNamesFromFile(result))) {
        warn(whyOriginMayDiffer(origin));
    }
}

Message whyOriginMayDiffer(NameOrigin origin) {
    return joinMessages(
        {origin == NameOrigin::File      ? msg("The names of the kept operators come from a model file, but your code "
                                                    "builds its own model. The names may mark the wrong nodes.")
         : origin == NameOrigin::Builder ? msg("The names of the kept operators come from a builder function. They may "
                                               "mark the wrong nodes in the model that your code builds.")
                                         : msg("The names of the kept operators come from a script that is not in the "
                                               "source folder. They may mark the wrong nodes."),
         msg("Tune your own script with npuwb tune --script FILE --record CALLS, or sweep the ported script.")});
}

Message whyReplacementsRename(const Words& files) {
    return msg(
        "Operators of the model are replaced in {}, so the names of the kept operators may mark the wrong nodes. To "
        "test the names, sweep the ported script.",
        listOf(files, 4));
}

}  // namespace npuwb
