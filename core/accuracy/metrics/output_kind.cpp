#include "core/accuracy/metrics/output_kind.h"

#include <numeric>

#include "core/tensor/views.h"

namespace npuwb {
namespace {

/// A row is ranked in memory.
constexpr std::size_t widestRow = std::size_t{1} << 22;

/// The last axis. A convolutional head's (N, C, 1, 1) counts as (N, C), and a plain list has none.
std::optional<std::size_t> lastClassAxis(const Shape& shape) {
    if (shape.size() < 2) {
        return std::nullopt;
    }
    const std::size_t axis = shape.size() == 4 && shape[2] == 1 && shape[3] == 1 ? 1 : shape.size() - 1;
    return shape[axis] > 1 && shape[axis] <= widestRow ? std::optional(axis) : std::nullopt;
}

std::optional<std::size_t> onlyLongAxis(const Shape& shape) {
    const auto axis = std::ranges::find_if(shape, [](std::size_t size) { return size > 1; });
    return squeezed(shape).size() == 1 && *axis <= widestRow ? std::optional<std::size_t>(axis - shape.begin())
                                                             : std::nullopt;
}

std::optional<ImageAxes> imageAxesOf(const Shape& shape) {
    const auto isSpatial = [&](std::size_t axis) { return std::min(shape[axis], shape[axis + 1]) >= 7; };
    if (shape.size() == 4) {
        const bool channelsFirst = isSpatial(2) && (!isSpatial(1) || (shape[2] == shape[3] && shape[1] != shape[2]));
        return channelsFirst ? ImageAxes{2, 3, 1} : isSpatial(1) ? std::optional(ImageAxes{1, 2, 3}) : std::nullopt;
    }
    // With three axes, (batch, time, features) is as likely.
    if (shape.size() == 3 && isSpatial(0) && (shape[2] == 1 || shape[2] == 3) && shape[0] <= 2 * shape[1] &&
        shape[1] <= 2 * shape[0]) {
        return ImageAxes{0, 1, 2};
    }
    return shape.size() == 3 && shape[1] >= 16 && shape[1] == shape[2] ? std::optional(ImageAxes{1, 2}) : std::nullopt;
}

/// What up to 256 rows of the reference have in common. Rows with NaN and rows of padding are passed over.
struct RowTraits {
    bool isWithinOne = true;
    bool sumsToOne = true;
    bool isLogProbability = true;
    bool hasOneLength = true;

