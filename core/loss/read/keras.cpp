#include "core/loss/read/keras.h"

#include <re2/re2.h>

#include <cmath>

#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {

bool KerasLossReader::read(std::string_view line) {
    static const RE2 counted(R"((?:^|\s)(\d+)/(\d+|Unknown) +(?:\[[=>.]*\] +- |(?:━)+ +|- )(ETA:|\d+[mu]?s\b))");
    static const RE2 uncounted(R"(^\s*- \d+s - )");
    if (contains(line, "Epoch ") && readHeader(line)) {
        return true;
    }
    if (!needsProgress() && contains(line, "] - ETA: ") && !contains(line, "nan") && !contains(line, "inf")) {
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
    const bool isCounted = RE2::FindAndConsume(&rest, counted, &done, &total, &time);
    if (!isCounted && !RE2::Consume(&rest, uncounted)) {
        return false;
    }
    const std::string_view metrics(rest.data(), rest.size());
    scanLossFields(metrics.substr(0, findTimestamp(metrics)), fields_);
    std::erase_if(fields_.values, [](const LossField& field) { return field.name == "ETA"; });
    const bool isInEpoch = isOpen_ ? !sawFalseHeader_ : epoch_ == 0;
    const double batches = parseNumber(total).value_or(INFINITY);
    batches_ = isInEpoch && std::isfinite(batches) ? batches : batches_;
    const bool hasValidation =
        std::ranges::any_of(fields_.values, [](const LossField& field) { return field.name.starts_with("val_"); });
    const bool isEnd = !isCounted || (static_cast<double>(done) >= batches && time != "ETA:");
    // Progress lines after the end of an epoch come from evaluate(), unless they bring the validation values that the
    // epoch was still missing.
    isEvaluating_ = hasHeaders_ && !isOpen_ && (hasValidation_ || !hasValidation);
    for (const LossField& field : fields_.values) {
        if (isEvaluating_ && (isEnd || !std::isfinite(field.value))) {
            add("eval/" + std::string(field.name), LossAxis::Point, 0, field.value);
        } else if (!std::isfinite(field.value)) {
            // A run that stops at a NaN never prints the line that ends its epoch.
            add(field.name, LossAxis::Epoch, epoch_ + (hasHeaders_ ? 0 : 1), field.value);
        }
    }
    if (isEnd && !isEvaluating_ && !fields_.values.empty()) {
        hasValidation_ = hasValidation;
        readEpochEnd();
    } else if (!isEnd && isInEpoch && needsProgress()) {
        readProgress(static_cast<double>(done));
    }
    return true;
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
    // The earlier "Epoch 1/N" was a real header after all: the run had died and was restarted.
    if (number == 2 && sawFalseHeader_) {
        progress_.clear();
        epoch_ = earlierEpochs_ + 1;
    }
    commit();
    // fit() is called again after it has finished: in a loop, or to fine-tune.
    if (number == 1 && epoch_ == lastEpoch_) {
        earlierEpochs_ = epoch_;
    }
    epoch_ = earlierEpochs_ + number;
    lastEpoch_ = earlierEpochs_ + total;
    hasHeaders_ = isOpen_ = true;
    sawFalseHeader_ = isEvaluating_ = false;
    return true;
}

void KerasLossReader::readProgress(double done) {
    // A batch that comes again belongs to a new attempt, or to a validation.
    if (!progress_.empty() && done <= progress_.back().done) {
        return;
    }
    for (const LossField& field : fields_.values) {
        progress_.push_back({std::string(field.name), done, field.value});
    }
}

void KerasLossReader::readEpochEnd() {
    if (!hasHeaders_) {
        if (epoch_ > 0) {
            commit();
        }
        ++epoch_;
    }
    pending_.clear();
    for (const LossField& field : fields_.values) {
        pending_.emplace_back(field.name, field.value);
    }
    isOpen_ = false;
}

void KerasLossReader::add(std::string_view name, LossAxis axis, double epoch, double value) {
    points_.add(name, axis, epoch, value);
    if (needsProgress()) {
        withProgress_.add(name, axis, epoch, value);
    }
}

void KerasLossReader::commit() {
    for (const ProgressPoint& point : progress_) {
        const double batches = batches_ > 0 ? batches_ : progress_.back().done + 1;
        if (point.done < batches) {
            withProgress_.add(point.name, LossAxis::Epoch, std::max(epoch_, 1.0) - 1 + point.done / batches,
                              point.value);
        }
    }
    progress_.clear();
    finishedEpochs_ += pending_.empty() ? 0 : 1;
    for (const auto& [name, value] : pending_) {
        add(name, LossAxis::Epoch, epoch_, value);
    }
    pending_.clear();
}

void KerasLossReader::moveInto(LossLog& log) {
    const bool isUnfinished = isOpen_ || (epoch_ == 0 && !progress_.empty());
    commit();
    (needsProgress() ? withProgress_ : points_).moveInto(log, true);
    if (isUnfinished && !log.series.empty()) {
        log.gaps.push_back(msg("Epoch {} did not finish.", formatNumber(std::max(epoch_, 1.0), NumberStyle::Count)));
    }
}

}  // namespace npuwb
