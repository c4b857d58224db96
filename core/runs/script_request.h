#pragma once

#include "core/runs/plan.h"

// What the runs that take a user's script have in common.
namespace npuwb {

/// The calls that are recorded from a script.
enum class Recording { Predict, Call, Session, Estimator };

/// "predict", "call", "session" or "estimator".
std::string_view recordingId(Recording recording);
/// Throws `Error` for another word.
Recording recordingFromId(std::string_view id);

/// For a request with `script`, `arguments`, `original` and `record`. One that runs the script on an NPU too also has
/// `ported` and `result`.
template <typename Request>
Options scriptOptions(Request& request, const Message& scriptHelp) {
    const auto tree = [](std::string* member) { return pathValue(member, PathRole::Mention); };
    Options options = {
        {"--script", request.original.empty() ? tree(&request.script) : Value(&request.script), "FILE", scriptHelp,
         "script"},
        {"--arg", &request.arguments, "WORD", msg("One argument of the script, as in --arg=--fast"), "arguments"},
        {"ARGUMENT", neverWritten(&request.arguments), "WORD", msg("The script's arguments, after --")},
        {"--original", tree(&request.original), "[host:]DIR",
         msg("The source folder to run on the CPU; by default the script's folder"), "original"}};
    Option record{"--record", optionalWordValue(&request.record, "text", recordingFromId, recordingId), "CALLS",
                  msg("The script's calls to record the model and inputs from: predict, call, session or estimator"),
                  "record"};
    if constexpr (requires { request.ported; }) {
        if (!request.ported.empty()) {
            options.front().value = Value(&request.script);
        }
        options.push_back({"--ported", tree(&request.ported), "[host:]DIR",
                           msg("The ported folder to run on the NPU; by default the same as on the CPU"), "ported"});
        options.push_back({"--result", &request.result, "PATH",
                           msg("The file or folder that the script writes, or a pattern such as 'out/*.json'"),
                           "result"});
        record.help =
            msg("Instead of a result file, record the outputs of these calls: predict, call, session or estimator");
    }
    options.push_back(std::move(record));
    return options;
}

/// Makes the path relative to `tree`, if it was given relative to the working folder.
std::string scriptInTree(const std::string& script, const std::string& tree);

/// Fills in both folders, and makes the script's path relative to them. Throws `Error` if a folder on this machine does
/// not contain the script.
void settleTrees(std::string& script, std::string& original, std::string& ported);

/// The flags that say where the script of a step runs. A tree of this machine is added to the uploads.
std::string treeArguments(RunPlan& plan, const std::string& tree, const std::string& script);

}  // namespace npuwb
