
#include "core/base/parallel.h"
#include "core/dumps/report/remedy.h"
#include "core/dumps/report/report.h"

namespace npuwb {
namespace {

template <typename Value>
Json valueOrNull(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

Json skipJson(const std::optional<Skip>& skip) {
    return skip ? Json{{"reason", skipReasonId(skip->reason)}, {"message", skip->detail.text()}} : Json();
}

Json tensorJson(const ComparedTensor& tensor) {
    Json json = {{"side", tensor.isOutput ? "output" : "input"},
                 {"index", tensor.index},
                 {"dtype", tensor.dtype},
                 {"layout", tensor.layout},
                 {"shape", tensor.shape},
                 {"reference", tensor.referenceName.empty() ? Json() : Json(tensor.referenceName)},
                 {"error", valueOrNull(tensor.error)},
                 {"error_basis", errorBasisId(tensor.basis)},
                 {"max_magnitude", valueOrNull(tensor.maxMagnitude)},
                 {"not_compared", skipJson(tensor.skip)}};
    if (!tensor.assumption.empty()) {
        json["assumption"] = tensor.assumption.text();
    }
    if (tensor.metrics) {
        json.update({{"max_diff", valueOrNull(tensor.metrics->maxDiff)},
                     {"mean_diff", valueOrNull(tensor.metrics->meanDiff)},
                     {"cosine_sim", valueOrNull(tensor.metrics->cosine)}});
    }
    if (tensor.signs) {
        json.update({{"nan", tensor.signs->nonFinite.nan},
                     {"pos_inf", tensor.signs->nonFinite.positiveInfinity},
                     {"neg_inf", tensor.signs->nonFinite.negativeInfinity},
                     {"saturated", tensor.signs->isSaturated}});
    }
    return json;
}

Json operatorJson(const ComparedOperator& op) {
    Json tensors = Json::array();
    std::ranges::transform(op.tensors, std::back_inserter(tensors), tensorJson);
    return {{"name", op.name},
            {"type", op.type},
            {"role", roleId(op.role)},
            {"origin_names", op.originNames},
            {"error", valueOrNull(op.error)},
            {"input_error", valueOrNull(op.inputError)},
            {"growth", valueOrNull(op.growth)},
            {"overflows", op.overflows},
            {"not_compared", skipJson(op.skip)},
            {"file", op.file},
            {"tensors", std::move(tensors)}};
}

Json stepsJson(const DumpSteps& steps) {
    Json list = Json::array();
    for (const DumpStep& step : steps.offered) {
        list.push_back({{"device", step.device},
                        {"model", step.graph},
                        {"step", step.step},
                        {"folder", step.folder},
                        {"chosen", list.size() == steps.chosen}});
    }
    return list;
}

Json typeOfCause(const DumpResult& result) {
    return result.cause && result.cause->op ? Json(result.operators.at(*result.cause->op).type) : Json();
}

}  // namespace

Json toJson(const DumpResult& result) {
    Json json = {{"verdict", verdictId(result.verdict())},
                 {"cause", nullptr},
                 {"compared", result.compared},
                 {"not_compared", result.notCompared},
                 {"not_compared_reasons", Json::object()},
                 {"coverage", {{"computed", result.coverage.computed}, {"missing", result.coverage.missing}}},
                 {"synthetic", result.isSynthetic},
                 {"graph", result.graphFile.empty() ? Json() : Json(result.graphFile)},
                 {"request", toJson(result.request)},
                 {"steps", stepsJson(result.npuSteps)}};
    if (const auto& cause = result.cause) {
        const DumpResult& found = result.isCauseInAnotherStep() ? *result.overflowingStep : result;
        const DumpSteps& steps = found.npuSteps;
        json["cause"] = {{"operator", cause->name},
                         {"kind", causeKindId(cause->kind)},
                         {"type", typeOfCause(found)},
                         {"guessed", cause->isGuess},
                         {"folder", steps.offered.empty() ? Json() : Json(steps.offered.at(steps.chosen).folder)},
                         {"message", cause->summary.text()}};
    }
    for (const auto& [reason, count] : result.notComparedByReason) {
        json["not_compared_reasons"][std::string(skipReasonId(reason))] = count;
    }
    for (const char* key : {"notes", "remedies", "overflow_records", "operators"}) {
        json[key] = Json::array();
    }
    for (const Message& note : result.notes) {
        json["notes"].push_back(note.text());
    }
    for (const DumpRemedy& remedy : dumpRemedies(result)) {
        json["remedies"].push_back({{"id", remedy.id}, {"advice", remedy.advice.text()}, {"code", remedy.code}});
    }
    for (const RecordedOverflow& recorded : result.overflowRecords) {
        json["overflow_records"].push_back(
            {{"operator", recorded.op ? Json(result.operators.at(*recorded.op).name) : Json()},
             {"unit", recorded.event.unit},
             {"task", recorded.event.task},
             {"stream", recorded.event.stream},
             {"status", recorded.event.status},
             {"message", recorded.event.description.text()}});
    }
    Json::array_t& operators = json["operators"].get_ref<Json::array_t&>();
    operators.resize(result.operators.size());
    parallelFor(operators.size(), [&](std::size_t op) { operators[op] = operatorJson(result.operators[op]); });
    return json;
}

}  // namespace npuwb
