#include "core/environment/check.h"

#include "core/base/strings.h"
#include "core/environment/installs.h"
#include "core/environment/report.h"
#include "core/environment/requirements.h"
#include "core/environment/snapshot.h"
#include "tests/support/made_up_host.h"
#include "tests/support/ssh_server.h"

namespace npuwb::test {
namespace {

/// "id=status" of each check that warns or fails. No test can make device nodes, so that check is left out.
std::string problemsIn(const EnvResult& result) {
    std::vector<std::string> problems;
    for (const Check& check : result.checks) {
        if (check.status == CheckStatus::Warn || check.status == CheckStatus::Fail) {
            EXPECT_FALSE(check.found.empty() || check.needed.empty() || check.remedy.empty()) << check.id;
            problems.push_back(check.id + "=" + std::string(checkStatusId(check.status)));
        }
    }
    std::erase(problems, "device-nodes=fail");
    return join(problems, " ");
}

class EnvCheck : public testing::Test {
protected:
    EnvCheck() { host.addWorkingStack(); }

    std::string problems(const std::string& variables = "", const EnvRequest& request = {}) {
        return problemsOf(host.spec(variables), request);
    }
    std::string problemsOf(const HostSpec& spec, const EnvRequest& request = {}) {
        result = checkEnvironment(*openHost(spec), request);
        return problemsIn(result);
    }
    std::string found(const std::string& id) const { return result.check(id).found.text(); }

