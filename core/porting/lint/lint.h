#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/base/json.h"
#include "core/report/assessment.h"
#include "core/report/finding.h"
#include "core/request/command_line.h"

namespace npuwb {

struct LintRequest {
    static constexpr std::string_view command = "lint";

    /// Python files, source folders, and folders of source folders.
    std::vector<std::string> paths;
    std::set<std::string> disabledRules;
    /// Findings below this level are not reported or fixed.
    Level lowestLevel = Level::Info;
    /// Writes the fixes into the files.
    bool writesFixes = false;
};

Options optionsOf(LintRequest& request);

/// Replaces the text from one place up to another. Lines and columns count from 1.
struct LintEdit {
    std::size_t line = 0;
    std::size_t column = 0;
    std::size_t endLine = 0;
    std::size_t endColumn = 0;
    std::string text;
};

struct LintEntry {
    /// Its file path is written in the same form as the request's paths.
    Finding finding;
    /// Empty where no fix is certain.
    std::vector<LintEdit> fix;
};

struct LintResult {
    std::size_t filesChecked = 0;
    /// The problems that remain, sorted by file, line, column and rule.
    std::vector<LintEntry> entries;
    /// The problems that were fixed, with their original positions.
    std::vector<LintEntry> fixed;

    std::size_t count(Level level) const;
    Assessment assessment() const;
};

/// Throws `Error` for an unknown rule or a path without Python, and `Cancelled`. A bad file is only a finding.
LintResult lintPaths(const LintRequest& request, const Job& job = {});

/// "error", "warning" or "info"; throws `Error` for anything else.
Level parseLevel(std::string_view id);

/// "file:line:column: level rule message", on one line.
std::string lintLine(const Finding& finding);
/// The counts, in a sentence or two.
Message lintSummary(const LintResult& result);
/// The object that `npuwb lint --json` prints; docs/reference/json.md lists its keys.
Json toJson(const LintResult& result);

}  // namespace npuwb
