#include "core/porting/notebook_findings.h"

#include <re2/re2.h>

#include "core/base/strings.h"
#include "core/porting/project_tree.h"
#include "core/source/notebook.h"

namespace npuwb {
namespace {

std::string commandAt(const PortedFile& file, TextRange command) {
    return file.source.text().substr(command.begin, command.end - command.begin);
}

/// The rule that a magic or shell command falls under, and what to say; an empty rule for a harmless one.
std::pair<std::string_view, Message> judgeCommand(const std::string& command) {
    static const RE2 cudaVariable(R"(\A(?:%env|%set_env|!export)\s+(CUDA_\w+))", RE2::Latin1);
    static const RE2 install(R"(\b(?:pip3?|conda)\s.*\binstall\s(?:.*[\s"'])?(tensorflow|tf-nightly)(?:[-_]gpu)?)"
                             R"((?:[\s"'=<>~\[]|\z))",
                             RE2::Latin1);
    static const RE2 nvidiaTool(R"(\A!.*\b(nvidia-smi|nvcc)\b)", RE2::Latin1);
    static const RE2 writesScript(R"(\A%%(?:writefile|file)\s.*?(\S+\.py)\b)", RE2::Latin1);
    static const RE2 otherProcess(R"(\A%%(?:python[23]?|script\s+\S*python\S*)(?:\s|\z))", RE2::Latin1);
    static const RE2 runsScript(R"(\A%run\s+(?:-\w+\s+)*(\S+))", RE2::Latin1);
    std::string name;
    if (RE2::PartialMatch(command, cudaVariable, &name)) {
        return {"cuda-env", Message::verbatim(name)};
    }
    if (command.starts_with("%tensorflow_version")) {
        return {"notebook-command", msg("%tensorflow_version exists only in Google Colab")};
    }
    if (RE2::PartialMatch(command, install, &name)) {
        return {"notebook-command", msg("Installing {} may replace the TensorFlow that the adapter needs", name)};
    }
    if (RE2::PartialMatch(command, nvidiaTool, &name)) {
        return {"notebook-command", msg("{} is a tool for NVIDIA GPUs", name)};
    }
    if (RE2::PartialMatch(command, writesScript, &name)) {
        return {"notebook-cell-not-ported", msg("This cell writes {}", name)};
    }
    if (RE2::PartialMatch(command, otherProcess)) {
        return {"notebook-cell-not-ported", msg("This cell runs in another Python process")};
    }
    if (RE2::PartialMatch(command, runsScript, &name)) {
        return {"notebook-run", Message::verbatim(name)};
    }
    return {};
}

/// Whether TensorFlow code stays unported because of a command.
bool hidesTensorFlow(std::string_view rule, std::string_view script, TextRange command) {
    if (rule == "notebook-run") {
        return contains(script, "tf.") && !contains(script, "import tensorflow");
    }
    const std::string_view cell =
        script.substr(command.begin, script.find("\n# In cell ", command.begin) - command.begin);
    return rule == "notebook-cell-not-ported" && (contains(cell, "tensorflow") || contains(cell, "keras"));
}

}  // namespace

std::vector<Finding> findInNotebook(const PortedFile& notebook) {
    const SourceText& source = notebook.source;
    std::vector<Finding> findings;
    if (const std::string_view language = source.notebook()->otherLanguage(); !language.empty()) {
        findings.push_back(
            makeFinding("notebook-not-python", notebook.path, 0, msg("Its kernel runs {}", inQuotes(language))));
    }
    for (const TextRange& command : source.notebook()->commands()) {
        if (auto [rule, what] = judgeCommand(commandAt(notebook, command)); !rule.empty()) {
            findings.push_back(makeFinding(rule, notebook.path, source.lineOf(command.begin), std::move(what)));
            findings.back().level =
                hidesTensorFlow(rule, source.text(), command) ? Level::Error : findings.back().level;
        }
    }
    return findings;
}

std::optional<TargetHint> hintOfMagics(const PortedFile& file) {
    const auto asksForVersion1 = [&](TextRange command) {
        return commandAt(file, command).starts_with("%tensorflow_version 1");
    };
    const Notebook* notebook = file.source.notebook();
    if (notebook == nullptr || std::ranges::none_of(notebook->commands(), asksForVersion1)) {
        return std::nullopt;
    }
    return TargetHint{Target::Tf1, TargetHint::Strength::Api, file.path, "%tensorflow_version 1.x"};
}

void placeInCells(PortedFile& file) {
    if (file.source.notebook() == nullptr) {
        return;
    }
    const auto place = [&](Finding& finding) {
        std::tie(finding.cell, finding.cellLine) = file.source.cellOf(finding.line);
    };
    std::ranges::for_each(file.findings, place);
    std::ranges::for_each(file.unreached, place);
    std::ranges::for_each(file.silenced, place);
    std::ranges::for_each(file.fixes, place, &Fix::finding);
}

}  // namespace npuwb