    MadeUpHost host;
    EnvResult result;
};

TEST(Versions, CompareByTheBoundsParts) {
    EXPECT_TRUE(isAtLeast("8.0.RC3", "8.0"));
    EXPECT_FALSE(isAtLeast("8.0.RC3.alpha003", "8.0.0"));
    EXPECT_TRUE(isAtLeast("9.0.0-beta.2", "8.0.0"));
    EXPECT_TRUE(isAtLeast("1.24.0rc1", "1.24"));
    EXPECT_FALSE(isAtLeast("1.3", "1.24"));
    EXPECT_TRUE((VersionRange{"3.7", "3.9"}.holds("3.9.18")));
    EXPECT_FALSE((VersionRange{"3.7", "3.9"}.holds("3.10.1")));
}

TEST(Versions, ComeFromEachKindOfFile) {
    EXPECT_EQ(parseVersionFile("Version=23.0.1\r\npackage_version=23.0.7\r\n").version, "23.0.7");
    EXPECT_EQ(parseVersionFile("Version=7.1.0\nfirmware_version=1.0\npackage_version=23.0.7").version, "7.1.0");
    const VersionFile running =
        parseVersionFile("toolkit_installed_version=[1.1:5.0][1.2:6.0]\ntoolkit_running_version=[1.84.15:6.0.1]");
    EXPECT_EQ(running.version, "6.0.1");
    EXPECT_EQ(running.innerVersion, "1.84.15");
}

TEST_F(EnvCheck, AWorkingHostPassesWithOneImportAndNoDevice) {
    EXPECT_EQ(problems(), "");
    EXPECT_EQ(result.checks.size(), 30);
    EXPECT_EQ(result.count(CheckStatus::Skip), 3);
    EXPECT_EQ(result.check("open-device").status, CheckStatus::Skip);
    EXPECT_EQ(readFile(host.path("imports")), "tensorflow\n");
    EXPECT_EQ(result.setup.python, host.path("miniconda3/envs/tf/bin/python3"));
    EXPECT_EQ(result.setup.cannScript, host.path("Ascend/cann/set_env.sh"));
    EXPECT_EQ(result.setup.cannVersion, "8.5.0");
}

TEST_F(EnvCheck, AnEmptyHostFailsAtTheRootsAndSkipsTheRest) {
    HostSpec spec = MadeUpHost().spec();
    spec.python = "/nowhere/python";
    problemsOf(spec);
    for (const char* id : {"npu-smi", "cann-install", "python-version"}) {
        EXPECT_EQ(result.check(id).status, CheckStatus::Fail) << id;
    }
    EXPECT_EQ(found("python-version"), "/nowhere/python: No such file or directory");
    EXPECT_EQ(found("device-health"), "Not checked until npu-smi passes");
    EXPECT_EQ(found("adapter-import"), "Not checked until python-version passes");
}

TEST_F(EnvCheck, FindsTheToolkitLayoutWithLatestAsALinkOrAFolder) {
    host.remove("Ascend/cann");
    host.remove("Ascend/cann-8.5.0");
    host.addCann("Ascend/ascend-toolkit/8.0.RC3", "8.0.RC3", "Ascend/ascend-toolkit/set_env.sh",
                 "Ascend/ascend-toolkit/latest");
    host.addCann("Ascend/ascend-toolkit/7.0.0", "", "unused.sh", "");
    host.link("Ascend/ascend-toolkit/latest", "8.0.RC3");
    EXPECT_EQ(problems(), "");
    EXPECT_EQ(found("cann-version"), "8.0.RC3");
    EXPECT_THAT(found("cann-install"), HasSubstr("8.0.RC3 (active); also " + host.path("Ascend/ascend-toolkit/7.0.0")));

    host.remove("Ascend/ascend-toolkit/latest");
    for (const std::string part : {"opp", "lib64", "python"}) {
        host.link("Ascend/ascend-toolkit/latest/" + part, "../7.0.0/" + part);
    }
    EXPECT_EQ(problems(), "cann-version=warn");
    EXPECT_EQ(found("cann-version"), "7.0.0");
    host.write("Ascend/ascend-toolkit/latest/version.cfg", "toolkit_running_version=[7.1.0.5.220:7.0.0.1]\n");
    problems();
    EXPECT_EQ(found("cann-version"), "7.0.0.1");
}

TEST_F(EnvCheck, FindsCann9AndACustomFolder) {
    host.addCann("Ascend/cann-9.0.0", "", "Ascend/cann-9.0.0/set_env.sh", "Ascend/cann-9.0.0");
    host.write("Ascend/cann-9.0.0/x86_64-linux/ascend_all_cann_install.info", "version=9.0.0-beta.2\n");
    host.write("Ascend/cann-9.0.0/version.cfg", "");
    host.remove("Ascend/cann");
    EXPECT_EQ(problems(), "");
    EXPECT_EQ(found("cann-version"), "9.0.0-beta.2");

    host.addCann("tools/cann", "8.2.RC1", "load cann.sh", "tools/cann");
    HostSpec spec = host.spec();
    spec.cannScript = "~/load cann.sh";
    EXPECT_EQ(problemsOf(spec), "");
    EXPECT_EQ(found("cann-version"), "8.2.RC1");
}

TEST_F(EnvCheck, JudgesCannAndItsEnvironment) {
    HostSpec spec = host.spec();
    spec.cannScript = noCannScript;
    EXPECT_EQ(problemsOf(spec), "driver-libs=fail cann-env=fail cann-python-deps=fail");
    EXPECT_EQ(result.check("cann-env").command, "source " + host.path("Ascend/cann/set_env.sh"));
    spec.cannScript = "~/absent.sh";
    problemsOf(spec);
    EXPECT_THAT(found("cann-env"), HasSubstr("No such file"));
    EXPECT_EQ(found("tf-version"), "2.6.5");

    host.addCann("Ascend/cann-8.1.0", "8.1.0", "unused.sh", "");
    EXPECT_EQ(problems("LD_LIBRARY_PATH=" + host.path("Ascend/cann-8.1.0/lib64")), "cann-env=warn");
    host.remove("Ascend/cann-8.5.0/opp/built-in/op_impl");
    host.write("Ascend/driver/version.info", "Version=22.0.0\nInnerversion=V100R001C83SPC002\n");
    EXPECT_EQ(problems(), "driver-cann-match=warn cann-ops=fail");
    host.write("Ascend/cann-8.5.0/x86_64-linux/ascend_toolkit_install.info", "version=8.5.0\narch=aarch64\n");
    EXPECT_EQ(problems(), "cann-install=fail");
}

TEST_F(EnvCheck, FollowsALib64ThatLinksEachLibrary) {
    host.remove("Ascend/cann");
    host.remove("Ascend/cann-8.5.0");
    host.addCann("Ascend/ascend-toolkit/8.0.RC3", "8.0.RC3", "Ascend/ascend-toolkit/set_env.sh",
                 "Ascend/ascend-toolkit/latest");
    host.write("Ascend/ascend-toolkit/8.0.RC3/lib64/libascendcl.so", "");
    for (const std::string part : {"opp", "python", "lib64/libascendcl.so"}) {
        host.link("Ascend/ascend-toolkit/latest/" + part, host.path("Ascend/ascend-toolkit/8.0.RC3/" + part));
    }
    EXPECT_EQ(problems(), "");
}

TEST_F(EnvCheck, AShellWithoutCannsLibrariesIsNotCalledSet) {
    const std::string operators = "ASCEND_OPP_PATH=" + host.path("Ascend/cann/opp");
    problems(operators);
    EXPECT_THAT(found("cann-env"), HasSubstr("Set after"));
    problems(operators + " LD_LIBRARY_PATH=" + host.path("Ascend/cann/lib64"));
    EXPECT_THAT(found("cann-env"), HasSubstr("Set for"));
}

TEST_F(EnvCheck, AFolderStandsForItsCannScript) {
    HostSpec spec = host.spec();
    for (const char* folder : {"~/Ascend/cann/", "~/Ascend"}) {
        spec.cannScript = folder;
        EXPECT_EQ(problemsOf(spec), "");
        EXPECT_EQ(result.setup.cannScript, host.path("Ascend/cann/set_env.sh"));
    }
    spec.cannScript = "~/miniconda3";
    problemsOf(spec);
    EXPECT_THAT(found("cann-env"), HasSubstr("Is a directory"));
}

TEST_F(EnvCheck, NamesALegacyAdapterThatIsNotOnThePath) {
    const std::string folder = "Ascend/tfplugin/latest/python/site-packages";
    host.write(folder + "/npu_bridge/__init__.py", "");
    problems("", {.stack = Stack::Tf1});
    EXPECT_THAT(found("adapter-import"), HasSubstr("not on PYTHONPATH"));
    EXPECT_EQ(result.check("adapter-import").command, "export PYTHONPATH=" + host.path(folder) + ":$PYTHONPATH");
}

TEST_F(EnvCheck, NamesAnAdapterThatPipPutInAFolderOfItsOwn) {
    host.write("Ascend/tfplugin/npu_bridge/__init__.py", "");
    problems("", {.stack = Stack::Tf1});
    EXPECT_EQ(result.check("adapter-import").command,
              "export PYTHONPATH=" + host.path("Ascend/tfplugin") + ":$PYTHONPATH");
    host.write("Ascend/cann/set_env.sh",
               readFile(host.path("Ascend/cann/set_env.sh")) + "\n" + result.check("adapter-import").command);
    problems("", {.stack = Stack::Tf1});
    EXPECT_EQ(found("adapter-import"), "Can be imported");
    host.remove("Ascend/tfplugin/npu_bridge/__init__.py");
    problems("", {.stack = Stack::Tf1});
    EXPECT_EQ(result.check("adapter-import").status, CheckStatus::Fail);
}

TEST_F(EnvCheck, TensorFlow1NeedsAJobId) {
    EXPECT_THAT(problems("", {.stack = Stack::Tf1}), HasSubstr("distributed-env=warn"));
    EXPECT_THAT(problems("JOB_ID=a", {.stack = Stack::Tf1}), Not(HasSubstr("distributed-env")));
}

TEST_F(EnvCheck, PrefersTheActiveEnvironmentToAnUnusableOne) {
    const auto chosenWith = [&](const std::string& variables) {
        problems(variables);
        return result.setup.python;
    };
    const std::string active = "VIRTUAL_ENV=" + host.path("work");
    host.link("work/bin/python", host.path("miniconda3/envs/tf/bin/python3"));
    EXPECT_EQ(chosenWith(active), host.path("miniconda3/envs/tf/bin/python3"));
    host.write("work/pyvenv.cfg",
               "home = " + host.path("miniconda3/envs/tf/bin") + "\ninclude-system-site-packages = true\n");
    EXPECT_EQ(chosenWith(active), host.path("work/bin/python"));

    host.remove("work/pyvenv.cfg");
    host.remove("miniconda3/envs/tf/lib");
    host.write("miniconda3/envs/tf/lib/python3.11/site-packages/tensorflow-2.15.0.dist-info/METADATA", "");
    EXPECT_EQ(chosenWith(active), host.path("work/bin/python"));
}

TEST_F(EnvCheck, JudgesTheSelectedChips) {
    host.addChips({"busy", "Critical", "OK", "Alarm"});
    EXPECT_EQ(problems(), "device-health=fail device-busy=warn");
    EXPECT_EQ(result.check("device-busy").command, "export ASCEND_DEVICE_ID=2");
    EXPECT_EQ(problems("ASCEND_DEVICE_ID=2"), "");
    EXPECT_EQ(problems("ASCEND_RT_VISIBLE_DEVICES=2,3 ASCEND_DEVICE_ID=1"), "device-health=warn");
    host.addChips({"OK"}, "310P3");
    EXPECT_EQ(problems(), "device-supported=fail");
    EXPECT_EQ(judgeFacts(*result.facts, Stack::Tf1).check("device-supported").status, CheckStatus::Warn);
    host.addChips({});
    EXPECT_EQ(problems(), "device-count=fail");
    host.addProgram("npu-smi", "echo 'dcmi module initialize failed. ret is -8005'");
    EXPECT_EQ(problems(), "npu-smi=fail");
}

TEST_F(EnvCheck, JudgesDeviceNodes) {
    problems();
    const auto statusWith = [&](const std::vector<std::string>& usable, const std::string& denied) {
        HostFacts facts = *result.facts;
        auto& records = facts.probes["system"].records;
        std::erase_if(records, [](const auto& record) { return contains(record.first, "node"); });
        for (const std::string& node : usable) {
            records.emplace_back("usable_node", node);
        }
        if (!denied.empty()) {
            records.insert(records.end(), {{"denied_node", denied}, {"node_group", "HwHiAiUser"}});
        }
        const Check check = judgeFacts(facts, Stack::Tf2).check("device-nodes");
        return std::string(checkStatusId(check.status)) + " " + check.command;
    };
    EXPECT_EQ(statusWith({"davinci4", "davinci_manager", "devmm_svm", "hisi_hdc"}, ""), "pass ");
    EXPECT_THAT(statusWith({"davinci4", "davinci_manager"}, ""), HasSubstr("warn"));
    EXPECT_THAT(statusWith({"davinci_manager", "devmm_svm", "hisi_hdc"}, ""), HasSubstr("fail"));
    EXPECT_THAT(statusWith({"davinci4"}, "davinci_manager"), HasSubstr("fail sudo usermod -aG HwHiAiUser"));
}

TEST_F(EnvCheck, JudgesVariables) {
    problems();
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"ASCEND_DEVICE_ID=4", "device-selection=fail"},
        {"ASCEND_DEVICE_ID=0,1", "device-selection=fail"},
        {"ASCEND_RT_VISIBLE_DEVICES=0,,1", "device-selection=fail"},
        {"ASCEND_RT_VISIBLE_DEVICES=4", "device-selection=fail"},
        {"ASCEND_RT_VISIBLE_DEVICES=1 ASCEND_DEVICE_ID=1", "device-selection=fail"},
        {"ASCEND_RT_VISIBLE_DEVICES=1,0", "device-selection=warn"},
        {"ASCEND_VISIBLE_DEVICES=Ascend910-5,Ascend910-4 RANK_SIZE=1", ""},
        {"RANK_SIZE=2 RANK_ID=0", "distributed-env=fail"},
        {"RANK_SIZE=0", "distributed-env=fail"},
        {"CM_CHIEF_IP=a", "distributed-env=fail"},
        {"RANK_SIZE=2 RANK_ID=1 RANK_TABLE_FILE=t.json rank_table=readable", ""},
        {"RANK_SIZE=2 RANK_ID=2 RANK_TABLE_FILE=t.json rank_table=readable", "distributed-env=fail"},
        {"RANK_SIZE=1 CM_WORKER_SIZE=1", "distributed-env=fail"},
        {"CM_WORKER_SIZE=2 CM_CHIEF_IP=a", "distributed-env=fail"},
        {"CM_WORKER_SIZE=2 CM_CHIEF_IP=a CM_CHIEF_PORT=1 CM_CHIEF_DEVICE=0 CM_WORKER_IP=b", ""}};
    for (const auto& [variables, expected] : cases) {
        HostFacts facts = *result.facts;
        for (const std::string_view variable : split(variables, ' ')) {
            facts.probes["loaded"].records.emplace_back(split(variable, '=')[0], split(variable, '=')[1]);
        }
        EXPECT_EQ(problemsIn(judgeFacts(facts, Stack::Tf2)), expected) << variables;
    }
}

