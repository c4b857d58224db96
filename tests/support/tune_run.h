#pragma once

#include "core/runs/record.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {

/// A folder with only what tells the settings that a search found.
inline std::string makeTuneRun(const Scratch& scratch, const std::string& name, const Words& kept,
                               const std::string& mode = "mixed_float16") {
    Json summary = {{"mode", mode}, {"chip", "910"}, {"kept", Json::array()}};
    for (const std::string& one : kept) {
        summary["kept"].push_back({{"name", one}, {"type", "Square"}, {"reason", "overflow"}});
    }
    scratch.write(name + "/tune/out/tune.json", toText(summary));
    saveRun({.folder = scratch.path(name),
             .kind = "tune",
             .title = "model.h5",
             .request = "{}",
             .state = RunState::Finished});
    return scratch.path(name);
}

}  // namespace npuwb::test
