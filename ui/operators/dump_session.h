#pragma once

#include "core/dumps/compare/comparison.h"
#include "core/io/sample_paths.h"
#include "ui/page/session.h"

namespace npuwb::ui {

using DumpResultPointer = std::shared_ptr<const DumpResult>;

/// Its result grows while the operators are compared.
class DumpSession : public Session<DumpRequest, DumpResult> {
public:
    DumpSession() : Session(analyse) {}

    bool holdsSample() const { return isUnpackedSample(request().npu); }

private:
    static DumpResult analyse(const DumpRequest& request, const DumpResult* /*previous*/, const Job& job,
                              const ShowPartial& show) {
        return compareDumps(request, job, [&](DumpResult partial) {
            if (!partial.operators.empty()) {
                show(std::move(partial));
            }
        });
    }
};

}  // namespace npuwb::ui
