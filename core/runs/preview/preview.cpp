#include "core/runs/preview/preview.h"

#include <fnmatch.h>

#include "core/adapter/mixlist.h"
#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/runs/preview/result.h"
#include "core/runs/tuned_request.h"

namespace npuwb {
namespace {

constexpr const char* previewSettingsFile = "npuwb_preview.json";

const Json& emulationFacts() {
    static const Json facts = loadFacts("emulation.json");
    return facts;
}

const Json& emulationOf(std::string_view mode) {
    for (const Json& entry : emulationFacts().at("modes")) {
        if (entry.at("name").get<std::string>() == mode) {
            return entry;
        }
    }
    throw Error(msg("{} cannot be emulated, because it depends on which kernels a chip has. Choose one of {}.", mode,
                    listOf(previewModes())));
}

bool namesChip(const Json& entry, const std::string& chip) {
    return std::ranges::any_of(entry.at("names"), [&](const Json& pattern) {
        return ::fnmatch(pattern.get<std::string>().c_str(), chip.c_str(), 0) == 0;
    });
}

/// Where CANN keeps the family's lists, with the folder of the host's own chip first.
std::vector<std::string> listFoldersOf(const ChipFamily& chip, const RunTarget& target) {
    std::vector<std::string> folders;
    for (const Json& family : emulationFacts().at("chips")) {
        if (family.at("id") == chip.id) {
            family.at("folders").get_to(folders);
        }
    }
    for (const Json& own : emulationFacts().at("own_folders")) {
        if (namesChip(own, target.chip)) {
            std::ranges::stable_partition(folders, [&](const std::string& name) { return own.at("folder") == name; });
        }
    }
    return folders;
}

/// The content of the script's settings file.
std::string previewSettings(const PreviewRequest& request, const Json& mixlist, const RunTarget& target) {
    const ChipFamily& chip = chipFamilyOf(request.chip, target);
    std::vector<std::string> modes;
    std::vector<Message> lacking;
    bool isAnyMixed = false;
    bool isAnyLowering = false;
    for (const std::string& mode : requestedModes(request)) {
        if (const Message why = whyChipLacks(chip, mode); !why.empty()) {
            lacking.push_back(why);
            continue;
        }
        modes.push_back(mode);
        isAnyMixed |= isMixedMode(mode);
        isAnyLowering |= emulationOf(mode).contains("format");
    }
    if (modes.empty()) {
        throw Error(msg("{} Choose another mode or chip family.", joinMessages(lacking)));
    }
    if (!isAnyMixed && !request.blocklist.empty()) {
        throw Error(msg("A blocklist applies only to the mixed modes. Add mixed_float16."));
    }
    if (!isAnyLowering && !request.keep.empty()) {
        throw Error(
            msg("Keeping operators in float32 has an effect only in a mode that uses 16 bits. Add such a mode, for "
                "example mixed_float16."));
    }
    Json settings = emulationSettings(chip, modes, target);
    settings["mixlist"] = mixlist;
    settings["keep"] = request.keep;
    return toText(settings, -1);
}

}  // namespace

const std::vector<ChipFamily>& chipFamilies() {
    static const std::vector<ChipFamily> families = [] {
        std::vector<ChipFamily> all;
        for (const Json& chip : emulationFacts().at("chips")) {
            all.push_back(
                {chip.at("id"), chip.at("name"), chip.at("hf32_bits"), chip.at("bfloat16"), chip.at("clips")});
        }
        return all;
    }();
    return families;
}

const ChipFamily& chipFamily(std::string_view id) {
    std::vector<std::string> known;
    for (const ChipFamily& chip : chipFamilies()) {
        if (id.empty() || chip.id == lowerCase(id)) {
            return chip;
        }
        known.push_back(chip.id + " = " + chip.name);
    }
    throw Error(msg("There is no chip family {}. Choose one of {}.", inQuotes(id), join(known, "; ")));
}

const ChipFamily& chipFamilyOf(std::string_view requested, const RunTarget& target) {
    for (const Json& family : emulationFacts().at("chips")) {
        if (requested.empty() && namesChip(family, target.chip)) {
            return chipFamily(family.at("id").get<std::string>());
        }
    }
    return chipFamily(requested);
}

const std::vector<std::string>& previewModes() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> all;
        for (const Json& mode : emulationFacts().at("modes")) {
            all.push_back(mode.at("name"));
        }
        return all;
    }();
    return names;
}

std::vector<std::string> defaultPreviewModes() {
    std::vector<std::string> names = previewModes();
    std::erase_if(names, [](const std::string& name) { return !emulationOf(name).value("default", false); });
    return names;
}

