#include "core/porting/lint/silencing.h"

#include "core/base/strings.h"

namespace npuwb {
namespace {

/// Returns nothing for any other comment. A mistyped comment also gives nothing, so that it cannot silence more than
/// was meant.
std::optional<std::vector<std::string_view>> ignoredRules(std::string_view comment) {
    const auto skipPast = [&comment](std::string_view word, std::size_t start) {
        comment = trimmed(comment.substr(start + word.size()));
    };
    const std::size_t mark = comment.find("npuwb:");
    if (mark == std::string_view::npos) {
        return std::nullopt;
    }
    skipPast("npuwb:", mark);
    if (!comment.starts_with("ignore")) {
        return std::nullopt;
    }
    skipPast("ignore", 0);
    std::vector<std::string_view> rules;
    if (comment.empty() || comment.starts_with('#')) {
        return rules;
    }
    if (!comment.starts_with('[') || !contains(comment, "]")) {
        return std::nullopt;
    }
    std::ranges::transform(split(comment.substr(1, comment.find(']') - 1), ','), std::back_inserter(rules), trimmed);
    return rules.empty() ? std::nullopt : std::optional(rules);
}

/// The lines of the simple statement, or of the compound statement's head, that a line is part of.
std::pair<std::size_t, std::size_t> statementLines(Node module, const SourceText& source, std::size_t line) {
    const auto firstLine = [&](Node node) { return source.lineOf(node.range().begin); };
    const auto lastLine = [&](Node node) { return source.lineOf(node.range().end); };
    for (Node outer = module;;) {
        const std::vector<Node> parts = outer.children();
        const auto inner = std::ranges::find_if(parts, [&](Node part) {
            return firstLine(part) <= line && line <= lastLine(part) &&
                   (outer.isAnyOf({"module", "block", "decorated_definition"}) || !part.all("block").empty());
        });
        const auto body = std::ranges::find(parts, "block", &Node::kind);
        if (inner == parts.end()) {
            // The colon may stand on a line of its own, below the head's last part.
            const std::size_t headEnd = body == parts.end() || body == parts.begin()
                                            ? 0
                                            : source.lineOf(source.text().find(':', (body - 1)->range().end));
            return line <= headEnd ? std::pair(firstLine(outer), headEnd) : std::pair(line, line);
        }
        if (inner->all("block").empty()) {
            return {firstLine(*inner), lastLine(*inner)};
        }
        outer = *inner;
    }
}

}  // namespace

Silencing::Silencing(const Script& script, const SourceText& source) {
    for (const TextRange& range : script.tree().comments()) {
        if (auto rules = ignoredRules(std::string_view(source.text()).substr(range.begin, range.end - range.begin))) {
            const auto [first, last] = statementLines(script.module(), source, source.lineOf(range.begin));
            comments_.push_back({first, last, std::move(*rules)});
        }
    }
}

bool Silencing::silences(const Finding& finding) const {
    return std::ranges::any_of(comments_, [&](const Comment& comment) {
        return comment.covers(finding.line) && (comment.rules.empty() || isAmong(finding.rule, comment.rules));
    });
}

bool Silencing::names(const Finding& finding) const {
    return std::ranges::any_of(comments_, [&](const Comment& comment) {
        return comment.covers(finding.line) && isAmong(finding.rule, comment.rules);
    });
}

}  // namespace npuwb
