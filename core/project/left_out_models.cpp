#include "core/project/left_out_models.h"

#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// The numbers of the models that no run among `all` has checked, by the script's path.
std::map<std::string, Words> modelsMissingFrom(const std::vector<TestedSettings>& all) {
    std::map<std::string, Words> missing;
    for (const TestedSettings& one : all) {
        for (const std::size_t number : one.otherModels) {
            const auto covers = [&, script = one.standsFor.value_or(RunSubject())](const TestedSettings& other) {
                const std::optional<RunSubject>& run = other.standsFor;
                return run && run->path == script.path && run->arguments == script.arguments &&
                       (run->isSweptScript() || (run->recording == script.recording && run->number == number));
            };
            if (one.standsFor && std::ranges::none_of(all, covers) &&
                !isAmong(std::to_string(number), missing[one.standsFor->path])) {
                missing[one.standsFor->path].push_back(std::to_string(number));
            }
        }
    }
    return missing;
}

}  // namespace

std::vector<Assessment::Gap> findUncheckedModels(const std::vector<TestedSettings>& tested) {
    std::vector<Assessment::Gap> gaps;
    for (const auto& [script, numbers] : modelsMissingFrom(tested)) {
        gaps.push_back({"unchecked",
                        msg("No run has checked these models of {}: number {}. Run each model with --pick NUMBER and "
                            "the same arguments, or sweep the script.",
                            fileName(script), listOf(numbers)),
                        join({"unchecked-models", fileName(script), join(numbers, ",")}, ":")});
    }
    return gaps;
}

std::vector<Assessment::Gap> findUntestedModels(const std::vector<PrecisionSettings>& ported,
                                                const std::vector<TestedSettings>& tested) {
    const std::map<std::string, Words> unchecked = modelsMissingFrom(tested);
    std::vector<Assessment::Gap> gaps;
    for (const PrecisionSettings& settings : ported) {
        std::vector<TestedSettings> fitting = tested;
        std::erase_if(fitting, [&](const TestedSettings& one) { return !isPartOf(one, settings); });
        for (const auto& [script, numbers] : modelsMissingFrom(fitting)) {
            if (!unchecked.contains(script)) {
                gaps.push_back({"settings",
                                msg("These models of {} were not run with the ported code's settings: number {}. Port "
                                    "with one --tuned for each model.",
                                    fileName(script), listOf(numbers)),
                                join({"untested-models", settings.mode, fileName(script), join(numbers, ",")}, ":")});
            }
        }
    }
    return gaps;
}

}  // namespace npuwb
