#include "core/accuracy/report/own_terms.h"

#include "core/accuracy/compare.h"
#include "core/accuracy/report/metric_list.h"
#include "core/base/error.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

double usualToleranceOf(const Comparison& one) {
    return one.nature().kind == OutputKind::Ids ? 0 : one.mode->tier.tolerance;
}

bool hasRaisedTolerance(const Comparison& one) {
    return one.tolerance > usualToleranceOf(one);
}

bool hasOwnThreshold(const Comparison& one) {
    return one.nature().rule == DecisionRule::Threshold && one.nature().threshold != OutputNature().threshold;
}

bool isLeftOutByUser(const NotCompared& skipped) {
    return skipped.why == Omission::Excluded || skipped.why == Omission::NotChosen;
}

/// Compares with the modes' tolerances and the usual checks. Returns nothing if that is not possible for these files.
std::optional<CompareResult> compareAsUsual(const CompareResult& result, bool takesAllOutputs, const Job& job) try {
    CompareRequest request = result.request;
    request.full = false;
    request.tolerance.reset();
    request.standards = {};
    for (auto& [key, rule] : request.outputs) {
        rule = {.excluded = rule.excluded && !takesAllOutputs};
    }
    if (takesAllOutputs) {
        request.key.reset();
    }
    return compare(request, job, {.previous = &result});
} catch (const Error&) {
    return std::nullopt;
}

/// The worst comparison that the name covers, since an excluded name may mean a whole group.
const Comparison* usualTwinOf(const std::optional<CompareResult>& usual, std::size_t candidate,
                              const std::string& output) {
    if (!usual) {
        return nullptr;
    }
    const Comparison* worst = nullptr;
    for (const Comparison& one : std::ranges::equal_range(usual->comparisons, candidate, {}, &Comparison::candidate)) {
        if (one.output == output) {
            return &one;
        }
        if (one.output.starts_with(output) && keyCovers(output, one.output) &&
            (worst == nullptr || one.verdict() > worst->verdict())) {
            worst = &one;
        }
    }
    return worst;
}

Message describeUsualOutcome(const Comparison* usual) {
    if (usual == nullptr) {
        return msg("It cannot be judged by the usual checks.");
    }
    const std::optional<DecisionCounts>& decisions = usual->judgement.decisions;
    const Metrics& metrics = usual->metrics();
    const Message figures = joinMessages(
        {usual->mustBeEqual()
             ? msg("ids and text must be equal")
             : msg("worst error {}; the tolerance of {} is {}", finiteMetric(metrics.maxScaledDiff).display(),
                   usual->modeName, formatNumber(usual->tolerance, NumberStyle::Setting)),
         decisions && decisions->changed > 0 ? msg("changed decisions: {}", formatCount(decisions->changed))
                                             : Message(),
         metrics.nonFiniteMismatches > 0 ? msg("NaN or Inf: {}", formatCount(metrics.nonFiniteMismatches)) : Message()},
        "; ");
    switch (usual->verdict()) {
    case Verdict::Pass: return msg("It would pass the usual checks ({}).", figures);
    case Verdict::Suspect: return msg("It would be suspect by the usual checks ({}).", figures);
    default: return msg("It would fail the usual checks ({}).", figures);
    }
}

Message describeTermsOf(const Comparison& one, const Comparison* usual) {
    const auto setting = [](double value) { return formatNumber(value, NumberStyle::Setting); };
    const std::string_view kind = outputKindId(one.nature().kind);
    const bool isOtherKind = usual != nullptr && usual->nature().kind != one.nature().kind;
    return joinMessages(
        {hasRaisedTolerance(one)
             ? msg("the tolerance is raised from {} to {}", setting(usualToleranceOf(one)), setting(one.tolerance))
             : Message(),
         one.criteria.empty() ? Message() : msg("criteria replace the usual checks ({})", describeCriteria(one)),
         !one.nature().isSetByUser ? Message()
         : isOtherKind ? msg("the kind is set to {} instead of {}", kind, outputKindId(usual->nature().kind))
                       : msg("the kind is set to {}", kind),
         hasOwnThreshold(one) ? msg("the threshold is set to {} instead of {}", setting(one.nature().threshold),
                                    setting(OutputNature().threshold))
                              : Message()},
        "; ");
}

OwnTerm ownTerm(const std::string& title, const Message& what, Verdict verdict, const Comparison* usual) {
    return {joinMessages({msg("{}: {}.", title, what), describeUsualOutcome(usual)}),
            usual != nullptr ? std::optional(usual->verdict()) : std::nullopt, verdict};
}

