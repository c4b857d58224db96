#pragma once

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/runs/script_request.h"
#include "ui/runs/form_fields.h"

// The user's script in a form. Every `Request` that has one names its members alike.
namespace npuwb::ui {

/// The script, its arguments and its tree for the CPU.
void addScriptFields(FormRows& rows);
/// The same, with the tree for the NPU and what to compare.
void addScriptRows(FormRows& rows, FormValues& values);

/// Quotes and backslashes work as in a shell, and nothing is expanded. Throws `Error`.
std::vector<std::string> splitScriptArguments(const std::string& line);

template <typename Request>
void readScriptFields(const FormValues& values, Request& request) {
    request.script = values.path("script");
    request.arguments = splitScriptArguments(values.text("arguments"));
    request.original = values.path("original");
}

template <typename Request>
void readScriptRows(const FormValues& values, Request& request) {
    readScriptFields(values, request);
    request.ported = values.path("ported");
    if (values.text("record") == "file") {
        request.result = values.text("result");
    } else {
        request.record = recordingFromId(values.text("record"));
    }
}

template <typename Request>
void requireCompleteScript(const Request& request) {
    if (request.script.empty()) {
        throw Error(msg("Give the script to run."));
    }
    if (request.result.empty() && !request.record) {
        throw Error(msg("Name the file that the script writes, or choose under Compare which call to record."));
    }
}

template <typename Request>
void fillScriptFields(FormValues& values, const Request& request) {
    std::vector<std::string> words = request.arguments;
    std::ranges::transform(words, words.begin(), shellWord);
    values.setText("script", request.script);
    values.setText("arguments", join(words, " "));
    values.setText("original", request.original);
}

template <typename Request>
void fillScriptRows(FormValues& values, const Request& request) {
    fillScriptFields(values, request);
    values.setText("ported", request.ported);
    values.setText("result", request.result);
    values.setText("record", request.record ? std::string(recordingId(*request.record)) : "file");
}

}  // namespace npuwb::ui
