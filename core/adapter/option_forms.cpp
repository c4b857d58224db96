#include "core/adapter/option_forms.h"

#include <limits>

#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

using FormFault = std::optional<Message>;

bool isWholeFrom(std::string_view text, double least, double most = std::numeric_limits<double>::max()) {
    const std::string_view digits = trimmed(text);
    const std::optional<double> number = !digits.empty() && isAllDigits(digits) ? parseNumber(digits) : std::nullopt;
    return number && *number >= least && *number <= most;
}

/// Without the empty item after a last separator, which the adapter skips.
std::vector<std::string_view> formItems(std::string_view text, char separator) {
    std::vector<std::string_view> items = split(text, separator);
    if (items.size() > 1 && trimmed(items.back()).empty()) {
        items.pop_back();
    }
    return items;
}

bool areWholeFrom(std::string_view list, char separator, double least) {
    return std::ranges::all_of(split(list, separator), [&](std::string_view item) { return isWholeFrom(item, least); });
}

FormFault unlessFormHolds(bool holds, const Message& fault) {
    return holds ? std::nullopt : FormFault(fault);
}

FormFault findStepsFault(std::string_view text) {
    constexpr std::size_t mostItems = 100;
    const std::vector<std::string_view> items = formItems(text, '|');
    if (items.size() > mostItems) {
        return msg("It has {} items, and at most {} are allowed.", items.size(), mostItems);
    }
    for (const std::string_view item : items) {
        const std::vector<std::string_view> ends = split(item, '-');
        if (ends.size() > 2 || std::ranges::any_of(item, isBlank) || !areWholeFrom(item, '-', 0)) {
            return msg("Separate steps and ranges of steps with |, without spaces.");
        }
        if (ends.size() == 2 && parseNumber(ends[0]) >= parseNumber(ends[1])) {
            return msg("The range {} must end after it starts.", item);
        }
    }
    return std::nullopt;
}

/// A name may contain colons, as in "input:0:1,-1".
std::vector<std::string_view> sizesOfInput(std::string_view item) {
    return split(item.substr(item.rfind(':') + 1), ',');
}

FormFault findShapesFault(std::string_view text) {
    const auto isSize = [](std::string_view size) { return trimmed(size) == "-1" || isWholeFrom(size, 0); };
    const auto isInput = [&](std::string_view item) {
        const std::size_t colon = item.rfind(':');
        const bool isScalar = item.ends_with(':');
        return colon != std::string_view::npos && colon > 0 &&
               (isScalar || std::ranges::all_of(sizesOfInput(item), isSize));
    };
    return unlessFormHolds(
        std::ranges::all_of(formItems(text, ';'), isInput),
        msg("Write each input as name:sizes, with -1 for a size that varies. Separate the inputs with semicolons."));
}

FormFault findProfilesFault(std::string_view text) {
    constexpr std::size_t mostProfiles = 256;
    const std::vector<std::string_view> profiles = formItems(text, ';');
    for (const std::string_view profile : profiles) {
        if (!areWholeFrom(profile, ',', 0)) {
            return msg("Separate the sizes of a profile with commas, and separate the profiles with semicolons.");
        }
        if (std::ranges::count(profile, ',') != std::ranges::count(profiles.front(), ',')) {
            return msg("Every profile must have the same number of sizes.");
        }
    }
    return unlessFormHolds(profiles.size() >= 2 && profiles.size() <= mostProfiles,
                           msg("Give 2 to 100 profiles, or up to 256 on the Ascend 950."));
}

FormFault findAccelerationFault(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, '|');
    bool holds = (parts.size() == 2 || parts.size() == 3) && isAnyOf(parts[0], {"fast", "fast1"}) &&
                 isAnyOf(parts[1], {"step", "loss"});
    if (holds && parts.size() == 3) {
        const double ratio = parseNumber(parts[2]).value_or(0);
        holds = parts[1] == "step" ? ratio >= 0.2 && ratio <= 0.9 : ratio >= 1.01 && ratio <= 1.5;
    }
    return unlessFormHolds(holds, msg("Start with fast or fast1. Then write either step and a number from 0.2 to 0.9, "
                                      "or loss and a number from 1.01 to 1.5. Separate the parts with |."));
}

FormFault findStreamModeFault(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ':');
    const bool isCounted =
        parts.size() == 2 && isAnyOf(parts[0], {"LoadBalance", "MainStream"}) && isWholeFrom(parts[1], 1, 64);
    return unlessFormHolds(text == "cv" || isCounted,
                           msg("Use cv, LoadBalance:n or MainStream:n, with n from 1 to 64."));
}

FormFault findEnginesFault(std::string_view text) {
    const auto isEngine = [](std::string_view item) {
        const std::vector<std::string_view> parts = split(item, ':');
        return parts.size() == 2 && !trimmed(parts[0]).empty() && isWholeFrom(parts[1], 1);
    };
    return unlessFormHolds(std::ranges::all_of(formItems(text, ','), isEngine),
                           msg("Write each engine as name:count, and separate the engines with commas."));
}

FormFault findJsonObjectFault(std::string_view text) {
    return unlessFormHolds(nlohmann::json::parse(text, nullptr, false).is_object(),
                           msg("It must be a JSON object, with its keys and strings in double quotes."));
}

FormFault findCoresFault(std::string_view text) {
    return unlessFormHolds(std::ranges::count(text, '|') == 1 && areWholeFrom(text, '|', 1),
                           msg("Give the number of Cube cores and the number of Vector cores, separated by |."));
}

FormFault findDevicesFault(std::string_view text) {
    return unlessFormHolds(areWholeFrom(text, ',', 0), msg("Separate the device numbers with commas."));
}

FormFault findBytesFault(std::string_view text) {
    // The graph engine also multiplies, as in "26 * 1024 * 1024".
    return unlessFormHolds(areWholeFrom(text, '*', 0), msg("Give a number of bytes, without a unit."));
}

}  // namespace

std::optional<Message> findFormFault(const AdapterOption& option, std::string_view text) {
    static const std::map<std::string_view, FormFault (*)(std::string_view)> forms = {
        {"steps", findStepsFault},
        {"shapes", findShapesFault},
        {"profiles", findProfilesFault},
        {"acceleration", findAccelerationFault},
        {"stream_mode", findStreamModeFault},
        {"engines", findEnginesFault},
        {"json_object", findJsonObjectFault},
        {"cores", findCoresFault},
        {"devices", findDevicesFault},
        {"bytes", findBytesFault}};
    const FormFault fault = option.form.empty() ? std::nullopt : forms.at(option.form)(text);
    if (!fault) {
        return std::nullopt;
    }
    return joinMessages(
        {msg("{} is not a value of {}.", inQuotes(text), option.key), *fault, msg("For example: {}", option.example)});
}

std::optional<Message> findProfileMismatch(std::string_view inputShape, std::string_view dynamicDims) {
    std::ptrdiff_t varying = 0;
    for (const std::string_view item : formItems(inputShape, ';')) {
        varying += std::ranges::count(sizesOfInput(item), std::string_view("-1"), trimmed);
    }
    const std::ptrdiff_t given = std::ranges::count(dynamicDims.substr(0, dynamicDims.find(';')), ',') + 1;
    return unlessFormHolds(varying == given, msg("Each profile of dynamic_dims needs one size for each -1 in "
                                                 "input_shape. Sizes given: {}. Sizes needed: {}.",
                                                 given, varying));
}

}  // namespace npuwb
