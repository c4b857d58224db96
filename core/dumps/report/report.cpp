#include "core/dumps/report/report.h"

#include <numeric>

#include "core/accuracy/images/worst_images.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/base/version.h"
#include "core/dumps/compare/tensor_details.h"
#include "core/dumps/report/remedy.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

Message causeTitle(const DumpCause& cause) {
    switch (cause.kind) {
    case CauseKind::Input: return msg("The two runs already differ at the inputs of {}", cause.name);
    case CauseKind::Overflow: return msg("Overflow begins at {}", cause.name);
    case CauseKind::Overwritten: return msg("An input of {} was overwritten", cause.name);
    default: return msg("The error begins at {}", cause.name);
    }
}

bool isExpectedSkip(SkipReason reason) {
    return isAmong(reason, std::array{SkipReason::NoCounterpart, SkipReason::InputWithoutGraph, SkipReason::NoData,
                                      SkipReason::Repeated, SkipReason::Updated});
}

/// A fault can hide in a tensor that should have been checked and was not.
bool hasUnexpectedGaps(const DumpResult& result) {
    return !result.coverage.missing.empty() || std::ranges::any_of(result.notComparedByReason, [](const auto& entry) {
        return !isExpectedSkip(entry.first);
    });
}

/// The first operator that is off, if its error may come from one that was not compared.
const ComparedOperator* firstErrorAfterGap(const DumpResult& result) {
    const auto first =
        std::ranges::find_if(result.operators, [](const ComparedOperator& op) { return op.error >= dumpErrorLimit; });
    if (first == result.operators.end() || first == result.operators.begin()) {
        return nullptr;
    }
    const bool arrivesWrong = first->inputError >= dumpErrorLimit;
    return arrivesWrong || std::prev(first)->role == OperatorRole::NotCompared ? &*first : nullptr;
}

Message countsSentence(const DumpResult& result) {
    const std::string done = formatCount(result.compared);
    const std::string left = formatCount(result.notCompared);
    const auto inheriting =
        static_cast<std::size_t>(std::ranges::count(result.operators, OperatorRole::Inherits, &ComparedOperator::role));
    return joinMessages({inheriting == 0 ? Message()
                                         : plural(inheriting, "{} later operator only inherits the error.",
                                                  "{} later operators only inherit the error.", inheriting),
                         result.hasReference() ? msg("Tensors compared: {}; not compared: {}.", done, left)
                                               : msg("Tensors searched: {}; not searched: {}.", done, left)});
}

Message placeOfOverflow(const DumpResult& other) {
    return describeStep(other.npuSteps.offered.at(other.npuSteps.chosen));
}

Message titleOfCause(const DumpResult& result, const DumpCause& cause) {
    if (result.isCauseInAnotherStep()) {
        return msg("{} goes wrong in another part of the run: {}", cause.name,
                   placeOfOverflow(*result.overflowingStep));
    }
    if (cause.isGuess) {
        return msg("{} differs, but it may have been paired with the wrong reference tensor", cause.name);
    }
    if (cause.kind == CauseKind::Input && cause.op && cause.tensor) {
        const ComparedTensor& tensor = result.operators[*cause.op].tensors[*cause.tensor];
        if (tensor.isOutput && !tensor.referenceName.empty()) {
            return msg("The two runs already differ at the input {}", tensor.referenceName);
        }
    }
    const bool isUncertain =
        cause.kind == CauseKind::Growth && cause.op && firstErrorAfterGap(result) == &result.operators[*cause.op];
    return isUncertain ? msg("The error begins at or before {}", cause.name) : causeTitle(cause);
}

