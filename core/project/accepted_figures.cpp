#include "core/project/accepted_figures.h"

#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr std::string_view gapCheckId = "gap";
constexpr std::string_view extentCheckId = "values-over-limit";

/// A current problem, with what is needed to compare it with the accepted one.
struct PresentFigure : AcceptedFigure {
    std::optional<double> limit;
    bool isLowerWorse = false;
    bool hasOwnName = false;
    Message gap;
};

void addCountsIn(const Message& message, std::vector<double>& counts) {
    std::string text = message.source();
    std::erase(text, ',');
    if (double count = 0; message.isVerbatim() && isAllDigits(text) &&
                          std::from_chars(text.data(), text.data() + text.size(), count).ec == std::errc()) {
        counts.push_back(count);
    }
    for (const Message& argument : message.arguments()) {
        addCountsIn(argument, counts);
    }
}

std::vector<PresentFigure> presentFigures(const Assessment& assessment) {
    std::vector<PresentFigure> figures;
    for (const Assessment::Check& check : assessment.checks) {
        if (check.outcome == Verdict::Pass) {
            continue;
        }
        PresentFigure& one = figures.emplace_back();
        one.hasOwnName = !check.problem.empty();
        one.subject = one.hasOwnName ? check.problem : check.subject;
        one.check = check.id;
        one.limit = check.limit;
        if (check.figure && !std::isnan(*check.figure)) {
            // JSON has no infinity.
            constexpr double most = std::numeric_limits<double>::max();
            one.values = {std::clamp(*check.figure, -most, most)};
            // The check does not pass, so the side of the limit that its figure is on is the bad side.
            one.isLowerWorse = check.limit && *check.figure < *check.limit;
        }
        if (check.extent > 0) {
            figures.push_back({{one.subject, std::string(extentCheckId), {*check.extent}}, 1, false, one.hasOwnName});
        }
    }
    for (const Assessment::Gap& gap : assessment.gaps) {
        PresentFigure& one = figures.emplace_back();
        one.hasOwnName = !gap.problem.empty();
        one.subject = one.hasOwnName ? gap.problem : gap.subject;
        one.check = gapCheckId;
        one.gap = gap.what;
        addCountsIn(gap.what, one.values);
    }
    // A problem that has its own name and no figure is fully described by that name.
    std::erase_if(figures, [](const PresentFigure& one) { return one.hasOwnName && one.values.empty() && !one.limit; });
    return figures;
}

bool isClearlyWorse(const PresentFigure& present, double then) {
    const double now = present.values.front();
    if (!present.isLowerWorse) {
        return now - then > (acceptedGrowth - 1) * std::abs(then);
    }
    if (present.check.ends_with("psnr")) {
        return then - now > 20 * std::log10(acceptedGrowth);
    }
    // The error of a cosine or a share is its distance from 1.
    const bool isShare = then <= 1 && present.limit <= 1;
    return (isShare && 1 - now > acceptedGrowth * (1 - then)) || then - now > (1 - 1 / acceptedGrowth) * std::abs(then);
}

bool isCoveredBy(const PresentFigure& present, const AcceptedFigure& then) {
    if (present.check == gapCheckId) {
        // For a gap, neither direction is known to be better, so the counts must be equal.
        return std::ranges::equal(present.values, then.values, [](double first, double second) {
            return std::max(first, second) <= acceptedGrowth * std::min(first, second);
        });
    }
    return then.values.empty() || (!present.values.empty() && !isClearlyWorse(present, then.values.front()));
}

/// Several outputs may share a subject. In this order, the worst is compared with the worst.
double mildnessOf(const AcceptedFigure& figure, bool isLowerWorse) {
    return figure.values.empty() ? -std::numeric_limits<double>::infinity()
                                 : figure.values.front() * (isLowerWorse ? 1 : -1);
}

std::string figureName(const AcceptedFigure& figure) {
    return figure.subject.empty() || figure.subject.ends_with(figure.check)
               ? (figure.subject.empty() ? figure.check : figure.subject)
               : figure.subject + " " + figure.check;
}

std::string figureText(double value) {
    if (std::abs(value) == std::numeric_limits<double>::max()) {
        return formatNumber(value * std::numeric_limits<double>::infinity());
    }
    return formatNumber(value, value > 0.99 && value < 1 ? NumberStyle::Cosine : NumberStyle::General);
}

