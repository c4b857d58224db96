#include "core/project/run_subject.h"

#include "core/io/files.h"
#include "core/io/json_file.h"

namespace npuwb {
namespace {

/// Empty unless the run has recorded a model.
Json recordingFactsOf(const RunRecord& run) {
    for (const StepRecord& step : run.steps) {
        if (const std::string path = run.outputOf(step.name) + "/model.json"; pathExists(path)) {
            return parseJson(*openFile(path)).value("recording", Json::object());
        }
    }
    return Json::object();
}

std::string textUnder(const Json& request, const char* key) {
    return request.contains(key) && request.at(key).is_string() ? request.at(key).get<std::string>() : "";
}

RunSubject scriptSubject(const RunRecord& run, const Json& request) {
    const std::string original = textUnder(request, "original");
    const std::string tree = original.empty() ? textUnder(request, "ported") : original;
    const std::string script = textUnder(request, "script");
    RunSubject subject{.origin = NameOrigin::Script,
                       .path = tree.empty() ? placeOfSource(run, script) : placeOfSource(run, tree) + "/" + script};
    for (const std::string& argument : request.value("arguments", Words())) {
        subject.arguments.push_back(placeOfSource(run, argument));
    }
    return subject;
}

}  // namespace

RunSubject whatWasRun(const RunRecord& run) {
    const Json request = Json::parse(run.request);
    if (!textUnder(request, "script").empty()) {
        return scriptSubject(run, request);
    }
    const Json model = request.contains("model") ? request.at("model") : Json();
    if (textUnder(model, "script").empty()) {
        const std::string file = textUnder(model, "model");
        const std::string builder = textUnder(model, "builder");
        return {.origin = builder.empty() ? NameOrigin::File : NameOrigin::Builder,
                .path = placeOfSource(run, file.empty() ? builder : file),
                .arguments = {run.title}};
    }
    RunSubject subject = scriptSubject(run, model);
    subject.recording = textUnder(model, "record");
    if (const Json facts = recordingFactsOf(run); facts.empty()) {
        subject.number = model.value("pick", Json()).is_number() ? model.at("pick").get<std::size_t>() : 0;
    } else if (!facts.value("others", Json::array()).empty()) {
        subject.number = facts.at("taken").at("number");
    }
    return subject;
}

std::set<std::size_t> modelsLeftOutBy(const RunRecord& run) {
    std::set<std::size_t> numbers;
    for (const Json& model : recordingFactsOf(run).value("others", Json::array())) {
        numbers.insert(model.at("number").get<std::size_t>());
    }
    return numbers;
}

}  // namespace npuwb
