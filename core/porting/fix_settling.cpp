#include "core/porting/fix_settling.h"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "core/base/strings.h"

namespace npuwb {
namespace {

TextEdit removalOf(Node statement, const SourceText& source, const std::set<std::uint32_t>& removed) {
    const TextRange range = statement.range();
    const std::string_view text = source.text();
    const std::size_t lineStart = source.lineStart(range.begin);
    const std::string_view after = text.substr(range.end, source.lineEnd(range.end) - range.end);
    const bool sharesLine = !trimmed(text.substr(lineStart, range.begin - lineStart)).empty() ||
                            (!trimmed(after).empty() && !trimmed(after).starts_with('#'));
    const auto isRemoved = [&](Node sibling) { return removed.contains(sibling.index()); };
    const bool emptiesBlock = statement.parent().is("block") && !statement.nextSibling() &&
                              std::ranges::all_of(statement.parent().children(), isRemoved);
    if (sharesLine || emptiesBlock) {
        return {range, "pass"};
    }
    if (!trimmed(after).empty()) {
        return {{range.begin, range.end + after.find('#')}};
    }
    // If the last line has no line end, the previous line end is removed with it, so the file still ends without one.
    const bool isUnfinished = source.lineEnd(range.end) == text.size() && lineStart > 0 && removed.size() == 1;
    return {isUnfinished ? TextRange{source.lineEnd(lineStart - 1), text.size()}
                         : TextRange{lineStart, source.nextLineStart(range.end)}};
}

/// The innermost statement that contains the offset and is the first on its line.
Node statementStartingLine(Node module, const SourceText& source, std::size_t offset) {
    Node found;
    for (Node node = module.firstChild(); node;) {
        const TextRange range = node.range();
        if (range.end <= offset) {
            node = node.nextSibling();
            continue;
        }
        found = node.parent().isAnyOf({"block", "module"}) && source.startsLine(range.begin) ? node : found;
        node = range.begin < offset || node.is("block") ? node.firstChild() : Node();
    }
    return found;
}

/// Moves the comments in replaced code to lines of their own above its statement.
void keepComments(Fix& fix, const Script& script, const SourceText& source) {
    std::vector<TextEdit> kept;
    const std::vector<TextRange>& comments = script.tree().comments();
    for (const TextEdit& edit : fix.edits) {
        std::string lines;
        auto comment = std::ranges::lower_bound(comments, edit.range.begin, {}, &TextRange::begin);
        if (comment == comments.end() || comment->begin >= edit.range.end) {
            continue;
        }
        const std::size_t place = statementStartingLine(script.module(), source, edit.range.begin).range().begin;
        for (; comment != comments.end() && comment->begin < edit.range.end; ++comment) {
            lines.append(source.indentationAt(place))
                .append(trimmed(std::string_view(source.text()).substr(comment->begin, comment->end - comment->begin)))
                .append(source.newlineAt(place));
        }
        kept.push_back({{source.lineStart(place), source.lineStart(place)}, lines, 9});
    }
    fix.edits.insert(fix.edits.end(), kept.begin(), kept.end());
}

/// Marks the fixes that have an edit inside a range that another fix replaces.
std::vector<bool> findSuperseded(const std::vector<Fix>& fixes) {
    std::vector<std::pair<TextRange, std::size_t>> edits;
    for (std::size_t index = 0; index < fixes.size(); ++index) {
        for (const TextEdit& edit : fixes[index].edits) {
            edits.emplace_back(edit.range, index);
        }
    }
    std::ranges::stable_sort(
        edits, {}, [](const auto& edit) { return std::tuple(edit.first.begin, !edit.first.empty(), ~edit.first.end); });
    std::vector<bool> superseded(fixes.size());
    std::pair<TextRange, std::size_t> outer;
    for (const auto& edit : edits) {
        if (edit.first.begin < outer.first.end && edit.second != outer.second) {
            superseded[edit.second] = true;
        } else if (!edit.first.empty()) {
            outer = edit;
        }
    }
    // A wrapper has its edits only at the ends of what it wraps.
    for (std::size_t index = 0; index < fixes.size(); ++index) {
        const auto swallows = [&](const auto& edit) {
            return edit.second != index && edit.first == fixes[index].code && !edit.first.empty() &&
                   fixes[edit.second].code != fixes[index].code;
        };
        const auto same = std::ranges::equal_range(edits, fixes[index].code.begin, {},
                                                   [](const auto& edit) { return edit.first.begin; });
        superseded[index] = superseded[index] || (!fixes[index].edits.empty() && std::ranges::any_of(same, swallows));
    }
    return superseded;
}

/// The name that the code's value is assigned to, and the functions and classes around it. They go into the fix's id.
/// Otherwise identical code that is added above would take the id, and with it the user's decision.
std::string surroundingsOf(TextRange code, const Script& script) {
    const std::span<const Node> names = script.module().all("identifier");
    const auto first = std::ranges::lower_bound(names, code.begin, {}, [](Node name) { return name.range().begin; });
    if (first == names.end() || first->range().begin >= code.end) {
        return {};
    }
    std::string surroundings;
    for (Node outer = first->parent(); outer; outer = outer.parent()) {
        if (outer.isAnyOf({"assignment", "function_definition", "class_definition"})) {
            surroundings.append(outer.field(outer.is("assignment") ? "left" : "name").text()).append(":");
        }
    }
    return surroundings;
}

}  // namespace

std::vector<Fix> settleFixes(const Script& script, const SourceText& source, std::deque<FixBuilder>& proposals) {
    std::set<std::uint32_t> removed;
    for (const FixBuilder& proposal : proposals) {
        for (const Node statement : proposal.removedStatements) {
            removed.insert(statement.index());
        }
    }
    std::vector<Fix> fixes;
    for (FixBuilder& proposal : proposals) {
        for (const Node statement : proposal.removedStatements) {
            proposal.fix.edits.push_back(removalOf(statement, source, removed));
        }
        keepComments(proposal.fix, script, source);
        // `finishFile` turns this text into the id.
        proposal.fix.id = surroundingsOf(proposal.fix.code, script);
        fixes.push_back(std::move(proposal.fix));
    }
    const std::vector<bool> superseded = findSuperseded(fixes);
    std::vector<std::size_t> order(fixes.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t index) { return superseded[index]; });
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return fixes[index].code.begin; });
    std::vector<std::size_t> newIndex(fixes.size());
    for (std::size_t place = 0; place < order.size(); ++place) {
        newIndex[order[place]] = place;
    }

    std::vector<Fix> settled;
    for (const std::size_t index : order) {
        Fix& fix = settled.emplace_back(std::move(fixes[index]));
        for (std::vector<std::size_t>* links : {&fix.needs, &fix.onlyWith}) {
            std::erase_if(*links, [&](std::size_t other) { return superseded[other]; });
            for (std::size_t& other : *links) {
                other = newIndex[other];
            }
        }
    }
    return settled;
}

std::uint32_t hashOfCode(std::string_view code) {
    std::uint32_t hash = 2166136261U;
    for (const char c : code) {
        hash = isBlank(c) ? hash : (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    }
    return hash;
}

void finishFile(PortedFile& file) {
    std::map<std::string, int> seen;
    for (Fix& fix : file.fixes) {
        const std::string_view code =
            std::string_view(file.source.text()).substr(fix.code.begin, fix.code.end - fix.code.begin);
        const std::string id = fmt::format("{}:{}:{:08x}", fix.rule->id, file.path, hashOfCode(fix.id.append(code)));
        const int number = ++seen[id];
        fix.id = number == 1 ? id : id + ":" + std::to_string(number);
    }
    const auto isRepeat = [](const Finding& a, const Finding& b) {
        return a.line == b.line && a.rule == b.rule && a.message == b.message;
    };
    for (std::vector<Finding>* findings : {&file.findings, &file.unreached}) {
        std::ranges::stable_sort(*findings, {}, &Finding::line);
        findings->erase(std::unique(findings->begin(), findings->end(), isRepeat), findings->end());
    }
}

}  // namespace npuwb
