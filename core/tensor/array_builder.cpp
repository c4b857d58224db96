#include "core/tensor/array_builder.h"

#include <cmath>

#include "core/base/limits.h"
#include "core/io/text_chunks.h"
#include "core/tensor/json_lexer.h"

namespace npuwb {
namespace {

Message mixedDepths() {
    return msg("the array is ragged: numbers and lists stand side by side. Save each output under a key of its own.");
}

Shape withoutLeadingAxes(const Shape& shape, std::size_t count) {
    return {shape.begin() + static_cast<std::ptrdiff_t>(count), shape.end()};
}

}  // namespace

void ArrayBuilder::openList(std::uint64_t offset) {
    ++open_.back();
    open_.push_back(0);
    if (lengths_.size() < open_.size()) {
        lengths_.emplace_back();
        if (valueDepth_) {
            noteProblem(offset, mixedDepths());
        }
    }
}

void ArrayBuilder::closeList(std::uint64_t offset) {
    const std::size_t length = open_.back();
    open_.pop_back();
    std::optional<std::size_t>& expected = lengths_[open_.size()];
    if (!expected) {
        expected = length;
    } else if (*expected != length && oddLists_.size() < 2) {
        Shape index = open_;
        for (std::size_t& position : index) {
            --position;
        }
        oddLists_.push_back({offset, index, length});
    }
}

void ArrayBuilder::addValues(std::span<const double> values, std::uint8_t flags, std::uint64_t offset) {
    if (open_.size() != lengths_.size() && !problem_) {
        noteProblem(offset, mixedDepths());
    }
    valueDepth_ = open_.size();
    open_.back() += values.size();
    flags_ |= flags;
    if (!problem_) {
        values_.append(values);
    }
}

void ArrayBuilder::addNumberFromString(double value, std::uint64_t offset) {
    hadStrings_ = true;
    addValues({&value, 1}, value == std::trunc(value) && std::isfinite(value) ? 0 : JsonToken::Fraction, offset);
}

void ArrayBuilder::noteProblem(std::uint64_t offset, const Message& problem) {
    if (!problem_) {
        problem_ = {offset, problem};
    }
}

bool ArrayBuilder::isShortLastBatch(const OddList& list, const Shape& shape, std::size_t skippedAxes) const {
    return oddLists_.size() == 1 && shape.size() >= 3 && list.index.size() == skippedAxes + 1 &&
           list.index.back() + 1 == shape[0] && list.length < shape[1];
}

Array ArrayBuilder::toArray(std::size_t skippedAxes) {
    Array array{.fromText = true};
    lengths_.front() = itemCount();
    Shape shape;
    for (std::size_t depth = skippedAxes; depth < lengths_.size(); ++depth) {
        shape.push_back(lengths_[depth].value_or(0));
    }
    if (shape.size() > limits::rank) {
        noteProblem(0, msg("the array's rank is over the limit of {}. Reshape it before saving.", limits::rank));
    } else if (!oddLists_.empty() && isShortLastBatch(oddLists_.front(), shape, skippedAxes)) {
        array.notes.push_back(
            msg("Read as {} batches, the last one shorter, and joined along the first axis.", shape[0]));
        shape[1] = (shape[0] - 1) * shape[1] + oddLists_.front().length;
        shape.erase(shape.begin());
    } else if (!oddLists_.empty()) {
        const OddList& odd = oddLists_.front();
        noteProblem(odd.offset, msg("the array is ragged: the list at index {} has {} items, but those before it have "
                                    "{}. Pad the rows to one length, or save them flattened.",
                                    formatIndex(withoutLeadingAxes(odd.index, skippedAxes)), odd.length,
                                    lengths_[odd.index.size()].value_or(0)));
    }
    if ((flags_ & JsonToken::Null) != 0) {
        array.notes.push_back(msg("null is read as NaN. Some JSON writers use it for Inf too."));
    }
    if (hadStrings_) {
        array.notes.push_back(msg("Numbers written as strings are read as numbers."));
    }
    if (!problem_ && values_.size() > 0) {
        const bool isBoolean = flags_ == JsonToken::Boolean;
        array.tensor = std::move(values_).toTensor(shape, (flags_ & JsonToken::Fraction) != 0 ? DType::Float64
                                                          : isBoolean                         ? DType::Bool
                                                                                              : DType::Int64);
    }
    return array;
}

ArrayEntry ArrayBuilder::finish(const Bytes& text, bool stacked) && {
    using Kind = ArrayEntry::Kind;
    const bool isList = stacked || lengths_.size() > 1;
    const Array array = toArray(stacked ? 0 : 1);
    return {.kind = !hasValues() ? Kind::Other
                    : isList     ? Kind::Array
                                 : Kind::Scalar,
            .open = [text, array, problem = problem_](const ArrayHints&, const Job&) {
                if (problem) {
                    throw errorAt(*text, problem->offset, problem->text);
                }
                if (array.tensor.count() == 0) {
                    throw Error::in(
                        text->name(),
                        msg("it is empty: there are no values. Check that the run finished and wrote its results."));
                }
                return array;
            }};
}

}  // namespace npuwb
