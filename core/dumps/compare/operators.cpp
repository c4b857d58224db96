#include "core/dumps/compare/operators.h"

#include <unordered_map>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/dumps/read/statistics.h"

namespace npuwb {
namespace {

std::optional<Skip> whyValuesAreUnusable(const DumpTensor& stored, bool isSlice) {
    if (isSlice) {
        return Skip{SkipReason::Sliced,
                    msg("The file contains only one slice of the tensor, and NPU Workbench does not join slices.")};
    }
    if (!stored.dtype) {
        return Skip{SkipReason::UnsupportedType, msg("Values of type {} cannot be compared; the tensor takes {} bytes.",
                                                     stored.typeName, stored.size)};
    }
    if (!stored.hasPayload || stored.size == 0) {
        return Skip{SkipReason::NoData, msg("The device wrote no values for this tensor.")};
    }
    return std::nullopt;
}

void addDumpedTensors(PlannedOperator& op, const DumpFile& file, bool isOutput, bool isSlice) {
    const std::vector<DumpTensor>& side = isOutput ? file.outputs : file.inputs;
    for (std::size_t index = 0; index < side.size(); ++index) {
        const DumpTensor& stored = side[index];
        op.shown.tensors.push_back({.isOutput = isOutput,
                                    .index = index,
                                    .dtype = stored.typeName,
                                    .layout = layoutName(stored.layout),
                                    .shape = stored.originalShape.empty() ? stored.shape : stored.originalShape,
                                    .address = stored.address,
                                    .skip = whyValuesAreUnusable(stored, isSlice)});
        PlannedTensor& planned = op.tensors.emplace_back();
        if (!op.shown.tensors.back().skip) {
            planned.source = TensorSource{.npu = {file.path, stored, {}}};
        }
        if (stored.origin && !stored.origin->name.empty()) {
            planned.origin = OriginName{stored.origin->name, stored.origin->output};
            planned.isNamedByHeader = true;
        }
    }
}

void readOperatorHeader(PlannedOperator& op, const DumpEntry& entry) {
    DumpFile file = readDumpFile(openFile(entry.path));
    file.path = entry.path;
    if (!file.operatorName.empty()) {
        op.shown.name = file.operatorName;
        op.hasFlatName = false;
    }
    op.shown.micros = file.micros != 0 ? file.micros : op.shown.micros;
    addDumpedTensors(op, file, false, file.isSlice || entry.name.isSlice);
    addDumpedTensors(op, file, true, file.isSlice || entry.name.isSlice);
}

/// "DT_FLOAT" as a dump's header has it: "float32".
std::string typeNameOfStatistics(const std::string& name) {
    const std::string plain = lowerCase(name.starts_with("DT_") ? name.substr(3) : name);
    return plain == "float" ? "float32" : plain == "double" ? "float64" : plain == "bf16" ? "bfloat16" : plain;
}

ComparedTensor tensorOfStatistics(const TensorStatistics& row) {
    ComparedTensor tensor{.isOutput = row.isOutput,
                          .index = row.index,
                          .dtype = typeNameOfStatistics(row.dtype),
                          .layout = row.layout,
                          .shape = row.shape};
    if (!row.maximum && !row.minimum && !row.mean && !row.l2Norm && !row.nanCount && !row.positiveInfCount &&
        !row.negativeInfCount) {
        tensor.skip = Skip{SkipReason::NoData, msg("The file has no statistics for this tensor.")};
        return tensor;
    }
    OverflowSigns signs{{row.nanCount.value_or(row.hasNan() ? 1 : 0), row.positiveInfCount.value_or(0),
                         row.negativeInfCount.value_or(0)},
                        row.isSaturated()};
    if (row.hasInf() && signs.nonFinite.total() == signs.nonFinite.nan) {
        (row.minimum == -HUGE_VAL ? signs.nonFinite.negativeInfinity : signs.nonFinite.positiveInfinity) = 1;
    }
    tensor.signs = signs;
    tensor.skip = Skip{SkipReason::StatisticsOnly, msg("Only statistics of this tensor were dumped.")};
    if (row.maximum && row.minimum && std::isfinite(*row.maximum) && std::isfinite(*row.minimum)) {
        tensor.maxMagnitude = std::max(std::abs(*row.maximum), std::abs(*row.minimum));
    }
    return tensor;
}

void readOperatorStatistics(PlannedOperator& op, const DumpEntry& entry, const Job& job) {
    for (const TensorStatistics& row : readDumpStatistics(openFile(entry.path), job)) {
        op.shown.tensors.push_back(tensorOfStatistics(row));
    }
    if (op.shown.tensors.empty()) {
        throw Error::in(entry.path, msg("it has a header but no rows, so it is truncated. Copy or dump it again."));
    }
    std::ranges::stable_sort(op.shown.tensors, {}, &ComparedTensor::isOutput);
    op.tensors.resize(op.shown.tensors.size());
}

/// Collective operators write their inputs to one file and their outputs to the next.
std::vector<PlannedOperator> withHalvesJoined(std::vector<PlannedOperator> operators) {
    std::vector<PlannedOperator> joined;
    std::unordered_map<std::string, std::size_t> awaitingOutputs;
    for (PlannedOperator& op : operators) {
        const auto half = awaitingOutputs.find(op.shown.name);
        if (half != awaitingOutputs.end() && op.inputCount() == 0 && !op.tensors.empty()) {
            PlannedOperator& first = joined[half->second];
            first.shown.tensors.insert(first.shown.tensors.end(), op.shown.tensors.begin(), op.shown.tensors.end());
            first.tensors.insert(first.tensors.end(), op.tensors.begin(), op.tensors.end());
            first.files.push_back(op.shown.file);
            awaitingOutputs.erase(half);
            continue;
        }
        if (!op.tensors.empty() && op.inputCount() == op.tensors.size()) {
            awaitingOutputs[op.shown.name] = joined.size();
        }
        joined.push_back(std::move(op));
    }
    return joined;
}

}  // namespace

std::size_t PlannedOperator::inputCount() const {
    return static_cast<std::size_t>(std::ranges::count(shown.tensors, false, &ComparedTensor::isOutput));
}

std::vector<PlannedOperator> listOperators(const DumpStep& step, const Job& job) {
    std::vector<const DumpEntry*> entries;
    std::unordered_set<std::string_view> withTensors;
    for (const DumpEntry& entry : step.tensorFiles) {
        entries.push_back(&entry);
        withTensors.insert(entry.name.flatName);
    }
    for (const DumpEntry& entry : step.statisticsFiles) {
        if (!withTensors.contains(entry.name.flatName)) {
            entries.push_back(&entry);
        }
    }
    std::vector<PlannedOperator> operators(entries.size());
    Progress progress(job, msg("Listing operators"), entries.size());
    parallelFor(entries.size(), [&](std::size_t index) {
        const DumpEntry& entry = *entries[index];
        PlannedOperator& op = operators[index];
        op = {.shown = {.name = entry.name.flatName,
                        .type = entry.name.operatorType,
                        .file = entry.path,
                        .micros = entry.name.micros},
              .files = {entry.path},
              .task = entry.name.task,
              .hasFlatName = true};
        try {
            if (entry.name.kind == DumpName::Kind::Statistics) {
                readOperatorStatistics(op, entry, job.silent());
            } else {
                readOperatorHeader(op, entry);
            }
        } catch (const Error& error) {
            op.shown.skip = Skip{SkipReason::UnreadableFile, error.message()};
        }
        progress.advance(1);
    });
    std::ranges::stable_sort(operators, {},
                             [](const PlannedOperator& op) { return std::pair(op.shown.micros, op.task); });
    operators = withHalvesJoined(std::move(operators));
    std::unordered_set<std::string> later;
    std::for_each(operators.rbegin(), operators.rend(), [&](auto& op) {
        op.isRepeated = op.inputCount() < op.tensors.size() && !later.insert(op.shown.name).second;
    });
    return operators;
}

}  // namespace npuwb
