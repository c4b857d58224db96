#include "core/tensor/value_store.h"

#include <numeric>

#include "tests/support/fixtures.h"

namespace npuwb::test {
namespace {

TEST(ValueStore, KeepsEveryBitWhereverFloat32StopsBeingEnough) {
    for (const std::size_t place : {0, 15, 16, 17, 500, 2999}) {
        for (const double wide : {0.1, 1e300, 1e-320}) {
            Values values(3000);
            std::iota(values.begin(), values.end(), -0.5);
            values[place] = wide;
            ValueStore store;
            for (std::size_t first = 0; first < values.size(); first += 10) {
                store.append(std::span(values).subspan(first, 10));
            }
            EXPECT_EQ(std::move(store).toTensor({3000}, DType::Float64).values(0, 3000), values) << place;
        }
    }
}

}  // namespace
}  // namespace npuwb::test
