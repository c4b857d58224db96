#include "core/adapter/precision_modes.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include "core/adapter/option_code.h"
#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

struct Facts {
    std::vector<ToleranceTier> tiers;
    std::vector<PrecisionMode> modes;
    std::string defaultMode;
    std::vector<ChipModes> chips;
};

Facts loadModes() {
    using Names = std::vector<std::string>;
    const Json json = loadFacts("precision_modes.json");
    Facts facts{.defaultMode = json.at("default")};
    for (const Json& tier : json.at("tiers")) {
        facts.tiers.push_back(
            {tier.at("id"), tier.at("name"), tier.at("tolerance"), Message::fact(tier.at("basis").get<std::string>())});
    }
    for (const Json& mode : json.at("modes")) {
        facts.modes.push_back(
            {.name = mode.at("name"),
             .aliases = mode.value("aliases", Names()),
             .fileWords = mode.value("file_words", Names()),
             .tier = *std::ranges::find(facts.tiers, mode.at("tier").get<std::string>(), &ToleranceTier::id),
             .style = mode.at("style"),
             .option = mode.at("option"),
             .value = mode.at("value"),
             .hf32 = mode.contains("hf32") ? std::optional(mode.at("hf32").get<bool>()) : std::nullopt,
             .summary = Message::fact(mode.at("summary").get<std::string>())});
    }
    for (const Json& chip : json.at("chips")) {
        facts.chips.push_back(
            {chip.at("names").get<Names>(), chip.at("lacks").get<Names>(), chip.at("swept").get<Names>()});
    }
    return facts;
}

const Facts& facts() {
    static const Facts loaded = loadModes();
    return loaded;
}

std::vector<std::string> spellingsOf(const PrecisionMode& mode) {
    std::vector<std::string> names = mode.fileWords;
    names.insert(names.end(), mode.aliases.begin(), mode.aliases.end());
    names.push_back(mode.name);
    return names;
}

/// The mode with the longest name in `text`, so that "allow_fp32_to_fp16" beats "allow_fp32" and "fp16".
const PrecisionMode* longestNameIn(std::string_view text, bool mustBeWhole) {
    const std::string words = "_" + join(wordsOf(text), "_") + "_";
    const PrecisionMode* best = nullptr;
    std::pair<std::ptrdiff_t, bool> bestRank;
    for (const PrecisionMode& mode : precisionModes()) {
        for (const std::string& name : spellingsOf(mode)) {
            // Among single words, one that names a format beats "mixed" or "origin".
            const std::pair rank(std::ranges::count(name, '_') + 1, std::ranges::any_of(name, isDigit));
            const std::string needle = "_" + name + "_";
            if ((mustBeWhole ? words == needle : contains(words, needle)) && rank > bestRank) {
                best = &mode;
                bestRank = rank;
            }
        }
    }
    return best;
}

/// Whether a name may mean something other than "this run had this mode": "no_bf16", "bf16_off", "bf16_vs_fp16".
bool isInDoubt(const PrecisionMode& mode, std::string_view name) {
    std::string words = "_" + join(wordsOf(name), "_") + "_";
    std::vector<std::string> spellings = spellingsOf(mode);
    std::ranges::sort(spellings, std::greater(), &std::string::size);
    for (const std::string& spelling : spellings) {
        if (const std::size_t found = words.find("_" + spelling + "_"); found != std::string::npos) {
            words.erase(found, spelling.size() + 1);
        }
    }
    const bool namesOtherFormat = std::ranges::any_of(wordsOf(words), [](std::string_view word) {
        return isAnyOf(word, {"fp16", "float16", "fp32", "float32", "hf32", "tf32", "origin"});
    });
    const auto isDenial = [](std::string_view word) {
        return isAnyOf(word, {"no", "non", "not", "without", "wo", "w", "off", "false", "except", "before", "vs",
                              "none", "0", "skip", "never"}) ||
               word.starts_with("disabl") || word.starts_with("excl");
    };
    return namesOtherFormat || std::ranges::any_of(wordsOf(words), isDenial) ||
           std::ranges::any_of(std::array{"不", "无", "非", "未", "关"},
                               [&](const char* denial) { return contains(name, denial); });
}

}  // namespace

const ChipModes& modesOfChip(const std::string& chip) {
    return *std::ranges::find_if(facts().chips, [&](const ChipModes& family) {
        return std::ranges::any_of(
            family.names, [&](const std::string& name) { return ::fnmatch(name.c_str(), chip.c_str(), 0) == 0; });
    });
}

const std::vector<ToleranceTier>& toleranceTiers() {
    return facts().tiers;
}

const ToleranceTier& toleranceTier(std::string_view id) {
    return *std::ranges::find(facts().tiers, id, &ToleranceTier::id);
}

const std::vector<PrecisionMode>& precisionModes() {
    return facts().modes;
}

const PrecisionMode& defaultPrecisionMode() {
    return precisionMode(facts().defaultMode);
}

const PrecisionMode* findPrecisionMode(std::string_view name) {
    for (const PrecisionMode& mode : precisionModes()) {
        if (mode.name == name || isAmong(name, mode.aliases)) {
            return &mode;
        }
    }
    return nullptr;
}

const PrecisionMode& precisionMode(std::string_view name) {
    if (const PrecisionMode* mode = findPrecisionMode(name)) {
        return *mode;
    }
    std::vector<std::string> names;
    for (const PrecisionMode& mode : precisionModes()) {
        names.push_back(mode.name);
    }
    throw Error(msg("There is no precision mode {}. Use one of: {}.", inQuotes(name), join(names, ", ")));
}

const PrecisionMode* guessPrecisionMode(std::string_view path, std::string_view reference) {
    const PrecisionMode* ofFile = longestNameIn(fileName(path), false);
    const PrecisionMode* mode = ofFile != nullptr ? ofFile : longestNameIn(fileName(parentFolder(path)), true);
    if (mode == nullptr || mode->tier.tolerance <= defaultPrecisionMode().tier.tolerance) {
        return mode;
    }
    // If the reference's name has the same word, the word belongs to the name of the model or the data, and is not a
    // mode.
    const bool isAccident =
        isInDoubt(*mode, fileName(path)) || (!reference.empty() && guessPrecisionMode(reference) == mode);
    return isAccident ? nullptr : mode;
}

std::string tf2Settings(const PrecisionMode& mode) {
    std::string code = globalAssignment("npu_device.global_options()", adapterOption(mode.option), mode.value) + "\n";
    if (mode.hf32) {
        code +=
            fmt::format("tf.config.experimental.enable_tensor_float_32_execution({})\n", *mode.hf32 ? "True" : "False");
    }
    return code + "npu_device.open().as_default()";
}

std::string tf1Settings(const PrecisionMode& mode) {
    const std::string environment =
        mode.hf32 ? fmt::format("os.environ[\"ENABLE_HF32_EXECUTION\"] = \"{}\"\n", *mode.hf32 ? 1 : 0) : "";
    return environment + sessionAssignment("custom_op.parameter_map", adapterOption(mode.option), mode.value) +
           fmt::format("\n# With an Estimator: NPURunConfig({}=\"{}\")", mode.option, mode.value);
}

}  // namespace npuwb
