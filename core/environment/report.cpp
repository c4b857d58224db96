#include "core/environment/report.h"

#include <fmt/chrono.h>

#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/base/version.h"
#include "core/environment/devices/report.h"

namespace npuwb {
namespace {

/// Failures come first. Checks with the same status are in the order in which they depend on each other.
std::vector<const Check*> problemsOf(const EnvResult& result) {
    std::vector<const Check*> problems;
    for (const CheckStatus status : {CheckStatus::Fail, CheckStatus::Warn}) {
        for (const Check& check : result.checks) {
            if (check.status == status) {
                problems.push_back(&check);
            }
        }
    }
    return problems;
}

Blocks remedyBlocks(const Check& check) {
    Callout callout{check.status == CheckStatus::Skip ? Tone::Info : toneOf(check.status),
                    check.title.source() == check.id ? check.title : msg("{} ({})", check.title, check.id),
                    {check.status == CheckStatus::Skip ? check.found : msg("Found: {}", check.found),
                     msg("Needed: {}", check.needed)}};
    if (!check.remedy.empty()) {
        callout.lines.push_back(check.remedy);
    }
    Blocks blocks = {callout};
    if (!check.command.empty()) {
        blocks.emplace_back(Code{{}, check.command});
    }
    return blocks;
}

Blocks remediesOf(const EnvResult& result) {
    Blocks blocks;
    for (const Check* check : problemsOf(result)) {
        append(blocks, remedyBlocks(*check));
    }
    if (!blocks.empty()) {
        blocks.insert(blocks.begin(), Heading{msg("What to fix")});
    }
    return blocks;
}

Message orNone(const std::string& value) {
    return value.empty() ? msg("none") : Message::verbatim(value);
}

}  // namespace

bool isSample(const EnvResult& result) {
    return result.devices.origin == ReadingOrigin::Sample;
}

Message summaryOf(const EnvResult& result) {
    const std::size_t failed = result.count(CheckStatus::Fail);
    const std::size_t warned = result.count(CheckStatus::Warn);
    const std::size_t skipped = result.count(CheckStatus::Skip);
    return joinMessages(
        {failed == 0 ? Message() : msg("{} failed", failed),
         warned == 0 ? Message() : plural(warned, "{} warning", "{} warnings", warned),
         msg("{} passed", result.count(CheckStatus::Pass)), skipped == 0 ? Message() : msg("{} skipped", skipped)},
        ", ");
}

std::optional<std::size_t> firstProblemOf(const EnvResult& result) {
    const std::vector<const Check*> problems = problemsOf(result);
    return problems.empty() ? std::nullopt
                            : std::optional(static_cast<std::size_t>(problems.front() - result.checks.data()));
}

Callout verdictCallout(const EnvResult& result) {
    const std::string stack = stackTitle(result.stack);
    const Verdict verdict = result.verdict();
    Callout callout{toneOf(verdict), verdict == Verdict::Fail ? msg("Not ready for {}: {}", stack, summaryOf(result))
                                     : verdict == Verdict::Suspect
                                         ? msg("Probably ready for {}: {}", stack, summaryOf(result))
                                         : msg("Ready for {}: {}", stack, summaryOf(result))};
    if (const std::vector<const Check*> problems = problemsOf(result); !problems.empty()) {
        callout.lines.push_back(msg("Start with “{}”. {}", problems.front()->title, problems.front()->remedy));
    }
    if (verdict != Verdict::Fail && result.check("open-device").status == CheckStatus::Skip) {
        callout.lines.push_back(msg("No device has been opened yet; that test runs only on request."));
    }
    return callout;
}

FactList hostFactList(const EnvResult& result) {
    const std::time_t time = std::chrono::system_clock::to_time_t(result.takenAt);
    return {
        {{msg("Host"), result.snapshot.empty() ? hostLabel(result.host)
                                               : msg("{}, as saved in {}", hostLabel(result.host), result.snapshot)},
         {msg("Checked"), Message::verbatim(fmt::format("{:%Y-%m-%d %H:%M:%S %z}", fmt::localtime(time)))},
         {msg("Stack"), Message::verbatim(stackTitle(result.stack))},
         {msg("CANN script"), orNone(result.setup.cannScript)},
         {Message::verbatim("Python"), orNone(result.setup.python)}}};
}

Table checkTable(const EnvResult& result) {
    Table table{{{msg("Status"), Align::Left},
                 {msg("Check"), Align::Left},
                 {msg("Found"), Align::Left},
                 {msg("Needed"), Align::Left}}};
    for (const Check& check : result.checks) {
        const bool isSkipped = check.status == CheckStatus::Skip;
        Cell status = Cell::of(checkStatusWord(check.status), toneOf(check.status));
        status.isStatus = true;
        status.value = isSkipped ? -1 : static_cast<int>(check.status);
        Cell title = Cell::of(check.title);
        title.hint = Message::verbatim(check.id);
        table.rows.push_back({status, title, Cell::of(check.found, isSkipped ? Tone::Muted : Tone::Plain),
                              Cell::of(check.needed, Tone::Muted)});
    }
    return table;
}

Blocks checkDetails(const Check& check) {
    Blocks blocks = remedyBlocks(check);
    if (!check.output.empty()) {
        blocks.emplace_back(Code{msg("What the probe printed"), std::string(trimmed(check.output))});
    }
    return blocks;
}

Blocks terminalReport(const EnvResult& result) {
    // A terminal does not wrap a table, so requirements and long findings are shown with the remedies instead.
    constexpr std::size_t longest = 80;
    Table table = checkTable(result);
    table.columns.pop_back();
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
        std::vector<Cell>& row = table.rows[i];
        row.pop_back();
        row[1].text = Message::verbatim(result.checks[i].id);
        if (const std::string found = row[2].display(); found.size() > longest) {
            row[2].text = Message::verbatim(std::string(wholeCharacters(found, longest)) + "…");
        }
    }
    Blocks blocks = {hostFactList(result), table};
    if (isSample(result)) {
        blocks.insert(blocks.begin(), Paragraph{sampleStamp(result.devices), Tone::Warning});
    }
    append(blocks, remediesOf(result));
    blocks.emplace_back(verdictCallout(result));
    return blocks;
}

Document envDocument(const EnvResult& result) {
    FactList facts = hostFactList(result);
    facts.facts.push_back({Message::verbatim("NPU Workbench"), Message::verbatim(productVersion())});
    Document document{msg("Environment checklist"),
                      hostLabel(result.host),
                      sampleStamp(result.devices),
                      {verdictCallout(result), facts, Heading{msg("Checks")}, checkTable(result)}};
    append(document.blocks, remediesOf(result));
    if (!result.devices.status.chips.empty()) {
        append(document.blocks, {Heading{msg("Chips")}, chipTable(result.devices.status)});
    }
    return document;
}

}  // namespace npuwb