TEST_F(EnvCheck, ABrokenImportHidesNoVersion) {
    host.addPackage("tensorflow", "2.6.2", "raise AttributeError(\"module 'numpy' has no attribute 'object'\")");
    host.addPackage("numpy", "1.24.4");
    host.addPackage("keras", "2.11.0");
    host.addPackage("protobuf", "4.21.8");
    host.addPackage("scipy", "1.0", "import os; os.abort()");
    EXPECT_EQ(problems(),
              "cann-python-deps=fail tf-import=fail tf-version=warn numpy-version=fail keras-version=fail "
              "protobuf-version=warn");
    EXPECT_THAT(found("tf-import"), HasSubstr("no attribute 'object'"));
    EXPECT_THAT(lowerCase(result.check("tf-import").remedy.text()), HasSubstr("numpy"));
    EXPECT_EQ(found("cann-python-deps"), "scipy missing");
}

TEST_F(EnvCheck, JudgesTheFirstStackAndItsSilentLoadError) {
    host.addPython("miniconda3/envs/tf", "3.7.12");
    host.addTensorFlow("1.15.0", 1);
    EXPECT_EQ(problems(),
              "python-version=warn tf-abi=fail numpy-version=warn h5py-version=warn adapter-import=fail "
              "adapter-version=fail distributed-env=warn");
    EXPECT_EQ(result.stack, Stack::Tf1);
    host.addPackage("npu_bridge", "0.1", "print('libge_runner.so: cannot open shared object file')");
    EXPECT_THAT(problems(), HasSubstr("adapter-import=fail adapter-version=warn"));
    EXPECT_THAT(found("adapter-import"), HasSubstr("libge_runner.so"));
}

