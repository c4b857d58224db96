#include "core/dumps/compare/run_gaps.h"

#include <re2/re2.h>

#include <set>

#include "core/dumps/compare/steps.h"

namespace npuwb {
namespace {

bool isAllowedBy(const StepChoice& choice, const DumpStep& step) {
    const auto fits = [](const std::optional<std::string>& wanted, const std::string& value) {
        return !wanted || value.empty() || *wanted == value;
    };
    return fits(choice.time, step.time) && fits(choice.device, step.device) && fits(choice.graph, step.graph) &&
           fits(choice.step, step.step);
}

/// Each process puts its own time into the names of its graphs.
std::string graphWithoutTime(const DumpStep& step) {
    static const RE2 time(R"(\d{14})");
    std::string name = step.graph;
    RE2::GlobalReplace(&name, time, "");
    return name + "/" + step.modelId;
}

std::vector<std::string> foldersCutShort(const DumpTree& tree, const std::vector<std::size_t>& run) {
    std::map<std::string, std::size_t> most;
    std::vector<std::pair<const DumpStep*, std::size_t>> counts;
    for (const std::size_t index : run) {
        const DumpStep& step = tree.steps[index];
        // Overflow detection dumps only the operators that overflow.
        if (step.graph.empty() || !step.overflowRecords.empty()) {
            continue;
        }
        std::set<std::string_view> names;
        for (const DumpEntry& file : operatorFilesOf(step)) {
            names.insert(file.name.flatName);
        }
        std::size_t& fullest = most[graphWithoutTime(step)];
        fullest = std::max(fullest, names.size());
        counts.emplace_back(&step, names.size());
    }
    std::vector<std::string> folders;
    for (const auto& [step, count] : counts) {
        if (static_cast<double>(count) <
            (1 - dumpUncomparedLimit) * static_cast<double>(most[graphWithoutTime(*step)])) {
            folders.push_back(step->folder);
        }
    }
    return folders;
}

}  // namespace

void addGapsOfRun(DumpResult& result, const DumpTree& tree, const std::vector<std::size_t>& run) {
    std::map<std::pair<std::string, std::string>, std::string> timeByDevice;
    for (const std::size_t index : run) {
        timeByDevice[{tree.steps[index].host, tree.steps[index].device}] = tree.steps[index].time;
    }
    const StepChoice& choice = result.request.npuStep;
    const std::int64_t start = secondsOfStamp(tree.steps[run.front()].time);
    const auto mayBelong = [&](const DumpStep& step) {
        const auto own = timeByDevice.find({step.host, step.device});
        return isAllowedBy(choice, step) &&
               (own != timeByDevice.end() ? step.time >= own->second
                                          : start - secondsOfStamp(step.time) <= longestStartOfRun);
    };
    std::vector<std::string> empty;
    for (const DumpStep& step : tree.foldersWithoutDumps) {
        (mayBelong(step) ? empty : result.leftOut).push_back(step.folder);
    }
    std::vector<std::string> apart;
    for (const DumpStep& step : tree.steps) {
        if (!timeByDevice.contains({step.host, step.device}) && mayBelong(step)) {
            apart.push_back(step.folder);
        }
    }
    const auto addGap = [&](const char* subject, const std::vector<std::string>& folders, const Message& what) {
        if (!folders.empty()) {
            result.gaps.push_back({subject, what, static_cast<double>(folders.size())});
        }
    };
    addGap("empty-folder", empty,
           msg("These device folders contain no dump that can be read: {}. Unpack their files, or copy them again.",
               listOf(empty, 3)));
    addGap("other-devices", apart,
           msg("These folders of other devices were not read, but they may belong to the same run: {}. Choose a run "
               "with --time.",
               listOf(apart, 3)));
    const std::vector<std::string> cut = foldersCutShort(tree, run);
    addGap("short-folder", cut,
           msg("These folders have far fewer operators than the same graph has on another device or in another step: "
               "{}. Copy or dump them again.",
               listOf(cut, 3)));
}

}  // namespace npuwb
