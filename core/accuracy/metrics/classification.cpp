#include "core/accuracy/metrics/classification.h"

#include "core/accuracy/metrics/ranking.h"
#include "core/base/error.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

using ScoreRow = std::span<const double>;

void requireClassIds(ScoreRow labels, std::size_t first, double classes, const std::string& file) {
    for (std::size_t i = 0; i < labels.size(); ++i) {
        if (labels[i] != std::trunc(labels[i])) {
            throw Error::in(file, msg("the label at index {} is {}, so these are scores, not labels. Give the true "
                                      "classes, as whole numbers or as rows of 0 and 1.",
                                      first + i, labels[i]));
        }
        if (labels[i] < 0 || labels[i] >= classes) {
            throw Error::in(file, msg("the label at index {} is {}, but class ids are whole numbers from 0 "
                                      "to {}. If yours start at 1, subtract 1.",
                                      first + i, labels[i], classes - 1));
        }
    }
}

bool isRightAnswer(ScoreRow scores, ScoreRow truth, const OutputNature& nature) {
    if (nature.rule == DecisionRule::Equality) {
        return scores[0] == truth[0];
    }
    if (nature.rule == DecisionRule::Threshold && truth.size() == scores.size()) {
        return std::ranges::equal(scores, truth, [&](double score, double label) {
            return !std::isnan(score) && (score > nature.threshold) == (label == 1);
        });
    }
    const Ranking ranking(scores, 1);
    return !ranking.top().empty() &&
           (truth.size() > 1 ? truth[ranking.top()[0]] == 1 : truth[0] == static_cast<double>(ranking.top()[0]));
}

}  // namespace

void Classification::merge(const Classification& other) {
    rows += other.rows;
    referenceCorrect += other.referenceCorrect;
    candidateCorrect += other.candidateCorrect;
}

Classification classify(const TensorPair& pair, const OutputNature& nature, const Tensor& labels,
                        const std::string& labelsFile, const Job& job) {
    if (nature.rule == DecisionRule::None || nature.rule == DecisionRule::Neighbour) {
        throw Error::in(
            labelsFile,
            msg("labels can only be used with class scores, class ids or one column of probabilities, and these "
                "predictions are none of these. If they are logits, give --kind classes or --kind multi_label."));
    }
    const std::size_t width = nature.widthIn(pair.shape());
    const bool hasRows = width > 1 && squeezed(labels.shape()) == squeezed(pair.shape());
    if (!hasRows && labels.count() != pair.count() / width) {
        throw Error::in(labelsFile, msg("the labels' shape {} does not fit predictions of shape {}. Give {} class ids, "
                                        "one for each row, or one-hot rows.",
                                        formatShape(labels.shape()), formatShape(pair.shape()), pair.count() / width));
    }
    const auto byRows = [&](const Tensor& tensor) {
        return nature.classAxis ? withAxisLast(tensor.reshaped(pair.shape()), *nature.classAxis) : tensor;
    };
    const Tensor truths = hasRows ? byRows(labels) : labels;
    const std::size_t labelWidth = hasRows ? width : 1;
    const double classes = nature.rule == DecisionRule::Equality ? HUGE_VAL
                           : hasRows || width == 1               ? 2
                                                                 : static_cast<double>(width);
    const auto visit = [&](Classification& part, const PairBlock& block) {
        const std::size_t first = block.first / width * labelWidth;
        const std::vector<double> truth = truths.values(first, block.size() / width * labelWidth);
        requireClassIds(truth, first, classes, labelsFile);
        for (std::size_t row = 0; row < block.size() / width; ++row, ++part.rows) {
            const ScoreRow answer(&truth[row * labelWidth], labelWidth);
            part.referenceCorrect += isRightAnswer(block.reference.subspan(row * width, width), answer, nature) ? 1 : 0;
            part.candidateCorrect += isRightAnswer(block.candidate.subspan(row * width, width), answer, nature) ? 1 : 0;
        }
    };
    return scanPair<Classification>({byRows(pair.reference), byRows(pair.candidate)}, job, msg("Checking labels"),
                                    visit, width);
}

}  // namespace npuwb
