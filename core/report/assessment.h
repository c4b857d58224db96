#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/report/verdict.h"

namespace npuwb {

/// What a result rests on.
enum class Evidence { Device, GivenFiles, Emulated, Synthetic };

enum class ExitStatus { Fine = 0, ProblemFound = 1, CouldNotRun = 2 };

/// What an analysis checked, and what it could not check. The verdict, the problems and the exit status come from this
/// alone. Subjects and problem names are saved in acceptances, so they contain no figure and are never translated.
struct Assessment {
    struct Check {
        std::string id;
        std::string subject;
        Verdict outcome = Verdict::Fail;
        std::optional<double> figure;
        std::optional<double> limit;
        /// Its name among the problems, if accepting the subject's other problems must not cover it.
        std::string problem;
        /// Where the figure is only the worst of many values: how many are over the limit. NaN until they are counted.
        std::optional<double> extent;
    };

    /// Something that was missing, unreadable, unpaired, guessed, cut short or skipped. It prevents a pass.
    struct Gap {
        std::string subject;
        Message what;
        std::string problem;
    };

    std::vector<Check> checks;
    std::vector<Gap> gaps;
    /// What the user excluded, and what a documented rule says is not a result.
    std::vector<std::string> leftOut;
    Evidence evidence = Evidence::GivenFiles;
    /// Shown wherever the result is, such as "Emulated on CPU".
    Message stamp;
    /// For lists of errors and warnings, where only an error changes the exit status.
    bool allowsWarnings = false;

    /// Sets the evidence and the stamp, unless `label` is empty.
    void stampAs(Evidence kind, const Message& label);

    /// Adds a part, with its subjects and problems named under `subject`.
    void include(const Assessment& part, const std::string& subject);
    /// The same, with all of it as that one subject.
    void includeAsOne(Assessment part, const std::string& subject);

    /// False while there is neither a check nor a gap.
    bool isJudged() const { return !checks.empty() || !gaps.empty(); }
    /// The worst outcome. With a gap or without a check, at best suspect.
    Verdict verdict() const;
    std::optional<Verdict> verdictIfJudged() const;

    /// The names of everything that does not pass: "SUBJECT:fail" or "SUBJECT:suspect" once for each subject, and the
    /// problems that have their own names. A repeated name is numbered, so that one more problem of a kind counts as
    /// new.
    std::vector<std::string> problems() const;

    ExitStatus exitStatus() const;
};

constexpr Verdict failsIf(bool isWrong) {
    return isWrong ? Verdict::Fail : Verdict::Pass;
}

constexpr Verdict suspectIf(bool isDoubtful) {
    return isDoubtful ? Verdict::Suspect : Verdict::Pass;
}

/// For findings that no acceptance covers, and that are therefore only counted.
Assessment assessCounts(std::size_t errors, std::size_t warnings);

Json toJson(const Assessment& assessment);

}  // namespace npuwb
