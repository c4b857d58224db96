#include "core/environment/devices/kept_status.h"

#include <algorithm>

#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/environment/devices/npu_smi_rows.h"
#include "core/environment/devices/reading.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

/// Keeps only the tables. Text copied from a terminal also has prompts and other commands, and project files are
/// shared.
std::string smiTablesIn(std::string_view text) {
    std::string tables;
    for (const std::string& line : plainLines(text)) {
        const std::size_t start = line.find_first_of("|+");
        const std::string_view row = start == std::string::npos ? "" : trimmed(std::string_view(line).substr(start));
        const bool isRule = row.size() > 2 && row.find_first_not_of("+-=") == std::string_view::npos;
        if (isRule || (row.size() > 2 && row.front() == '|' && row.back() == '|')) {
            tables.append(row).append("\n");
        }
    }
    return tables;
}

/// Recognises the sample even if its label line was not copied.
bool hasSampleChips(const DeviceStatus& status) {
    static const DeviceStatus sample = readingFromFile(std::string(sampleDevicesPath)).status;
    const auto figuresOf = [](const Chip& chip) {
        return std::tuple(chip.name, chip.busId, chip.powerWatts, chip.temperatureCelsius, chip.hbmUsedMb);
    };
    return !status.chips.empty() && std::ranges::all_of(status.chips, [&](const Chip& chip) {
        return std::ranges::find(sample.chips, figuresOf(chip), figuresOf) != sample.chips.end();
    });
}

}  // namespace

std::optional<KeptStatus> keptStatusOf(const DeviceReading& reading) {
    if (reading.origin == ReadingOrigin::Sample || reading.status.chips.empty() || hasSampleChips(reading.status)) {
        return std::nullopt;
    }
    KeptStatus kept{.text = smiTablesIn(reading.text)};
    if (parseNpuSmi(kept.text).chips.size() != reading.status.chips.size()) {
        kept.text = join(plainLines(reading.text), "\n");
    }
    kept.text = maskSecrets(kept.text);
    if (reading.origin != ReadingOrigin::Text) {
        kept.host = reading.source.text(Language::English);
    } else if (reading.source.isVerbatim()) {
        kept.file = fileName(reading.source.text());
    }
    return kept;
}

DeviceReading readingOf(const KeptStatus& kept) {
    const std::string& name = kept.host.empty() ? kept.file : kept.host;
    DeviceReading reading = readingFromText(kept.text, name.empty() ? msg("Pasted text") : Message::verbatim(name));
    if (hasSampleChips(reading.status)) {
        reading.origin = ReadingOrigin::Sample;
    }
    return reading;
}

Message describeChips(const KeptStatus& kept) {
    const DeviceStatus status = parseNpuSmi(kept.text);
    std::vector<std::string> names;
    for (const Chip& chip : status.chips) {
        if (!chip.name.empty() && !isAmong(chip.name, names)) {
            names.push_back(chip.name);
        }
    }
    const std::string chips = join(names, ", ");
    if (chips.empty()) {
        return {};
    }
    if (contains(kept.text, sampleMark) || hasSampleChips(status)) {
        return msg("{} (made up for the sample, not from a device)", chips);
    }
    return !kept.host.empty()   ? msg("{} (from npu-smi on {})", chips, kept.host)
           : !kept.file.empty() ? msg("{} (from the output of npu-smi in {})", chips, kept.file)
                                : msg("{} (from pasted output of npu-smi)", chips);
}

}  // namespace npuwb
