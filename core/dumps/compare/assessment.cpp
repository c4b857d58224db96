#include "core/dumps/compare/cause.h"
#include "core/dumps/compare/local_errors.h"

namespace npuwb {
namespace {

/// A few large values, or the worst row, can set a tensor's error while more and more of its other values go wrong.
double countWrongValues(const ComparedOperator& op) {
    std::size_t count = 0;
    for (const ComparedTensor& tensor : op.tensors) {
        if (const std::optional<Metrics>& metrics = tensor.metrics) {
            count += metrics->nonFiniteMismatches +
                     (holdsWholeNumbers(tensor) ? metrics->finitePairs - metrics->exactMatches : metrics->offByQuarter);
        }
    }
    return static_cast<double>(count);
}

double countDriftedValues(const DumpResult& result) {
    double count = 0;
    for (const ComparedOperator& op : result.operators) {
        count += op.role == OperatorRole::Drifts ? countWrongValues(op) : 0;
    }
    return count;
}

/// `check` with the figure that shows the tensor's fault.
Assessment::Check withFigureOf(Assessment::Check check, const ComparedOperator& op) {
    if (op.tensors.empty()) {
        return check;
    }
    check.extent = countWrongValues(op);
    const ComparedTensor& tensor = op.tensors[op.mainTensor];
    if (tensor.signs && hasUnexplainedOverflow(tensor)) {
        check.figure = static_cast<double>(std::max<std::size_t>(tensor.signs->nonFinite.total(), 1));
        check.limit = 0;
    } else if (tensor.changeSinceProduced) {
        check.figure = tensor.changeSinceProduced;
        check.limit = 0;
    } else if (tensor.error) {
        check.figure = tensor.error;
        check.limit = dumpErrorLimit;
    }
    return check;
}

Assessment::Check checkOfCause(const DumpResult& result, const DumpCause& cause) {
    const std::string kind(causeKindId(cause.kind));
    const Assessment::Check check{.id = kind,
                                  .subject = cause.name,
                                  .outcome = cause.isGuess ? Verdict::Suspect : Verdict::Fail,
                                  .problem = cause.name + ":" + kind};
    return cause.op ? withFigureOf(check, result.operators[*cause.op]) : check;
}

}  // namespace

Assessment DumpResult::assessment() const {
    Assessment assessment{.leftOut = leftOut};
    if (!cause) {
        assessment.checks.push_back({"cause", "", Verdict::Pass});
    } else if (!isCauseInAnotherStep()) {
        assessment.checks.push_back(checkOfCause(*this, *cause));
    }
    if (overflowingStep && overflowingStep->cause) {
        assessment.checks.push_back(checkOfCause(*overflowingStep, *overflowingStep->cause));
    }
    for (const ComparedOperator& op : operators) {
        if (op.role == OperatorRole::FurtherCause) {
            assessment.checks.push_back(withFigureOf({.id = "further-cause",
                                                      .subject = op.name,
                                                      .outcome = restsOnGuess(op) ? Verdict::Suspect : Verdict::Fail,
                                                      .problem = op.name + ":further-cause"},
                                                     op));
        }
    }
    if (coverage.computed > 0 && coverage.missingShare() <= dumpUncomparedLimit) {
        assessment.checks.push_back(
            {"coverage", "coverage", Verdict::Pass, coverage.missingShare(), dumpUncomparedLimit});
    }
    for (const DumpGap& gap : gaps) {
        assessment.gaps.push_back({gap.subject, gap.what});
        if (gap.figure) {
            assessment.checks.push_back({gap.subject, gap.subject, Verdict::Suspect, gap.figure, gap.limit});
            if (gap.subject == driftSubject) {
                assessment.checks.back().extent = countDriftedValues(*this);
            }
        }
    }
    assessment.stampAs(Evidence::Synthetic, isSynthetic ? msg("Synthetic") : Message());
    return assessment;
}

}  // namespace npuwb
