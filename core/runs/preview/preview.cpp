#include "core/runs/preview/preview.h"

#include "core/adapter/precision_modes.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/io/json_file.h"
#include "core/io/text_decoding.h"
#include "core/runs/preview/result.h"
#include "core/runs/tuned_request.h"

namespace npuwb {
namespace {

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
    throw Error(msg("{} cannot be emulated, since it depends on which kernels a chip has. Choose among {}.", mode,
                    listOf(previewModes())));
}

/// Both lists with both of their parts, whichever the file has.
Json readMixlist(const std::string& path) {
    const Json noChanges = {{"to-add", Json::array()}, {"to-remove", Json::array()}};
    Json lists = {{"black-list", noChanges}, {"white-list", noChanges}};
    if (path.empty()) {
        return lists;
    }
    if (path.starts_with(onHostPrefix)) {
        throw Error::in(path, msg("a blocklist is read on this machine. Copy it here."));
    }
    const auto misshapen = [&](std::string_view place) {
        return Error::in(path, msg("{} does not fit a mixed-precision list. Write it as {}.", inQuotes(place),
                                   R"({"black-list": {"to-add": ["MatMul"]}})"));
    };
    const Bytes text = decodeText(openFile(path), {});
    const Json given = text ? parseJson(*text) : Json();
    if (!given.is_object()) {
        throw misshapen(toText(given, -1));
    }
    for (const auto& [list, parts] : given.items()) {
        if (!lists.contains(list) || !parts.is_object()) {
            throw misshapen(list);
        }
        for (const auto& [part, types] : parts.items()) {
            if (!noChanges.contains(part) || !types.is_array() ||
                !std::all_of(types.begin(), types.end(), [](const Json& type) { return type.is_string(); })) {
                throw misshapen(join({list, part}, "."));
            }
            lists[list][part] = types;
        }
    }
    return lists;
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
    throw Error(msg("There is no chip family {}. Choose among {}.", inQuotes(id), join(known, "; ")));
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
           Options{{"--modes", listValue(&request.modes), "A,B",
                    msg("The precision modes; by default {}", listOf(defaultPreviewModes())), "modes"},
                   {"--chip", &request.chip, "FAMILY", msg("The chip family: a2 (the default, also A3), 910 or 950"),
                    "chip"},
                   {"--blocklist", pathValue(&request.blocklist), "FILE",
                    msg("A modify_mixlist file to apply to the mixed modes"), "blocklist"},
                   {"--keep", &request.keep, "NAME", msg("An operator or scope that the mixed modes keep in float32"),
                    "keep"}} +
           Options{tunedOption(&request.tuned)} + optionsOf(request.judging) + optionsOf(request.options);
}

RunPlan planPreview(const PreviewRequest& request) {
    if (!request.tuned.empty()) {
        return planPreview(withTunedSettings(request));
    }
    const ChipFamily& chip = chipFamily(request.chip);
    request.judging.requireUsable();
    Json modes = Json::array();
    std::vector<Message> lacking;
    bool isAnyMixed = false;
    for (const std::string& mode : requestedModes(request)) {
        if (const Message why = whyChipLacks(chip, mode); !why.empty()) {
            lacking.push_back(why);
            continue;
        }
        modes.push_back(emulationOf(mode));
        isAnyMixed |= modes.back().at("rule") == "mixed";
    }
    if (modes.empty()) {
        throw Error(msg("{} Choose another mode or chip family.", joinMessages(lacking)));
    }
    if (!isAnyMixed && (!request.blocklist.empty() || !request.keep.empty())) {
        throw Error(msg("A blocklist and kept operators apply only to the mixed modes. Add mixed_float16."));
    }
    RunPlan plan = planOf(request, modelTitle(request.model));
    plan.files["npuwb_preview.json"] =
        toText({{"chip", {{"hf32_bits", chip.hf32FractionBits}, {"clips", chip.clipsOverflow}}},
                {"modes", modes},
                {"operators", emulationFacts().at("operators")},
                {"mixlist", readMixlist(request.blocklist)},
                {"keep", request.keep}});
    if (!request.blocklist.empty()) {
        plan.settingsFiles = {storedPath(request.blocklist)};
    }
    const std::string arguments = modelArguments(request.model, plan);
    plan.steps.push_back({.name = std::string(previewStep),
                          .script = R"("$NPUWB_PYTHON" "$NPUWB_SCRIPTS/preview.py" --out "$NPUWB_OUT")"
                                    R"( --settings "$NPUWB_FILES/npuwb_preview.json")" +
                                    arguments,
                          .environment = {{"CUDA_VISIBLE_DEVICES", "-1"}, {"TF_CPP_MIN_LOG_LEVEL", "2"}}});
    return plan;
}

}  // namespace npuwb
