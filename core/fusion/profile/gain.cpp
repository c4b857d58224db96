#include "core/fusion/profile/gain.h"

#include <numeric>
#include <set>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/graph/node_insight.h"

namespace npuwb {
namespace {

struct TimedKernel {
    std::string name;
    bool isAfter = false;
    bool isAutoFused = false;
    double microseconds = 0;
    std::vector<std::string> origins;
};

std::size_t stepCountOf(const Profile& profile) {
    std::map<std::size_t, std::size_t> namesByCount;
    for (const ProfiledKernel& kernel : profile.kernels) {
        namesByCount[kernel.count] += kernel.isCollective() ? 0 : 1;
    }
    // Kernels that ran only once, such as those that initialise variables, are ignored if other kernels repeat.
    if (namesByCount.size() > 1) {
        namesByCount.erase(1);
    }
    const auto commonest = std::ranges::max_element(namesByCount, {}, [](const auto& entry) { return entry.second; });
    const bool repeats = commonest != namesByCount.end() && commonest->second > 0;
    return profile.steps.value_or(repeats ? commonest->first : 1);
}

double timePerStep(const ProfiledKernel& kernel, std::size_t steps) {
    const std::size_t dropped = steps > 1 ? (kernel.runs.size() + steps - 1) / steps : 0;
    std::vector<double> times;
    for (std::size_t i = dropped; i < kernel.runs.size(); ++i) {
        times.push_back(kernel.runs[i].microseconds);
    }
    if (times.empty()) {
        return 0;
    }
    std::ranges::sort(times);
    const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
    return median * static_cast<double>(times.size()) / static_cast<double>(std::max<std::size_t>(steps - 1, 1));
}

const GraphNode* findNodeOfRun(const ProfiledRun& run, const std::string& name) {
    for (const Graph& graph : run.graphs) {
        if (const std::optional<NodeId> id = graph.find(name)) {
            return &graph.node(*id);
        }
    }
    return nullptr;
}

TimedKernel describeKernel(const ProfiledRun& run, const ProfiledKernel& kernel) {
    const GraphNode* node = findNodeOfRun(run, kernel.name);
    TimedKernel timed{.name = kernel.name,
                      .isAutoFused = kernel.name.starts_with("autofuse_") ||
                                     (node != nullptr && fusionKindOf(*node) == FusionKind::AutoFuse)};
    if (node != nullptr && node->originNames) {
        timed.origins = *node->originNames;
    } else if (const auto fused = run.profile.fusedOperators.find(kernel.name);
               fused != run.profile.fusedOperators.end()) {
        timed.origins = fused->second;
    } else if (!timed.isAutoFused && !kernel.name.starts_with("trans_")) {
        timed.origins = {kernel.name};
    }
    return timed;
}

/// Kernels that share original operators form a set. Returns, for each kernel, the first kernel of its set.
std::vector<std::size_t> linkKernels(const std::vector<TimedKernel>& kernels) {
    std::vector<std::size_t> leaders(kernels.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leaderOf = [&](std::size_t i) {
        while (leaders[i] != i) {
            i = leaders[i] = leaders[leaders[i]];
        }
        return i;
    };
    std::unordered_map<std::string_view, std::size_t> holders;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        for (const std::string& origin : kernels[i].origins) {
            const std::size_t first = leaderOf(holders.try_emplace(origin, i).first->second);
            const std::size_t second = leaderOf(i);
            leaders[std::max(first, second)] = std::min(first, second);
        }
    }
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        leaders[i] = leaderOf(i);
    }
    return leaders;
}

bool needsKernel(const std::string& member, const GainGroup& group, const ProfiledRun& off, const ProfiledRun& on) {
    const auto isFree = [](std::string_view type) {
        return isAnyOf(type, {"Const", "Constant", "Data", "Variable", "Identity", "Reshape", "Squeeze", "SqueezeV2",
                              "Unsqueeze", "ExpandDims", "Shape", "Size", "Rank", "NoOp", "StopGradient"});
    };
    if (const GraphNode* node = findNodeOfRun(off, member)) {
        return !isFree(node->type) && engineOf(*node) != Engine::NoKernel;
    }
    for (const std::string& kernel : group.kernelsAfter) {
        const GraphNode* node = findNodeOfRun(on, kernel);
        const bool hasTypes =
            node != nullptr && node->originNames && node->originNames->size() == node->originTypes.size();
        for (std::size_t i = 0; hasTypes && i < node->originTypes.size(); ++i) {
            if ((*node->originNames)[i] == member) {
                return !isFree(node->originTypes[i]);
            }
        }
    }
    return true;
}

void addTime(GainTimes& times, const TimedKernel& kernel) {
    (kernel.isAfter ? times.after : times.before) += kernel.microseconds;
}

GainGroup groupOfKernels(const std::vector<const TimedKernel*>& kernels, const ProfiledRun& off,
                         const ProfiledRun& on) {
    GainGroup group;
    std::set<std::string> timedBefore;
    std::set<std::string> members;
    for (const TimedKernel* kernel : kernels) {
        addTime(group.times, *kernel);
        if (auto& names = kernel->isAfter ? group.kernelsAfter : group.kernelsBefore; !isAmong(kernel->name, names)) {
            names.push_back(kernel->name);
        }
        (kernel->isAfter ? members : timedBefore).insert(kernel->origins.begin(), kernel->origins.end());
    }
    group.members = {members.begin(), members.end()};
    std::ranges::copy_if(members, std::back_inserter(group.untimedMembers), [&](const std::string& member) {
        return !timedBefore.contains(member) && needsKernel(member, group, off, on);
    });
    return group;
}

}  // namespace