TEST_F(EnvCheck, AsksForBuildToolsOnlyWhereTensorFlowMustBeBuilt) {
    host.addProgram("uname", "[ \"$1\" = -s ] && echo Linux || echo aarch64");
    host.addProgram("gcc", "echo 12.2.0");
    host.addProgram("bazel", "echo 'Build label: 5.0.0- (@non-git)'");
    EXPECT_THAT(problems(), Not(HasSubstr("build-")));
    host.addTensorFlow("2.10.0");
    EXPECT_THAT(problems(), HasSubstr("tf-version=fail build-gcc=warn build-bazel=fail"));
    host.addProgram("gcc", "echo 7.3.0");
    host.addProgram("bazel", "echo 'Build label: 3.7.2'");
    EXPECT_THAT(problems(), Not(HasSubstr("build-")));
    host.addProgram("uname", "echo riscv64");
    EXPECT_THAT(problems(), HasSubstr("os-arch=fail"));
}

TEST_F(EnvCheck, TheSumAloneProvesNoDevice) {
    EXPECT_EQ(problems("", {.openDevice = true}), "open-device=warn");
    EXPECT_EQ(readFile(host.path("imports")), "tensorflow\n");
    host.addPackage("npu_device", "2.6.5",
                    "class open:\n def as_default(self): print('Npu device instance /device:NPU:0 created')");
    EXPECT_EQ(problems("", {.openDevice = true}), "open-device=warn");
    const std::string ran = "lambda: print('Graph engine run', os.environ['NPU_ENABLE_PERF'], 'times for graph 0')";
    host.addPackage("npu_device", "2.6.5", "import os\nclass open:\n as_default = staticmethod(" + ran + ")");
    EXPECT_EQ(problems("", {.openDevice = true}), "open-device=warn") << "another graph ran";
    host.addPackage("npu_device", "2.6.5",
                    "import os, tensorflow as tf\nran = " + ran +
                        "\nclass open:\n def as_default(self): tf.function = lambda f: ran() or f");
    EXPECT_EQ(problems("", {.openDevice = true}), "");
    EXPECT_EQ(result.check("open-device").status, CheckStatus::Pass);
    host.addPackage("npu_device", "2.6.5", "def open(): raise RuntimeError('EL0002: no such device')");
    EXPECT_EQ(problems("", {.openDevice = true}), "open-device=fail");
}

