#include "core/accuracy/compare_result.h"

#include "core/base/strings.h"

namespace npuwb {
namespace {

void addCandidate(const CompareResult& result, std::size_t candidate, const std::string& name, Assessment& assessment) {
    const auto subjectOf = [&](const std::string& output) { return name.empty() ? output : name + ":" + output; };
    for (const Comparison& one : result.comparisons) {
        if (one.candidate == candidate) {
            assessment.include(one.assessment, result.hasSeveralOutputs() && (result.request.allKeys || !one.isMain)
                                                   ? subjectOf(one.output)
                                                   : name);
        }
    }
    for (const NotCompared& skipped : result.notCompared) {
        if (skipped.candidate == candidate && skipped.why == Omission::MissingFromCandidate) {
            assessment.gaps.push_back({subjectOf(skipped.output),
                                       msg("The candidate does not have the output {}.", skipped.output),
                                       join({skipped.candidateName, skipped.output, "missing"}, ":")});
        } else if (skipped.candidate == candidate && skipped.why == Omission::Unreadable) {
            assessment.gaps.push_back({subjectOf(skipped.output), skipped.problem});
        } else if (skipped.candidate == candidate) {
            assessment.leftOut.push_back(subjectOf(skipped.output));
        }
    }
    assessment.stampAs(Evidence::Emulated, result.isEmulated() ? msg("Emulated on CPU") : Message());
}

}  // namespace

Message Comparison::toleranceSource() const {
    if (toleranceIsUsers) {
        return msg("set by the user");
    }
    if (mustBeEqual()) {
        return msg("because ids and text must be equal");
    }
    switch (modeSource) {
    case ModeSource::Given: return msg("for {}: {}", modeName, mode->tier.basis);
    case ModeSource::FileName: return msg("for {}, guessed from the file name: {}", modeName, mode->tier.basis);
    default: return msg("for {}, assumed because no mode was given: {}", modeName, mode->tier.basis);
    }
}

const ToleranceTier* Comparison::strictestPassingTier() const {
    for (const ToleranceTier& tier : toleranceTiers()) {
        const Judgement atTier = judgeOutput(*measured, {tier.tolerance}, classification);
        if (metrics().finitePairs > 0 && std::ranges::all_of(atTier.checks, &OutputCheck::passes)) {
            return &tier;
        }
    }
    return nullptr;
}

Assessment CompareResult::assessmentOf(std::size_t candidate) const {
    Assessment assessment;
    addCandidate(*this, candidate, "", assessment);
    return assessment;
}

Assessment CompareResult::assessment() const {
    Assessment assessment;
    for (const Comparison* one : firstOfEachCandidate()) {
        // Where possible a candidate is named by its mode, so that an acceptance stays valid when the file is renamed.
        addCandidate(*this, one->candidate, labelOf(*one), assessment);
    }
    return assessment;
}

std::string CompareResult::labelOf(const Comparison& comparison) const {
    const auto sharesMode = [&](const Comparison& other) {
        return other.modeName == comparison.modeName && other.candidate != comparison.candidate;
    };
    return comparison.modeSource == ModeSource::Default || std::ranges::any_of(comparisons, sharesMode)
               ? comparison.name
               : comparison.modeName;
}

std::vector<const Comparison*> CompareResult::firstOfEachCandidate() const {
    std::vector<const Comparison*> firsts;
    for (const Comparison& one : comparisons) {
        if (firsts.empty() || firsts.back()->candidate != one.candidate) {
            firsts.push_back(&one);
        }
    }
    return firsts;
}

std::vector<std::size_t> CompareResult::placesOfOutput(const Comparison& comparison) const {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < comparisons.size(); ++place) {
        if (!hasSeveralOutputs() || comparisons[place].output == comparison.output) {
            places.push_back(place);
        }
    }
    return places;
}

bool CompareResult::isEmulated() const {
    return std::ranges::any_of(inputs(),
                               [](const InputPointer& input) { return input->content && input->content->emulated; });
}

const Comparison* CompareResult::recommended() const {
    const Comparison* fastest = nullptr;
    for (const Comparison& comparison : comparisons) {
        const bool startsCandidate =
            &comparison == comparisons.data() || (&comparison - 1)->candidate != comparison.candidate;
        if (request.recommend && startsCandidate && comparison.seconds &&
            (fastest == nullptr || comparison.seconds < fastest->seconds) &&
            assessmentOf(comparison.candidate).verdict() == Verdict::Pass) {
            fastest = &comparison;
        }
    }
    return fastest;
}

bool CompareResult::hasSeveralOutputs() const {
    return comparisons.size() > candidates.size() || request.allKeys;
}

std::string CompareResult::titleOf(const Comparison& comparison) const {
    return hasSeveralOutputs() && !comparison.output.empty() ? comparison.name + " · " + comparison.output
                                                             : comparison.name;
}

std::vector<InputPointer> CompareResult::inputs() const {
    std::vector<InputPointer> all = {reference};
    all.insert(all.end(), candidates.begin(), candidates.end());
    if (labels) {
        all.push_back(labels);
    }
    return all;
}

Assessment assessMode(const std::optional<CompareResult>& compared, const std::string& mode) {
    for (std::size_t index = 0; compared && index < compared->candidates.size(); ++index) {
        if (compared->request.candidates[index].mode == mode) {
            return compared->assessmentOf(index);
        }
    }
    return {{{"has-result", "", Verdict::Fail}}};
}

}  // namespace npuwb
