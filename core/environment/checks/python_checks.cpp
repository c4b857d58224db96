#include "core/base/strings.h"
#include "core/environment/checks/checks.h"

namespace npuwb {
namespace {

using enum CheckStatus;

void judgePython(const CheckContext& context, Check& check) {
    std::vector<Message> ranges;
    for (const VersionRange& range : context.needs.pythonTested) {
        ranges.push_back(msg("{} to {}", range.first, range.last));
    }
    check.needed = joinMessages(ranges, ", ");
    const Message remedy =
        msg("Choose another interpreter for this host, or let the set-up script create an environment.");
    const Probe& python = context.probe("python");
    const std::string version = pythonVersionOf(context.facts);
    if (python.state == ProbeState::NotRun) {
        check.found = msg("No interpreter found");
        flag(check, Fail, remedy, context.setupCommand());
        return;
    }
    if (python.state != ProbeState::Done || version.empty()) {
        failWith(python, check, remedy, context.setupCommand());
        return;
    }
    check.found = msg("{} ({})", version, context.facts.python);
    if (!context.needs.python.holds(version)) {
        flag(check, Fail, remedy, context.setupCommand());
    } else if (context.probe("packages").state != ProbeState::Done) {
        failWith(context.probe("packages"), check, remedy, context.setupCommand());
    } else if (std::ranges::none_of(context.needs.pythonTested,
                                    [&](const VersionRange& range) { return range.holds(version); })) {
        flag(check, Warn,
             msg("The vendor does not list this patch release. It will probably work. If it does not, use a listed "
                 "release."),
             context.setupCommand());
    }
}

/// Packages are judged under any Python that can list them, even one of the wrong version.
bool skipsWithoutPackages(const CheckContext& context, Check& check) {
    return context.probe("packages").state != ProbeState::Done && context.skipsWithout("python-version", check);
}

void flagTensorFlow(const CheckContext& context, Check& check, CheckStatus status) {
    if (context.probe("system").value("arch") == "aarch64") {
        flag(check, status,
             msg("On aarch64, TensorFlow {} is built from source. The set-up script does that.",
                 context.needs.tensorflow),
             context.setupCommand());
    } else if (context.earlier.end() != std::ranges::find_if(context.earlier, [](const Check& other) {
                   return other.id == "python-version" && other.status == Fail;
               })) {
        flag(check, status,
             msg("TensorFlow {} needs another Python version. The set-up script installs both.",
                 context.needs.tensorflow),
             context.setupCommand());
    } else {
        flag(check, status,
             msg("Install the official wheel of TensorFlow {}, in an environment without conda's build.",
                 context.needs.tensorflow),
             context.pipInstall({"tensorflow-cpu==" + context.needs.tensorflow}));
    }
}

void judgeImport(const CheckContext& context, Check& check) {
    check.needed = msg("import {} succeeds", "tensorflow");
    if (skipsWithoutPackages(context, check)) {
        return;
    }
    const Probe& import = context.probe("tensorflow");
    if (import.state == ProbeState::Done) {
        check.found = Message::verbatim(import.value("file"));
    } else if (contains(import.output, "No module named 'tensorflow'")) {
        check.found = msg("Not installed");
        std::map<std::string, std::string> others = pythonsWithTensorFlow(context.facts);
        others.erase(context.facts.python);
        flagTensorFlow(context, check, Fail);
        check.remedy = others.empty() ? check.remedy : joinMessages({check.remedy, pythonAdvice(others)});
    } else {
        failWith(import.state == ProbeState::NotRun ? context.probe("imports") : import, check,
                 msg("Fix the package versions below first. Then read the full error."),
                 shellWord(context.facts.python) + " -c 'import tensorflow'");
    }
}

std::string tensorFlowVersion(const HostFacts& facts) {
    const std::string imported = facts.probe("tensorflow").value("version");
    return imported.empty() ? installedTensorFlow(facts) : imported;
}

void judgeTensorFlowVersion(const CheckContext& context, Check& check) {
    check.needed = Message::verbatim(context.needs.tensorflow);
    const std::string version = tensorFlowVersion(context.facts);
    if (version.empty() && context.skipsWithout("tf-import", check)) {
        return;
    }
    check.found = Message::verbatim(version);
    if (version != context.needs.tensorflow) {
        flagTensorFlow(context, check, version.starts_with(context.needs.series + ".") ? Warn : Fail);
    }
}

void judgeAbi(const CheckContext& context, Check& check) {
    check.needed = Message::verbatim("ABI 0");
    if (context.skipsWithout("tf-import", check)) {
        return;
    }
    const std::string abi = abiOf(context.facts);
    check.found = abi.empty() ? msg("Not readable") : Message::verbatim("ABI " + abi);
    if (abi != "0") {
        flagTensorFlow(context, check, Fail);
    }
}

/// False if the check was skipped.
bool judgePackage(const CheckContext& context, Check& check, const std::string& name, const PackageRequirement& needs,
                  CheckStatus ifAbsent) {
    const std::string& ceiling = needs.warnFrom.empty() ? needs.failFrom : needs.warnFrom;
    check.needed = !needs.series.empty() ? Message::verbatim(needs.series + ".x")
                   : ceiling.empty()     ? msg("Installed")
                                         : msg("Below {}", ceiling);
    if (skipsWithoutPackages(context, check)) {
        return false;
    }
    const std::string version = context.probe("packages").value(name);
    const std::string command = context.pipInstall({needs.install});
    check.found = version.empty() ? msg("Not installed") : Message::verbatim(version);
    if (version.empty()) {
        flag(check, ifAbsent, msg("Install {}.", name), command);
    } else if (isAtLeast(version, needs.failFrom) ||
               (!needs.series.empty() && !version.starts_with(needs.series + "."))) {
        flag(check, Fail,
             msg("TensorFlow {} does not work with this version of {}. Install another version of that package.",
                 context.needs.series, name),
             command);
    } else if (isAtLeast(version, needs.warnFrom)) {
        flag(check, Warn,
             msg("This {} is newer than TensorFlow {} expects, and parts of it may fail.", name, context.needs.series),
             command);
    }
    return true;
}

void judgeKeras(const CheckContext& context, Check& check) {
    if (!context.needs.keras) {
        check.needed = msg("No requirement");
        skip(check, msg("TensorFlow 1 has its Keras built in"));
        return;
    }
    const Probe& layer = context.probe("keras");
    if (!judgePackage(context, check, "keras", *context.needs.keras, Fail) || layer.state == ProbeState::Done) {
        return;
    }
    const Message version = check.found;
    if (layer.state == ProbeState::NotRun) {
        check.found = check.status == Pass ? msg("{}; no layer was tested", version) : version;
        return;
    }
    failWith(layer, check, msg("Install Keras again."),
             context.pipInstall({"--force-reinstall", context.needs.keras->install}));
    check.found = msg("{}; a Dense layer fails: {}", version, check.found);
}

}  // namespace

std::string pythonVersionOf(const HostFacts& facts) {
    constexpr std::string_view lead = "Python ";
    const std::string& output = facts.probe("python").output;
    const std::size_t start = output.rfind(lead);
    const std::string rest = start == std::string::npos ? "" : output.substr(start + lead.size());
    return rest.substr(0, rest.find_first_of(" \n"));
}

std::string abiOf(const HostFacts& facts) {
    constexpr std::string_view option = "_GLIBCXX_USE_CXX11_ABI=";
    const std::string flags = facts.probe("tensorflow").value("flags");
    const std::size_t start = flags.find(option);
    return start == std::string::npos ? "" : flags.substr(start + option.size(), 1);
}

bool needsSourceBuild(const HostFacts& facts, Stack stack) {
    const std::string abi = abiOf(facts);
    const bool isUsable = tensorFlowVersion(facts).starts_with(requirements().of(stack).series + ".") && abi != "1";
    return facts.probe("system").value("arch") == "aarch64" && !isUsable;
}

CheckGroup pythonChecks() {
    return {Message::verbatim("TensorFlow"),
            {{"python-version", msg("Python version"), "python", judgePython},
             {"tf-import", msg("TensorFlow imports"), "tf-install", judgeImport},
             {"tf-version", msg("TensorFlow version"), "tf-install", judgeTensorFlowVersion},
             {"tf-abi", msg("TensorFlow's C++ ABI"), "tf-install", judgeAbi},
             {"numpy-version", msg("{} version", "NumPy"), "runtime-deps",
              [](const CheckContext& context, Check& check) {
                  judgePackage(context, check, "numpy", context.needs.numpy, Fail);
              }},
             {"keras-version", msg("{} version", "Keras"), "runtime-deps", judgeKeras},
             {"protobuf-version", msg("{} version", "protobuf"), "runtime-deps",
              [](const CheckContext& context, Check& check) {
                  judgePackage(context, check, "protobuf", context.needs.protobuf, Warn);
              }},
             {"h5py-version", msg("{} version", "h5py"), "runtime-deps", [](const CheckContext& context, Check& check) {
                  judgePackage(context, check, "h5py", context.needs.h5py, Warn);
              }}}};
}

}  // namespace npuwb
