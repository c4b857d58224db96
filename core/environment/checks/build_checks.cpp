#include <re2/re2.h>

#include "core/environment/checks/checks.h"

namespace npuwb {
namespace {

using enum CheckStatus;

/// Returns the tool's version. Without one, it marks the check as skipped or failed and returns an empty string.
std::string toolVersion(const CheckContext& context, Check& check, const Probe& tool, const char* pattern,
                        const Message& remedy, const std::string& command) {
    std::string version;
    if (!needsSourceBuild(context.facts, context.stack)) {
        skip(check, msg("Only needed to build TensorFlow"));
    } else if (tool.state == ProbeState::NotRun) {
        skip(check, msg("The snapshot was taken for the other stack"));
    } else if (RE2::PartialMatch(tool.output, pattern, &version)) {
        check.found = Message::verbatim(version);
    } else if (tool.output.ends_with("command not found")) {
        check.found = msg("Not installed");
        flag(check, Fail, remedy, command);
    } else {
        failWith(tool, check, remedy, command);
    }
    return version;
}

void judgeGcc(const CheckContext& context, Check& check) {
    const Requirements& needs = requirements();
    check.needed = msg("At least {}, and below {}", needs.oldestGcc, needs.doubtfulGcc);
    const Message remedy = msg("Install GCC {}, and put it first in PATH.", needs.oldestGcc);
    const std::string version =
        toolVersion(context, check, context.probe("gcc"), R"((?m)^(\d+(?:\.\d+)*)$)", remedy, "");
    if (!version.empty() && !isAtLeast(version, needs.oldestGcc)) {
        flag(check, Fail, remedy);
    } else if (!version.empty() && isAtLeast(version, needs.doubtfulGcc)) {
        flag(check, Warn, joinMessages({msg("This GCC may fail to compile TensorFlow's older source code."), remedy}));
    }
}

void judgeBazel(const CheckContext& context, Check& check) {
    const VersionRange& range = context.needs.bazel;
    check.needed =
        range.first == range.last ? Message::verbatim(range.first) : msg("{} to {}", range.first, range.last);
    const Message remedy = msg("The set-up script installs Bazel {} into its own folder.", range.last);
    const std::string version = toolVersion(context, check, context.probe("bazel"), R"(Build label: (\d+(?:\.\d+)*))",
                                            remedy, context.setupCommand());
    if (!version.empty() && !range.holds(version)) {
        flag(check, Fail, remedy, context.setupCommand());
    }
}

}  // namespace

CheckGroup buildChecks() {
    return {msg("Build tools"),
            {{"build-gcc", msg("{} version", "GCC"), "build", judgeGcc},
             {"build-bazel", msg("{} version", "Bazel"), "bazel", judgeBazel}}};
}

}  // namespace npuwb
