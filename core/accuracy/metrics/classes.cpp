#include "core/accuracy/metrics/classes.h"

#include <limits>

#include "core/base/error.h"

namespace npuwb {
namespace {

constexpr std::size_t flipsKept = 1000;
constexpr std::size_t mostClasses = 1'000'000;
constexpr std::size_t topCount = 5;

using Row = std::span<const double>;

/// The indexes of a row's largest values, largest first. Empty for a row with NaN.
class Ranking {
public:
    Ranking(Row row, std::size_t wanted) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (size_ == wanted && row[i] <= row[top_[size_ - 1]]) {
                continue;
            }
            if (std::isnan(row[i])) {
                size_ = 0;
                return;
            }
            size_ = std::min(size_ + 1, wanted);
            std::size_t place = size_ - 1;
            for (; place > 0 && row[i] > row[top_[place - 1]]; --place) {
                top_[place] = top_[place - 1];
            }
            top_[place] = i;
        }
    }

    std::span<const std::size_t> top() const { return {top_.data(), size_}; }

private:
    std::array<std::size_t, topCount> top_{};
    std::size_t size_ = 0;
};

std::optional<double> decide(Row row, Decision decision) {
    if (decision == Decision::Argmax) {
        const Ranking ranking(row, 1);
        return ranking.top().empty() ? std::nullopt : std::optional(static_cast<double>(ranking.top()[0]));
    }
    if (std::isnan(row[0])) {
        return std::nullopt;
    }
    return decision == Decision::ClassId ? row[0] : row[0] > 0.5 ? 1 : 0;
}

std::optional<double> gapOf(Row row, Decision decision) {
    if (decision != Decision::Argmax) {
        return decision == Decision::Threshold ? std::optional(std::abs(row[0] - 0.5)) : std::nullopt;
    }
    const Ranking ranking(row, 2);
    return ranking.top().empty() ? std::nullopt : std::optional(row[ranking.top()[0]] - row[ranking.top()[1]]);
}

/// The last axis, or 1 for a plain list. A convolutional head's (N, C, 1, 1) counts as (N, C).
std::size_t lastAxis(Shape shape) {
    if (shape.size() == 4 && shape[2] == 1 && shape[3] == 1) {
        shape.resize(2);
    }
    return shape.size() < 2 ? 1 : shape.back();
}

template <typename Test>
bool allReferenceValues(const TensorPair& pair, const Job& job, const Test& test) {
    bool holds = true;
    scanWhile(pair, job, [&](const PairBlock& block) { return holds = std::ranges::all_of(block.reference, test); });
    return holds;
}

std::optional<Decision> decisionFor(const TensorPair& pair, std::size_t width, const Job& job) {
    if (width > 1) {
        return width <= mostClasses ? std::optional(Decision::Argmax) : std::nullopt;
    }
    if (!isFloating(pair.reference.dtype()) && !isFloating(pair.candidate.dtype())) {
        return Decision::ClassId;
    }
    if (allReferenceValues(pair, job, [](double value) { return std::isnan(value) || (value >= 0 && value <= 1); })) {
        return Decision::Threshold;
    }
    if (allReferenceValues(pair, job, [](double value) { return value == std::trunc(value); })) {
        return Decision::ClassId;
    }
    return std::nullopt;
}

struct AgreementPart {
    std::size_t flipped = 0;
    std::size_t sharedTop = 0;
    std::vector<FlippedRow> flips;

    void addRow(std::size_t row, Row reference, Row candidate, Decision decision) {
        const std::optional<double> referenceClass = decide(reference, decision);
        const std::optional<double> candidateClass = decide(candidate, decision);
        if (referenceClass != candidateClass && flipped++ < flipsKept) {
            flips.push_back({row, referenceClass, candidateClass, gapOf(reference, decision)});
        }
        if (reference.size() > topCount) {
            const Ranking first(reference, topCount);
            const Ranking second(candidate, topCount);
            for (const std::size_t index : first.top()) {
                sharedTop += static_cast<std::size_t>(std::ranges::count(second.top(), index));
            }
            sharedTop += !referenceClass && !candidateClass ? topCount : 0;
        }
    }

