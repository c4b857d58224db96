#include "core/dumps/compare/steps.h"

#include <numeric>
#include <set>

#include "core/base/error.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

void keepChosen(std::vector<std::size_t>& steps, const DumpTree& tree, const std::optional<std::string>& wanted,
                std::string DumpStep::*field, const Message& what) {
    if (!wanted) {
        return;
    }
    std::vector<std::string> offered;
    for (const std::size_t step : steps) {
        if (const std::string& value = tree.steps[step].*field; !value.empty() && !isAmong(value, offered)) {
            offered.push_back(value);
        }
    }
    std::erase_if(steps, [&](std::size_t step) { return tree.steps[step].*field != *wanted; });
    if (steps.empty()) {
        throw Error::in(tree.root, offered.empty() ? msg("its folders name no {}. Leave that choice out.", what)
                                                   : msg("it has no {} {}. Choose among: {}.", what, inQuotes(*wanted),
                                                         listOf(offered)));
    }
}

const std::vector<DumpEntry>& operatorFilesOf(const DumpStep& step) {
    return step.tensorFiles.empty() ? step.statisticsFiles : step.tensorFiles;
}

/// Larger is better.
using StepMerit = std::tuple<bool, std::string, bool, std::size_t, bool, bool, bool, std::size_t>;

}  // namespace

std::vector<std::size_t> rankSteps(const DumpTree& tree, const StepChoice& choice, const DumpStep* like) {
    std::vector<std::size_t> steps(tree.steps.size());
    std::iota(steps.begin(), steps.end(), 0);
    keepChosen(steps, tree, choice.time, &DumpStep::time, msg("run"));
    keepChosen(steps, tree, choice.device, &DumpStep::device, msg("device"));
    keepChosen(steps, tree, choice.graph, &DumpStep::graph, msg("graph"));
    keepChosen(steps, tree, choice.step, &DumpStep::step, msg("step"));

    std::set<std::string> likeNames;
    for (std::size_t i = 0; like != nullptr && i < like->tensorFiles.size(); ++i) {
        likeNames.insert(like->tensorFiles[i].name.flatName);
    }
    // A graph is weighed by its fullest step, so that a file more or less does not decide between its steps.
    struct GraphWeight {
        std::size_t shared = 0;
        bool readsIterator = false;
        std::size_t files = 0;
    };
    std::map<std::string, GraphWeight> weights;
    for (const std::size_t index : steps) {
        const std::vector<DumpEntry>& files = operatorFilesOf(tree.steps[index]);
        GraphWeight& weight = weights[tree.steps[index].graph];
        std::size_t shared = 0;
        for (const DumpEntry& file : files) {
            shared += likeNames.count(file.name.flatName);
            weight.readsIterator |= contains(file.name.operatorType, "GetNext");
        }
        weight.shared = std::max(weight.shared, shared);
        weight.files = std::max(weight.files, files.size());
    }
    std::vector<StepMerit> merits(tree.steps.size());
    for (const std::size_t index : steps) {
        const DumpStep& step = tree.steps[index];
        const GraphWeight& weight = weights[step.graph];
        merits[index] = {like == nullptr || (step.folder != like->folder && !step.tensorFiles.empty()),
                         step.time,
                         like == nullptr && !step.overflowRecords.empty(),
                         weight.shared,
                         like != nullptr && step.step == like->step,
                         like != nullptr && step.device == like->device,
                         weight.readsIterator,
                         weight.files};
    }
    std::ranges::stable_sort(steps, [&](std::size_t a, std::size_t b) { return merits[a] > merits[b]; });
    return steps;
}

}  // namespace npuwb
