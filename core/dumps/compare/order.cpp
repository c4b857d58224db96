#include "core/dumps/compare/order.h"

#include <set>

namespace npuwb {
namespace {

/// The given order, except that producers come first. A loop is entered at its earliest operator.
std::vector<std::size_t> producersFirst(const std::vector<PlannedOperator>& operators) {
    std::vector<std::vector<std::size_t>> consumers(operators.size());
    std::vector<std::size_t> awaited(operators.size());
    std::set<std::pair<bool, std::size_t>> queue;
    for (std::size_t index = 0; index < operators.size(); ++index) {
        if (const auto& feeds = operators[index].feeds; feeds && !operators[index].isRepeated) {
            for (const Feed& feed : *feeds) {
                for (const TensorPlace& place : feed.upstream) {
                    consumers[place.op].push_back(index);
                    ++awaited[index];
                }
            }
        }
        queue.emplace(awaited[index] > 0, index);
    }
    std::vector<std::size_t> order;
    while (!queue.empty()) {
        order.push_back(queue.extract(queue.begin()).value().second);
        for (const std::size_t consumer : consumers[order.back()]) {
            if (--awaited[consumer] == 0 && queue.erase({true, consumer}) > 0) {
                queue.emplace(false, consumer);
            }
        }
    }
    return order;
}

}  // namespace

void putProducersFirst(std::vector<PlannedOperator>& operators) {
    const std::vector<std::size_t> order = producersFirst(operators);
    std::vector<std::size_t> position(order.size());
    for (std::size_t index = 0; index < order.size(); ++index) {
        position[order[index]] = index;
    }
    std::vector<PlannedOperator> ordered;
    ordered.reserve(order.size());
    for (const std::size_t old : order) {
        const auto movesAhead = [&, here = ordered.size()](TensorPlace& place) {
            place.op = position[place.op];
            return place.op >= here;
        };
        PlannedOperator& op = ordered.emplace_back(std::move(operators[old]));
        for (ComparedTensor& tensor : op.shown.tensors) {
            if (tensor.producer && movesAhead(*tensor.producer)) {
                tensor.producer.reset();
            }
        }
        for (std::size_t i = 0; op.feeds && i < op.feeds->size(); ++i) {
            Feed& feed = (*op.feeds)[i];
            std::vector<TensorPlace> earlier;
            for (TensorPlace& place : feed.upstream) {
                if (movesAhead(place)) {
                    feed.crossesGap = true;
                } else {
                    earlier.push_back(place);
                }
            }
            feed.upstream = std::move(earlier);
        }
    }
    operators = std::move(ordered);
}

}  // namespace npuwb
