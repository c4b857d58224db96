#include "core/tensor/array_builder.h"

#include <cmath>
#include <limits>
#include <utility>

#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/io/text_chunks.h"
#include "core/tensor/json_lexer.h"
#include "core/tensor/printed_values.h"
#include "core/tensor/views.h"

namespace npuwb {
namespace {

Message mixedDepths() {
    return msg(
        "the array is ragged: it mixes numbers and lists at the same level. Save each output under its own key.");
}

std::optional<double> numberInString(std::string_view text) {
    return isDigitCode(text) ? std::nullopt : parseNumber(trimmed(text));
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

void ArrayBuilder::addString(std::string text, std::uint64_t offset, bool isProse) {
    constexpr std::size_t mostNumbersKept = 65536;
    isProse_ = isProse;
    const std::optional<double> number = isProse ? std::nullopt : numberInString(text);
    if (problem_ ? hasValues() : !number && !isProse && addPrinted(text, offset)) {
        return;
    }
    if (!number && !firstWord_) {
        firstWord_ = {offset, msg("the string {} is not a number, but it is in a list of numbers. Correct it, or save "
                                  "the text under its own key.",
                                  inQuotes(text))};
    }
    if (++stringCount_ <= mostNumbersKept || firstWord_) {
        strings_.emplace_back(values_.size(), std::move(text));
    }
    const double value = number.value_or(std::numeric_limits<double>::quiet_NaN());
    addValues({&value, 1}, value == std::trunc(value) && std::isfinite(value) ? 0 : JsonToken::Fraction, offset);
}

bool ArrayBuilder::addPrinted(const std::string& printed, std::uint64_t offset) {
    using Kind = JsonToken::Kind;
    if (!isPrintedValue(trimmed(printed))) {
        return false;
    }
    JsonTokens tokens;
    const std::string plain = withoutPrintWrappers(printed);
    lexJson(plain, tokens);
    std::size_t depth = 0;
    for (const JsonToken& token : tokens.tokens) {
        if (token.kind == Kind::Invalid && plain.substr(token.offset, token.size).starts_with("...")) {
            addValues({}, 0, offset);
            noteProblem(offset, lostValues());
            return true;
        }
        const bool fits =
            token.kind == Kind::OpenList || token.kind == Kind::Numbers || (token.kind == Kind::CloseList && depth > 0);
        if (!fits || depth > limits::nesting) {
            return false;
        }
        depth += token.kind == Kind::OpenList ? 1 : 0;
        depth -= token.kind == Kind::CloseList ? 1 : 0;
    }
    if (depth != 0 || tokens.end != plain.size() || tokens.tokens.empty()) {
        return false;
    }
    const double* values = tokens.values.data();
    for (const JsonToken& token : tokens.tokens) {
        if (token.kind == Kind::OpenList) {
            openList(offset);
        } else if (token.kind == Kind::CloseList) {
            closeList(offset);
        } else {
            addValues({std::exchange(values, values + token.size), token.size}, token.flags, offset);
        }
    }
    return true;
}

bool ArrayBuilder::isLike(const ArrayBuilder& other) const {
    const auto kindOf = [](const ArrayBuilder& one) {
        return std::pair(one.stringCount_ > 0, one.stringCount_ > 0 || (one.flags_ & JsonToken::Fraction) != 0);
    };
    return hasValues() && other.hasValues() && lengths_ == other.lengths_ && kindOf(*this) == kindOf(other);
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
            msg("Read as {} batches and joined along the first axis. The last batch is shorter.", shape[0]));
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
    if (stringCount_ > 0 && !firstWord_) {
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

std::vector<Array> ArrayBuilder::separateText(const Array& mixed) {
    const Shape& shape = mixed.tensor.shape();
    const std::size_t width = shape.size() < 2 ? 1 : shape.back();
    const std::vector<double> values = mixed.tensor.values(0, mixed.tensor.count());
    std::vector<std::string> texts(values.size());
    std::vector<bool> isString(values.size());
    std::vector<std::size_t> words(width);
    for (auto& [index, text] : strings_) {
        words[index % width] += !isProse_ && numberInString(text) ? 0 : 1;
        isString[index] = true;
        texts[index] = std::move(text);
    }
    std::vector<std::size_t> numbers(width);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const bool isNumber = std::isfinite(values[i]) && (!isString[i] || values[i] != std::trunc(values[i]));
        numbers[i % width] += isNumber ? 1 : 0;
        if (!isString[i]) {
            texts[i] = std::isnan(values[i]) ? "" : formatNumber(values[i], NumberStyle::Exact);
        }
    }
    bool isAllText = true;
    for (std::size_t column = 0; column < width; ++column) {
        if (words[column] > 0 && numbers[column] >= words[column]) {
            return {};
        }
        isAllText &= numbers[column] == 0 || words[column] > 0;
    }
    if (isAllText) {
        return {textArray(shape, std::move(texts))};
    }
    std::vector<Array> columns;
    for (std::size_t column = 0; column < width; ++column) {
        std::vector<std::string> cells;
        for (std::size_t i = column; words[column] > 0 && i < texts.size(); i += width) {
            cells.push_back(std::move(texts[i]));
        }
        columns.push_back(cells.empty() ? Array{.tensor = columnOf(mixed.tensor, column), .fromText = true}
                                        : textArray({shape.begin(), shape.end() - 1}, std::move(cells)));
    }
    return columns;
}

std::vector<ArrayEntry> ArrayBuilder::finish(const Bytes& text, const std::shared_ptr<TextPlaces>& places,
                                             bool stacked) && {
    std::vector<Array> arrays = {toArray(stacked ? 0 : 1)};
    if (!problem_ && firstWord_ && (arrays = separateText(arrays.front())).empty()) {
        problem_ = firstWord_;
    }
    if (problem_ || arrays.front().tensor.count() == 0) {
        return {{.kind = hasValues() ? ArrayEntry::Kind::Array : ArrayEntry::Kind::Empty,
                 .open = [text, places, problem = problem_](const ArrayHints&, const Job&) -> Array {
                     throw problem ? places->errorAt(*text, problem->offset, problem->text) : emptyFile(text->name());
                 }}};
    }
    std::vector<ArrayEntry> entries;
    for (Array& array : arrays) {
        entries.push_back(entryOf("", std::move(array)));
    }
    return entries;
}

}  // namespace npuwb