Message describeWorse(const PresentFigure& present, const AcceptedFigure* then) {
    if (present.check == gapCheckId) {
        return msg("This gap is new, or its size has changed: {}", present.gap);
    }
    if (present.values.empty()) {
        return msg("{} does not pass, and the acceptance does not cover that.", figureName(present));
    }
    if (present.check == extentCheckId) {
        const auto countOf = [](const AcceptedFigure* figure) {
            return formatCount(figure == nullptr || figure->values.empty()
                                   ? 0
                                   : static_cast<std::size_t>(std::clamp(figure->values.front(), 0.0, 1e18)));
        };
        return msg("{} has {} values over the limit, but had {} when it was accepted.", present.subject,
                   countOf(&present), countOf(then));
    }
    const std::string now = figureText(present.values.front());
    return then == nullptr || then->values.empty()
               ? msg("{} passed at the time of the acceptance, and is {} now.", figureName(present), now)
               : msg("{} was accepted at {}, and is {} now.", figureName(present), figureText(then->values.front()),
                     now);
}

void compareFigures(std::vector<PresentFigure> present, std::vector<AcceptedFigure> accepted,
                    std::vector<WorseFigure>& worse) {
    const bool isLowerWorse = std::ranges::any_of(present, &PresentFigure::isLowerWorse);
    const auto mildness = [&](const AcceptedFigure& figure) { return mildnessOf(figure, isLowerWorse); };
    std::ranges::stable_sort(present, {}, mildness);
    std::ranges::stable_sort(accepted, {}, mildness);
    for (const PresentFigure& one : present) {
        const auto covers = [&](const AcceptedFigure& then) { return isCoveredBy(one, then); };
        const auto then = one.check == gapCheckId ? std::ranges::find_if(accepted, covers) : accepted.begin();
        const bool isKnown = then != accepted.end();
        // A check that passed at the time of the acceptance was no worse than its limit.
        if (isKnown ? !covers(*then) : !one.limit || !covers({.values = {*one.limit}})) {
            worse.push_back({one.subject, one.check, describeWorse(one, isKnown ? &*then : nullptr)});
        }
        if (isKnown) {
            accepted.erase(then);
        }
    }
}

}  // namespace

std::vector<AcceptedFigure> figuresOf(const Assessment& assessment) {
    const std::vector<PresentFigure> present = presentFigures(assessment);
    return {present.begin(), present.end()};
}

Message describeFigures(const std::vector<AcceptedFigure>& figures) {
    constexpr std::size_t mostShown = 3;
    std::vector<Message> parts;
    for (const AcceptedFigure& figure : figures) {
        if (figure.check != gapCheckId && !figure.values.empty()) {
            const std::string value = figureText(figure.values.front());
            parts.push_back(figure.check == extentCheckId ? msg("{} values of {} over the limit", value, figure.subject)
                                                          : Message::verbatim(figureName(figure) + " " + value));
        }
    }
    const std::size_t hidden = parts.size() - std::min(parts.size(), mostShown);
    parts.resize(parts.size() - hidden);
    return hidden == 0 ? joinMessages(parts, ", ") : msg("{} and {} more", joinMessages(parts, ", "), hidden);
}

std::vector<WorseFigure> findWorseFigures(const Assessment& assessment, const std::vector<std::string>& problems,
                                          const std::vector<AcceptedFigure>& accepted) {
    const std::set<std::string> names(problems.begin(), problems.end());
    using Key = std::pair<std::string, std::string>;
    std::map<Key, std::vector<AcceptedFigure>> before;
    for (const AcceptedFigure& figure : accepted) {
        before[{figure.subject, figure.check}].push_back(figure);
    }
    std::vector<Key> order;
    std::map<Key, std::vector<PresentFigure>> now;
    for (const PresentFigure& one : presentFigures(assessment)) {
        const std::string stem = one.subject.empty() ? "" : one.subject + ":";
        if (one.hasOwnName ? names.contains(one.subject)
                           : names.contains(stem + "fail") || names.contains(stem + "suspect")) {
            const auto [group, isFirst] = now.try_emplace({one.subject, one.check});
            group->second.push_back(one);
            if (isFirst) {
                order.push_back(group->first);
            }
        }
    }
    std::vector<WorseFigure> worse;
    for (const Key& key : order) {
        compareFigures(now[key], before[key], worse);
    }
    return worse;
}

Json toJson(const std::vector<AcceptedFigure>& figures) {
    Json json = Json::array();
    for (const AcceptedFigure& figure : figures) {
        json.push_back({{"subject", figure.subject}, {"check", figure.check}, {"values", figure.values}});
    }
    return json;
}

std::vector<AcceptedFigure> acceptedFiguresFromJson(const Json& json) try {
    std::vector<AcceptedFigure> figures;
    for (const Json& one : json) {
        figures.push_back({one.at("subject"), one.at("check"), one.at("values")});
    }
    return figures;
} catch (const Json::exception&) {
    throw Error(msg("Each accepted figure needs a subject, a check and a list of values."));
}

}  // namespace npuwb
