#include "core/accuracy/samples/sample_scores.h"

#include <numeric>

#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr std::size_t mostValuesShown = 8;
constexpr std::size_t mostCandidatesShown = 6;
constexpr std::size_t mostValuesRead = std::size_t{1} << 20;

/// The places of the `most` largest keys, largest first, with NaN as the largest.
std::vector<std::size_t> placesOfLargest(const std::vector<double>& keys, std::size_t most) {
    std::vector<std::size_t> places(keys.size());
    std::iota(places.begin(), places.end(), 0);
    most = std::min(most, places.size());
    std::partial_sort(places.begin(), places.begin() + static_cast<std::ptrdiff_t>(most), places.end(),
                      [&](std::size_t one, std::size_t other) {
                          return isWorseShare(keys[one], keys[other]) ||
                                 (!isWorseShare(keys[other], keys[one]) && one < other);
                      });
    places.resize(most);
    return places;
}

class SampleReader {
public:
    SampleReader(const CompareResult& result, const Comparison& comparison, const Samples& samples,
                 const SampleChoice& choice)
        : result_(result), comparison_(comparison), samples_(samples), sample_(choice.sample) {
        const std::size_t wanted = choice.element ? samples.placeOf(*choice.element).column : 0;
        first_ = wanted / mostValuesRead * mostValuesRead;
        const std::size_t count = std::min(mostValuesRead, samples.widthOf(sample_) - first_);
        reference_ = samples.read(comparison.tensors().reference, {sample_, first_}, count);
        candidate_ = samples.read(comparison.tensors().candidate, {sample_, first_}, count);
        chooseColumns(choice.element);
        chooseCandidates();
    }

    ChartData bars() const {
        Bars bars{.series = {{msg("Reference"), -2}}, .areSideBySide = true};
        for (const std::size_t column : columns_) {
            bars.labels.push_back(labelOf(column));
            bars.series.front().counts.push_back(reference_[column]);
        }
        for (const Comparison* other : shown_) {
            ChartSeries series{Message::verbatim(result_.labelOf(*other)), other->style};
            for (const std::size_t column : columns_) {
                const Element element = elementOf(*other, column);
                if (standsOut(*other, element)) {
                    bars.standingOut.push_back(bars.series.size() * columns_.size() + series.counts.size());
                }
                series.counts.push_back(element.candidate);
            }
            bars.series.push_back(std::move(series));
        }
        if (const OutputNature& nature = comparison_.nature(); nature.rule == DecisionRule::Threshold) {
            bars.markers = {
                {msg("threshold {}", formatNumber(nature.threshold, NumberStyle::Setting)), nature.threshold}};
        }
        return {.title = title(), .xTitle = note(), .bars = std::move(bars)};
    }

    Table table() const {
        Table table{{{msg("Index"), Align::Left}, {msg("Reference")}}};
        for (const Comparison* other : shown_) {
            table.columns.push_back({Message::verbatim(result_.labelOf(*other))});
        }
        const AlignedPair& pair = comparison_.aligned();
        for (const std::size_t column : columns_) {
            std::vector<Cell>& row = table.rows.emplace_back();
            row = {Cell::verbatim(pair.locate(indexOf(column))), Cell::verbatim(pair.valueText(reference_[column]))};
            for (const Comparison* other : shown_) {
                const Element element = elementOf(*other, column);
                row.push_back(Cell::of(Message::verbatim(other->aligned().valueText(element.candidate)),
                                       standsOut(*other, element) ? Tone::Bad : Tone::Plain));
            }
        }
        if (const Message cut = note(); !cut.empty()) {
            table.rows.emplace_back(table.columns.size()).front() = Cell::of(cut, Tone::Muted);
        }
        return table;
    }

private:
    std::size_t indexOf(std::size_t column) const { return samples_.elementAt({sample_, first_ + column}); }

    Element elementOf(const Comparison& other, std::size_t column) const {
        const std::size_t index = indexOf(column);
        return {index, other.tensors().reference.at(index), other.tensors().candidate.at(index)};
    }

    std::vector<Flip> changesIn(const std::optional<DecisionCounts>& decisions) const {
        std::vector<Flip> changes;
        if (decisions) {
            std::ranges::copy_if(decisions->changes, std::back_inserter(changes), [&](const Flip& flip) {
                return !flip.isTie && samples_.placeOf(flip.index).sample == sample_;
            });
        }
        return changes;
    }

    /// The values that a changed decision or a changed order is about.
    std::vector<std::size_t> changedElements(const Comparison& other) const {
        std::vector<Flip> changes = changesIn(other.judgement.decisions);
        changes = changes.empty() ? changesIn(other.judgement.ranking) : changes;
        std::vector<std::size_t> elements;
        for (std::size_t i = 0; other.nature().rule != DecisionRule::Neighbour && i < changes.size(); ++i) {
            elements.insert(elements.end(), {changes[i].index, changes[i].otherIndex});
        }
        return elements;
    }

    bool standsOut(const Comparison& other, const Element& element) const {
        return elementLimitOf(other).isBrokenBy(element) || isAmong(element.index, changedElements(other));
    }