    void merge(const AgreementPart& later) {
        flipped += later.flipped;
        sharedTop += later.sharedTop;
        flips.insert(flips.end(), later.flips.begin(), later.flips.end());
        flips.resize(std::min(flips.size(), flipsKept));
    }
};

/// The classes a row, for which there is one label or one one-hot row.
std::size_t widthForLabels(const TensorPair& pair, const Tensor& labels, const std::string& labelsFile) {
    const std::size_t width = lastAxis(pair.shape());
    if (labels.count() == pair.count() / width ||
        (labels.count() == pair.count() && lastAxis(labels.shape()) == width)) {
        return width;
    }
    if (labels.count() == 1 && pair.shape().size() == 1) {
        return pair.count();
    }
    throw Error::in(labelsFile, msg("the labels' shape {} does not fit predictions of shape {}. Give {} class ids, one "
                                    "for each row, or one-hot rows.",
                                    formatShape(labels.shape()), formatShape(pair.shape()), pair.count() / width));
}

}  // namespace

std::optional<Agreement> measureAgreement(const TensorPair& pair, const Job& job) {
    const bool areIntegers = !isFloating(pair.reference.dtype()) && !isFloating(pair.candidate.dtype());
    const std::size_t width = areIntegers ? 1 : lastAxis(pair.shape());
    const std::optional<Decision> decision = decisionFor(pair, width, job);
    if (!decision) {
        return std::nullopt;
    }
    const auto visit = [&](AgreementPart& part, const PairBlock& block) {
        for (std::size_t i = 0; i < block.size(); i += width) {
            part.addRow((block.first + i) / width, block.reference.subspan(i, width), block.candidate.subspan(i, width),
                        *decision);
        }
    };
    auto total = scanPair<AgreementPart>(pair, job, msg("Ranking classes"), visit, width);
    Agreement agreement{
        .decision = *decision, .rows = pair.count() / width, .flipped = total.flipped, .flips = std::move(total.flips)};
    if (width > topCount) {
        agreement.topFiveOverlap =
            static_cast<double>(total.sharedTop) / static_cast<double>(topCount * agreement.rows);
    }
    return agreement;
}

void Classification::merge(const Classification& other) {
    rows += other.rows;
    referenceCorrect += other.referenceCorrect;
    candidateCorrect += other.candidateCorrect;
}

Classification classify(const TensorPair& pair, const Tensor& labels, const std::string& labelsFile, const Job& job) {
    const std::size_t width = widthForLabels(pair, labels, labelsFile);
    const std::optional<Decision> decision = decisionFor(pair, width, job);
    if (!decision) {
        throw Error::in(labelsFile,
                        msg("labels need class scores, class ids or one column of probabilities, and these predictions "
                            "are none of them. Apply the sigmoid before saving, or leave the labels out."));
    }
    const std::size_t labelWidth = width > 1 && labels.count() == pair.count() ? width : 1;
    const double classes = *decision == Decision::ClassId ? std::numeric_limits<double>::infinity()
                                                          : static_cast<double>(std::max<std::size_t>(width, 2));
    const auto visit = [&](Classification& part, const PairBlock& block) {
        const std::size_t firstRow = block.first / width;
        const std::vector<double> truth = labels.values(firstRow * labelWidth, block.size() / width * labelWidth);
        for (std::size_t row = 0; row < block.size() / width; ++row) {
            const double label = decide({truth.data() + row * labelWidth, labelWidth},
                                        labelWidth > 1 ? Decision::Argmax : Decision::ClassId)
                                     .value_or(std::numeric_limits<double>::quiet_NaN());
            if (label != std::trunc(label) || label < 0 || label >= classes) {
                throw Error::in(labelsFile, msg("the label at index {} is {}, but class ids are whole numbers from 0 "
                                                "to {}. If yours start at 1, subtract 1.",
                                                firstRow + row, label, classes - 1));
            }
            ++part.rows;
            part.referenceCorrect += decide(block.reference.subspan(row * width, width), *decision) == label ? 1 : 0;
            part.candidateCorrect += decide(block.candidate.subspan(row * width, width), *decision) == label ? 1 : 0;
        }
    };
    return scanPair<Classification>(pair, job, msg("Checking labels"), visit, width);
}

}  // namespace npuwb