/// What was not compared, and what else was read.
std::vector<Message> scopeSentences(const DumpResult& result) {
    constexpr std::size_t mostGaps = 4;
    std::vector<Message> lines;
    if (const auto& other = result.overflowingStep; other && other->cause && !result.isCauseInAnotherStep()) {
        lines.push_back(msg("In {}: {}", placeOfOverflow(*other), other->cause->summary));
    }
    for (std::size_t i = 0; i < std::min(result.gaps.size(), mostGaps); ++i) {
        lines.push_back(result.gaps[i].what);
    }
    if (result.gaps.size() > mostGaps) {
        lines.push_back(msg("Further gaps: {}. Use --json to list them.", result.gaps.size() - mostGaps));
    }
    if (const DumpCoverage& coverage = result.coverage;
        !coverage.missing.empty() && coverage.missingShare() <= dumpUncomparedLimit) {
        lines.push_back(msg("Up to 10 % of the {} computed tensors may be left out. These were left out: {}.",
                            coverage.computed, listOf(coverage.missing, 3)));
    }
    lines.push_back(countsSentence(result));
    if (result.searchedFolders > 0 && !result.cause) {
        lines.push_back(result.hasReference()
                            ? msg("The reference was compared with {}. Other step folders that were searched only for "
                                  "overflow: {}.",
                                  describeStep(result.npuSteps.offered.at(result.npuSteps.chosen)),
                                  result.searchedFolders)
                            : msg("Other step folders that were searched: {}.", result.searchedFolders));
    }
    return lines;
}

/// The operators around the cause and those that stand out; all of them if they are few.
Blocks notableOperators(const DumpResult& result, std::size_t most) {
    Table table = operatorTable(result);
    if (table.rows.size() <= most) {
        return {table};
    }
    std::vector<std::size_t> order(table.rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) {
        const ComparedOperator& op = result.operators[i];
        const bool isNearCause =
            result.cause && result.cause->op && i + 3 >= *result.cause->op && i <= *result.cause->op + 3;
        const double size = result.hasReference() ? op.growth.value_or(0) * std::min(op.error.value_or(0), 1.0)
                                                  : table.rows[i][4].value.value_or(0);
        return std::tuple(isNearCause, op.role == OperatorRole::FurtherCause, std::isnan(size) ? 0 : size);
    });
    order.resize(most);
    std::ranges::sort(order);
    Table chosen{table.columns};
    for (const std::size_t i : order) {
        chosen.rows.push_back(std::move(table.rows[i]));
    }
    return {Paragraph{msg("The {} most notable operators out of {}.", most, result.operators.size()), Tone::Muted},
            chosen};
}

Blocks underHeading(const Message& title, Blocks blocks) {
    if (!blocks.empty()) {
        blocks.insert(blocks.begin(), Heading{title});
    }
    return blocks;
}

Blocks causeDetails(const DumpResult& result, const Job& job) {
    if (!result.cause || !result.cause->op) {
        return {};
    }
    const std::size_t op = *result.cause->op;
    Blocks blocks = {operatorFacts(result, op), tensorTable(result, op)};
    const std::vector<ComparedTensor>& tensors = result.operators[op].tensors;
    const std::size_t tensor = result.cause->tensor.value_or(result.operators[op].mainTensor);
    if (tensor >= tensors.size() || !tensors[tensor].source) {
        return blocks;
    }
    try {
        const TensorDetails details = measureTensor(result, op, tensor, job);
        Table worst = worstElementsTable(details);
        worst.rows.resize(std::min<std::size_t>(worst.rows.size(), 10));
        blocks.emplace_back(Heading{msg("Its {}", tensors[tensor].title()), 2});
        append(blocks, worstImages(tensorImages(details), 1, job));
        append(blocks, {ChartRow{{tensorHistogram(details)}}, worst});
    } catch (const Error& error) {
        blocks.emplace_back(Paragraph{error.message(), Tone::Warning});
    }
    return blocks;
}

}  // namespace

Message dumpStamp(const DumpResult& result) {
    return result.isSynthetic ? msg("Synthetic: no NPU wrote these dumps") : Message();
}