    void chooseColumns(std::optional<std::size_t> wanted) {
        const auto take = [&](std::size_t column, std::size_t upTo) {
            if (columns_.size() < upTo && column < reference_.size() && !isAmong(column, columns_)) {
                columns_.push_back(column);
            }
        };
        std::vector<std::size_t> elements = changedElements(comparison_);
        elements.insert(elements.begin(), wanted ? 1 : 0, wanted.value_or(0));
        for (const std::size_t element : elements) {
            take(samples_.placeOf(element).column - first_, mostValuesShown / 2);
        }
        const ElementLimit limit = elementLimitOf(comparison_);
        std::vector<double> shares(reference_.size());
        for (std::size_t column = 0; column < shares.size(); ++column) {
            shares[column] = limit.shareOf({column, reference_[column], candidate_[column]});
        }
        const std::size_t most = shares.size() <= mostValuesShown + 2 ? shares.size() : mostValuesShown;
        for (const std::size_t column : placesOfLargest(shares, most)) {
            // Beside the top scores there is room for the largest error, and for some that are over the limit.
            take(column, !isRanked() ? most : shares[column] < 1 ? 1 : mostValuesShown / 2);
        }
        const std::vector<std::size_t> referenceTop = placesOfLargest(reference_, most);
        const std::vector<std::size_t> candidateTop = placesOfLargest(candidate_, most);
        for (std::size_t rank = 0; rank < referenceTop.size(); ++rank) {
            take(referenceTop[rank], most);
            take(std::isnan(candidate_[candidateTop[rank]]) ? referenceTop[rank] : candidateTop[rank], most);
        }
        std::ranges::sort(columns_);
        if (isRanked()) {
            std::ranges::stable_sort(columns_, isWorseShare, [&](std::size_t column) { return reference_[column]; });
        }
    }

    bool isRanked() const { return comparison_.nature().hasRanking() || samples_.areItems(); }

    /// If a candidate is missing different rows or columns, the same index means a different value there.
    bool linesUp(const Comparison& other) const {
        return other.tensors().shape() == comparison_.tensors().shape() &&
               other.aligned().keptRows == comparison_.aligned().keptRows &&
               other.aligned().columns.lost == comparison_.aligned().columns.lost &&
               other.aligned().unpaired == comparison_.aligned().unpaired;
    }

    void chooseCandidates() {
        std::size_t room = mostCandidatesShown - 1;
        for (const std::size_t place : result_.placesOfOutput(comparison_)) {
            const Comparison& other = result_.comparisons[place];
            if (other.candidate == comparison_.candidate) {
                shown_.push_back(&other);
            } else if (room > 0 && linesUp(other)) {
                shown_.push_back(&other);
                --room;
            } else {
                notShown_.push_back(result_.labelOf(other));
            }
        }
    }

    Message labelOf(std::size_t column) const {
        const std::string name = samples_.columnNameOf({sample_, first_ + column});
        if (samples_.widthOf(sample_) == 1 && name == "0") {
            return msg("value");
        }
        return isAllDigits(name) && comparison_.nature().hasRanking() ? msg("class {}", name) : Message::verbatim(name);
    }

    Message title() const {
        for (const bool isOfRanking : {false, true}) {
            const Judgement& judgement = comparison_.judgement;
            if (const auto changes = changesIn(isOfRanking ? judgement.ranking : judgement.decisions);
                !changes.empty()) {
                return describeFlip(*comparison_.measured, changes.front(), isOfRanking);
            }
        }
        return msg("Sample {}", samples_.nameOf(sample_));
    }

    Message note() const {
        const std::size_t width = samples_.widthOf(sample_);
        const std::string shown = formatCount(columns_.size());
        return joinMessages(
            {columns_.size() == width    ? Message()
             : reference_.size() < width ? msg("{} of the values from {} to {}.", shown, formatCount(first_),
                                               formatCount(first_ + reference_.size() - 1))
             : isRanked() ? msg("The top scores and largest errors: {} of {}.", shown, formatCount(width))
                          : msg("The largest errors: {} of {}.", shown, formatCount(width)),
             notShown_.empty() ? Message() : msg("Not shown: {}.", listOf(notShown_, 3))});
    }

    const CompareResult& result_;
    const Comparison& comparison_;
    const Samples& samples_;
    std::size_t sample_;
    /// Columns are counted from here.
    std::size_t first_ = 0;
    std::vector<double> reference_;
    std::vector<double> candidate_;
    std::vector<std::size_t> columns_;
    std::vector<const Comparison*> shown_;
    std::vector<std::string> notShown_;
};

}  // namespace

Block sampleScores(const CompareResult& result, const Comparison& comparison, const Samples& samples,
                   const SampleChoice& choice) {
    const SampleReader reader(result, comparison, samples, choice);
    Block scores = comparison.nature().kind == OutputKind::Ids ? Block(reader.table()) : ChartRow{{reader.bars()}};
    // The values of a file that has changed would not be those of the verdict.
    for (const InputPointer& input : result.inputs()) {
        input->requireUnchanged();
    }
    return scores;
}

}  // namespace npuwb
