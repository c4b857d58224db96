#pragma once

#include <filesystem>

#include "core/base/strings.h"
#include "core/environment/snapshot.h"
#include "core/host/host.h"
#include "core/porting/output/apply.h"
#include "core/porting/port.h"
#include "core/project/migration.h"
#include "core/project/project_file.h"
#include "core/report/document_text.h"
#include "core/runs/capture/capture.h"
#include "core/runs/preview/preview.h"
#include "core/runs/sweep/sweep.h"
#include "core/runs/upload_list.h"
#include "tests/support/fixtures.h"
#include "tests/support/made_up_host.h"

namespace npuwb::test {

class EarnedReport : public testing::Test {
protected:
    static constexpr const char* right = "[1.5, 2.5, 3.5]";
    static constexpr const char* allNan = "[NaN, NaN, NaN]";

    Migration assessed() const { return assessMigration(project, file); }
    StepState stateOf(WorkStep step) const { return assessed().steps.at(static_cast<std::size_t>(step)).state; }
    Standing standing(WorkStep step) const { return standingOf(assessed(), step); }
    std::string text() const { return toTerminalText(migrationDocument(assessed()).blocks, {.width = 600}); }
    void accept(WorkStep step) { project.accepted[step] = acceptProblems(stateOf(step), "Known", ""); }

    bool passes(const RequiredSteps& required = {}) const {
        Migration migration = assessed();
        migration.required = required;
        return assessWhole(migration).verdict() == Verdict::Pass;
    }

    void saveAndLoad() {
        saveProject(withRecordedNewInputs(project), file);
        project = loadProject(file);
    }

    void predict(const std::string& values, const std::optional<std::string>& mode = "mixed_float16") {
        project.comparisons = {{.request = {.reference = scratch.write("p/cpu.json", right),
                                            .candidates = {{scratch.write("p/npu.json", values), mode}}}}};
    }

    void port(const std::optional<std::string>& mode, const OptionValues& options = {}) {
        project.port = {.input = parentFolder(script), .mode = mode, .options = options};
    }

    void loadModelInCode() const { put(script, code + "    tf.keras.models.load_model('model.h5').predict(x)\n"); }

    RunRecord addRun(const RunPlan& plan) {
        RunRecord run{.folder = scratch.path("p/run" + std::to_string(project.runs.size())),
                      .kind = plan.kind,
                      .title = plan.title,
                      .request = plan.request,
                      .state = RunState::Finished};
        run.sources = recordSources(plan, listUploads(plan.uploads, {}, true, {}), run.folder, {});
        for (const RunStep& step : plan.steps) {
            run.steps.push_back({.name = step.name, .outcome = StepOutcome::Succeeded});
        }
        std::filesystem::create_directories(run.folder);
        saveRun(run);
        project.runs.push_back(run.folder);
        return run;
    }

    void put(const std::string& path, const std::string& content) const {
        scratch.write(path.substr(scratch.path().size() + 1), content);
    }

    RunRecord sweep(const std::string& values, const std::string& mode = "mixed_float16") {
        return sweep({.script = script, .result = "out.json", .modes = {mode}, .check = false}, values);
    }

    /// Of what the project's port would write, without making that the project's ported folder.
    RunRecord sweepPorted(const std::string& mode = "mixed_float16") {
        const std::string place = scratch.path("o" + std::to_string(project.runs.size()));
        return sweep({.script = "train.py",
                      .original = project.port->input,
                      .ported = writePort(analyseProject(*project.port), project.decisions, {place, place}).tree,
                      .result = "out.json",
                      .modes = {mode},
                      .check = false},
                     right);
    }

    RunRecord sweep(const SweepRequest& request, const std::string& values) {
        const std::string& mode = request.modes.front();
        RunRecord run = addRun(planSweep(request));
        put(savedResultOf(request, run.outputOf("cpu"), "cpu"), right);
        put(savedResultOf(request, run.outputOf(mode), mode), values);
        put(run.logOf(mode),
            "npuwb: the mode is set: test\n"
            "npuwb: graph begins: {\"graph\": 1, \"function\": \"f\"}\n"
            "f fully compiled on npu\n"
            "npuwb: the result came from: {\"\": [1]}\n");
        for (const StepRecord& step : run.steps) {
            put(run.outputOf(step.name) + "/timing.json", R"({"seconds": 1, "calls": 1, "cut_short": false})");
        }
        return run;
    }

    RunRecord preview(const std::string& blocklist = "", const Words& keep = {}) {
        RunRecord run = addRun(
            planPreview({.model = {.model = model}, .modes = {"mixed_float16"}, .blocklist = blocklist, .keep = keep}));
        const std::string arrays = zipBytes({{"y.npy", npyBytes({3}, {1.5, 2.5, 3.5})}});
        put(run.outputOf("preview") + "/reference.npz", arrays);
        put(run.outputOf("preview") + "/mixed_float16.npz", arrays);
        put(run.outputOf("preview") + "/preview.json",
            R"({"emulated_operators": 2, "unemulated": {}, "unused_types": [], "ranges": [], "lists": {}, "modes":
                [{"name": "mixed_float16", "rewritten": 2, "overflowed": [], "error": "", "unpaired": []}]})");
        return run;
    }

    Scratch scratch;
    std::string file = scratch.path("p/model.npuwb");
    std::string code =
        "import tensorflow as tf\n\n@tf.function\ndef f(x):\n    return x\n\n"
        "if __name__ == '__main__':\n    f(tf.ones(3))\n";
    std::string script = scratch.write("p/src/train.py", code);
    std::string model = scratch.write("p/model.h5", "weights");
    Project project;
};

}  // namespace npuwb::test
