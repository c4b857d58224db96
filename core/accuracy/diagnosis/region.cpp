#include "core/accuracy/diagnosis/symptoms.h"
#include "core/base/strings.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

/// The pixels at which some sample or channel fails.
class FailingPixels {
public:
    explicit FailingPixels(const Symptoms& symptoms) {
        const TensorPair& pair = symptoms.pair.tensors;
        const ImageAxes& axes = *symptoms.nature.image;
        rows_.resize(pair.shape()[axes.height]);
        columns_.resize(pair.shape()[axes.width]);
        isFailing_.resize(rows_.size() * columns_.size());
        const std::size_t stride = strideOf(pair.shape(), axes.width);
        scanWhile(pair, symptoms.job, [&](const PairBlock& block) {
            for (std::size_t i = 0; i < block.size(); ++i) {
                if (fails({0, block.reference[i], block.candidate[i]}, symptoms.metrics.floor, symptoms.tolerance)) {
                    add((block.first + i) / stride % isFailing_.size());
                }
            }
            return true;
        });
    }

    /// Empty unless the failures fill a part of the image.
    Message describe() const {
        if (count_ < 16) {
            return {};
        }
        const std::vector<bool> rows = mostlyFailing(rows_, columns_.size());
        const std::vector<bool> columns = mostlyFailing(columns_, rows_.size());
        std::size_t area = 0;
        std::size_t covered = 0;
        for (std::size_t pixel = 0; pixel < isFailing_.size(); ++pixel) {
            const bool isInStripe = rows[pixel / columns.size()] || columns[pixel % columns.size()];
            area += isInStripe ? 1 : 0;
            covered += isInStripe && isFailing_[pixel] ? 1 : 0;
        }
        const auto [top, bottom] = extentOf(rows_);
        const auto [left, right] = extentOf(columns_);
        const std::size_t box = (bottom - top + 1) * (right - left + 1);
        const bool isTile = 2 * box <= isFailing_.size() && 2 * count_ >= box;
        if (10 * covered >= 9 * count_ && 2 * area <= isFailing_.size() && (!isTile || area <= box)) {
            const Message stripes =
                joinMessages({isAmong(true, rows) ? msg("rows {}", rangesOf(rows)) : Message(),
                              isAmong(true, columns) ? msg("columns {}", rangesOf(columns)) : Message()},
                             "; ");
            return liesAtEdges(rows) && liesAtEdges(columns)
                       ? msg("The failures lie at the image's border: {}.", stripes)
                       : msg("The failures lie in stripes of the image: {}.", stripes);
        }
        return isTile ? msg("The failures lie in one tile of the image: rows {} to {}, columns {} to {}.", top, bottom,
                            left, right)
                      : Message();
    }

private:
    void add(std::size_t pixel) {
        if (!isFailing_[pixel]) {
            isFailing_[pixel] = true;
            ++count_;
            ++rows_[pixel / columns_.size()];
            ++columns_[pixel % columns_.size()];
        }
    }

    static std::vector<bool> mostlyFailing(const std::vector<std::size_t>& counts, std::size_t length) {
        std::vector<bool> isMostly;
        std::ranges::transform(counts, std::back_inserter(isMostly),
                               [&](std::size_t count) { return 5 * count >= 3 * length; });
        return isMostly;
    }

    static std::pair<std::size_t, std::size_t> extentOf(const std::vector<std::size_t>& counts) {
        const auto isUsed = [](std::size_t count) { return count > 0; };
        return {std::ranges::find_if(counts, isUsed) - counts.begin(),
                counts.rend() - std::find_if(counts.rbegin(), counts.rend(), isUsed) - 1};
    }

    static bool liesAtEdges(const std::vector<bool>& lines) {
        const auto inner = std::ranges::find(lines, false);
        return std::none_of(inner, std::max(inner, std::find(lines.rbegin(), lines.rend(), false).base()),
                            std::identity());
    }

    /// "0–1, 30–31".
    static std::string rangesOf(const std::vector<bool>& lines) {
        std::vector<std::string> ranges;
        for (auto first = std::ranges::find(lines, true); first != lines.end();) {
            const auto end = std::find(first, lines.end(), false);
            ranges.push_back(std::to_string(first - lines.begin()) +
                             (end - first > 1 ? "–" + std::to_string(end - lines.begin() - 1) : ""));
            first = std::find(end, lines.end(), true);
        }
        const bool isLong = ranges.size() > 6;
        ranges.resize(std::min<std::size_t>(ranges.size(), 6));
        return join(ranges, ", ") + (isLong ? "…" : "");
    }

    std::vector<bool> isFailing_;
    std::size_t count_ = 0;
    /// The failing pixels of each.
    std::vector<std::size_t> rows_;
    std::vector<std::size_t> columns_;
};

}  // namespace

MaybeDiagnosis findRegion(const Symptoms& symptoms) {
    const Message finding =
        symptoms.nature.image && symptoms.failures.any.elements >= 16 ? FailingPixels(symptoms).describe() : Message();
    if (finding.empty()) {
        return std::nullopt;
    }
    return Diagnosis{"region", Tone::Bad, msg("One part of the image fails"), finding,
                     msg("If the failures are at a border, compare the padding and the resize options (align_corners, "
                         "half_pixel_centers). If they form a stripe or a tile, dump the operators: one of them may "
                         "split its work wrongly at this image size.")};
}

}  // namespace npuwb
