
#include "app/cli/subcommand.h"
#include "core/base/error.h"
#include "core/base/unicode.h"
#include "core/io/files.h"
#include "core/source/tree_diff.h"

namespace npuwb::cli {
namespace {

struct DiffArguments {
    DiffCommand typed;
    bool unified = false;
};

/// Wraps a line so that the two sides fit a terminal of 120 columns.
std::vector<std::string> wrappedLine(const TextLines& lines, std::size_t line) {
    constexpr std::size_t columns = 50;
    std::vector<std::string> pieces(1);
    const std::string_view text = line == 0 ? std::string_view() : lines.at(line);
    std::size_t used = 0;
    for (const std::string_view written : charactersOf(text)) {
        const std::string character = written == "\t" ? "    " : displayable(written);
        const std::size_t width = terminalWidth(character);
        if (used + width > columns) {
            pieces.emplace_back();
            used = 0;
        }
        pieces.back() += character;
        used += width;
    }
    return pieces;
}

void appendRow(Table& table, const LineDiff& diff, const DiffRow& row) {
    const std::vector<std::string> left = wrappedLine(diff.before, row.before);
    const std::vector<std::string> right = wrappedLine(diff.after, row.after);
    for (std::size_t piece = 0; piece < std::max(left.size(), right.size()); ++piece) {
        std::vector<Cell>& cells = table.rows.emplace_back();
        const auto addSide = [&](std::size_t line, const std::vector<std::string>& pieces, const char* sign,
                                 Tone tone) {
            const bool starts = line != 0 && piece == 0;
            // An empty cell would be shown as a dash.
            cells.push_back(Cell::of(Message::verbatim(starts ? std::to_string(line) : " "), Tone::Muted));
            cells.push_back(Cell::of(Message::verbatim((starts && row.isChanged ? sign : "  ") +
                                                       (piece < pieces.size() ? pieces[piece] : "")),
                                     row.isChanged ? tone : Tone::Plain));
        };
        addSide(row.before, left, "- ", Tone::Bad);
        addSide(row.after, right, "+ ", Tone::Good);
    }
}

Table sideBySide(const LineDiff& diff, const std::vector<std::string>& names) {
    const Message blank = Message::verbatim(" ");
    Table table{
        {{blank}, {Message::verbatim(names[0]), Align::Left}, {blank}, {Message::verbatim(names[1]), Align::Left}}};
    std::size_t row = 0;
    for (const IndexRange& fold : foldedRows(diff.rows, 3)) {
        for (; row < fold.begin; ++row) {
            appendRow(table, diff, diff.rows[row]);
        }
        table.rows.push_back({Cell::of(blank), Cell::of(msg("… {} unchanged lines", fold.size()), Tone::Muted)});
        row = fold.end;
    }
    for (; row < diff.rows.size(); ++row) {
        appendRow(table, diff, diff.rows[row]);
    }
    return table;
}

Blocks terminalReport(const TreeDiff& diff) {
    Blocks blocks;
    for (const FileDiff& file : diff.files) {
        blocks.emplace_back(Heading{msg("{} ({})", file.path, fileChangeWord(file.change))});
        if (!file.note.empty()) {
            blocks.emplace_back(Paragraph{file.note});
        }
        if (file.lines->added + file.lines->removed > 0) {
            blocks.emplace_back(sideBySide(*file.lines, distinctNames({diff.before, diff.after})));
        }
    }
    blocks.emplace_back(Paragraph{describe(diff)});
    return blocks;
}

void printPatch(const TreeDiff& diff, Console& console) {
    for (const FileDiff& file : diff.files) {
        console.write(file.patch);
        if (!file.note.empty()) {
            console.remark(msg("{}: {}", file.path, file.note));
        }
    }
}

ExitStatus runDiff(const DiffArguments& arguments, Console& console) {
    if (arguments.typed.before.empty() || arguments.typed.after.empty()) {
        throw Error(msg("Give two files or two folders, as in: npuwb diff model model_npu"));
    }
    console.showSourceAsItIs();
    const TreeDiff diff = diffTrees(arguments.typed.before, arguments.typed.after, console.job());
    console.finish({.json = [&] { return toJson(diff); },
                    .writePlainText =
                        [&] { arguments.unified ? printPatch(diff, console) : console.print(terminalReport(diff)); }});
    return diff.files.empty() ? ExitStatus::Fine : ExitStatus::ProblemFound;
}

}  // namespace

Subcommand diffSubcommand() {
    const auto arguments = std::make_shared<DiffArguments>();
    return {.name = DiffCommand::command,
            .summary = msg("Show two files or folders side by side"),
            .examples =
                "  npuwb diff train.py train_npu.py\n"
                "  npuwb diff model model_npu --unified > port.patch\n",
            .options = optionsOf(arguments->typed) + Options{{"-u,--unified", &arguments->unified, "",
                                                              msg("Print the differences as a patch for git apply")}},
            .run = [arguments](Console& console) { return runDiff(*arguments, console); }};
}

}  // namespace npuwb::cli
