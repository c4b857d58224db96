#include "core/environment/setup/script.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/secrets.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

/// Escapes text for double quotes. Single quotes would work in the shell, but shellcheck warns about a "$" inside them.
std::string escapedForSetup(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (contains("\\\"$`", {&c, 1})) {
            escaped += '\\';
        }
        escaped += c;
    }
    return escaped;
}

std::string setupText(std::string_view text) {
    return '"' + escapedForSetup(text) + '"';
}

std::string setupPath(std::string_view path) {
    if (path.empty() || path.starts_with('/')) {
        return setupText(path);
    }
    if (path == "~") {
        return "\"$HOME\"";
    }
    return "\"$HOME/" + escapedForSetup(path.substr(path.starts_with("~/") ? 2 : 0)) + '"';
}

bool readsSetupVariable(std::string_view code, const std::string& name) {
    for (const std::string& use : {"$" + name, "${" + name}) {
        for (std::size_t at = code.find(use); at != std::string_view::npos; at = code.find(use, at + 1)) {
            const std::size_t end = at + use.size();
            if (end == code.size() || (code[end] != '_' && std::isalnum(static_cast<unsigned char>(code[end])) == 0)) {
                return true;
            }
        }
    }
    return false;
}

std::string setupAssignment(const SetupSetting& setting) {
    if (!setting.isList) {
        return setting.name + "=" + setupText(setting.values.front()) + "\n";
    }
    constexpr std::size_t width = 76;
    std::string text;
    std::string line = setting.name + "=(";
    for (const std::string& value : setting.values) {
        if (line.size() + value.size() > width) {
            text += std::exchange(line, "   ") + "\n";
        }
        line += (line.ends_with('(') ? "" : " ") + setupText(value);
    }
    return text + line + ")\n";
}

std::string setupHeading(std::string_view title) {
    return fmt::format("\n# {:-<98}\n\n", fmt::format("---- {} ", title));
}

std::string setupIntroduction(const SetupRequest& request) {
    return fmt::format(R"(#!/usr/bin/env bash
# Sets up {0} on Linux {1}. Written by NPU Workbench, for you to read before you run it.
#
#   bash {2}                does the steps that are left
#   bash {2} --status       says which those are, and changes nothing
#   bash {2} --skip STEP    leaves a step out; --redo STEP does one again
#
# It needs no root. Its files go to the work folder; pip, conda and Bazel also keep their usual caches.
# The whole of it has not been run on an Ascend host.
set -euo pipefail
)",
                       stackTitle(request.stack), archId(request.arch), setupScriptName(request));
}

std::string setupChoices(const SetupRequest& request) {
    std::string text = "WORK=" + setupPath(request.workDir) + "\n";
    text += "# A wheel or a legacy .run installer. Empty: look for one in the work folder.\n";
    text += "ADAPTER=" + setupPath(request.adapter) + "\n";
    text += "# CANN's set_env.sh. Empty: look in the usual places. none: load nothing.\n";
    text += "CANN_SCRIPT=" +
            (request.cannScript == noCannScript ? setupText(noCannScript) : setupPath(request.cannScript)) + "\n";
    text += "# An interpreter whose packages may be changed. Empty: make a new environment.\n";
    const bool isOnPath = !request.python.empty() && !contains(request.python, "/");
    text += "EXISTING_PYTHON=" +
            (isOnPath ? "$(command -v " + setupText(request.python) + ")" : setupPath(request.python)) + "\n";
    if (request.arch == Arch::Arm) {
        text += "# Put before the address of each download whose hash is pinned below. Empty: upstream.\n";
        text += "MIRROR=" + setupText(request.mirror) + "\n";
    }
    return text;
}

std::string setupLayout(const SetupPlan& plan) {
    SetupSetting steps{"STEPS", {}, true};
    std::vector<std::string> buildSteps;
    for (const SetupStep& step : plan.steps) {
        steps.values.push_back(step.id);
        if (step.servesBuild) {
            buildSteps.push_back(step.id);
        }
    }
    return fmt::format(R"(ARCH={}
STACK={}
ENV_DIR=$WORK/env-$STACK
PYTHON=${{EXISTING_PYTHON:-$ENV_DIR/bin/python}}
BUILD=$WORK/build-$STACK
STATE=$BUILD/state
{}{}# Not needed once a good TensorFlow is installed.
BUILD_STEPS={}
)",
                       archId(plan.request.arch), stackId(plan.request.stack),
                       buildSteps.empty() ? "" : "DOWNLOADS=$WORK/downloads\n", setupAssignment(steps),
                       setupText(join(buildSteps, " ")));
}

}  // namespace

std::string settingsUsedBy(std::string_view code, const SetupPlan& plan) {
    std::string text;
    for (const SetupSetting& setting : plan.settings) {
        if (readsSetupVariable(code, setting.name)) {
            text += setupAssignment(setting);
        }
    }
    return text;
}

std::string setupDefinitions(const SetupPlan& plan) {
    std::string code = setupHeading("Helpers") + setupPiece("common");
    if (plan.request.arch == Arch::Arm) {
        code += "\n" + setupPiece("download");
    }
    std::size_t number = 0;
    for (const SetupStep& step : plan.steps) {
        code += setupHeading(fmt::format("Step {}, {}: {}", ++number, step.id, step.title.source())) + step.code;
    }
    code += setupHeading("Running the steps") + setupPiece("driver");
    return setupIntroduction(plan.request) + setupHeading("Your choices") + setupChoices(plan.request) +
           setupHeading("Versions, addresses and hashes") + settingsUsedBy(code, plan) +
           setupHeading("Folders and steps") + setupLayout(plan) + code;
}

std::string setupScript(const SetupPlan& plan) {
    return setupDefinitions(plan) + "\nmain \"$@\"\n";
}

std::string setupScriptName(const SetupRequest& request) {
    return fmt::format("setup-{}-{}.sh", stackId(request.stack), archId(request.arch));
}

void saveSetupScript(const std::string& script, const OutputFile& file) {
    file.write(script, maskSecrets(script) == script ? usualPermissions : ownerOnly);
}

}  // namespace npuwb
