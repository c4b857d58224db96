#include "core/runs/tune/settings.h"

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/json_file.h"
#include "core/runs/record.h"

namespace npuwb {

TunedSettings readTunedSettings(const std::string& folder) {
    const std::string path = loadRun(folder).outputOf("tune") + "/tune.json";
    const Json summary = pathExists(path) ? parseJson(*openFile(path)) : Json::object();
    if (!summary.contains("kept") || summary.at("kept").is_null()) {
        throw Error::in(folder, msg("it holds no tuned settings. Name the folder of a run of npuwb tune that passed."));
    }
    TunedSettings settings{.mode = summary.at("mode"), .chip = summary.at("chip")};
    for (const Json& kept : summary.at("kept")) {
        settings.kept.push_back(kept.at("name"));
    }
    return settings;
}

}  // namespace npuwb
