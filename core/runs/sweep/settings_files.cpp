#include "core/runs/sweep/settings_files.h"

#include "core/base/strings.h"
#include "core/io/json_file.h"
#include "core/io/text_decoding.h"
#include "core/porting/kept_operators.h"

namespace npuwb {
namespace {

constexpr const char* sweptMixlistName = "npuwb_mixlist.json";

bool usesMixlist(const std::string& mode) {
    return mode.starts_with("mixed_");
}

/// As plain UTF-8, with the user's own type names: the sweep shows what the device makes of that very list.
std::string sweptMixlistText(const std::string& path) {
    if (path.starts_with(onHostPrefix)) {
        throw Error::in(path, msg("a blocklist is read on this machine. Copy it here."));
    }
    const Bytes text = decodeText(openFile(path), {});
    const Json given = text ? parseJson(*text) : Json();
    const Json entries = given.flatten();
    for (const auto& [place, type] : entries.items()) {
        const std::vector<std::string_view> parts = split(place, '/');
        // An empty list or object is flattened to null.
        if (!given.is_object() || (type.is_null() ? parts.size() > 3 : parts.size() != 4 || !type.is_string()) ||
            (parts.size() > 1 && !isAnyOf(parts[1], {"black-list", "white-list", "gray-list"})) ||
            (parts.size() > 2 && !isAnyOf(parts[2], {"to-add", "to-remove"}))) {
            throw Error::in(path, msg("{} does not fit a mixed-precision list. Write it as {}.",
                                      inQuotes(place.empty() ? toText(given, -1) : place),
                                      R"({"black-list": {"to-add": ["MatMulV2"]}})"));
        }
    }
    return toText(given);
}

}  // namespace

void addSettingsFiles(const SweepRequest& request, const std::vector<std::string>& modes, RunPlan& plan) {
    if (!request.keep.empty()) {
        plan.files[keepListName] = keepListText(request.keep);
    }
    if (request.blocklist.empty()) {
        return;
    }
    if (std::ranges::none_of(modes, usesMixlist)) {
        throw Error(msg("A blocklist applies only to the mixed modes. Add mixed_float16."));
    }
    plan.files[sweptMixlistName] = sweptMixlistText(request.blocklist);
    plan.settingsFiles.push_back(storedPath(request.blocklist));
}

std::string settingsFileArguments(const SweepRequest& request, const PrecisionMode* mode) {
    std::string words;
    // A model's reference checks the names, before any time is spent on the device.
    if (!request.keep.empty() && (mode != nullptr || request.model.isGiven())) {
        words += std::string(R"( --keep "$NPUWB_FILES"/)") + keepListName;
    }
    if (!request.blocklist.empty() && mode != nullptr && usesMixlist(mode->name)) {
        words += std::string(R"( --mixlist "$NPUWB_FILES"/)") + sweptMixlistName;
    }
    return words;
}

}  // namespace npuwb
