#include "core/porting/lint/lint_pass.h"

#include "core/base/strings.h"
#include "core/porting/lint/silencing.h"

namespace npuwb {
namespace {

bool isLintFix(const FixBuilder& proposal) {
    return proposal.fix.rule->isLint;
}

/// In a port, whether a porting rule already handles the same problem.
bool isLeftToPorter(const Finding& lint, RuleContext& context, const std::vector<Finding>& findings) {
    if (context.settings.lintOnly) {
        return false;
    }
    const auto isRewritten = [&](const FixBuilder& other) {
        const SourceText& source = context.source();
        return !isLintFix(other) && !other.fix.edits.empty() && source.lineOf(other.fix.code.begin) <= lint.line &&
               lint.line <= source.lineOf(other.fix.code.end);
    };
    if (lint.rule == "session-without-config") {
        return std::ranges::any_of(context.fixes(), isRewritten);
    }
    if (lint.rule == "option-illegal-value") {
        // A user who switched the porting rule off does not want the same finding from the lint rule.
        return context.settings.isOn("invalid-precision-mode")
                   ? std::ranges::any_of(findings,
                                         [&](const Finding& other) {
                                             return other.rule == "invalid-precision-mode" && other.line == lint.line;
                                         })
                   : contains(lint.message.text(), "precision_mode");
    }
    return lint.rule == "adapter-not-imported";
}

std::vector<TextRange> touchedBy(const FixBuilder& proposal) {
    std::vector<TextRange> ranges;
    std::ranges::transform(proposal.fix.edits, std::back_inserter(ranges), &TextEdit::range);
    std::ranges::transform(proposal.removedStatements, std::back_inserter(ranges), &Node::range);
    return ranges;
}

bool fixesCollide(const FixBuilder& first, const FixBuilder& second) {
    const std::vector<TextRange> others = touchedBy(second);
    return std::ranges::any_of(touchedBy(first), [&](TextRange range) {
        return std::ranges::any_of(others, [&](TextRange other) {
            const auto startsInside = [](TextRange inner, TextRange outer) {
                return outer.begin <= inner.begin && inner.begin < outer.end &&
                       (!inner.empty() || inner.begin > outer.begin);
            };
            return startsInside(range, other) || startsInside(other, range) ||
                   (!range.empty() && range == second.fix.code && range != first.fix.code) ||
                   (!other.empty() && other == first.fix.code && other != second.fix.code);
        });
    });
}

}  // namespace

bool mentionsAdapter(std::string_view text) {
    return std::ranges::any_of(
        Names{"npu_", "NPU", "Npu", "hccl", "parameter_map", "custom_optimizers", "RewriterConfig"},
        [text](std::string_view word) { return contains(text, word); });
}

void settleLint(RuleContext& context, std::vector<Finding>& findings) {
    const Silencing silencing(context.script, context.source());
    const std::vector<Finding> reported = findings;
    const auto isUnwanted = [&](const Finding& finding) {
        return ruleById(finding.rule).isLint && (!context.settings.isOn(finding.rule) || silencing.silences(finding) ||
                                                 isLeftToPorter(finding, context, reported));
    };
    std::erase_if(findings, isUnwanted);

    // Lint rules run last, so their fixes are at the end. Removing them does not change the indices that porting fixes
    // refer to.
    std::deque<FixBuilder>& fixes = context.fixes();
    std::deque<FixBuilder> proposed;
    while (!fixes.empty() && isLintFix(fixes.back())) {
        proposed.push_front(std::move(fixes.back()));
        fixes.pop_back();
    }
    for (FixBuilder& proposal : proposed) {
        if (isUnwanted(proposal.fix.finding)) {
            continue;
        }
        if (std::ranges::any_of(fixes, [&](const FixBuilder& other) { return fixesCollide(proposal, other); })) {
            findings.push_back(std::move(proposal.fix.finding));
        } else {
            fixes.push_back(std::move(proposal));
        }
    }
}

void silencePortingRules(RuleContext& context, PortedFile& file) {
    if (!contains(context.source().text(), "npuwb:")) {
        return;
    }
    const Silencing silencing(context.script, context.source());
    const auto isSilenced = [&](const Finding& finding) {
        return context.settings.isOn(finding.rule) && silencing.silences(finding);
    };
    std::ranges::copy_if(file.findings, std::back_inserter(file.silenced), isSilenced);
    std::erase_if(file.findings, isSilenced);
    for (FixBuilder& proposal : context.fixes()) {
        if (!proposal.fix.followsOthers && silencing.names(proposal.fix.finding)) {
            proposal.fix.followsOthers = true;
            file.silenced.push_back(proposal.fix.finding);
        }
    }
}

}  // namespace npuwb
