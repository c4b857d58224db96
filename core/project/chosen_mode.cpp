#include "core/project/chosen_mode.h"

#include "core/base/strings.h"
#include "core/runs/preview/result.h"
#include "core/runs/sweep/sweep.h"
#include "core/runs/tune/trial.h"

namespace npuwb {

std::string mainModeName(const std::string& name) {
    const PrecisionMode* mode = findPrecisionMode(name);
    return mode != nullptr ? mode->name : name;
}

std::string triedName(const std::string& name) {
    return "tried:" + name;
}

std::vector<std::size_t> countedCandidates(const CompareRequest& request, const std::string& chosen) {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < request.candidates.size(); ++place) {
        const CandidateRequest& candidate = request.candidates[place];
        const PrecisionMode* mode =
            candidate.mode ? findPrecisionMode(*candidate.mode) : guessPrecisionMode(candidate.path, request.reference);
        if (chosen.empty() || mode == nullptr || mode == findPrecisionMode(chosen)) {
            places.push_back(place);
        }
    }
    return places;
}

CompareResult withOnlyCandidates(const CompareResult& result, const std::vector<std::size_t>& places) {
    CompareResult part = result;
    const auto keepPlaces = [&](auto& list) {
        std::decay_t<decltype(list)> kept;
        std::ranges::transform(places, std::back_inserter(kept), [&](std::size_t place) { return list.at(place); });
        list = std::move(kept);
    };
    const auto renumber = [&](auto& entries) {
        std::erase_if(entries, [&](const auto& entry) { return !isAmong(entry.candidate, places); });
        for (auto& entry : entries) {
            entry.candidate = static_cast<std::size_t>(std::ranges::find(places, entry.candidate) - places.begin());
        }
    };
    keepPlaces(part.request.candidates);
    keepPlaces(part.candidates);
    keepPlaces(part.pairings);
    renumber(part.comparisons);
    renumber(part.notCompared);
    // If candidates were removed, the fastest remaining one may not be the fastest of all, so none is recommended.
    part.request.recommend = result.request.recommend && places.size() == result.candidates.size();
    return part;
}

bool hasResultInMode(const CompareResult& result, const std::string& mode) {
    return std::ranges::any_of(result.comparisons, [&](const Comparison& one) {
        return one.modeSource != ModeSource::Default && one.mode->name == mode;
    });
}

std::vector<Assessment::Gap> findModeGaps(const CompareResult& result, const std::string& chosen) {
    std::vector<Assessment::Gap> gaps;
    for (const Comparison* one : result.firstOfEachCandidate()) {
        if (one->modeSource == ModeSource::Default) {
            gaps.push_back({one->name,
                            msg("{} has no stated mode, so it may or may not be a result of the chosen mode. State its "
                                "mode, as in MODE=FILE.",
                                one->name),
                            one->name + ":no-mode"});
        } else if (one->modeSource == ModeSource::FileName) {
            gaps.push_back({one->name,
                            msg("The mode of {} was only guessed from its name, and the mode decides whether the "
                                "result counts. State the mode, as in {}=FILE.",
                                one->name, one->mode->name),
                            join({one->name, "guessed-mode", one->mode->name}, ":")});
        }
    }
    if (!hasResultInMode(result, chosen)) {
        gaps.push_back({chosen,
                        msg("No result in the chosen mode {} is compared with {}. Add one, or choose another mode.",
                            chosen, result.referenceName),
                        chosen + ":no-result"});
    }
    return gaps;
}

std::string modeOfRunSubject(const std::string& subject) {
    const PrecisionMode* mode = findPrecisionMode(subject.substr(0, subject.find(':')));
    return mode != nullptr ? mode->name : "";
}

bool runTriesMode(const RunRecord& run, const std::string& mode) {
    if (run.kind == runKindOf<TuneRequest>()) {
        return tunedModeOf(requestOf<TuneRequest>(run)) == mode;
    }
    if (run.kind == runKindOf<PreviewRequest>()) {
        return isAmong(mode, requestedModes(requestOf<PreviewRequest>(run)));
    }
    return run.kind == runKindOf<SweepRequest>() && run.step(mode) != nullptr;
}

bool hasResultInMode(const RunOutcome& outcome, const std::string& mode) {
    // A search whose files were not kept has no comparison, but it still has its checks.
    if (!outcome.comparison) {
        return std::ranges::any_of(outcome.assessment.checks, [&](const Assessment::Check& check) {
            return modeOfRunSubject(check.subject) == mode && check.id != "has-result";
        });
    }
    return std::ranges::any_of(outcome.comparison->candidates, [&](const CandidateRequest& candidate) {
        return mainModeName(candidate.mode.value_or("")) == mode;
    });
}

std::vector<std::string> modesOnlyTried(const RunOutcome& outcome, const std::string& chosen) {
    std::vector<std::string> modes;
    const auto collect = [&](const auto& entries) {
        for (const auto& entry : entries) {
            const std::string mode = modeOfRunSubject(entry.subject);
            if (!chosen.empty() && !mode.empty() && mode != chosen && !isAmong(mode, modes)) {
                modes.push_back(mode);
            }
        }
    };
    collect(outcome.assessment.checks);
    collect(outcome.assessment.gaps);
    return modes;
}

Assessment assessRunInMode(const RunOutcome& outcome, const std::string& chosen) {
    const std::vector<std::string> tried = modesOnlyTried(outcome, chosen);
    const auto isTried = [&](const auto& entry) { return isAmong(modeOfRunSubject(entry.subject), tried); };
    Assessment assessment = outcome.assessment;
    std::erase_if(assessment.checks, isTried);
    std::erase_if(assessment.gaps, isTried);
    std::ranges::transform(tried, std::back_inserter(assessment.leftOut), triedName);
    // A sweep counts as evidence from a device if every mode that counts has proof that it ran on the NPU.
    const auto isProven = [&](const CandidateRequest& one) { return one.mode == chosen && !one.unproven; };
    if (assessment.evidence == Evidence::GivenFiles && outcome.comparison &&
        std::ranges::any_of(outcome.comparison->candidates, isProven)) {
        assessment.evidence = Evidence::Device;
    }
    return assessment;
}

std::vector<Assessment::Gap> findOtherMode(const std::string& mode, const Message& source, const std::string& chosen) {
    if (chosen.empty() || mainModeName(mode) == chosen) {
        return {};
    }
    return {{"other-mode",
             mode.empty()
                 ? msg("The chosen mode is {}, but {} sets no fixed mode. Set the chosen mode there.", chosen, source)
                 : msg("The chosen mode is {}, but {} sets {}. Give both the same mode.", chosen, source, mode),
             join({"other-mode", mode.empty() ? "default" : mainModeName(mode), chosen}, ":")}};
}

void suggestChoosingMode(StepState& state, const std::function<bool(const std::string& mode)>& passesIn) {
    if (!state.chosenMode.empty() || state.verdict().value_or(Verdict::Pass) == Verdict::Pass) {
        return;
    }
    for (const PrecisionMode& mode : precisionModes()) {
        if (passesIn(mode.name)) {
            state.usableModes.push_back(mode.name);
        }
    }
    if (!state.usableModes.empty()) {
        state.nextStep = joinMessages({msg("Choose one of the modes that pass as the project's mode: {}. The other "
                                           "modes are then listed as only tried.",
                                           listOf(state.usableModes)),
                                       msg("If you need another mode: {}", state.nextStep)});
    }
}

}  // namespace npuwb
