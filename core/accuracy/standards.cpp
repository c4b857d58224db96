#include "core/accuracy/standards.h"

#include <fnmatch.h>

#include "core/base/enum_ids.h"
#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr std::array<std::string_view, 10> measureIds = {
    "max_diff", "mean_diff", "cosine", "relative_l2", "changed", "top1", "top5_order", "accuracy_drop", "psnr", "iou"};

bool isBetterHigher(Measure measure) {
    return isAmong(measure,
                   std::array{Measure::Cosine, Measure::TopOne, Measure::TopFiveOrder, Measure::Psnr, Measure::Iou});
}

/// A criterion that the worst result would meet is a typing mistake, and would give a wrong pass.
void requireMeaning(const Criterion& criterion, const std::string& text) {
    const bool wantsHigh = isBetterHigher(criterion.measure);
    if (criterion.relation.starts_with(wantsHigh ? '<' : '>')) {
        throw Error(msg("Even the worst results would meet the criterion {}. Write it with {}.", inQuotes(text),
                        wantsHigh ? ">=" : "<="));
    }
    if (criterion.relation == ">=" && criterion.measure != Measure::Psnr &&
        criterion.limit <= (criterion.measure == Measure::Cosine ? -1 : 0)) {
        throw Error(msg("Even the worst results would meet the criterion {}. Give a higher limit.", inQuotes(text)));
    }
    const bool isShare =
        criterion.measure == Measure::AccuracyDrop || (wantsHigh && criterion.measure != Measure::Psnr);
    if (isShare && (criterion.limit > 1 || (criterion.limit == 1 && !wantsHigh))) {
        throw Error(
            msg("In the criterion {}, the limit must be a fraction between 0 and 1. For a percentage, write % after "
                "the number.",
                inQuotes(text)));
    }
}

std::pair<std::string, std::string> splitKeyed(const std::string& text) {
    const std::size_t equals = text.rfind('=');
    return {equals == std::string::npos ? "" : text.substr(0, equals), std::string(trimmed(text.substr(equals + 1)))};
}

/// A list that is saved and typed as one word for each entry.
template <typename Entry, typename Write>
Value wordListValue(std::vector<Entry>* member, Entry (*parse)(const std::string&), Write write) {
    Value value;
    value.shape = Json::array({"text"});
    value.takes = Value::Takes::ManyWords;
    value.words = [=] {
        Words words;
        std::ranges::transform(*member, std::back_inserter(words), write);
        return words;
    };
    value.save = [words = value.words] { return Json(words()); };
    value.load = [=](const Json& json) {
        member->clear();
        std::ranges::transform(json.get<Words>(), std::back_inserter(*member), parse);
    };
    value.take = [=](const std::string& word, const std::string& /*option*/) { member->push_back(parse(word)); };
    return value;
}

}  // namespace

std::string_view measureId(Measure measure) {
    return measureIds.at(static_cast<std::size_t>(measure));
}

bool isAboutDecisions(Measure measure) {
    return measure >= Measure::Changed && measure != Measure::Psnr;
}

bool Criterion::isMetBy(double figure) const {
    return (figure == limit && relation.ends_with('=')) || (figure < limit && relation.starts_with('<')) ||
           (figure > limit && relation.starts_with('>'));
}

std::string Criterion::text() const {
    return (key.empty() ? "" : key + ":") + std::string(measureId(measure)) + relation +
           formatNumber(limit, NumberStyle::Exact);
}

Criterion parseCriterion(const std::string& text) {
    const std::size_t colon = text.rfind(':');
    const std::string_view rule = std::string_view(text).substr(colon + 1);
    const std::size_t start = std::min(rule.find_first_of("<>="), rule.size());
    const std::size_t end = std::min(rule.find_first_not_of("<>=", start), rule.size());
    const std::string name = lowerCase(trimmed(rule.substr(0, start)));
    const std::string_view relation = rule.substr(start, end - start);
    std::string_view number = trimmed(rule.substr(end));
    const bool isPercentage = number.ends_with('%');
    number = trimmed(number.substr(0, number.size() - (isPercentage ? 1 : 0)));
    const std::optional<double> limit = parseNumber(number);
    if (!isAmong(name, measureIds) || !isAnyOf(relation, {"<=", "<", ">=", ">", "=", "=="}) || !limit ||
        !std::isfinite(*limit) || (isPercentage && name == "changed")) {
        throw Error(
            msg("{} is not a criterion. Write it in quotes, such as 'max_diff<=0.03' or 'boxes:cosine>=0.999', and use "
                "one of these metrics: {}.",
                inQuotes(text), join({measureIds.begin(), measureIds.end()}, ", ")));
    }
    // 99.9 / 100 is a little over 0.999, which a share of 999 in 1,000 would then miss.
    const double value = isPercentage ? parseNumber(std::string(number) + "e-2").value_or(*limit / 100) : *limit;
    Criterion criterion{colon == std::string::npos ? "" : std::string(trimmed(text.substr(0, colon))),
                        enumFromId<Measure>(name, measureIds), relation == "==" ? "=" : std::string(relation), value};
    requireMeaning(criterion, text);
    return criterion;
}

Keyed<OutputKind> parseKind(const std::string& text) {
    const auto [key, id] = splitKeyed(text);
    if (!isAmong(id, outputKindIds)) {
        throw Error(msg("There is no kind {}. Use one of: {}.", inQuotes(id),
                        join({outputKindIds.begin(), outputKindIds.end()}, ", ")));
    }
    return {key, enumFromId<OutputKind>(id, outputKindIds)};
}

Keyed<double> parseThreshold(const std::string& text) {
    const auto [key, number] = splitKeyed(text);
    const std::optional<double> threshold = parseNumber(number);
    if (!threshold || !std::isfinite(*threshold)) {
        throw Error(msg("{} is not a threshold. Give a number, such as 0.5.", inQuotes(number)));
    }
    return {key, *threshold};
}

std::string textOf(const Keyed<OutputKind>& kind) {
    return (kind.key.empty() ? "" : kind.key + "=") + std::string(outputKindId(kind.value));
}

std::string textOf(const Keyed<double>& threshold) {
    return (threshold.key.empty() ? "" : threshold.key + "=") + formatNumber(threshold.value, NumberStyle::Exact);
}

Options optionsOf(Standards& standards) {
    const auto write = [](const auto& setting) { return textOf(setting); };
    return {{"--kind", wordListValue(&standards.kinds, parseKind, write), "[KEY=]KIND",
             msg("What an output contains: ids, classes, multi_label, embeddings, image or values"), "kinds"},
            {"--threshold", wordListValue(&standards.thresholds, parseThreshold, write), "[KEY=]X",
             msg("The score above which a label counts as predicted; by default 0.5"), "thresholds"},
            {"--criterion", wordListValue(&standards.criteria, parseCriterion, &Criterion::text), "[KEY:]NAME<=X",
             msg("Your own limit, which replaces the checks on the size of errors"), "criteria"}};
}

bool keyCovers(const std::string& key, const std::string& output) {
    const auto covers = [&](const std::string& name) {
        return name == key || name.starts_with(key + ".") || name.starts_with(key + "/") ||
               (contains(key, "*") && ::fnmatch(key.c_str(), name.c_str(), FNM_NOESCAPE) == 0);
    };
    return covers(output) || (contains(output, "/") && covers(output.substr(output.rfind('/') + 1)));
}

}  // namespace npuwb
