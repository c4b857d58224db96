#include "core/base/strings.h"
#include "core/environment/checks/checks.h"

namespace npuwb {
namespace {

using enum CheckStatus;

void judgeInstall(const CheckContext& context, Check& check) {
    const std::string arch = context.probe("system").value("arch");
    check.needed = msg("The toolkit for {}", arch);
    const Message remedy =
        msg("Install the CANN toolkit and the ops package for this machine. If they are in an unusual place, name "
            "their set_env.sh as the host's CANN script.");
    if (!context.cann && context.probe("cann").state != ProbeState::Done) {
        failWith(context.probe("cann"), check, remedy);
        return;
    }
    if (!context.cann) {
        check.found = msg("Not found");
        flag(check, Fail, remedy);
        return;
    }
    std::vector<std::string> others;
    for (const CannInstall& install : cannInstalls(context.facts)) {
        if (install.root != context.cann->root) {
            others.push_back(install.root);
        }
    }
    const std::string& root = context.cann->root;
    check.found = others.empty() ? Message::verbatim(root) : msg("{} (active); also {}", root, listOf(others));
    if (const std::string& built = context.cann->release.arch; !built.empty() && built != arch) {
        check.found = msg("{}, which is for {}", root, built);
        flag(check, Fail, remedy);
    }
}

void judgeCannVersion(const CheckContext& context, Check& check) {
    check.needed = msg("{} or later", requirements().oldestCann);
    if (context.skipsWithout("cann-install", check)) {
        return;
    }
    const std::string& version = context.cann->release.version;
    check.found = version.empty() ? msg("Not readable") : Message::verbatim(version);
    if (version.empty()) {
        flag(check, Warn, msg("The installation has no version file, so it may be incomplete. Install CANN again."));
    } else if (!isAtLeast(version, requirements().oldestCann)) {
        flag(check, Warn, msg("Upgrade CANN; {} is recommended.", requirements().advisedCann));
    }
}

bool hasLibrariesIn(const Probe& shell, const std::string& install) {
    return std::ranges::any_of(shell.values("library_folder"), [&](const std::string& folder) {
        return folder.starts_with(install + "/") && folder.ends_with("/lib64");
    });
}

void judgeVariables(const CheckContext& context, Check& check, const Message& remedy, const std::string& command) {
    const Probe& loaded = context.probe("loaded");
    const std::string& root = context.cann->root;
    std::vector<std::string> missing;
    std::vector<std::string> roots = {root};
    for (const std::string name : {"ASCEND_OPP_PATH", "ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_AICPU_PATH"}) {
        const std::string named = loaded.value(name + ".root");
        if (named.empty()) {
            missing.push_back(name);
            flag(check, name == "ASCEND_OPP_PATH" ? Fail : Warn, remedy, command);
        } else if (!isAmong(named, roots)) {
            roots.push_back(named);
        }
    }
    const auto hasLibrariesOf = [&](const std::string& install) { return hasLibrariesIn(loaded, install); };
    for (const CannInstall& other : cannInstalls(context.facts)) {
        if (hasLibrariesOf(other.root) && !isAmong(other.root, roots)) {
            roots.push_back(other.root);
        }
    }
    if (std::ranges::none_of(roots, hasLibrariesOf)) {
        missing.emplace_back("LD_LIBRARY_PATH (lib64)");
        flag(check, Fail, remedy, command);
    }
    if (roots.size() > 1) {
        flag(check, Warn,
             msg("Load only one CANN installation. Remove the lines for the other one from your start-up files, and "
                 "open a new shell."),
             command);
    }
    check.found = joinMessages({missing.empty() ? Message() : msg("{} missing", listOf(missing)),
                                roots.size() > 1 ? msg("A mix of {}", listOf(roots)) : Message()},
                               "; ");
}

void judgeCannEnvironment(const CheckContext& context, Check& check) {
    check.needed = msg("The ASCEND_* paths and lib64, all from one installation");
    const HostFacts& facts = context.facts;
    if (const Probe& script = context.probe("cann-script"); script.state != ProbeState::NotRun) {
        failWith(script, check,
                 msg("{} cannot be loaded. Name the host's set_env.sh as its CANN script.", facts.cannScript));
        check.found = msg("{}: {}", facts.cannScript, check.found);
        return;
    }
    if (context.skipsWithout("cann-install", check)) {
        return;
    }
    const std::string& script = context.cann->script.empty() ? facts.cannScript : context.cann->script;
    const std::string command = script.empty() ? "" : "source " + shellWord(script);
    judgeVariables(context, check,
                   script.empty() ? msg("This installation has no set_env.sh. Install CANN again.")
                                  : msg("Load CANN's environment script before you start Python."),
                   command);
    if (check.status != Pass) {
        return;
    }
    // screen and sudo drop LD_LIBRARY_PATH and may keep the rest.
    const Probe& shell = context.probe("system");
    if (facts.cannScript.empty() ||
        (!shell.value("ASCEND_OPP_PATH").empty() && hasLibrariesIn(shell, context.cann->root))) {
        check.found = msg("Set for {}", context.cann->root);
        return;
    }
    check.found = msg("Set after {} is loaded", facts.cannScript);
    check.remedy =
        msg("The checks loaded this script only for themselves. Load it in each shell that you start jobs from.");
    check.command = "source " + shellWord(facts.cannScript);
    // Only here is the probe's shell the one that the user works in; ssh and docker skip the start-up files.
    if (facts.host.isThisMachine() && facts.host.cannScript.empty()) {
        check.status = Warn;
    }
}

void judgeOperators(const CheckContext& context, Check& check) {
    check.needed = msg("Operators in opp/built-in");
    if (context.skipsWithout("cann-install", check)) {
        return;
    }
    check.found =
        context.cann->hasOperators ? msg("Present, but not checked against this chip") : msg("Absent or empty");
    if (!context.cann->hasOperators) {
        flag(check, Fail,
             msg("Install the ops package for this chip and this CANN release into {}.", context.cann->root));
    }
}

void judgeModules(const CheckContext& context, Check& check) {
    std::vector<std::string> all;
    std::vector<std::string> broken;
    for (const auto& [name, package] : requirements().cannModules) {
        all.push_back(package);
        if (const Probe& import = context.probe("module." + name); import.state != ProbeState::Done) {
            broken.push_back(package);
            check.output += import.output.empty() ? "" : import.output + "\n";
        }
    }
    all.emplace_back("tbe");
    check.needed = listOf(all);
    if (context.probe("packages").state != ProbeState::Done) {
        skip(check, msg("Not checked until {} passes", "python-version"));
        return;
    }
    if (!broken.empty() && !context.needs.python.holds(pythonVersionOf(context.facts))) {
        flag(check, Fail,
             msg("Install these in an environment with the right Python version. The set-up script does that for you."),
             context.setupCommand());
    } else if (!broken.empty()) {
        std::vector<std::string> packages = broken;
        const std::string numpy = context.probe("packages").value("numpy");
        const bool keepsNumpy = !numpy.empty() && !isAtLeast(numpy, context.needs.numpy.failFrom);
        packages.push_back(keepsNumpy ? "numpy==" + numpy : context.needs.numpy.install);
        flag(check, Fail,
             msg("CANN's operator compiler imports these modules. Install them without changing the numpy version."),
             context.pipInstall(packages));
    }
    if (!isAmong("tbe", context.probe("packages").values("findable"))) {
        broken.emplace_back("tbe");
        const bool hasScript = context.cann && !context.cann->script.empty();
        flag(check, Fail, msg("tbe is part of CANN; its set_env.sh puts it on PYTHONPATH."),
             hasScript ? "source " + shellWord(context.cann->script) : "");
    }
    check.found = broken.empty() ? msg("All present") : msg("{} missing", listOf(broken));
}

}  // namespace

CheckGroup cannChecks() {
    return {Message::verbatim("CANN"),
            {{"cann-install", msg("CANN install"), "cann", judgeInstall},
             {"cann-version", msg("CANN version"), "cann", judgeCannVersion},
             {"cann-env", msg("CANN environment"), "cann", judgeCannEnvironment},
             {"cann-ops", msg("Operator package"), "cann", judgeOperators},
             {"cann-python-deps", msg("CANN's Python modules"), "cann-deps", judgeModules}}};
}

}  // namespace npuwb
