#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/message.h"
#include "core/report/verdict.h"

namespace npuwb {

enum class Level { Info, Warning, Error };

/// Something that a rule found in a file.
struct Finding {
    std::string rule;
    Level level = Level::Info;
    /// Relative to the source folder; empty for a finding about the whole folder.
    std::string file;
    /// From 1; 0 where there is no place to point at.
    std::size_t line = 0;
    Message message;
    /// From 1, in characters; 0 where only the line is known.
    std::size_t column = 0;
    /// In a notebook, where `line` counts the lines of its script: the cell, and the line in it. Otherwise 0.
    std::size_t cell = 0;
    std::size_t cellLine = 0;
};

/// "12", or in a notebook "cell 3:2".
inline std::string lineLabelOf(const Finding& finding) {
    return finding.cell == 0 ? std::to_string(finding.line)
                             : "cell " + std::to_string(finding.cell) + ":" + std::to_string(finding.cellLine);
}

inline std::string_view levelId(Level level) {
    return level == Level::Error ? "error" : level == Level::Warning ? "warning" : "info";
}
inline Message levelWord(Level level) {
    return level == Level::Error ? msg("error") : level == Level::Warning ? msg("warning") : msg("advice");
}
inline Tone toneOf(Level level) {
    return level == Level::Error ? Tone::Bad : level == Level::Warning ? Tone::Warning : Tone::Info;
}

inline Verdict outcomeOf(Level level) {
    return level == Level::Error ? Verdict::Fail : level == Level::Warning ? Verdict::Suspect : Verdict::Pass;
}

}  // namespace npuwb
