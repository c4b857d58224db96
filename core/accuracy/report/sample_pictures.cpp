#include "core/accuracy/report/sample_pictures.h"

#include "core/accuracy/report/tables.h"

namespace npuwb {

Blocks worstSamplePictures(const CompareResult& /*result*/, const Comparison& comparison, std::size_t most,
                           const Job& /*job*/) {
    return {elementsTable(comparison, worstElements(comparison, most))};
}

}  // namespace npuwb