    RowTraits(const Tensor& reference, std::optional<std::size_t> axis) {
        const Tensor table = axis ? withAxisLast(reference, *axis) : reference;
        const std::size_t width = axis ? reference.shape()[*axis] : std::min<std::size_t>(reference.count(), 256);
        const std::size_t rows = reference.count() / width;
        const std::size_t sampled = std::clamp<std::size_t>(65536 / width, 1, std::min<std::size_t>(rows, 256));
        std::vector<double> lengths;
        for (std::size_t i = 0; i < sampled; ++i) {
            const std::vector<double> row = table.values((i * rows / sampled + i % (rows / sampled)) * width, width);
            isWithinOne &= std::ranges::none_of(row, [](double value) { return value < 0 || value > 1; });
            const double sum = std::accumulate(row.begin(), row.end(), 0.0);
            const double length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
            if (std::isnan(sum) || length == 0) {
                continue;
            }
            lengths.push_back(length);
            sumsToOne &= std::abs(sum - 1) < 0.01;
            isLogProbability = isLogProbability &&
                               std::abs(std::accumulate(row.begin(), row.end(), -1.0, [](double total, double value) {
                                   return total + std::exp(value);
                               })) < 1e-3;
        }
        const bool isKnown = axis && !lengths.empty();
        sumsToOne &= isKnown && isWithinOne;
        isLogProbability &= isKnown;
        // Identical rows also have equal norms. So a norm other than 1 suggests embeddings only if the values have both
        // signs.
        const bool isUnit = isKnown && std::abs(lengths.front() - 1) < 2e-3;
        const std::vector<double> start = table.values(0, width);
        hasOneLength =
            isKnown && width >= 8 && std::ranges::max(lengths) < 1.004 * std::ranges::min(lengths) &&
            (isUnit || (lengths.size() >= 4 && lengths.front() < 200 &&
                        std::ranges::min(start) < -0.1 * std::ranges::max(start) && std::ranges::max(start) > 0));
    }
};

/// Above this magnitude every value of the type is a whole number, so being whole does not suggest an id.
double largestIdIn(DType dtype) {
    return !isFloating(dtype) ? HUGE_VAL : dtype == DType::BFloat16 ? 256 : dtype == DType::Float16 ? 2048 : 0x1p23;
}

bool areWholeNumbers(const TensorPair& pair, const Job& job) {
    if (!isFloating(pair.reference.dtype()) && !isFloating(pair.candidate.dtype())) {
        return true;
    }
    const auto isWhole = [](double value) { return std::isnan(value) || value == std::trunc(value); };
    const double largest = largestIdIn(pair.reference.dtype());
    bool holds = true;
    bool hasNumber = false;
    Progress progress(job, msg("Comparing"), pair.count());
    scanWhile(pair, job, [&](const PairBlock& block) {
        progress.advance(block.size());
        hasNumber = hasNumber || std::ranges::any_of(block.reference, [](double value) { return !std::isnan(value); });
        return holds =
                   std::ranges::all_of(block.reference,
                                       [&](double value) { return isWhole(value) && !(std::abs(value) >= largest); }) &&
                   std::ranges::all_of(block.candidate, isWhole);
    });
    return holds && hasNumber;
}

OutputNature imageNature(const Tensor& reference, const ImageAxes& axes, Message reason) {
    OutputNature nature{.kind = OutputKind::Image, .reason = std::move(reason), .image = axes};
    const std::size_t channels = axes.channel ? reference.shape()[*axes.channel] : 1;
    const RowTraits pixels(reference, channels > 1 ? axes.channel : std::nullopt);
    nature.isProbability = pixels.isWithinOne;
    if (pixels.sumsToOne) {
        nature.rule = DecisionRule::Largest;
        nature.classAxis = axes.channel;
    } else if (channels == 1 && pixels.isWithinOne && isFloating(reference.dtype())) {
        nature.rule = DecisionRule::Threshold;
    }
    return nature;
}

}  // namespace

std::optional<OutputNature> natureAs(OutputKind kind, const Message& reason, const Tensor& reference) {
    const Shape& shape = reference.shape();
    OutputNature nature{.kind = kind, .reason = reason, .image = imageAxesOf(shape)};
    switch (kind) {
    case OutputKind::Ids: nature.rule = DecisionRule::Equality; return nature;
    case OutputKind::Values: return nature;
    case OutputKind::Image:
        if (!nature.image && shape.size() >= 2) {
            nature.image = shape.size() > 2 && shape.back() <= 4
                               ? ImageAxes{shape.size() - 3, shape.size() - 2, shape.size() - 1}
                               : ImageAxes{shape.size() - 2, shape.size() - 1};
        }
        return nature.image ? std::optional(imageNature(reference, *nature.image, reason)) : std::nullopt;
    default: break;
    }
    nature.classAxis = nature.image && nature.image->channel && shape[*nature.image->channel] > 1
                           ? nature.image->channel
                           : lastClassAxis(shape);
    if (!nature.classAxis && kind != OutputKind::MultiLabel) {
        nature.classAxis = shape.size() == 1 ? onlyLongAxis(shape) : std::nullopt;
        if (!nature.classAxis) {
            return std::nullopt;
        }
    }
    nature.isProbability = kind != OutputKind::Embeddings && RowTraits(reference, nature.classAxis).isWithinOne;
    nature.threshold = nature.isProbability ? 0.5 : 0;
    nature.rule = kind == OutputKind::Classes      ? DecisionRule::Largest
                  : kind == OutputKind::MultiLabel ? DecisionRule::Threshold
                                                   : DecisionRule::Neighbour;
    return nature;
}

OutputNature findNature(const TensorPair& pair, bool isText, const Job& job) {
    const Tensor& reference = pair.reference;
    const std::optional<ImageAxes> image = imageAxesOf(pair.shape());
    const bool isPhoto =
        image && image->channel && pair.shape()[*image->channel] == 3 && reference.dtype() == DType::UInt8;
    if (isText || (!isPhoto && areWholeNumbers(pair, job))) {
        return *natureAs(OutputKind::Ids, isText ? msg("it is text") : msg("both sides contain whole numbers"),
                         reference);
    }
    const std::optional<std::size_t> axis =
        pair.shape().size() == 1 ? onlyLongAxis(pair.shape()) : lastClassAxis(pair.shape());
    const RowTraits rows(reference, axis);
    if (image && (image->channel || !rows.sumsToOne)) {
        return imageNature(reference, *image, msg("it has two spatial axes"));
    }
    if (rows.sumsToOne || rows.isLogProbability) {
        return *natureAs(OutputKind::Classes,
                         rows.sumsToOne ? msg("its rows sum to 1") : msg("its rows are logarithms of probabilities"),
                         reference);
    }
    if (rows.hasOneLength) {
        return *natureAs(OutputKind::Embeddings, msg("its rows have the same L2 norm"), reference);
    }
    if (rows.isWithinOne) {
        OutputNature scores =
            *natureAs(OutputKind::MultiLabel, msg("its values lie in [0, 1], and its rows do not sum to 1"), reference);
        scores.threshold = 0.5;
        return scores;
    }
    return *natureAs(OutputKind::Values, msg("it fits no other kind"), reference);
}

}  // namespace npuwb
