#include "ui/accuracy/comparison_session.h"

#include "core/accuracy/compare.h"

namespace npuwb::ui {
namespace {

/// Small enough that all stages together feel instant, so that showing them one by one would only flicker.
bool isSmall(const CompareResult& result) {
    std::size_t elements = 0;
    for (const Comparison& comparison : result.comparisons) {
        elements += comparison.metrics().count;
    }
    return elements <= 500'000;
}

}  // namespace

ComparisonSession::ComparisonSession() : ComparisonSession(std::make_shared<std::atomic<bool>>(false)) {}

ComparisonSession::ComparisonSession(const std::shared_ptr<std::atomic<bool>>& areDetailsWanted)
    : Session([areDetailsWanted](CompareRequest request, const CompareResult* previous, const Job& job,
                                 const ShowPartial& show) {
          const auto showIfLarge = [&](const CompareResult& result) {
              if (!isSmall(result)) {
                  show(result);
              }
          };
          CompareResult result = compare(request, job, {previous, showIfLarge});
          if (!*areDetailsWanted && !isSmall(result)) {
              return result;
          }
          showIfLarge(result);
          request.full = true;
          return compare(request, job, {.previous = &result});
      }),
      areDetailsWanted_(areDetailsWanted) {}

void ComparisonSession::retryWith(const std::string& option, const std::string& value) {
    CompareRequest request = failedRequest().value_or(Session::request());
    if (option == "--key") {
        request.allKeys = false;
        request.key = value;
    } else if (option == "--dtype") {
        request.dtype = value;
    } else if (option == "--labels-key") {
        request.labelsKey = value;
    }
    submit(request);
}

void ComparisonSession::setDetailsWanted(bool wanted) {
    const bool isNewWish = !areDetailsWanted_->exchange(wanted) && wanted;
    if (isNewWish && result() && (isBusy() || !result()->request.full)) {
        submit(request());
    }
}

}  // namespace npuwb::ui
