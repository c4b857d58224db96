#include "core/accuracy/output_standards.h"

#include "core/base/strings.h"

namespace npuwb {
namespace {

template <typename Setting>
std::optional<Setting> lastUnder(const std::vector<Keyed<Setting>>& settings, const std::string& key) {
    std::optional<Setting> last;
    for (const Keyed<Setting>& setting : settings) {
        last = setting.key == key ? setting.value : last;
    }
    return last;
}

template <typename Setting>
void replaceUnder(std::vector<Keyed<Setting>>& settings, const std::string& key, const std::optional<Setting>& value) {
    std::erase_if(settings, [&](const Keyed<Setting>& setting) { return setting.key == key; });
    if (value) {
        settings.push_back({key, *value});
    }
}

}  // namespace

OutputStandards standardsUnder(const CompareRequest& request, const std::string& key) {
    OutputStandards own{lastUnder(request.standards.kinds, key), lastUnder(request.standards.thresholds, key),
                        key.empty()                     ? request.tolerance
                        : request.outputs.contains(key) ? request.outputs.at(key).tolerance
                                                        : std::nullopt};
    for (const Criterion& criterion : request.standards.criteria) {
        if (criterion.key == key) {
            own.criteria.emplace_back(criterion).key.clear();
        }
    }
    return own;
}

void setStandards(CompareRequest& request, const std::string& key, const OutputStandards& standards) {
    replaceUnder(request.standards.kinds, key, standards.kind);
    replaceUnder(request.standards.thresholds, key, standards.threshold);
    (key.empty() ? request.tolerance : request.outputs[key].tolerance) = standards.tolerance;
    if (!key.empty() && request.outputs.at(key) == OutputRule()) {
        request.outputs.erase(key);
    }
    std::erase_if(request.standards.criteria, [&](const Criterion& criterion) { return criterion.key == key; });
    for (const Criterion& criterion : standards.criteria) {
        request.standards.criteria.emplace_back(criterion).key = key.empty() ? criterion.key : key;
    }
}

std::vector<Criterion> parseCriteria(std::string text) {
    for (const std::string_view separator : {";", "，", "；"}) {
        for (std::size_t at = text.find(separator); at != std::string::npos; at = text.find(separator, at)) {
            text.replace(at, separator.size(), ",");
        }
    }
    std::vector<Criterion> criteria;
    for (const std::string_view part : split(text, ',')) {
        if (!trimmed(part).empty()) {
            criteria.push_back(parseCriterion(std::string(trimmed(part))));
        }
    }
    return criteria;
}

std::string textOf(const std::vector<Criterion>& criteria) {
    std::vector<std::string> texts;
    std::ranges::transform(criteria, std::back_inserter(texts), &Criterion::text);
    return join(texts, ", ");
}

Message criteriaHelp() {
    return msg(
        "Criteria are your team's own limits, such as max_diff<=0.03, cosine>=0.999, changed=0. They replace the "
        "mode's tolerance. You can also set limits on mean_diff, relative_l2, top1, top5_order, accuracy_drop, psnr "
        "and iou.");
}

}  // namespace npuwb