Callout dumpHeadline(const DumpResult& result) {
    Callout callout{toneOf(result.verdict())};
    if (result.cause) {
        callout.title = titleOfCause(result, *result.cause);
        callout.lines.push_back(result.cause->summary);
    } else if (result.isPartial) {
        callout = {Tone::Info,
                   msg("No cause among the first {} of {} operators", result.operators.size(), result.operatorCount)};
    } else if (const ComparedOperator* first = firstErrorAfterGap(result); first != nullptr && result.drifts()) {
        callout.title = msg("The error begins at or before {}", first->name);
        callout.lines.push_back(msg(
            "An earlier operator was not dumped or not compared. Dump both sides again, and include that operator."));
    } else if (result.drifts()) {
        callout.title = msg("The error builds up gradually, and no single operator causes it");
        const auto worst = std::ranges::max_element(result.operators, {}, &ComparedOperator::error);
        if (worst != result.operators.end() && worst->error) {
            callout.lines.push_back(msg("It reaches {} at {}.", *worst->error, worst->name));
        }
    } else if (!result.gaps.empty()) {
        callout.title = msg("No cause was found, but not everything could be judged");
    } else if (hasUnexpectedGaps(result)) {
        callout.tone = Tone::Warning;
        callout.title = msg("No problem was found in the part that could be checked");
    } else {
        callout.title = result.hasReference() ? msg("No faulty operator found") : msg("No overflow found");
    }
    const std::vector<Message> scope = scopeSentences(result);
    callout.lines.insert(callout.lines.end(), scope.begin(), scope.end());
    return callout;
}

Message dumpNextStep(const DumpResult& result) {
    const std::vector<DumpRemedy> remedies = dumpRemedies(result);
    return !remedies.empty()      ? msg("Try the suggestions on the Operators page, then dump again.")
           : !result.gaps.empty() ? msg("Add the data that the result lists as missing, and compare again.")
           : result.hasReference()
               ? msg("If the predictions still differ, dump a later step, or compare the loss curves.")
               : msg("Add a CPU reference to look for errors other than overflow.");
}

Message describeStep(const DumpStep& step) {
    const Message parts =
        joinMessages({step.device.empty() ? Message() : msg("device {}", step.device), Message::verbatim(step.graph),
                      step.step.empty() ? Message() : msg("step {}", step.step)},
                     ", ");
    return parts.text().empty() ? Message::verbatim(fileName(step.folder)) : parts;
}

Blocks notComparedBlocks(const DumpResult& result) {
    Blocks blocks;
    for (const auto& [reason, count] : result.notComparedByReason) {
        Callout callout{Tone::Info, msg("{}: {}", skipReasonText(reason), formatCount(count))};
        const auto addExample = [&, &reason = reason](const ComparedOperator& op, const std::optional<Skip>& skip) {
            if (skip && skip->reason == reason && callout.lines.empty()) {
                callout.lines.push_back(msg("For example, at {}: {}", op.name, skip->detail));
            }
        };
        for (const ComparedOperator& op : result.operators) {
            for (const ComparedTensor& tensor : op.tensors) {
                addExample(op, tensor.skip);
            }
            addExample(op, op.skip);
        }
        callout.tone = isExpectedSkip(reason) ? Tone::Info : Tone::Warning;
        blocks.emplace_back(std::move(callout));
    }
    return blocks;
}

Blocks overflowRecordBlocks(const DumpResult& result) {
    Table table{{{msg("Operator"), Align::Left},
                 {msg("Unit"), Align::Left},
                 {msg("Task")},
                 {msg("Stream")},
                 {msg("What it reported"), Align::Left}}};
    for (const RecordedOverflow& recorded : result.overflowRecords) {
        const OverflowEvent& event = recorded.event;
        table.rows.push_back({recorded.op ? Cell::verbatim(result.operators.at(*recorded.op).name)
                                          : Cell::of(msg("not dumped"), Tone::Muted),
                              Cell::verbatim(event.unit), Cell::count(event.task), Cell::count(event.stream),
                              Cell::of(event.description)});
    }
    return table.rows.empty() ? Blocks() : Blocks{table};
}

