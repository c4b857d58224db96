#pragma once

#include <filesystem>

#include "core/runs/tune/tune.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {

/// Gives a finished run the files of a search that has passed with these operators. `changes` go into tune.json.
inline void writeTuneResult(const RunRecord& run, const Words& kept, const Json& changes = Json::object()) {
    Json summary = Json::parse(R"({"chip": "910", "lists": {}, "operators": 9, "lowered_operators": 8, "unemulated": [],
        "checks_device": false, "minimal": true, "is_complete": true, "share_16_bit": 1, "kept": [],
        "inputs": {"count": 3, "are_rows": true, "first_held_back": 1, "held_back": 1},
        "trials": [{"on": "emulation", "kept": 1, "all_inputs": true, "passes": true, "error": 0}],
        "tuned": {"reference": 0, "rows": null, "row_count": 3, "changed": [], "empty": []}})");
    summary["mode"] = Json::parse(run.request).at("mode");
    for (const std::string& one : kept) {
        summary["kept"].push_back(
            {{"name", one}, {"type", "Square"}, {"reason", "overflow"}, {"at", one}, {"size", 1e5}, {"followers", 0}});
    }
    summary.update(changes, true);
    const std::string folder = run.outputOf("tune");
    std::filesystem::create_directories(folder);
    writeFile(folder + "/tune.json", toText(summary));
    for (const char* name : {"/reference.npz", "/tuned.npz"}) {
        writeFile(folder + name, zipBytes({{"y.npy", npyBytes({3}, {1.5, 2.5, 3.5})}}));
    }
}

inline std::string makeTuneRun(const Scratch& scratch, const std::string& name, const Words& kept,
                               const std::string& mode = "mixed_float16", const Json& changes = Json::object()) {
    const RunRecord run{.folder = scratch.path(name),
                        .kind = "tune",
                        .title = "model.h5",
                        .request = toText(toJson(TuneRequest{.mode = mode})),
                        .state = RunState::Finished};
    writeTuneResult(run, kept, changes);
    saveRun(run);
    return run.folder;
}

}  // namespace npuwb::test
