#include "core/dumps/compare/steps.h"

#include <re2/re2.h>

#include <chrono>
#include <limits>
#include <numeric>
#include <set>
#include <span>

#include "core/base/error.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/dumps/compare/graph.h"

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
        throw Error::in(tree.root,
                        offered.empty()
                            ? msg("its folder names do not include a {}. Leave that option out.", what)
                            : msg("it has no {} {}. Choose one of: {}.", what, inQuotes(*wanted), listOf(offered)));
    }
}

/// Larger is better.
using StepMerit = std::tuple<bool, bool, std::string, std::size_t, bool, bool, bool, std::size_t>;

/// GE names the parts of a dynamic graph STEM_sub_N_know and the like, and the graph itself STEM or STEM_ID.
std::optional<std::string> stemOfSubgraph(const std::string& name) {
    static const RE2 pattern(R"((.+?)_sub_\d+_(?:know|unknow|input).*)");
    std::string stem;
    return RE2::FullMatch(name, pattern, &stem) ? std::optional(stem) : std::nullopt;
}

/// The name of the graph that a folder belongs to, among the `folders` of one step.
std::string rootGraphOf(const DumpTree& tree, std::size_t folder, const std::vector<std::size_t>& folders) {
    const std::optional<std::string> stem = stemOfSubgraph(tree.steps[folder].graph);
    if (!stem) {
        return tree.steps[folder].graph;
    }
    std::string root = *stem;
    for (const std::size_t index : folders) {
        const std::string& name = tree.steps[index].graph;
        if (name == *stem) {
            return name;
        }
        if (name.starts_with(*stem + "_") && isAllDigits(name.substr(stem->size() + 1)) && naturalLess(root, name) &&
            !initialisesVariables(tree.steps[index])) {
            root = name;
        }
    }
    return root;
}

}  // namespace

const std::vector<DumpEntry>& operatorFilesOf(const DumpStep& step) {
    return step.tensorFiles.empty() ? step.statisticsFiles : step.tensorFiles;
}

std::int64_t secondsOfStamp(std::string_view time) {
    if (time.size() != 14) {
        return 0;
    }
    const auto field = [&](std::size_t at, std::size_t size) {
        return static_cast<int>(parseInteger(time.substr(at, size)).value_or(0));
    };
    using namespace std::chrono;
    const sys_days date = year(field(0, 4)) / field(4, 2) / field(6, 2);
    return (date.time_since_epoch() + hours(field(8, 2)) + minutes(field(10, 2)) + seconds(field(12, 2))).count();
}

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
    // A graph is ranked by its step with the most files, so that a small difference in file count does not decide
    // between its steps.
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
    const std::vector<std::size_t> latest = stepsOfLatestRun(tree, steps);
    for (const std::size_t index : steps) {
        const DumpStep& step = tree.steps[index];
        const GraphWeight& weight = weights[step.graph];
        const bool isLatest = std::ranges::binary_search(latest, index);
        merits[index] = {like == nullptr || (step.folder != like->folder && !step.tensorFiles.empty()),
                         isLatest,
                         isLatest ? "" : step.time,
                         weight.shared,
                         like != nullptr && step.step == like->step,
                         like != nullptr && step.device == like->device,
                         weight.readsIterator,
                         weight.files};
    }
    std::ranges::stable_sort(steps, [&](std::size_t a, std::size_t b) {
        return merits[a] != merits[b] ? merits[a] > merits[b] : naturalLess(tree.steps[a].device, tree.steps[b].device);
    });
    return steps;
}

std::vector<std::size_t> stepsOfLatestRun(const DumpTree& tree, std::vector<std::size_t> steps) {
    constexpr std::int64_t mostSecondsApart = 600;
    struct Start {
        std::set<std::pair<std::string, std::string>> devices;
        /// When its first and last dumps were written.
        std::int64_t first = std::numeric_limits<std::int64_t>::max();
        std::int64_t last = 0;
    };
    std::map<std::string, Start, std::greater<>> starts;
    for (const std::size_t index : steps) {
        const DumpStep& step = tree.steps[index];
        Start& start = starts[step.time];
        start.devices.emplace(step.host, step.device);
        for (const DumpEntry& file : operatorFilesOf(step)) {
            const auto second = static_cast<std::int64_t>(file.name.micros / 1'000'000);
            start.first = std::min(start.first, second);
            start.last = std::max(start.last, second);
        }
    }
    std::set<std::string> times;
    std::set<std::pair<std::string, std::string>> devices;
    for (const auto& [time, own] : starts) {
        const auto& [latestTime, latest] = *starts.begin();
        const bool repeats = std::ranges::any_of(own.devices, [&](const auto& one) { return devices.contains(one); });
        const std::int64_t apart = secondsOfStamp(latestTime) - secondsOfStamp(time);
        const bool wroteTogether = apart <= longestStartOfRun && latest.first - own.last <= mostSecondsApart;
        if (repeats || (apart > mostSecondsApart && !wroteTogether)) {
            break;
        }
        times.insert(time);
        devices.insert(own.devices.begin(), own.devices.end());
    }
    std::erase_if(steps, [&](std::size_t index) { return !times.contains(tree.steps[index].time); });
    return steps;
}

std::vector<std::size_t> foldersBeside(const DumpTree& tree, std::size_t step) {
    const auto placeOf = [&](std::size_t index) {
        return std::tie(tree.steps[index].step, tree.steps[index].device, tree.steps[index].time,
                        tree.steps[index].host);
    };
    std::vector<std::size_t> folders;
    for (std::size_t index = 0; index < tree.steps.size(); ++index) {
        if (index != step && !tree.steps[index].graph.empty() && placeOf(index) == placeOf(step)) {
            folders.push_back(index);
        }
    }
    return folders;
}

std::vector<std::size_t> foldersOfGraph(const DumpTree& tree, std::size_t step, const Graph* graph) {
    std::vector<std::size_t> all = foldersBeside(tree, step);
    all.push_back(step);
    const bool listsSubgraphs = graph != nullptr && graph->subgraphs().size() > 1;
    const std::string root = rootGraphOf(tree, step, all);
    std::vector<std::size_t> folders = {step};
    std::ranges::copy_if(all, std::back_inserter(folders), [&](std::size_t index) {
        return tree.steps[index].graph != tree.steps[step].graph &&
               (listsSubgraphs ? hasStepsName(*graph, tree.steps[index]) : rootGraphOf(tree, index, all) == root);
    });
    return folders;
}

DumpStep joinedFolders(const DumpTree& tree, const std::vector<std::size_t>& folders) {
    DumpStep joined = tree.steps[folders.front()];
    for (const std::size_t index : std::span(folders).subspan(1)) {
        const DumpStep& part = tree.steps[index];
        for (const auto list : {&DumpStep::tensorFiles, &DumpStep::statisticsFiles, &DumpStep::overflowRecords}) {
            (joined.*list).insert((joined.*list).end(), (part.*list).begin(), (part.*list).end());
        }
        joined.strayFiles.insert(joined.strayFiles.end(), part.strayFiles.begin(), part.strayFiles.end());
    }
    return joined;
}

bool initialisesVariables(const DumpStep& step) {
    const auto hasType = [&](std::initializer_list<std::string_view> types) {
        return std::ranges::any_of(operatorFilesOf(step),
                                   [&](const DumpEntry& file) { return isAnyOf(file.name.operatorType, types); });
    };
    const auto trains = [](const DumpEntry& file) { return contains(file.name.operatorType, "Apply"); };
    return hasType({"Assign", "AssignVariableOp"}) && std::ranges::none_of(operatorFilesOf(step), trains);
}

}  // namespace npuwb
