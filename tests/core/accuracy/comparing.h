#pragma once

#include "core/accuracy/compare.h"
#include "core/accuracy/report/json.h"
#include "core/accuracy/report/text.h"
#include "core/report/document_text.h"
#include "tests/support/fixtures.h"

namespace npuwb::test {

class Compare : public testing::Test {
protected:
    CompareRequest requestFor(const std::string& reference, const std::string& candidate,
                              const std::string& candidateName = "npu") {
        return {scratch.write("cpu", reference), {{scratch.write(candidateName, candidate)}}};
    }
    CompareRequest folders() const { return {scratch.path("cpu"), {{scratch.path("npu")}}}; }
    Verdict verdictFor(const std::string& reference, const std::string& candidate) {
        return compare(requestFor(reference, candidate)).verdict();
    }

    static Comparison first(const CompareRequest& request) { return compare(request).comparisons.front(); }
    static std::string errorFor(const CompareRequest& request) {
        return errorOf([&] { compare(request); });
    }
    static std::string textFor(const CompareRequest& request) {
        return toTerminalText(terminalReport(compare(request)), {.width = 1000});
    }
    static std::vector<std::string> outputsFor(const CompareRequest& request) {
        std::vector<std::string> outputs;
        std::ranges::transform(compare(request).comparisons, std::back_inserter(outputs), &Comparison::output);
        return outputs;
    }

    Scratch scratch;
    const std::string twoByThree = "[[0.1, 0.2, 0.3], [0.4, 0.5, 0.9]]";
};

}  // namespace npuwb::test
