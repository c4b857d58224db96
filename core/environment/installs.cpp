#include "core/environment/installs.h"

#include "core/base/strings.h"
#include "core/base/window_hint.h"
#include "core/environment/requirements.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// Splits "[a],[b]" into a and b.
std::vector<std::string> bracketed(std::string_view text) {
    std::vector<std::string> items;
    for (const std::string_view piece : split(text, '[')) {
        if (const std::size_t end = piece.find(']'); end != std::string_view::npos) {
            items.emplace_back(piece.substr(0, end));
        }
    }
    return items;
}

CannInstall describeInstall(const Probe& found) {
    CannInstall install{.root = found.value("root"),
                        .script = found.value("script"),
                        .release = parseVersionFile(found.value("install_info")),
                        .hasOperators = !isAnyOf(found.value("operator_folders"), {"", "0"})};
    std::string& version = install.release.version;
    if (version.empty()) {
        version = parseVersionFile(found.value("version_cfg")).version;
    }
    std::string folder = fileName(install.root);
    folder.erase(0, folder.starts_with("cann-") ? 5 : 0);
    if (version.empty() && !folder.empty() && isDigit(folder.front())) {
        version = folder;
    }
    return install;
}

bool isTensorFlowPackage(std::string_view name) {
    return isAnyOf(name, {"tensorflow", "tensorflow_cpu", "tensorflow_gpu", "tensorflow_aarch64"});
}

/// `package` is a folder's name, such as "tensorflow_cpu-2.6.5.dist-info". Empty if it is not TensorFlow.
std::string tensorFlowVersionIn(std::string_view package) {
    const std::vector<std::string_view> parts = split(package.substr(0, package.rfind('.')), '-');
    return parts.size() < 2 || !isTensorFlowPackage(parts[0]) ? "" : std::string(parts[1]);
}

int meritOf(const std::string& package, const StackRequirements& needs) {
    const std::string version = tensorFlowVersionIn(package);
    if (version.empty()) {
        return package == needs.adapter ? 4 : 0;
    }
    return VersionRange{needs.series, needs.series}.holds(version) ? 2 : 1;
}

}  // namespace

VersionFile parseVersionFile(std::string_view text) {
    std::map<std::string, std::string, std::less<>> settings;
    for (const std::string_view line : split(text, '\n')) {
        if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
            settings.emplace(lowerCase(trimmed(line.substr(0, equals))), trimmed(line.substr(equals + 1)));
        }
    }
    VersionFile file{settings["version"], settings["innerversion"], settings["arch"],
                     bracketed(settings["compatible_version"])};
    // In the firmware's file, package_version is the version of the driver.
    if (!settings["package_version"].empty() && !settings.contains("firmware_version")) {
        file.version = settings["package_version"];
    }
    const std::vector<std::string> running = bracketed(settings["toolkit_running_version"]);
    if (file.version.empty() && !running.empty()) {
        const std::vector<std::string_view> versions = split(running.front(), ':');
        file.innerVersion = versions.front();
        file.version = versions.back();
    }
    return file;
}

std::vector<CannInstall> cannInstalls(const HostFacts& facts) {
    std::vector<CannInstall> installs;
    std::ranges::transform(facts.probe("cann").groups("root"), std::back_inserter(installs), describeInstall);
    // A script that the user chose may lead to an install that the search did not reach.
    for (const Probe& found : facts.probe("loaded-cann").groups("root")) {
        if (std::ranges::count(installs, found.value("root"), &CannInstall::root) == 0) {
            installs.push_back(describeInstall(found));
        }
    }
    return installs;
}

std::optional<CannInstall> activeCann(const HostFacts& facts) {
    const std::vector<CannInstall> installs = cannInstalls(facts);
    for (const char* variable : {"ASCEND_HOME_PATH.root", "ASCEND_TOOLKIT_HOME.root", "ASCEND_OPP_PATH.root"}) {
        const auto named = std::ranges::find(installs, facts.probe("loaded").value(variable), &CannInstall::root);
        if (named != installs.end()) {
            return *named;
        }
    }
    return installs.empty() ? std::nullopt : std::optional(installs.front());
}

std::string chooseCannScript(const HostFacts& facts) {
    if (facts.host.cannScript == noCannScript) {
        return "";
    }
    const Probe& search = facts.probe("cann");
    if (const std::string chosen = search.value("chosen_script"); !chosen.empty()) {
        return chosen;
    }
    return facts.host.cannScript.empty() ? search.value("script") : facts.host.cannScript;
}

std::string choosePython(const HostFacts& facts, std::optional<Stack> stack) {
    const Probe& search = facts.probe("pythons");
    if (!facts.host.python.empty()) {
        const std::string chosen = search.value("chosen_python");
        return chosen.empty() ? facts.host.python : chosen;
    }
    std::string best;
    int bestMerit = -1;
    for (const Probe& interpreter : search.groups("python")) {
        for (const Stack candidate : {stack.value_or(Stack::Tf2), stack.value_or(Stack::Tf1)}) {
            // An environment that the user activated scores the same as one with a TensorFlow of the wrong series.
            int merit = interpreter.value("activated").empty() ? 0 : 1;
            for (const std::string& package : interpreter.values("package")) {
                merit |= meritOf(package, requirements().of(candidate));
            }
            if (merit > bestMerit) {
                bestMerit = merit;
                best = interpreter.value("python");
            }
        }
    }
    return best;
}

std::map<std::string, std::string> pythonsWithTensorFlow(const HostFacts& facts) {
    std::map<std::string, std::string> pythons;
    for (const Probe& interpreter : facts.probe("pythons").groups("python")) {
        for (const std::string& package : interpreter.values("package")) {
            if (const std::string version = tensorFlowVersionIn(package); !version.empty()) {
                pythons.emplace(interpreter.value("python"), version);
            }
        }
    }
    return pythons;
}

Message pythonAdvice(const std::map<std::string, std::string>& pythons) {
    if (pythons.empty()) {
        return msg(
            "No other interpreter with TensorFlow was found on the host. Name one with --python, or let npuwb "
            "setup create one.");
    }
    std::vector<std::string> listed(pythons.size());
    std::ranges::transform(pythons, listed.begin(), [](const auto& python) {
        return shellWord(python.first) + " (TensorFlow " + python.second + ")";
    });
    return msg("Choose one of the host's interpreters that have TensorFlow, with --python{}: {}",
               windowHint(msg(" or under Python in the run's form")), join(listed, ", "));
}

std::string installedTensorFlow(const HostFacts& facts) {
    for (const auto& [package, version] : facts.probe("packages").records) {
        if (isTensorFlowPackage(package)) {
            return version;
        }
    }
    return "";
}

Stack installedStack(const HostFacts& facts) {
    if (const std::string version = installedTensorFlow(facts); !version.empty()) {
        return version.starts_with("1.") ? Stack::Tf1 : Stack::Tf2;
    }
    const std::vector<std::string> modules = facts.probe("packages").values("findable");
    const auto hasAdapter = [&](Stack stack) { return isAmong(requirements().of(stack).adapter, modules); };
    return hasAdapter(Stack::Tf1) && !hasAdapter(Stack::Tf2) ? Stack::Tf1 : Stack::Tf2;
}

}  // namespace npuwb