TEST_F(EnvCheck, AHangingProbeTimesOutAlone) {
    const EnvRequest brief{.probeLimit = std::chrono::seconds(3)};
    host.addPackage("keras", "2.6.0", "import time; time.sleep(600)");
    host.addPackage("sympy", "1.0", "import time; time.sleep(600)");
    EXPECT_EQ(problems("", brief), "cann-python-deps=fail keras-version=fail");
    EXPECT_THAT(found("keras-version"), HasSubstr("No answer in time"));

    host.addPackage("keras", "2.6.0");
    host.addPackage("sympy", "1.0");
    host.addPackage("npu_device", "2.6.5", "import time; time.sleep(600)");
    host.addProgram("npu-smi", "sleep 600");
    EXPECT_EQ(problems("", brief), "npu-smi=fail adapter-import=fail");
    EXPECT_THAT(result.check("adapter-import").output, HasSubstr("npu_device/__init__.py"));
}

TEST_F(EnvCheck, ASnapshotGivesTheSameChecksAndHoldsNoSecret) {
    host.addChips({"Alarm"});
    host.write("Ascend/cann/set_env.sh", readFile(host.path("Ascend/cann/set_env.sh")) + "export TOKEN=hunter2");
    const std::string live = problems();
    Json saved = toJson(result);

    EXPECT_THAT(toText(saved), Not(HasSubstr("hunter2")));
    host.write("env.json", toText(saved));
    EXPECT_EQ(problemsOf({.snapshot = host.path("env.json")}), live);
    EXPECT_EQ(result.devices.origin, ReadingOrigin::Snapshot);
    EXPECT_THAT(problemsOf({.snapshot = host.path("env.json")}, {.stack = Stack::Tf1}), HasSubstr("tf-version=fail"));

    const auto errorWith = [&](const Json& json) {
        host.write("env.json", toText(json));
        return errorOf([&] { loadSnapshot(host.path("env.json")); });
    };
    saved["snapshot"].erase("probes");
    EXPECT_THAT(errorWith(saved), AllOf(HasSubstr("env.json: this snapshot is damaged"), HasSubstr("probes")));
    saved["snapshot"]["python"] = 3;
    EXPECT_THAT(errorWith(saved), HasSubstr("but is number"));
    saved["snapshot"] = "none";
    EXPECT_THAT(errorWith(saved), HasSubstr("has the wrong type"));
    saved["snapshot"] = {{"version", 2}};
    EXPECT_THAT(errorWith(saved), HasSubstr("a newer NPU Workbench"));
    EXPECT_THAT(errorWith(Json::array({1, 2})), HasSubstr("not a snapshot"));
}

TEST(EnvOverSsh, ChecksAHostWithAwkwardPathsOnOneConnection) {
    const SshServer server;
    const MadeUpHost host("it's \"my\" $(touch ran) 主页");
    host.addWorkingStack();
    HostSpec spec = server.spec();
    spec.prefix = host.spec().prefix;
    spec.python = host.path("miniconda3/envs/tf/bin/python3");
    spec.cannScript = host.path("Ascend/cann/set_env.sh");
    const EnvResult result = checkEnvironment(*openHost(spec), {});
    EXPECT_EQ(problemsIn(result), "");
    EXPECT_EQ(result.count(CheckStatus::Skip), 3);
    EXPECT_EQ(result.setup.python, spec.python);
    EXPECT_EQ(server.logins(), 1);
    EXPECT_FALSE(pathExists(server.path("ran")) || pathExists("ran"));
}

TEST(EnvSample, IsLabelledOnEveryPage) {
    const EnvResult sample = loadSnapshot("sample:environment/snapshot.json");
    EXPECT_THAT(envDocument(sample).stamp.text(), HasSubstr("Sample"));
    EXPECT_EQ(sample.verdict(), Verdict::Fail);
}

}  // namespace
}  // namespace npuwb::test
