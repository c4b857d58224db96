#include "core/dumps/report/vendor_csv.h"

#include <fmt/core.h>

#include <unordered_map>

#include "core/accuracy/metrics/metric_totals.h"
#include "core/accuracy/metrics/peer_view.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/dumps/compare/tensor_source.h"
#include "core/graph/graph.h"

namespace npuwb {
namespace {

/// The vendor's mark for a cell that was not computed; "nan" is a result.
constexpr const char* notComputed = "NaN";
constexpr std::size_t vendorMetricCount = 10;
constexpr std::size_t deviationColumn = 5;

/// An operator, or a node of the graph that has no dump.
struct VendorEntry {
    std::int64_t index = 0;
    std::string type;
    std::string name;
    std::string groundTruth;
    std::optional<std::size_t> op;
};

std::vector<VendorEntry> vendorEntries(const DumpResult& result, const Job& job) {
    std::vector<VendorEntry> entries;
    for (std::size_t index = 0; index < result.operators.size(); ++index) {
        const ComparedOperator& op = result.operators[index];
        entries.push_back({static_cast<std::int64_t>(index), op.type, op.name,
                           op.isInserted ? "*" : join(op.originNames, ","), index});
    }
    if (result.graphFile.empty()) {
        return entries;
    }
    std::unordered_map<std::string, std::vector<std::size_t>> dumped;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        dumped[entries[index].name].push_back(index);
    }
    const Graph graph = readGraph(openFile(result.graphFile), job);
    const auto nodeCount = std::ssize(graph.nodes());
    for (VendorEntry& entry : entries) {
        entry.index += nodeCount;
    }
    for (std::int64_t index = 0; index < nodeCount; ++index) {
        const GraphNode& node = graph.nodes()[static_cast<std::size_t>(index)];
        if (const auto found = dumped.find(node.name); found != dumped.end()) {
            for (const std::size_t entry : found->second) {
                entries[entry].index = index;
            }
        } else {
            const std::string origins = join(node.originNames.value_or(std::vector{node.name}), ",");
            entries.push_back({index, node.type, node.name, origins.empty() ? "*" : origins, std::nullopt});
        }
    }
    std::ranges::stable_sort(entries, {}, &VendorEntry::index);
    return entries;
}

std::string vendorNumber(double value) {
    return std::isnan(value) ? "nan" : fmt::format("{:.6f}", value);
}

std::string vendorAddress(std::uint64_t address) {
    return address == 0 ? notComputed : std::to_string(address);
}

std::string vendorShape(const ComparedTensor& tensor) {
    std::vector<std::string> sizes;
    for (const std::size_t size : tensor.layout == "ND" ? Shape{elementCount(tensor.shape)} : tensor.shape) {
        sizes.push_back(std::to_string(size));
    }
    return "[" + join(sizes, ",") + "]";
}

/// The vendor tests the largest magnitude, padding included, so one NaN hides any Inf.
std::string vendorOverflow(const ComparedTensor& tensor, const Job& job) {
    if (tensor.dtype != "float16" || !tensor.source) {
        return notComputed;
    }
    const std::optional<Tensor> stored = storedTensor(openStored(tensor.source->npu), tensor.source->npu.header).tensor;
    if (!stored) {
        return notComputed;
    }
    const SideMetrics side = measureTotals({*stored, *stored}, job).candidate;
    return side.nonFinite.nan == 0 && (side.nonFinite.total() > 0 || side.maxMagnitude >= 65504) ? "YES" : "NO";
}

std::vector<std::string> vendorMetrics(const TensorPair& pair, const Job& job) {
    const PeerView view = measurePeerView(pair, job);
    std::vector<std::string> cells;
    for (const auto& [name, value] : view.figures()) {
        const bool isForBooleans = name == "CosineSimilarity" || name == "RelativeEuclideanDistance";
        cells.push_back(pair.candidate.dtype() != DType::Bool || isForBooleans ? vendorNumber(value) : notComputed);
    }
    std::string deviation = pair.candidate.dtype() == DType::Bool ? notComputed : view.standardDeviation;
    for (std::size_t at = 0; (at = deviation.find("-nan", at)) != std::string::npos;) {
        deviation.erase(at, 1);
    }
    cells.insert(cells.begin() + deviationColumn, deviation);
    if (std::isnan(view.cosineSimilarity) && std::isfinite(view.maxAbsoluteError)) {
        cells.front() = notComputed;
    }
    return cells;
}

/// `tensor` is missing for the one row of an entry that has none.
std::vector<Cell> vendorRow(const DumpResult& result, const VendorEntry& entry, std::optional<std::size_t> tensor,
                            const Job& job) {
    const bool hasSecondAddress = result.referenceKind == ReferenceKind::NpuDump;
    std::vector<std::string> cells = {std::to_string(entry.index), entry.type, entry.name};
    std::vector<std::string> metrics(vendorMetricCount, notComputed);
    Message reason;
    if (entry.op && tensor) {
        const ComparedTensor& shown = result.operators[*entry.op].tensors[*tensor];
        cells.insert(cells.end(), {shown.dtype, vendorAddress(shown.address), entry.groundTruth,
                                   shown.referenceDtype.empty() ? notComputed : shown.referenceDtype});
        if (hasSecondAddress) {
            const auto* other = shown.source ? std::get_if<StoredTensor>(&shown.source->reference) : nullptr;
            cells.push_back(vendorAddress(other != nullptr ? other->header.address : 0));
        }
        cells.insert(cells.end(),
                     {fmt::format("{}:{}:{}", entry.name, shown.isOutput ? "output" : "input", shown.index),
                      vendorShape(shown), notComputed});
        reason = shown.skip ? shown.skip->detail : Message();
        try {
            cells.back() = vendorOverflow(shown, job);
            metrics = shown.metrics ? vendorMetrics(openTensor(result, *entry.op, *tensor), job) : metrics;
        } catch (const Error& error) {
            reason = error.message();
        }
    } else {
        cells.insert(cells.end(), {notComputed, notComputed, entry.groundTruth});
        cells.insert(cells.end(), hasSecondAddress ? 5 : 4, notComputed);
        const std::optional<Skip> skip = entry.op ? result.operators[*entry.op].skip : std::nullopt;
        reason = skip ? skip->detail : msg("This {} operator has no dump file.", entry.type);
    }
    cells.insert(cells.end(), metrics.begin(), metrics.end());
    std::vector<Cell> row;
    row.reserve(cells.size() + 1);
    for (const std::string& cell : cells) {
        row.push_back(Cell::verbatim(cell));
    }
    row.push_back(Cell::of(reason));
    return row;
}

std::vector<Column> vendorColumns(const DumpResult& result) {
    std::vector<std::string> titles = {"Index", "OpType", "NPUDump", "DataType", "Address", "GroundTruth", "DataType"};
    if (result.referenceKind == ReferenceKind::NpuDump) {
        titles.emplace_back("Address");
    }
    titles.insert(titles.end(), {"TensorIndex", "Shape", "OverFlow"});
    const auto firstMetric = std::ssize(titles);
    for (const auto& [name, value] : PeerView().figures()) {
        titles.push_back(name);
    }
    titles.insert(titles.begin() + firstMetric + deviationColumn, "StandardDeviation");
    titles.emplace_back("CompareFailReason");
    std::vector<Column> columns;
    columns.reserve(titles.size());
    for (const std::string& title : titles) {
        columns.push_back({Message::verbatim(title), Align::Left});
    }
    return columns;
}

}  // namespace

Table vendorTable(const DumpResult& result, const Job& job) {
    const std::vector<VendorEntry> entries = vendorEntries(result, job);
    std::vector<std::pair<const VendorEntry*, std::optional<std::size_t>>> rows;
    for (const VendorEntry& entry : entries) {
        const std::size_t tensors = entry.op ? result.operators[*entry.op].tensors.size() : 0;
        for (std::size_t tensor = 0; tensor < tensors; ++tensor) {
            rows.emplace_back(&entry, tensor);
        }
        if (tensors == 0) {
            rows.emplace_back(&entry, std::nullopt);
        }
    }
    Table table{vendorColumns(result), std::vector<std::vector<Cell>>(rows.size())};
    Progress progress(job, msg("Computing msaccucmp's figures"), rows.size());
    parallelFor(rows.size(), [&](std::size_t index) {
        table.rows[index] = vendorRow(result, *rows[index].first, rows[index].second, job.silent());
        progress.advance(1);
    });
    return table;
}

}  // namespace npuwb
