#include "core/report/paper.h"

#include <algorithm>
#include <functional>
#include <set>

#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/base/window_hint.h"
#include "core/report/document_json.h"

namespace npuwb {
namespace {

struct ProseChanger {
    std::function<Message(const Message&)> changed;

    void operator()(Message& message) const { message = changed(message); }
    void operator()(Heading& heading) const { (*this)(heading.text); }
    void operator()(Paragraph& paragraph) const { (*this)(paragraph.text); }
    void operator()(Code& code) const { (*this)(code.caption); }
    void operator()(Cell& cell) const { (*this)(cell.text); }
    void operator()(Table& table) const { (*this)(table.rows); }
    void operator()(FactList& list) const { (*this)(list.facts); }
    void operator()(Fact& fact) const { (*this)(fact.value); }
    void operator()(ChartRow& /*unused*/) const {}
    void operator()(Block& block) const { std::visit(*this, block); }

    void operator()(Callout& callout) const {
        (*this)(callout.title);
        (*this)(callout.lines);
    }

    template <typename Item>
    void operator()(std::vector<Item>& items) const {
        std::ranges::for_each(items, std::cref(*this));
    }
};

Message withShortArguments(const Message& message, std::size_t mostBytes) {
    if (!message.isVerbatim()) {
        std::vector<Message> arguments = message.arguments();
        for (Message& argument : arguments) {
            argument = withShortArguments(argument, mostBytes);
        }
        return {message.source(), arguments};
    }
    std::string text = message.source();
    std::ranges::replace(text, '\n', ' ');
    if (text.size() <= mostBytes) {
        return Message::verbatim(text);
    }
    // Names often differ only at their ends.
    const std::size_t tail = wholeCharacters(text, text.size() - mostBytes / 3).size();
    return Message::verbatim(std::string(wholeCharacters(text, mostBytes - mostBytes / 3)) + "…" + text.substr(tail));
}

/// A histogram's series is the same whatever stands beside it, and however far the axis reaches.
std::vector<std::string> thingsDrawnIn(const ChartRow& row) {
    const auto marksOf = [](const Block& block) { return serialise({.blocks = {block}}); };
    if (row.charts.size() != 1 || !row.charts.front().histogram) {
        return {marksOf(row)};
    }
    std::vector<std::string> things;
    for (ChartSeries series : row.charts.front().histogram->series) {
        std::erase(series.counts, 0.0);
        series.style = 0;
        things.push_back(marksOf(ChartRow{{{.histogram = Histogram{.series = {series}}}}}));
    }
    return things;
}

Blocks withoutRepeatedCharts(Blocks blocks) {
    std::set<std::string> drawn;
    Blocks kept;
    for (Block& block : blocks) {
        const auto* row = std::get_if<ChartRow>(&block);
        const std::size_t before = drawn.size();
        if (row != nullptr) {
            std::ranges::move(thingsDrawnIn(*row), std::inserter(drawn, drawn.end()));
        }
        if (row == nullptr || drawn.size() > before) {
            kept.push_back(std::move(block));
        }
    }
    return kept;
}

bool rowPasses(const std::vector<Cell>& row) {
    const auto status = std::ranges::find_if(row, &Cell::isStatus);
    return status != row.end() && status->tone == Tone::Good;
}

}  // namespace

Document forPaper(Document document) {
    ProseChanger{withoutWindowHints}(document.blocks);
    document.blocks = withoutRepeatedCharts(std::move(document.blocks));
    return document;
}

Blocks withShortTexts(Blocks blocks, std::size_t mostBytes) {
    ProseChanger{[=](const Message& message) { return withShortArguments(message, mostBytes); }}(blocks);
    return blocks;
}

Blocks needingNoStamp(Blocks blocks, bool isSo) {
    for (Block& block : blocks) {
        if (auto* heading = std::get_if<Heading>(&block)) {
            heading->needsNoStamp = isSo;
        }
    }
    return blocks;
}

std::vector<Table> takePassingRows(Blocks& blocks, const std::vector<Message>& headings) {
    std::vector<Table> taken;
    Blocks kept;
    for (Block& block : blocks) {
        const auto* heading = kept.empty() ? nullptr : std::get_if<Heading>(&kept.back());
        auto* table = std::get_if<Table>(&block);
        if (heading != nullptr && table != nullptr && isAmong(heading->text, headings) &&
            std::ranges::any_of(table->rows, rowPasses)) {
            std::erase_if(taken.emplace_back(*table).rows, std::not_fn(rowPasses));
            std::erase_if(table->rows, rowPasses);
            if (table->rows.empty()) {
                kept.pop_back();
                continue;
            }
        }
        kept.push_back(std::move(block));
    }
    blocks = std::move(kept);
    return taken;
}

Table withoutEmptyColumns(Table table) {
    for (std::ptrdiff_t column = std::ssize(table.columns) - 1; column >= 0 && !table.rows.empty(); --column) {
        const auto isEmpty = [&](const std::vector<Cell>& row) {
            const Cell& cell = *(row.begin() + column);
            return !cell.value && trimmed(cell.text.source()).empty();
        };
        if (std::ranges::all_of(table.rows, isEmpty)) {
            table.columns.erase(table.columns.begin() + column);
            for (std::vector<Cell>& row : table.rows) {
                row.erase(row.begin() + column);
            }
        }
    }
    return table;
}

}  // namespace npuwb
