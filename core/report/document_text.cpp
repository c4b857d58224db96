#include "core/report/document_text.h"

#include <algorithm>

#include "core/base/line_wrap.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"

namespace npuwb {
namespace {

class TerminalWriter {
public:
    explicit TerminalWriter(const TerminalStyle& style) : style_(style) {}

    std::string operator()(const Heading& heading) const {
        const std::string text = heading.text.text();
        return painted(text, "1") + "\n" +
               (heading.level == 1 ? std::string(std::min(terminalWidth(text), style_.width), '-') + "\n" : "");
    }

    std::string operator()(const Paragraph& paragraph) const {
        return painted(wrapped(paragraph.text, 0), paragraph.tone) + "\n";
    }

    std::string operator()(const Callout& callout) const {
        std::string text = painted(painted(wrapped(callout.title, 0), callout.tone), "1") + "\n";
        for (const Message& line : callout.lines) {
            text += "  " + wrapped(line, 2) + "\n";
        }
        return text;
    }

    std::string operator()(const FactList& list) const {
        std::size_t width = 0;
        for (const Fact& fact : list.facts) {
            width = std::max(width, terminalWidth(fact.name.text()) + 2);
        }
        std::string text;
        for (const Fact& fact : list.facts) {
            text +=
                painted(padded(fact.name.text(), width, Align::Left), Tone::Muted) + wrapped(fact.value, width) + "\n";
        }
        return text;
    }

    std::string operator()(const Code& code) const {
        std::string text = code.caption.empty() ? "" : wrapped(code.caption, 0) + "\n";
        for (const std::string_view line : split(code.text, '\n')) {
            text += "    " + displayable(line) + "\n";
        }
        return text;
    }

    std::string operator()(const Table& table) const {
        std::vector<std::vector<Cell>> rows(1);
        for (const Column& column : table.columns) {
            rows[0].push_back(Cell::of(column.title, Tone::Muted));
        }
        rows.insert(rows.end(), table.rows.begin(), table.rows.end());
        std::vector<std::size_t> widths(table.columns.size());
        for (const auto& row : rows) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                widths[i] = std::max(widths[i], terminalWidth(row[i].display()));
            }
        }
        std::string text;
        for (const auto& row : rows) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                const Align align = table.columns[i].align;
                const bool needsPadding = i + 1 < row.size() || align == Align::Right;
                text += (i == 0 ? "" : "  ") +
                        painted(padded(row[i].display(), needsPadding ? widths[i] : 0, align), row[i].tone);
            }
            text += "\n";
        }
        return text;
    }

    std::string operator()(const ChartRow& /*unused*/) const { return {}; }

private:
    static std::string padded(const std::string& text, std::size_t width, Align align) {
        const std::string padding(width - std::min(width, terminalWidth(text)), ' ');
        return align == Align::Left ? text + padding : padding + text;
    }

    std::string wrapped(const Message& message, std::size_t indent) const {
        return wrapLines(message.text(), indent, style_.width);
    }

    std::string painted(const std::string& text, std::string_view code) const {
        return style_.colour && !code.empty() ? "\x1b[" + std::string(code) + "m" + text + "\x1b[0m" : text;
    }

    std::string painted(const std::string& text, Tone tone) const {
        switch (tone) {
        case Tone::Muted: return painted(text, "2");
        case Tone::Good: return painted(text, "32");
        case Tone::Warning: return painted(text, "33");
        case Tone::Bad: return painted(text, "31");
        default: return text;
        }
    }

    TerminalStyle style_;
};

}  // namespace

std::string toTerminalText(const Blocks& blocks, const TerminalStyle& style) {
    std::string text;
    bool afterHeading = true;
    for (const Block& block : blocks) {
        const std::string part = std::visit(TerminalWriter(style), block);
        if (part.empty()) {
            continue;
        }
        text += (afterHeading ? "" : "\n") + part;
        afterHeading = std::holds_alternative<Heading>(block);
    }
    return text;
}

}  // namespace npuwb
