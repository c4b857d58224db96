#include "core/accuracy/diagnosis/symptoms.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

/// The first, the last and the second of the axes that are longer than 1.
std::vector<std::size_t> outerAxesOf(const Shape& shape) {
    std::vector<std::size_t> axes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        axes.insert(axes.end(), shape[axis] > 1 ? 1 : 0, axis);
    }
    return axes.size() < 3 ? axes : std::vector{axes.front(), axes.back(), axes[1]};
}

/// Calls `visit(index along the axis, i)` for each value of a block.
template <typename Visit>
void forEachAlong(const Shape& shape, std::size_t axis, std::size_t first, std::size_t count, const Visit& visit) {
    const std::size_t stride = strideOf(shape, axis);
    for (std::size_t i = 0, index = first / stride % shape[axis], left = stride - first % stride; i < count; ++i) {
        visit(index, i);
        if (--left == 0) {
            left = stride;
            index = index + 1 == shape[axis] ? 0 : index + 1;
        }
    }
}

/// For each index of the axis, whether the candidate is all zero there and the reference is not.
std::vector<bool> zeroedAlong(const TensorPair& pair, std::size_t axis, const Job& job) {
    std::vector<std::uint8_t> hasValues(pair.shape()[axis]);
    scanWhile(pair, job, [&](const PairBlock& block) {
        forEachAlong(pair.shape(), axis, block.first, block.size(), [&](std::size_t index, std::size_t i) {
            hasValues[index] |= (block.reference[i] != 0 ? 1U : 0U) | (block.candidate[i] != 0 ? 2U : 0U);
        });
        return true;
    });
    std::vector<bool> isZeroed;
    std::ranges::transform(hasValues, std::back_inserter(isZeroed), [](std::uint8_t sides) { return sides == 1; });
    return isZeroed;
}

Tensor valuesFrom(const Tensor& tensor, std::size_t first, std::size_t count) {
    return {{count}, tensor.dtype(), [tensor, first](std::size_t at, std::span<double> out) {
                tensor.read(first + at, out);
            }};
}

/// How far the rows are from the first one: the root mean square, on each side.
std::pair<double, double> distancesFromFirstRow(const TensorPair& pair, std::size_t width, const Job& job) {
    const std::vector<double> reference = pair.reference.values(0, width);
    const std::vector<double> candidate = pair.candidate.values(0, width);
    std::pair<double, double> squares;
    scanWhile(pair, job, [&](const PairBlock& block) {
        for (std::size_t i = 0, column = block.first % width; i < block.size();
             ++i, column = column + 1 == width ? 0 : column + 1) {
            squares.first += std::pow(block.reference[i] - reference[column], 2);
            squares.second += std::pow(block.candidate[i] - candidate[column], 2);
        }
        return squares.second <= squares.first / 4 || block.first < 4 * width;
    });
    return {std::sqrt(squares.first), std::sqrt(squares.second)};
}

/// Then its "rows" are the classes or other values of that sample.
bool isOneSample(const Symptoms& symptoms) {
    const Shape& shape = symptoms.pair.tensors.shape();
    return symptoms.nature.classAxis == 0U || (shape.size() > 1 && shape.front() == 1);
}

Diagnosis shiftedValues(std::size_t shift, bool isLate) {
    return {"shifted_values", Tone::Bad, msg("The values are shifted within the sample"),
            isLate ? msg("Index i of the candidate has the value of index i − {} of the reference.", shift)
                   : msg("Index i of the candidate has the value of index i + {} of the reference.", shift),
            msg("Look for a background class that only one side has, or a slice or padding that starts at another "
                "index.")};
}

}  // namespace

