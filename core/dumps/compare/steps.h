#pragma once

#include <vector>

#include "core/dumps/compare/comparison.h"
#include "core/graph/graph.h"

namespace npuwb {

/// The longest time between the starts of the processes of one run, in seconds.
constexpr std::int64_t longestStartOfRun = 86'400;

/// From YYYYMMDDHHMMSS; 0 for a folder without a time.
std::int64_t secondsOfStamp(std::string_view time);

/// Its tensors' files, or else its statistics.
const std::vector<DumpEntry>& operatorFilesOf(const DumpStep& step);

/// The steps that `choice` allows, best first: of the latest run, of the training graph (it reads an iterator, or else
/// is the largest), on the first device, and earliest, since errors add up over steps.
/// With `like`, those that resemble that step of another dump come first. Throws `Error` if none is allowed.
std::vector<std::size_t> rankSteps(const DumpTree& tree, const StepChoice& choice, const DumpStep* like = nullptr);

/// Those of `steps` that the latest run wrote. Each device's process stamps its own folder, so the time can differ.
std::vector<std::size_t> stepsOfLatestRun(const DumpTree& tree, std::vector<std::size_t> steps);

/// The other folders of the same run, device and step.
std::vector<std::size_t> foldersBeside(const DumpTree& tree, std::size_t step);

/// `step`, then the other folders that its graph wrote in that step: a static subgraph has one of its own.
/// Without a `graph` that has subgraphs, they are known by their names.
std::vector<std::size_t> foldersOfGraph(const DumpTree& tree, std::size_t step, const Graph* graph);

/// The files of all `folders`, at the place of the first.
DumpStep joinedFolders(const DumpTree& tree, const std::vector<std::size_t>& folders);

/// Whether it sets variables and trains none.
bool initialisesVariables(const DumpStep& step);

}  // namespace npuwb
