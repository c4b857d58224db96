#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/message.h"

namespace npuwb {

/// A number format, with the error that is normal for it.
struct ToleranceTier {
    std::string id;
    std::string name;
    double tolerance = 0;
    Message basis;
};

struct PrecisionMode {
    std::string name;
    std::vector<std::string> aliases;
    /// Other words that suggest this mode in a file name.
    std::vector<std::string> fileWords;
    ToleranceTier tier;
    /// Its colour and line style in every chart.
    int style = 0;
    /// The adapter option that selects it. Its value need not be the mode's name.
    std::string option;
    std::string value;
    /// The HF32 switch, where the mode sets it.
    std::optional<bool> hf32;
    Message summary;
};

struct ChipModes {
    /// Patterns for the name that npu-smi gives.
    std::vector<std::string> names;
    /// The modes that the chip silently ignores, or refuses.
    std::vector<std::string> lacking;
    /// What a sweep tries unless the user chooses.
    std::vector<std::string> swept;
};

/// By npu-smi's name for the chip. An unknown or empty name gives the modes of Atlas A2 and later.
const ChipModes& modesOfChip(const std::string& chip);

/// Strictest first.
const std::vector<ToleranceTier>& toleranceTiers();
const ToleranceTier& toleranceTier(std::string_view id);

const std::vector<PrecisionMode>& precisionModes();
const PrecisionMode& defaultPrecisionMode();

/// By name or alias; null if there is none.
const PrecisionMode* findPrecisionMode(std::string_view name);
/// Throws `Error`, listing the modes, if there is none.
const PrecisionMode& precisionMode(std::string_view name);

/// The mode that a file's name suggests, or else the whole name of its folder; null if neither does. A mode that is
/// looser than the default counts only if the name is unambiguous and `reference` does not have it too.
const PrecisionMode* guessPrecisionMode(std::string_view path, std::string_view reference = {});

/// Python that selects the mode with `npu_device` (TensorFlow 2) and with `npu_bridge` (TensorFlow 1).
std::string tf2Settings(const PrecisionMode& mode);
std::string tf1Settings(const PrecisionMode& mode);

}  // namespace npuwb