FusionGain measureGain(const ProfiledRun& off, const ProfiledRun& on) {
    FusionGain gain{.isAttributed = !on.graphs.empty() || !on.profile.fusedOperators.empty(),
                    .stepsBefore = stepCountOf(off.profile),
                    .stepsAfter = stepCountOf(on.profile)};
    std::vector<TimedKernel> kernels;
    for (const bool isAfter : {false, true}) {
        const ProfiledRun& run = isAfter ? on : off;
        if (run.profile.kind != ProfileKind::OpSummary || run.profile.kernels.empty()) {
            throw Error::in(
                join(run.profile.files, ", "),
                msg("measuring the gain needs the time of each kernel call. Give the op_summary of both runs."));
        }
        for (const ProfiledKernel& kernel : run.profile.kernels) {
            TimedKernel timed = describeKernel(run, kernel);
            timed.isAfter = isAfter;
            timed.microseconds = timePerStep(kernel, isAfter ? gain.stepsAfter : gain.stepsBefore);
            addTime(kernel.isCollective() ? gain.collectives : gain.whole, timed);
            if (!kernel.isCollective()) {
                kernels.push_back(std::move(timed));
            }
        }
    }
    std::map<std::size_t, std::vector<const TimedKernel*>> components;
    const std::vector<std::size_t> leaders = linkKernels(kernels);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        if (kernels[i].origins.empty() || !gain.isAttributed) {
            addTime(gain.unattributed, kernels[i]);
        } else {
            components[leaders[i]].push_back(&kernels[i]);
        }
    }
    for (const auto& entry : components) {
        if (std::ranges::any_of(entry.second,
                                [](const TimedKernel* kernel) { return kernel->isAutoFused && kernel->isAfter; })) {
            gain.groups.push_back(groupOfKernels(entry.second, off, on));
            continue;
        }
        for (const TimedKernel* kernel : entry.second) {
            addTime(gain.others, *kernel);
        }
    }
    std::ranges::stable_sort(gain.groups, {},
                             [](const GainGroup& group) { return group.times.after - group.times.before; });
    return gain;
}

}  // namespace npuwb
