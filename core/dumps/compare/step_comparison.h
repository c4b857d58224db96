#pragma once

#include <map>

#include "core/dumps/compare/pairing.h"

namespace npuwb {

/// Reads single steps of one dump tree. It keeps their graphs, since all steps of a run share a few.
class StepComparer {
public:
    StepComparer(const DumpRequest& request, const DumpTree& tree, const Job& job)
        : request_(request), tree_(tree), job_(job), isRead_(tree.steps.size()) {}

    /// As the request asks: with its reference if it has one. Throws `Error` for inputs that do not go together.
    DumpResult compare(std::size_t step, const PartialDumpResult& onPartial);
    /// Searches a step only for overflow, and leaves `npuSteps` empty. An Inf that `compared` shows to be correct does
    /// not count as overflow.
    DumpResult search(std::size_t step, const DumpResult& compared);

    /// Whether a step folder was part of an earlier result.
    bool hasRead(std::size_t step) const { return isRead_[step]; }

private:
    struct Side {
        DumpStep step;
        std::vector<PlannedOperator> plan;
        std::shared_ptr<const Graph> graph;
    };

    std::shared_ptr<const Graph> graphOf(const DumpStep& step, const std::vector<PlannedOperator>& plan, bool mustFit);
    /// With `reference`, it takes in the step's other graphs that ran other parts of the same model.
    Side readSide(std::size_t step, bool mustFit, const ReferenceFolder* reference);
    DumpResult startResult(const Side& side) const;
    ReferenceContent pairWithOtherDump(DumpResult& result, Side& side) const;

    const DumpRequest& request_;
    const DumpTree& tree_;
    const Job& job_;
    std::vector<bool> isRead_;
    /// By the name of the graph's folder; null where there is none.
    std::map<std::string, std::shared_ptr<const Graph>> graphs_;
};

}  // namespace npuwb