MaybeDiagnosis findZeroSlices(const Symptoms& symptoms) {
    const TensorPair& pair = symptoms.pair.tensors;
    const std::vector<std::size_t> axes = outerAxesOf(pair.shape());
    for (const std::size_t axis : symptoms.pair.words ? std::vector<std::size_t>() : axes) {
        // Along a spatial axis, zeros are reported as a region of the image instead.
        if (const auto& image = symptoms.nature.image; image && (axis == image->height || axis == image->width)) {
            continue;
        }
        const std::vector<bool> isZeroed = zeroedAlong(pair, axis, symptoms.job);
        const auto count = static_cast<std::size_t>(std::ranges::count(isZeroed, true));
        const Tensor filled(pair.shape(), pair.candidate.dtype(), [&](std::size_t first, std::span<double> out) {
            const std::vector<double> reference = pair.reference.values(first, out.size());
            pair.candidate.read(first, out);
            forEachAlong(pair.shape(), axis, first, out.size(),
                         [&](std::size_t index, std::size_t i) { out[i] = isZeroed[index] ? reference[i] : out[i]; });
        });
        // Beside large values the zeros may be a small part of the error, so they need only be clearly wrong.
        const bool isClearlyWrong =
            symptoms.isGross() || std::ranges::any_of(symptoms.judgement.usualChecks, [](const OutputCheck& one) {
                return !one.passes() && (one.isLocal || one.check.figure > 8 * one.check.limit.value_or(0));
            });
        if (count * (pair.count() / isZeroed.size()) < 2 || !isClearlyWrong ||
            !agrees({pair.reference, filled}, {symptoms.bar().tolerance}, symptoms.job) ||
            !(measure({filled, pair.candidate}, symptoms.job.silent()).maxDiff >
              1e-3 * std::min(1.0, symptoms.metrics.reference.maxMagnitude))) {
            continue;
        }
        std::vector<std::string> names;
        for (std::size_t index = 0; index < isZeroed.size() && names.size() < 5; ++index) {
            names.insert(names.end(), isZeroed[index] ? 1 : 0, symptoms.pair.labelAlong(axis, index));
        }
        const std::string listed = join(names, ", ") + (count > names.size() ? "…" : "");
        if (axis == axes.front() && axis == 0) {
            return Diagnosis{"zero_rows", Tone::Bad, msg("Some rows were not computed"),
                             msg("The candidate is all zero in {} of {} rows ({}), and the rest agree.",
                                 formatCount(count), formatCount(isZeroed.size()), listed),
                             msg("Check that the compiled graph has the same batch size as the input, and that the "
                                 "whole output is copied back.")};
        }
        return Diagnosis{
            "zero_channels", Tone::Bad, msg("Some channels were not computed"),
            msg("The candidate is all zero at {} of the {} indexes of axis {} ({}), and the rest agree.",
                formatCount(count), formatCount(isZeroed.size()), axis, listed),
            msg("Dump the operators, and look at the branch that fills these channels and at the Concat after it.")};
    }
    return std::nullopt;
}

MaybeDiagnosis findSameRows(const Symptoms& symptoms) {
    const std::size_t width = symptoms.pair.tensors.count() / symptoms.rows();
    if (symptoms.rows() < 2 || width > (std::size_t{1} << 24)) {
        return std::nullopt;
    }
    const auto [reference, candidate] = distancesFromFirstRow(symptoms.pair.tensors, width, symptoms.job);
    // Measure each side on its own scale. Otherwise the rows of a candidate with tiny values would all look the same.
    const Metrics& metrics = symptoms.metrics;
    if (!(candidate * metrics.reference.maxMagnitude < 0.01 * reference * metrics.candidate.maxMagnitude) ||
        !(candidate < 0.01 * reference)) {
        return std::nullopt;
    }
    return Diagnosis{"same_rows", Tone::Bad, msg("Every input gets the same answer"),
                     msg("The candidate's {} rows are all the same, but the reference's rows differ from each other.",
                         formatCount(symptoms.rows())),
                     msg("Check that each batch is really fed, that the input was not frozen into the graph, and that "
                         "each result is copied before the next call.")};
}

