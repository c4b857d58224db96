#include "core/environment/setup/plan.h"

#include "core/base/resources.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

const Json& setupFacts() {
    static const Json facts = loadFacts("setup.json");
    return facts;
}

void addSetupSettings(SetupPlan& plan, const Json& settings) {
    for (const auto& [name, value] : settings.items()) {
        plan.settings.push_back(
            {name, value.is_array() ? value.get<std::vector<std::string>>() : std::vector{value.get<std::string>()},
             value.is_array()});
    }
}

std::string setupStepCode(const std::string& id, const SetupPlan& plan) {
    std::string code = setupPiece(id);
    if (id == "bazel") {
        code += "\n" + setupPiece(plan.setting("BAZEL_URL").ends_with(".zip") ? "bazel-bootstrap" : "bazel-binary");
    } else if (id == "tf-install") {
        code += "\n" + setupPiece(plan.request.arch == Arch::Arm ? "tf-install-built" : "tf-install-published");
    }
    return code;
}

bool hasSetupControlCharacter(std::string_view text) {
    return std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7F; });
}

void requireFittingAdapter(const SetupPlan& plan) {
    const std::string& adapter = plan.request.adapter;
    if (adapter.empty()) {
        return;
    }
    if (contains(adapter, "://")) {
        throw Error(
            msg("The adapter must be a file on the host, because there is no known hash to verify a download. Download "
                "the adapter yourself, and give its path."));
    }
    const std::string name = fileName(adapter);
    const bool isWheel = name.ends_with(".whl");
    if (!isWheel && !name.ends_with(".run")) {
        throw Error(msg("{} is not a wheel or a .run installer. Give a file such as {}.", inQuotes(name),
                        plan.setting("ADAPTER_WHEEL")));
    }
    const Arch other = plan.request.arch == Arch::Arm ? Arch::X86 : Arch::Arm;
    if (contains(name, archId(other)) || (isWheel && !name.starts_with(plan.setting("ADAPTER_MODULE") + "-"))) {
        throw Error(msg("That adapter is for another stack or architecture. This plan needs {}.",
                        plan.setting("ADAPTER_WHEEL")));
    }
}

SetupRequest tidiedSetupRequest(SetupRequest request) {
    for (const std::string* value :
         {&request.workDir, &request.mirror, &request.adapter, &request.cannScript, &request.python}) {
        if (hasSetupControlCharacter(*value)) {
            throw Error(msg("{} has a line break or another control character. Remove it.", inQuotes(*value)));
        }
    }
    while (request.workDir.size() > 1 && request.workDir.ends_with('/')) {
        request.workDir.pop_back();
    }
    if (request.workDir.empty()) {
        request.workDir = defaultWorkDir;
    }
    if (contains(request.workDir, ":")) {
        throw Error(
            msg("The work folder's path cannot contain a colon, because it is added to PATH. Choose another folder."));
    }
    std::string& mirror = request.mirror;
    if (!mirror.empty()) {
        if (!(mirror.starts_with("https://") || mirror.starts_with("http://")) || mirror.ends_with("://") ||
            contains(mirror, " ")) {
            throw Error(msg("{} is not a mirror. Give an address that begins with https:// and has no spaces.",
                            inQuotes(mirror)));
        }
        if (!mirror.ends_with('/') && !mirror.ends_with('=')) {
            mirror += '/';
        }
    }
    return request;
}

std::vector<Message> setupWarnings(const SetupRequest& request) {
    std::vector<Message> warnings;
    if (!request.mirror.empty()) {
        warnings.push_back(request.arch == Arch::Arm
                               ? msg("Downloads with a pinned hash come through {}, and are refused if the mirror "
                                     "changes them. All other downloads come from their original sites.",
                                     request.mirror)
                               : msg("The mirror is not used on x86_64, where pip and conda do all the downloading."));
    }
    if (!request.python.empty()) {
        warnings.push_back(
            msg("The script changes the packages of {} instead of making a new environment.", request.python));
    }
    if (request.arch == Arch::Arm && request.workDir.find_first_of(" '\"$`\\;&|()*?") != std::string::npos) {
        warnings.push_back(
            msg("TensorFlow's own build may fail in a folder whose path has spaces or special shell characters. A path "
                "without them is safer."));
    }
    return warnings;
}

}  // namespace

std::string_view archId(Arch arch) {
    return arch == Arch::Arm ? "aarch64" : "x86_64";
}

std::optional<Arch> findArch(std::string_view id) {
    if (isAnyOf(id, {"aarch64", "arm64"})) {
        return Arch::Arm;
    }
    return isAnyOf(id, {"x86_64", "amd64"}) ? std::optional(Arch::X86) : std::nullopt;
}

std::size_t SetupPlan::stepsLeft() const {
    return static_cast<std::size_t>(std::ranges::count_if(steps, &SetupStep::isLeft));
}

std::string SetupPlan::setting(std::string_view name) const {
    const auto found = std::ranges::find(settings, name, &SetupSetting::name);
    return found == settings.end() ? std::string() : join(found->values, " ");
}

std::string setupPiece(std::string_view name) {
    const std::string_view text = resource("templates/setup/" + std::string(name) + ".sh");
    return std::string(text.substr(text.find('\n') + 1));
}

SetupPlan planSetup(const SetupRequest& request) {
    const Json& stack = setupFacts().at(std::string(stackId(request.stack)));
    SetupPlan plan{.request = tidiedSetupRequest(request)};
    addSetupSettings(plan, stack.at("settings"));
    addSetupSettings(plan, stack.at(std::string(archId(request.arch))));
    addSetupSettings(plan, setupFacts().at("common").at("settings"));
    requireFittingAdapter(plan);
    for (const Json& step : setupFacts().at("steps")) {
        const bool servesBuild = step.value("servesBuild", false);
        if (servesBuild && request.arch != Arch::Arm) {
            continue;
        }
        const auto id = step.at("id").get<std::string>();
        plan.steps.push_back({.id = id,
                              .title = Message::fact(step.at("title").get<std::string>()),
                              .summary = Message::fact(step.at("summary").get<std::string>()),
                              .needed = Message::fact(step.at("needed").get<std::string>()),
                              .code = setupStepCode(id, plan),
                              .checks = step.value("checks", std::vector<std::string>()),
                              .servesBuild = servesBuild,
                              .acceptsWarning = step.value("acceptsWarning", false)});
    }
    for (const Json& limit : stack.at("limits")) {
        plan.limits.push_back(Message::fact(limit.at("summary").get<std::string>()));
    }
    plan.warnings = setupWarnings(plan.request);
    return plan;
}

}  // namespace npuwb