Message whyChipLacks(const ChipFamily& chip, std::string_view mode) {
    const Json& emulation = emulationOf(mode);
    if (emulation.at("rule") == "hf32" && chip.hf32FractionBits == 0) {
        return msg("{} is left out: {} has no HF32.", mode, chip.name);
    }
    if (emulation.value("format", "") == "bfloat16" && !chip.hasBfloat16) {
        return msg("{} is left out: {} has no bfloat16.", mode, chip.name);
    }
    return {};
}

bool isMixedMode(std::string_view mode) {
    return isAmong(mode, previewModes()) && emulationOf(mode).at("rule") == "mixed";
}

Json readBlocklist(const std::string& path) {
    if (path.starts_with(onHostPrefix)) {
        throw Error::in(path, msg("a blocklist is read on this machine, not on the host. Copy it to this machine."));
    }
    return path.empty() ? Json::object() : readMixlist(path);
}

Json emulationSettings(const ChipFamily& chip, const std::vector<std::string>& modes, const RunTarget& target) {
    Json emulations = Json::array();
    for (const std::string& mode : modes) {
        emulations.push_back(emulationOf(mode));
    }
    return {{"chip",
             {{"id", chip.id},
              {"hf32_bits", chip.hf32FractionBits},
              {"clips", chip.clipsOverflow},
              {"folders", listFoldersOf(chip, target)}}},
            {"modes", emulations},
            {"operators", emulationFacts().at("operators")},
            {"cann", cannOperatorFacts()}};
}

Message describeLists(const Json& listsUsed) {
    if (!listsUsed.is_object()) {
        return msg("An earlier approximation of CANN's lists");
    }
    if (const auto files = listsUsed.value("files", std::vector<std::string>()); !files.empty()) {
        return msg("The host's own lists, in {}", parentFolder(files.front()));
    }
    const ChipFamily& chip = chipFamily(listsUsed.value("chip", ""));
    return &chip == &chipFamilies().front()
               ? msg("Built in: CANN's lists for the Ascend 910B")
               : msg("Built in: CANN's lists for the Ascend 910B. The lists for {} may differ", chip.name);
}

std::vector<std::string> requestedModes(const PreviewRequest& request) {
    std::vector<std::string> names;
    for (const std::string& spelling : request.modes.empty() ? defaultPreviewModes() : request.modes) {
        if (const std::string& name = precisionMode(spelling).name; !isAmong(name, names)) {
            names.push_back(name);
        }
    }
    return names;
}

Options optionsOf(PreviewRequest& request) {
    return optionsOf(request.model) +
           Options{{"--modes,--mode", listValue(&request.modes), "A,B",
                    msg("The precision modes to emulate; by default {}", listOf(defaultPreviewModes())), "modes"},
                   {"--chip", &request.chip, "FAMILY",
                    msg("The chip family: a2 (also A3), 910 or 950; by default the host's, or else a2"), "chip"},
                   {"--blocklist", pathValue(&request.blocklist), "FILE",
                    msg("A modify_mixlist file to apply to the mixed modes"), "blocklist"},
                   {"--keep", &request.keep, "NAME",
                    msg("An operator or scope that stays in float32 in the 16-bit modes"), "keep"}} +
           Options{tunedOption(&request.tuned)} + optionsOf(request.judging) + optionsOf(request.options);
}

RunPlan planPreview(const PreviewRequest& request) {
    if (!request.tuned.empty()) {
        return planPreview(withTunedSettings(request));
    }
    request.judging.requireUsable();
    const Json mixlist = readBlocklist(request.blocklist);
    RunPlan plan = planOf(request, modelTitle(request.model));
    plan.files[previewSettingsFile] = previewSettings(request, mixlist, {});
    if (!request.blocklist.empty()) {
        plan.settingsFiles = {storedPath(request.blocklist)};
    }
    const std::string arguments = modelArguments(request.model, plan);
    plan.steps.push_back({.name = std::string(previewStep),
                          .script = R"("$NPUWB_PYTHON" "$NPUWB_SCRIPTS/preview.py" --out "$NPUWB_OUT")"
                                    R"( --settings "$NPUWB_FILES/npuwb_preview.json")" +
                                    arguments,
                          .environment = {{"CUDA_VISIBLE_DEVICES", "-1"}, {"TF_CPP_MIN_LOG_LEVEL", "2"}}});
    plan.forTarget = [request, mixlist, plan](const RunTarget& target) {
        RunPlan fitted = plan;
        fitted.files[previewSettingsFile] = previewSettings(request, mixlist, target);
        return fitted;
    };
    return plan;
}

}  // namespace npuwb