MaybeDiagnosis findShiftedRows(const Symptoms& symptoms) {
    const TensorPair& pair = symptoms.pair.tensors;
    const std::size_t width = pair.count() / symptoms.rows();
    for (std::size_t shift = 1; shift <= 3 && shift + 2 <= symptoms.rows() && (symptoms.rows() - shift) * width >= 6;
         ++shift) {
        const std::size_t overlap = pair.count() - shift * width;
        for (const bool isLate : {true, false}) {
            const std::size_t start = isLate ? shift * width : 0;
            const auto agreesFrom = [&](std::size_t first) {
                return agrees({valuesFrom(pair.reference, first, overlap), valuesFrom(pair.candidate, start, overlap)},
                              symptoms.bar(), symptoms.job);
            };
            // Among rows that are alike, a shift can agree only because it drops a wrong first or last row.
            if (agreesFrom(shift * width - start) && !agreesFrom(start)) {
                if (isOneSample(symptoms)) {
                    return shiftedValues(shift, isLate);
                }
                return Diagnosis{"shifted_rows", Tone::Bad, msg("The answers are shifted against the inputs"),
                                 isLate ? msg("Row i of the candidate is row i − {} of the reference.", shift)
                                        : msg("Row i of the candidate is row i + {} of the reference.", shift),
                                 msg("Look for a warm-up call whose result is saved too, a skipped first input, or an "
                                     "output that is read before its call has ended.")};
            }
        }
    }
    return std::nullopt;
}

MaybeDiagnosis findChannelOrder(const Symptoms& symptoms) {
    const TensorPair& pair = symptoms.pair.tensors;
    for (const std::size_t axis : outerAxesOf(pair.shape())) {
        const std::size_t size = pair.shape()[axis];
        if (size > 4 || pair.count() < 4 * size || (axis == 0 && pair.shape().size() != 3)) {
            continue;
        }
        // A fourth channel is the alpha, which stays last.
        const std::vector<std::size_t> order = size == 2 ? Shape{1, 0} : size == 3 ? Shape{2, 1, 0} : Shape{2, 1, 0, 3};
        if (agrees({withAxisLast(pair.reference, axis), withColumns(withAxisLast(pair.candidate, axis), order)},
                   symptoms.bar(), symptoms.job)) {
            return Diagnosis{"channel_order", Tone::Bad, msg("Channels in reverse order"),
                             msg("When its channels along axis {} are reversed, the candidate agrees with the "
                                 "reference. This happens when one side is BGR and the other RGB.",
                                 axis),
                             msg("OpenCV reads BGR, and TensorFlow and Pillow read RGB. Use one order in both runs, "
                                 "and check AIPP's rbuv_swap_switch.")};
        }
    }
    return std::nullopt;
}

MaybeDiagnosis findWrongType(const Symptoms& symptoms) {
    const AlignedPair& pair = symptoms.pair;
    for (const auto& [stored, side] :
         {std::pair(pair.storedCandidate, &TensorPair::candidate), {pair.storedReference, &TensorPair::reference}}) {
        const DType declared = (pair.tensors.*side).dtype();
        for (const std::string& name : stored ? dtypeNames() : std::vector<std::string>()) {
            const DType dtype = parseDType(name);
            TensorPair reread = pair.tensors;
            reread.*side = Tensor::fromBytes(pair.tensors.shape(), dtype, stored);
            if (dtype != declared && dtypeSize(dtype) == dtypeSize(declared) &&
                agrees(reread, {std::max(symptoms.bar().tolerance, 1e-2), symptoms.bar().mostError}, symptoms.job)) {
                return Diagnosis{
                    "wrong_dtype", Tone::Bad, msg("The file was read with the wrong type"),
                    side == &TensorPair::candidate
                        ? msg("The candidate was read as {}. When it is read as {}, it agrees with the reference.",
                              dtypeName(declared), name)
                        : msg("The reference was read as {}. When it is read as {}, it agrees with the candidate.",
                              dtypeName(declared), name),
                    msg("For a raw file, give --dtype {}. Otherwise save the array with that type.", name)};
            }
        }
    }
    return std::nullopt;
}

}  // namespace npuwb
