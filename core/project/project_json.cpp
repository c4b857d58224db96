#include "core/project/project_json.h"

#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/io/json_file.h"
#include "core/io/text_decoding.h"
#include "core/project/chosen_mode.h"
#include "core/project/comparisons.h"
#include "core/project/project_paths.h"
#include "core/request/json_shape.h"

namespace npuwb {
namespace {

/// An object with any keys, each of which holds `shape`.
template <typename Map, typename Save, typename Load>
Value mapValue(Map* member, const Json& shape, Save saveEntry, Load loadEntry) {
    Value value;
    value.shape = Json::object({{"*", shape}});
    value.save = [=] {
        Json json = Json::object();
        for (const auto& [key, entry] : *member) {
            // Without a search for the key, which would be slow with thousands of them.
            json.get_ref<Json::object_t&>().push_back(saveEntry(key, entry));
        }
        return json;
    };
    value.load = [=](const Json& json) {
        for (const auto& entry : json.items()) {
            member->insert(loadEntry(entry.key(), entry.value()));
        }
    };
    return value;
}

using SavedEntry = Json::object_t::value_type;

Value chosenModeValue(std::string* member) {
    const auto parse = [](const std::string& name) { return name.empty() ? name : precisionMode(name).name; };
    return wordValue(member, "text", parse, mainModeName);
}

/// The main comparison has its own key, since version 1 has only that comparison. It is read first.
Value mainComparisonValue(Project& project) {
    std::optional<CompareRequest> none;
    Value value;
    value.shape = requestValue(&none).shape;
    value.save = [&] {
        const auto main = std::ranges::find(project.comparisons, mainComparison, &NamedComparison::name);
        return main == project.comparisons.end() ? Json() : toJsonWithoutDefaults(main->request);
    };
    value.load = [&](const Json& json) { putComparison(project, "", fromJson<CompareRequest>(json)); };
    return value;
}

Value namedComparisonsValue(Project& project) {
    Json shape = {{"name", "text!"}};
    shape.update(mainComparisonValue(project).shape);
    Value value;
    value.shape = Json::array({shape});
    value.save = [&] {
        Json all = Json::array();
        for (const NamedComparison& one : project.comparisons) {
            if (one.name != mainComparison) {
                all.emplace_back(Json{{"name", one.name}}).update(toJsonWithoutDefaults(one.request));
            }
        }
        return all;
    };
    value.load = [&](const Json& all) {
        for (const Json& json : all) {
            const std::string name = parseComparisonName(json.at("name").get<std::string>());
            if (std::ranges::count(project.comparisons, name, &NamedComparison::name) > 0) {
                throw Error(msg("There is already a comparison named {}. Give each its own name.", inQuotes(name)));
            }
            putComparison(project, name, fromJson<CompareRequest>(json));
        }
    };
    // Visits the main comparison's paths too.
    value.visitPaths = [&](const PathVisitor& visit) {
        for (NamedComparison& one : project.comparisons) {
            visitPaths(optionsOf(one.request), visit);
        }
    };
    return value;
}

Options optionsOfAcceptance(Acceptance& acceptance) {
    Value reason(&acceptance.reason);
    reason.shape = "text!";
    Value figures;
    figures.shape = Json::array({"object"});
    figures.save = [&] { return acceptance.figures ? toJson(*acceptance.figures) : Json(); };
    figures.load = [&](const Json& json) { acceptance.figures = acceptedFiguresFromJson(json); };
    Value inputs;
    inputs.shape = Json::array({"text"});
    inputs.save = [&] { return acceptance.inputs ? Json(*acceptance.inputs) : Json(); };
    inputs.load = [&](const Json& json) { acceptance.inputs = json.get<Words>(); };
    return {savedAs("reason", reason),
            savedAs("by", &acceptance.by),
            savedAs("date", &acceptance.date),
            savedAs("problems", &acceptance.problems),
            savedAs("figures", figures),
            savedAs("inputs", inputs),
            savedAs("ported_modes", &acceptance.portedModes),
            savedAs("chosen_mode", chosenModeValue(&acceptance.chosenMode))};
}

Value acceptedValue(std::map<WorkStep, Acceptance>* member) {
    static Acceptance blank;
    static const Options usual = optionsOfAcceptance(blank);
    return mapValue(
        member, shapeOf(usual),
        [](WorkStep step, Acceptance acceptance) {
            return SavedEntry(workStepId(step), saveOptions(optionsOfAcceptance(acceptance), &usual));
        },
        [](const std::string& id, const Json& json) {
            Acceptance acceptance;
            loadOptions(optionsOfAcceptance(acceptance), json);
            if (trimmed(acceptance.reason).empty()) {
                throw Error(msg("The reason for {} is blank. Say why its problems can be accepted.", inQuotes(id)));
            }
            return std::pair(parseWorkStep(id), acceptance);
        });
}

Value marksValue(std::map<std::string, FindingMark>* member) {
    return mapValue(
        member, {{"as", "done|not_relevant"}, {"note", "text!"}},
        [](const std::string& id, const FindingMark& mark) {
            return SavedEntry(id, Json{{"as", mark.isDone ? "done" : "not_relevant"}, {"note", mark.note}});
        },
        [](const std::string& id, const Json& json) {
            const FindingMark mark{json.value("as", Json()) == "done", json.at("note")};
            if (trimmed(mark.note).empty()) {
                throw Error(msg("The note for {} is blank. Say why the finding needs no more work.", inQuotes(id)));
            }
            return std::pair(id, mark);
        });
}

Value handEditsValue(std::map<std::string, std::vector<HandEdit>>* member) {
    static const std::array counts = {std::pair("line", &HandEdit::line), std::pair("place", &HandEdit::place),
                                      std::pair("other_places", &HandEdit::otherPlaces)};
    static const std::array lists = {std::pair("above", &HandEdit::above), std::pair("below", &HandEdit::below),
                                     std::pair("follows", &HandEdit::follows), std::pair("removed", &HandEdit::removed),
                                     std::pair("added", &HandEdit::added)};
    Json shape;
    for (const auto& count : counts) {
        shape[count.first] = "count!";
    }
    for (const auto& list : lists) {
        shape[list.first] = Json::array({"text"});
    }
    const auto save = [](const std::string& path, const std::vector<HandEdit>& edits) {
        Json all = Json::array();
        for (const HandEdit& edit : edits) {
            Json& json = all.emplace_back();
            for (const auto& [key, count] : counts) {
                json[key] = edit.*count;
            }
            for (const auto& [key, lines] : lists) {
                json[key] = edit.*lines;
            }
        }
        return SavedEntry(path, all);
    };
    const auto load = [](const std::string& path, const Json& all) {
        std::vector<HandEdit> edits;
        for (const Json& json : all) {
            HandEdit& edit = edits.emplace_back();
            for (const auto& [key, count] : counts) {
                edit.*count = json.at(key);
            }
            for (const auto& [key, lines] : lists) {
                edit.*lines = json.contains(key) && !json.at(key).is_null() ? json.at(key).get<Words>() : Words();
            }
            edit.isMasked = isAmong(secretMask, secretsIn(edit.added));
        }
        return std::pair(path, edits);
    };
    return mapValue(member, Json::array({shape}), save, load);
}

Value recordsValue(std::map<std::string, InputRecord>* member) {
    return mapValue(
        member, {{"bytes", "count!"}, {"digest", "text!"}, {"code", Json::object({{"*", "text"}})}},
        [](const std::string& path, const InputRecord& record) {
            Json json{{"bytes", record.bytes}, {"digest", record.digest}};
            if (!record.code.empty()) {
                json["code"] = record.code;
            }
            return SavedEntry(path, json);
        },
        [](const std::string& path, const Json& json) {
            InputRecord record{json.at("bytes"), json.at("digest")};
            if (json.contains("code") && !json.at("code").is_null()) {
                for (const auto& mark : json.at("code").items()) {
                    record.code[mark.key()] = mark.value().is_null() ? "" : mark.value().get<std::string>();
                }
            }
            return std::pair(path, record);
        });
}

/// An object that is kept as text.
Value snapshotValue(std::string* member) {
    Value value;
    value.shape = "object";
    value.save = [=] { return member->empty() ? Json() : parseJson(*bytesInMemory("environment", *member)); };
    value.load = [=](const Json& json) { *member = toText(json, -1); };
    return value;
}

Options optionsOfProject(Project& project) {
    ReportDetails& details = project.details;
    Options options = savedUnder("report", {savedAs("title", &details.title), savedAs("author", &details.author),
                                            savedAs("notes", &details.notes), savedAs("chip", &details.chip),
                                            savedAs("cann_version", &details.cannVersion)});
    options.push_back(savedAs("encoding", wordValue(&project.encoding, "text", parseEncoding, std::identity())));
    for (const StepDefinition& step : stepDefinitions()) {
        options = std::move(options) + step.optionsIn(project);
    }
    return std::move(options) + Options{savedAs("accepted", acceptedValue(&project.accepted)),
                                        savedAs("inputs", recordsValue(&project.inputs)),
                                        savedAs("environment", snapshotValue(&project.environment))};
}

Json savedProject(Project project) {
    static Project blank;
    static const Options usual = optionsOfProject(blank);
    return saveOptions(optionsOfProject(project), &usual);
}

}  // namespace

Options environmentKeys(Project& project) {
    return savedUnder("host", optionsOf(project.host)) + Options{savedAs("logs", pathValue(&project.logs))} +
           savedUnder("devices", {savedAs("npu_smi", &project.devices.text), savedAs("host", &project.devices.host),
                                  savedAs("file", &project.devices.file)});
}

Options portKeys(Project& project) {
    const Value decisions = mapValue(
        &project.decisions.fixes, "accepted|rejected",
        [](const std::string& id, FixDecision decision) {
            return SavedEntry(id, decision == FixDecision::Accepted ? "accepted" : "rejected");
        },
        [](const std::string& id, const Json& word) {
            return std::pair(id, word == "accepted" ? FixDecision::Accepted : FixDecision::Rejected);
        });
    const Value excluded = mapValue(
        &project.decisions.excluded, "text",
        [](const std::string& path, const std::string& note) { return SavedEntry(path, note); },
        [](const std::string& path, const Json& note) {
            return std::pair(path, note.is_null() ? "" : note.get<std::string>());
        });
    return {savedAs("port", requestValue(&project.port)),
            savedAs("decisions", decisions),
            savedAs("marks", marksValue(&project.decisions.marks)),
            savedAs("excluded_files", excluded),
            savedAs("edits", handEditsValue(&project.decisions.edits)),
            savedAs("ported_tree", pathValue(&project.portedTree, PathRole::Mention))};
}

Options configureKeys(Project& project) {
    return {savedAs("options.mode", &project.options.mode),
            savedAs("options.values", optionValuesValue(&project.options.values))};
}

Options predictionsKeys(Project& project) {
    return {savedAs("chosen_mode", chosenModeValue(&project.chosenMode)),
            savedAs("predictions", mainComparisonValue(project)),
            savedAs("comparisons", namedComparisonsValue(project))};
}

Options fusionKeys(Project& project) {
    FusionInputs& fusion = project.fusion;
    return savedUnder("fusion",
                      {savedAs("run", pathValue(&fusion.run, PathRole::Run)),
                       savedAs("folders", requestValue(&fusion.folders)), savedAs("graphs", pathValue(&fusion.graphs)),
                       savedAs("profiles", pathValue(&fusion.profiles)), savedAs("form", requestValue(&fusion.form))});
}

Options runsKeys(Project& project) {
    return {savedAs("runs", pathValue(&project.runs, PathRole::Run))};
}

Json projectToJson(const Project& project, const std::map<std::string, std::string>& outside) {
    Json json = {{"format", projectFormat}, {"version", projectVersion}};
    json.update(savedProject(project));
    if (!outside.empty()) {
        json["outside"] = outside;
    }
    // The checks are long, so they come last.
    if (json.contains("environment")) {
        Json checks = std::move(json["environment"]);
        json.erase("environment");
        json["environment"] = std::move(checks);
    }
    return json;
}

bool holdSameWork(const Project& first, const Project& second) {
    const auto workOf = [](Project project) {
        project.inputs.clear();
        project.port = project.port ? std::optional(withNamedEntryScripts(*project.port)) : std::nullopt;
        return savedProject(std::move(project));
    };
    return workOf(first) == workOf(second);
}

std::optional<std::uint64_t> newerProjectVersion(const Json& json) {
    const auto version = json.find("version");
    const bool isNewer = version != json.end() && version->is_number_unsigned() && *version > projectVersion;
    return isNewer ? std::optional(version->get<std::uint64_t>()) : std::nullopt;
}

Project projectFromJson(const Json& json) {
    if (const std::optional<std::uint64_t> version = newerProjectVersion(json)) {
        throw Error(
            msg("a newer NPU Workbench saved this project, in version {} of the format; this one reads version {}. "
                "Upgrade to open it. The file was not changed.",
                *version, projectVersion));
    }
    Project project;
    const Options options = optionsOfProject(project);
    Json shape = {{"format", "text"}, {"version", "count"}, {"outside", {{"*", "text"}}}};
    shape.update(shapeOf(options));
    // A key that the reader ignored would be lost at the next save.
    requireShape(json, shape, UnknownKeys::Refused);
    if (json.contains("version") && json.at("version") == 0) {
        throw Error(msg("there is no version 0 of the format. Set the key \"version\" to 1 in a text editor."));
    }
    std::string key;
    try {
        for (const Option& option : options) {
            key = option.key.substr(0, option.key.find('.'));
            loadOptions({option}, json);
        }
        key = "host";
        requireValid(project.host);
    } catch (const Error& error) {
        throw Error(msg("correct the key \"{}\" in a text editor. {}", key, error.message()));
    }
    return project;
}

}  // namespace npuwb
