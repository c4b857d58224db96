#pragma once

#include <filesystem>

#include "core/base/strings.h"
#include "core/environment/setup/script.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {

/// A made-up host for the set-up script. Its programs note their calls, and its curl copies from a folder.
class SetupStandIns : public testing::Test {
protected:
    SetupStandIns() {
        program("bin/uname", "echo \"Linux ${MACHINE:-aarch64}\"");
        program("bin/npu-smi", "echo '| NPU Name | Health |'; echo '| 0 910B3 | OK |'");
        program("bin/gcc", "echo \"${GCC:-7.3.0}\"");
        program("bin/g++", "true");
        program("bin/javac", "true");
        program("bin/zip", "true");
        program("bin/bazel", "echo 'bazel 6.0.0'");
        program("bin/curl", R"(url=${!#} out=${*: -2:1}; echo "curl $url" >>"$HOME/calls"
cp "$HOME/served/${url##*/}" "$out")");
        program("bin/micromamba", R"(echo "conda $1 $5" >>"$HOME/calls"
mkdir -p "$4/bin" "$4/conda-meta" "$4/include"
if [[ $1 == create ]]; then cp "$HOME/python" "$4/bin/"; else touch "$4/include/hdf5.h"; fi)");
        program("python", python);
        program("served/bazel-3.7.2-linux-arm64", bazel);
        scratch.write("served/bazel-3.7.2-linux-arm64.sha256", hashOf("served/bazel-3.7.2-linux-arm64") + "  bazel\n");
        scratch.write("cann/opp/built-in/op", "");
        scratch.write("cann/set_env.sh", "export ASCEND_OPP_PATH=$HOME/cann/opp X=$UNSET\n");
        scratch.write("calls", "");
        serveNsync({"nomb", "acq", "rel", "relacq"});
        serveTensorFlow(workspace);
    }

    void program(const std::string& name, const std::string& text) const {
        std::filesystem::permissions(scratch.write(name, "#!/bin/bash\n" + text + "\n"),
                                     std::filesystem::perms::owner_all);
    }

    CommandResult shell(const std::string& script) const {
        return runProcess({.arguments = {"bash", "-c", "cd; " + script}, .environment = environment});
    }

    std::string hashOf(const std::string& name) const { return shell("sha256sum " + name).output.substr(0, 64); }

    void serveNsync(const std::vector<std::string>& functions) const {
        std::string header = "NSYNC_CPP_START_\n\n";
        for (const std::string& name : functions) {
            header += "static int atm_cas_" + name + "_u32_ (word *w, int a, int b) {\n" +
                      "\treturn (atomic_compare_exchange_demo (w, &a, b,\n\t\t     order_" + name + "));\n}\n";
        }
        scratch.write("source/nsync-1.22.0/platform/c++11/atomic.h",
                      header + "static int other () {\n\treturn (1);\n}\n");
        shell("tar -czf served/1.22.0.tar.gz -C source nsync-1.22.0");
    }

    void serveTensorFlow(std::string_view entries) const {
        scratch.write("source/tf/tensorflow/workspace2.bzl", entries);
        scratch.write("source/tf/tensorflow/workspace.bzl", entries);
        program("source/tf/configure", R"(echo "configure $TF_NEED_CUDA $CC_OPT_FLAGS" >>"$HOME/calls"
echo "build --action_env PYTHON_BIN_PATH=\"$PYTHON_BIN_PATH\"" >.tf_configure.bazelrc)");
        shell("tar -czf served/v2.6.5.tar.gz -C source tf && cp served/v2.6.5.tar.gz served/v1.15.0.tar.gz");
    }

    /// The real plan, with the hashes of the small files that are served now.
    SetupPlan plan() const {
        SetupPlan made = planSetup(request);
        for (SetupSetting& setting : made.settings) {
            if (setting.name.ends_with("_SHA256")) {
                const std::string url = made.setting(setting.name.substr(0, setting.name.size() - 6) + "URL");
                setting.values = {hashOf("served/" + fileName(url))};
            }
        }
        return made;
    }

    void writeScript() const {
        const SetupPlan made = plan();
        scratch.write("setup.sh", setupScript(made));
        scratch.write(work() + "/" + made.setting("ADAPTER_WHEEL"), "wheel");
    }

    /// The calls since this was last asked.
    std::string takeCalls() const {
        std::string calls = readFile(scratch.path("calls"));
        scratch.write("calls", "");
        return calls;
    }

    std::string work() const { return request.workDir.substr(2); }
    std::string built(const std::string& name) const {
        return scratch.path(work() + "/build-" + std::string(stackId(request.stack)) + "/" + name);
    }

    Scratch scratch;
    SetupRequest request{.cannScript = "~/cann/set_env.sh"};
    std::map<std::string, std::string> environment = {
        {"HOME", scratch.path()}, {"PATH", scratch.path("bin") + ":/usr/bin:/bin"}, {"PYTHONPATH", ""}};

    static constexpr const char* workspace = R"(def repositories():
    tf_http_archive(
        name = "before",
        sha256 = "aa",
        urls = [
            "https://mirror.invalid/before.zip",
        ],
    )
    tf_http_archive(
        name = "nsync",
        sha256 = "bb",
        system_build_file = clean_dep("//some:file"),
        urls = [
            "https://mirror.invalid/1.22.0.tar.gz",
            "https://upstream.invalid/1.22.0.tar.gz",
        ],
    )
    tf_http_archive(
        name = "after",
        sha256 = "cc",
    )
)";

    // A package counts as installed once pip has been given its name.
    static constexpr const char* python = R"sh(have=$HOME/installed; mkdir -p "$have"
name() { local n=${1##*/}; [[ $n == *.whl ]] && n=${n%%-*}; echo "${n%%[<>=~]*}"; }
case $* in
*as_uri*) exec python3 "$@" ;;
*cp%d*) echo cp38 ;;
*version_info*) echo 3.7 ;;
*get_compile_flags*) [[ -e $have/gast ]] && echo "-D_GLIBCXX_USE_CXX11_ABI=${ABI:-0}" ;;
"-c import npu_"*) [[ -e $have/${2:7:10} ]] && echo "${ADAPTER_SAYS:-}" ;;
"-m pip download"*) mkdir -p "$7"; touch "$7/tensorflow-0.whl"; echo "pip download $8" >>"$HOME/calls" ;;
"-m pip install"*)
    shift 4; echo "pip ${*##*/}" >>"$HOME/calls"
    for word; do [[ $word == -* ]] || touch "$have/$(name "$word")"; done ;;
"- "[0-9]*) echo verify >>"$HOME/calls" ;;
"- "*) shift; for word; do [[ -e $have/${word%%[<>=~]*} ]] || exit 1; done ;;
esac)sh";

    static constexpr const char* bazel = R"sh([[ $3 == version ]] && echo "Build label: ${BAZEL_LABEL:-3.7.2}" && exit
echo "bazel $3 $4" >>"$HOME/calls"
[[ -z $BUILD_FAILS ]] || exit 3
tool=bazel-bin/tensorflow/tools/pip_package/build_pip_package; mkdir -p "${tool%/*}"
echo 'mkdir "$1"; touch "$1/tensorflow-${WHEEL_VERSION:-2.6.5}-cp38-cp38-linux_aarch64.whl"' >$tool; chmod +x $tool)sh";
};

}  // namespace npuwb::test