void addTermsOf(const CountedResult& counted, const Job& job, std::vector<OwnTerm>& terms) {
    const CompareResult& result = counted.result;
    std::vector<CountedOutput> outputs = worstCountedFirst({&counted, 1});
    std::erase_if(outputs, [](const CountedOutput& output) { return !hasOwnTerms(*output.comparison); });
    std::optional<CompareResult> usual = outputs.empty() ? std::nullopt : compareAsUsual(result, false, job);
    for (const CountedOutput& output : outputs) {
        const Comparison& one = *output.comparison;
        const Comparison* twin = usualTwinOf(usual, one.candidate, one.output);
        terms.push_back(ownTerm(output.title(), describeTermsOf(one, twin), one.verdict(), twin));
    }
    std::vector<NotCompared> leftOut = result.notCompared;
    std::erase_if(leftOut, std::not_fn(isLeftOutByUser));
    usual = leftOut.empty() ? std::nullopt : compareAsUsual(result, true, job);
    for (const NotCompared& one : leftOut) {
        std::vector<std::string> names = {counted.name, result.candidates.size() > 1 ? one.candidateName : "",
                                          one.output};
        std::erase(names, "");
        terms.push_back(ownTerm(join(names, " · "), msg("this output is left out"), Verdict::Pass,
                                usualTwinOf(usual, one.candidate, one.output)));
    }
}

}  // namespace

bool hasOwnTerms(const Comparison& comparison) {
    return hasRaisedTolerance(comparison) || !comparison.criteria.empty() || comparison.nature().isSetByUser ||
           hasOwnThreshold(comparison);
}

bool hasOwnTerms(const CompareResult& result) {
    return std::ranges::any_of(result.comparisons, [](const Comparison& one) { return hasOwnTerms(one); }) ||
           std::ranges::any_of(result.notCompared, isLeftOutByUser);
}

std::vector<OwnTerm> findOwnTerms(std::span<const CountedResult> results, const Job& job) {
    std::vector<OwnTerm> terms;
    for (const CountedResult& counted : results) {
        addTermsOf(counted, job, terms);
    }
    std::ranges::stable_sort(terms, std::greater(), [](const OwnTerm& term) {
        const Verdict usual = term.usualVerdict.value_or(Verdict::Suspect);
        return std::pair(usual > term.verdict, usual);
    });
    return terms;
}

std::vector<Message> describeOwnTerms(const std::vector<OwnTerm>& terms, std::size_t most) {
    const std::size_t shown = std::min(terms.size(), most);
    std::vector<Message> lines;
    std::ranges::transform(std::span(terms).first(shown), std::back_inserter(lines), &OwnTerm::text);
    if (const std::span rest = std::span(terms).subspan(shown); !rest.empty()) {
        lines.push_back(msg("More results with custom settings: {}. Of those, {} would pass the usual checks.",
                            rest.size(), std::ranges::count(rest, Verdict::Pass, &OwnTerm::usualVerdict)));
    }
    return lines;
}

Callout onOwnTerms(Callout verdict) {
    if (verdict.tone != Tone::Bad) {
        verdict.tone = Tone::Warning;
        verdict.title = msg("With custom settings · {}", verdict.title);
    }
    return verdict;
}

Callout withOwnTerms(Callout verdict, const std::vector<OwnTerm>& terms, std::size_t most) {
    if (terms.empty()) {
        return verdict;
    }
    const std::vector<Message> lines = describeOwnTerms(terms, most);
    verdict.lines.insert(verdict.lines.begin(), lines.begin(), lines.end());
    return onOwnTerms(std::move(verdict));
}

void addOwnTerms(Blocks& blocks, const CompareResult& result, const Job& job) {
    constexpr std::size_t mostListed = 3;
    const CountedResult whole{"", result};
    auto& verdict = std::get<Callout>(blocks.front());
    verdict = withOwnTerms(verdict, findOwnTerms({&whole, 1}, job), mostListed);
}

Cell verdictCellOnTerms(Verdict verdict, bool isOnOwnTerms) {
    Cell cell = Cell::status(verdict);
    if (verdict == Verdict::Pass && isOnOwnTerms) {
        cell.text = msg("pass, custom settings");
        cell.tone = Tone::Warning;
    }
    return cell;
}

}  // namespace npuwb
