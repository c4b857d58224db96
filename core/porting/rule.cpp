#include "core/porting/rule.h"

#include "core/base/error.h"
#include "core/porting/lint/lint_rules.h"
#include "core/porting/rules/families.h"

namespace npuwb {

const std::vector<Rule>& allRules() {
    static const std::vector<Rule> all = [] {
        using namespace rules;
        std::vector<Rule> list;
        for (const auto family : {startUpRules,         adapterOptionRules,
                                  keepDtypeRules,       sessionRules,
                                  estimatorRules,       datasetRules,
                                  modelRules,           lossScaleRules,
                                  deviceRules,          contextSettingRules,
                                  loopSizeRules,        float16TrainingRules,
                                  strategyRules,        gradientAveragingRules,
                                  broadcastRules,       horovodRules,
                                  distributionFindings, eagerCallRules,
                                  eagerFindings,        graphFindings,
                                  gpuCheckFindings,     libraryFindings,
                                  cudnnLayerRules,      cudaOnlyRules,
                                  missingNameFindings,  apiFindings,
                                  notebookRules,        projectRules}) {
            std::ranges::move(family(), std::back_inserter(list));
        }
        for (const auto family : {optionLintRules, configLintRules, importLintRules, callLintRules, deviceLintRules}) {
            for (Rule& rule : family()) {
                rule.isLint = true;
                list.push_back(std::move(rule));
            }
        }
        return list;
    }();
    return all;
}

const Rule& ruleById(std::string_view id) {
    if (const auto found = std::ranges::find(allRules(), id, &Rule::id); found != allRules().end()) {
        return *found;
    }
    std::vector<std::string> similar;
    for (const Rule& rule : allRules()) {
        if (std::ranges::any_of(wordsOf(id), [&](const std::string& word) { return contains(rule.id, word); })) {
            similar.push_back(rule.id);
        }
    }
    throw Error(joinMessages({msg("There is no rule {}.", inQuotes(id)),
                              similar.empty() ? Message() : msg("Similar rules: {}.", listOf(similar, 6)),
                              msg("npuwb port --rules lists them all.")}));
}

std::string_view ruleClassId(RuleClass kind) {
    return kind == RuleClass::Safe ? "safe" : kind == RuleClass::Review ? "review" : "manual";
}

Message ruleClassWord(RuleClass kind) {
    return kind == RuleClass::Safe ? msg("safe") : kind == RuleClass::Review ? msg("review") : msg("manual");
}

Message effectWords(Effect effect) {
    return effect == Effect::ChangesNumerics ? msg("changes numerics")
           : effect == Effect::DropsData     ? msg("drops data")
                                             : Message();
}

}  // namespace npuwb