Blocks dumpInputBlocks(const DumpResult& result) {
    const auto placeOf = [](const std::string& folder, const DumpSteps& steps) {
        return steps.offered.empty() ? Message::verbatim(folder)
                                     : msg("{} ({})", folder, describeStep(steps.offered.at(steps.chosen)));
    };
    FactList list;
    if (result.hasReference()) {
        list.facts.push_back({msg("Reference"), placeOf(result.request.reference, result.referenceSteps)});
    }
    list.facts.push_back({msg("NPU dump"), placeOf(result.request.npu, result.npuSteps)});
    list.facts.push_back({msg("Graph"), result.graphFile.empty() ? msg("none") : Message::verbatim(result.graphFile)});
    Blocks blocks = {list};
    std::vector<Message> assumed;
    for (const ComparedOperator& op : result.operators) {
        for (const ComparedTensor& tensor : op.tensors) {
            if (!tensor.assumption.empty() && assumed.size() < 5 && !isAmong(tensor.assumption, assumed)) {
                assumed.push_back(tensor.assumption);
                blocks.emplace_back(
                    Paragraph{msg("For example, at {}: {}", op.name, tensor.assumption), Tone::Warning});
            }
        }
    }
    for (const Message& note : result.notes) {
        blocks.emplace_back(Paragraph{note, Tone::Muted});
    }
    return blocks;
}

Blocks terminalReport(const DumpResult& result) {
    Blocks blocks = dumpInputBlocks(result);
    if (result.isSynthetic) {
        blocks.insert(blocks.begin(), Paragraph{dumpStamp(result), Tone::Warning});
    }
    // A terminal does not wrap a table, and the name of a fused operator can be very long.
    Blocks operators = notableOperators(result, 20);
    for (std::vector<Cell>& row : std::get<Table>(operators.back()).rows) {
        constexpr std::size_t half = 22;
        if (const std::string name = row[1].display(); name.size() > 2 * half + 1) {
            const std::string_view tail =
                std::string_view(name).substr(wholeCharacters(name, name.size() - half).size());
            row[1].text = Message::verbatim(std::string(wholeCharacters(name, half)) + "…" + std::string(tail));
        }
    }
    append(blocks, operators);
    append(blocks, underHeading(msg("Overflow records"), overflowRecordBlocks(result)));
    append(blocks, underHeading(msg("Not compared"), notComparedBlocks(result)));
    blocks.emplace_back(dumpHeadline(result));
    append(blocks, underHeading(msg("What to try"), remedyBlocks(result)));
    return blocks;
}

Document dumpDocument(const DumpResult& result, const Job& job) {
    Document document{result.hasReference() ? msg("Operator comparison") : msg("Overflow search"),
                      Message::verbatim(fileName(result.request.npu)),
                      dumpStamp(result),
                      {dumpHeadline(result), ChartRow{{errorChart(result)}}}};
    Blocks& blocks = document.blocks;
    append(blocks, underHeading(msg("What to try"), remedyBlocks(result)));
    append(blocks, underHeading(msg("The cause"), causeDetails(result, job)));
    append(blocks, underHeading(msg("Overflow records"), overflowRecordBlocks(result)));
    append(blocks, underHeading(msg("Operators"), notableOperators(result, 60)));
    append(blocks, underHeading(msg("Not compared"), notComparedBlocks(result)));
    append(blocks, underHeading(msg("Inputs and method"), dumpInputBlocks(result)));
    append(
        blocks,
        {Paragraph{msg("The error is ‖NPU − reference‖ / ‖reference‖. The cause is the first of these that applies: "
                       "inputs that differ by {} or more; a new NaN, Inf or ±65504; an error of at least that size "
                       "that grows {} times in one operator; an overwritten input. If there is no cause, an error of "
                       "{} is suspect. For a pass, the graph's outputs and 90 % of the computed tensors must be "
                       "compared. There must also be no unreadable file, no NaN, no guessed pairing, and no overflow "
                       "on any device or in any step. These thresholds have not been calibrated on a device.",
                       formatNumber(dumpErrorLimit, NumberStyle::Exact), dumpGrowthLimit,
                       formatNumber(dumpDriftLimit, NumberStyle::Exact))},
         Code{msg("Made by NPU Workbench {}", productVersion()), commandLine(result.request)}});
    return document;
}

}  // namespace npuwb
