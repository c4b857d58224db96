#include "core/accuracy/output_plan.h"

#include <set>

#include "core/base/error.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

using Why = NotCompared::Why;

void add(OutputPlan& plan, const CompareRequest& request, PlannedOutput output) {
    const auto rule = request.outputs.find(output.name);
    if (rule != request.outputs.end() && rule->second.excluded) {
        plan.skipped.emplace_back(output.name, Why::Excluded);
    } else {
        plan.compared.push_back(std::move(output));
    }
}

void addMissing(OutputPlan& plan, const CompareRequest& request, const std::string& name, Why why) {
    const auto rule = request.outputs.find(name);
    plan.skipped.emplace_back(name, rule != request.outputs.end() && rule->second.excluded ? Why::Excluded : why);
}

OutputPlan planFolders(const Input& reference, const Input& candidate, const CompareRequest& request) {
    auto outputs = matchFiles(reference.files, candidate.files);
    OutputPlan plan;
    for (const auto& [name, files] : outputs) {
        plan.availableKeys.push_back(name);
    }
    std::ranges::sort(plan.availableKeys, naturalLess);
    // A key that names no output index is meant for the arrays inside the files.
    const std::string wanted =
        request.key && isAllDigits(*request.key) ? "output_" + *request.key : request.key.value_or("");
    const bool choosesOutput = wanted.starts_with("output_") && isAllDigits(wanted.substr(wanted.find('_') + 1));
    if (choosesOutput && !outputs.contains(wanted)) {
        throw Error::in(candidate.path,
                        msg("there is no array named {}. The keys are: {}. Give {} one of them.",
                            inQuotes(*request.key), listOf(plan.availableKeys), "--key"),
                        Choice{"--key", plan.availableKeys});
    }
    for (const std::string& name : plan.availableKeys) {
        std::vector<FilePair>& files = outputs[name];
        const auto isPaired = [](const FilePair& pair) { return !pair.reference.empty() && !pair.candidate.empty(); };
        const auto hasReference = [](const FilePair& pair) { return !pair.reference.empty(); };
        if (choosesOutput && name != wanted) {
            plan.skipped.emplace_back(name, Why::NotChosen);
        } else if (std::ranges::any_of(files, isPaired)) {
            add(plan, request, {name, {.key = choosesOutput ? std::nullopt : request.key}, std::move(files)});
        } else {
            addMissing(
                plan, request, name,
                std::ranges::any_of(files, hasReference) ? Why::MissingFromCandidate : Why::MissingFromReference);
        }
    }
    return plan;
}

OutputPlan planFiles(const TensorFile& reference, const TensorFile& candidate, const CompareRequest& request) {
    const std::vector<std::string> referenceKeys = arrayKeys(reference);
    const std::vector<std::string> candidateKeys = arrayKeys(candidate);
    const std::set<std::string> inReference(referenceKeys.begin(), referenceKeys.end());
    const std::set<std::string> inCandidate(candidateKeys.begin(), candidateKeys.end());
    OutputPlan plan{.availableKeys = referenceKeys.empty() ? candidateKeys : referenceKeys};
    if (request.allKeys && !referenceKeys.empty() && !candidateKeys.empty()) {
        for (const std::string& key : referenceKeys) {
            if (inCandidate.contains(key)) {
                add(plan, request, {key, {.key = key}});
            } else {
                addMissing(plan, request, key, Why::MissingFromCandidate);
            }
        }
        for (const std::string& key : candidateKeys) {
            if (!inReference.contains(key)) {
                addMissing(plan, request, key, Why::MissingFromReference);
            }
        }
        return plan;
    }
    const KeyRule rule{.key = request.key};
    const std::string referenceKey = chooseArray(reference, rule).key;
    const std::string candidateKey = chooseArray(candidate, rule).key;
    const std::string name = referenceKey.empty() ? candidateKey : referenceKey;
    add(plan, request, {name, rule});
    for (const std::string& key : referenceKeys) {
        if (key != name && inCandidate.contains(key)) {
            plan.skipped.emplace_back(key, Why::NotChosen);
        }
    }
    return plan;
}

}  // namespace

OutputPlan planOutputs(const Input& reference, const Input& candidate, const CompareRequest& request) {
    if (reference.isFolder() != candidate.isFolder()) {
        throw Error::in(candidate.path, msg("one of it and the reference, {}, is a folder and the other a file. Give "
                                            "two files, or two folders with a file for each input.",
                                            reference.path));
    }
    OutputPlan plan = reference.isFolder() ? planFolders(reference, candidate, request)
                                           : planFiles(*reference.content, *candidate.content, request);
    if (plan.compared.empty()) {
        throw Error::in(candidate.path,
                        msg("nothing is left to compare: each of the reference's outputs ({}) is excluded or missing "
                            "here. Exclude fewer, or save the same keys in both runs.",
                            listOf(plan.availableKeys)));
    }
    return plan;
}

}  // namespace npuwb
