#include "core/loss/read/keras.h"

#include <re2/re2.h>

#include <cmath>

#include "core/base/number_format.h"
#include "core/base/strings.h"

namespace npuwb {

bool KerasLossReader::read(std::string_view line) {
    static const RE2 counted(R"((?:^|\s)(\d+)/(\d+|Unknown) +(?:\[[=>.]*\] +- |(?:━)+ +|- )(ETA:|\d+[mu]?s\b))");
    static const RE2 uncounted(R"(^\s*- \d+s - )");
    if (contains(line, "Epoch ") && readHeader(line)) {
        return true;
    }
    if (contains(line, "] - ETA: ") && !contains(line, "nan") && !contains(line, "inf")) {
        return true;
    }
    if (!contains(line, "s - ") && !contains(line, "/step - ") && !contains(line, "/sample - ") &&
        !contains(line, " - ETA: ")) {
        return false;
    }
    re2::StringPiece rest(line.data(), line.size());
    std::uint64_t done = 0;
    std::string total;
    std::string time;
    if (RE2::FindAndConsume(&rest, counted, &done, &total, &time)) {
        const bool isLast = total != "Unknown" && !naturalLess(std::to_string(done), total) && time != "ETA:";
        readMetrics({rest.data(), rest.size()}, isLast);
        return true;
    }
    if (RE2::Consume(&rest, uncounted)) {
        readMetrics({rest.data(), rest.size()}, true);
        return true;
    }
    return false;
}

bool KerasLossReader::readHeader(std::string_view line) {
    static const RE2 header(R"(^Epoch (\d{1,9})/(\d{1,9})\s*$)");
    const std::size_t start = line.rfind("Epoch ");
    std::string_view text = line.substr(start);
    text = text.substr(0, findTimestamp(text));
    int number = 0;
    int total = 0;
    if (!RE2::FullMatch(re2::StringPiece(text.data(), text.size()), header, &number, &total)) {
        return false;
    }
    // TensorFlow 1.15 prints "Epoch 1/N" before each validation.
    if (number == 1 && isOpen_) {
        sawFalseHeader_ = true;
        return true;
    }
    // It was a true one after all: the run had died, and was started again.
    if (number == 2 && sawFalseHeader_) {
        epoch_ = 1;
    }
    commit();
    // A loop around fit(epochs=1) prints "Epoch 1/1" each time.
    epoch_ = total == 1 ? epoch_ + 1 : number;
    hasHeaders_ = isOpen_ = true;
    sawFalseHeader_ = false;
    return true;
}

void KerasLossReader::readMetrics(std::string_view text, bool endsEpoch) {
    scanLossFields(text.substr(0, findTimestamp(text)), fields_);
    std::erase_if(fields_.values, [](const LossField& field) { return field.name == "ETA"; });
    const bool hasValidation =
        std::ranges::any_of(fields_.values, [](const LossField& field) { return field.name.starts_with("val_"); });
    if (!endsEpoch) {
        // A run that stops at a NaN never prints the line that ends its epoch.
        std::erase_if(fields_.values, [](const LossField& field) { return std::isfinite(field.value); });
    } else if (!hasHeaders_) {
        commit();
        ++epoch_;
        isOpen_ = true;
    }
    // After the end of an epoch come the lines of evaluate(), unless that end was the validation's own.
    if (fields_.values.empty() || (!isOpen_ && (hasValidation_ || !hasValidation))) {
        return;
    }
    pending_.clear();
    for (const LossField& field : fields_.values) {
        pending_.emplace_back(field.name, field.value);
    }
    hasValidation_ = hasValidation;
    isOpen_ = !endsEpoch;
}

void KerasLossReader::commit() {
    for (const auto& [name, value] : pending_) {
        points_.add(name, LossAxis::Epoch, epoch_, value);
    }
    pending_.clear();
}

void KerasLossReader::moveInto(LossLog& log) {
    const bool isUnfinished = isOpen_ && pending_.empty();
    commit();
    points_.moveInto(log);
    if (isUnfinished && !log.series.empty()) {
        log.remarks.push_back(
            msg("Epoch {} did not finish, and has no point.", formatNumber(epoch_, NumberStyle::Count)));
    }
}

}  // namespace npuwb
