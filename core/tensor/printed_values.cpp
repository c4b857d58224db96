#include "core/tensor/printed_values.h"

#include <cctype>
#include <vector>

#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

constexpr std::array<std::string_view, 8> wrapperStarts = {
    "array(", "tensor(", "tf.Tensor(", "<tf.Tensor:", "np.float", "np.int", "np.uint", "np.array("};

bool isNameCharacter(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

/// The end of the value of `shape=(2, 3)` or `dtype=float32`.
std::size_t endOfArgument(const std::string& text, std::size_t start) {
    const bool isBracketed = text[start] == '(' || text[start] == '<';
    const std::size_t end = text.find_first_of(text[start] == '(' ? ")" : text[start] == '<' ? ">" : ",)>", start);
    return end == std::string::npos ? text.size() : end + (isBracketed ? 1 : 0);
}

}  // namespace

bool isPrintedValue(std::string_view text) {
    return text.starts_with('[') || (text.starts_with('(') && contains(text, ",")) ||
           std::ranges::any_of(wrapperStarts, [&](std::string_view start) { return text.starts_with(start); });
}

bool holdsPrintWrapper(std::string_view text) {
    return text.find_first_of("\"{") == std::string_view::npos && contains(text, "(");
}

std::string withoutPrintWrappers(std::string printed) {
    const auto blank = [&](std::size_t first, std::size_t end) {
        std::replace_if(printed.data() + first, printed.data() + end, std::not_fn(isBlank), ' ');
    };
    // For each open parenthesis, whether it is a tuple's.
    std::vector<bool> isTuple;
    for (std::size_t at = 0, end = 0; at < printed.size(); at = std::max(at + 1, end)) {
        for (end = at; isNameCharacter(printed[end]);) {
            ++end;
        }
        const std::string_view word = std::string_view(printed).substr(at, end - at);
        if (!word.empty() && printed[end] == '=') {
            blank(at, end = word == "numpy" ? end + 1 : endOfArgument(printed, end + 1));
        } else if (!word.empty() && (printed[end] == '(' || printed[end] == ':') &&
                   (isAnyOf(word, {"array", "tensor", "tf.Tensor"}) || word.starts_with("np."))) {
            isTuple.insert(isTuple.end(), printed[end] == '(' ? 1 : 0, false);
            blank(at, ++end);
        } else if (printed[at] == '(') {
            isTuple.push_back(true);
            printed[at] = '[';
        } else if (printed[at] == ')' && !isTuple.empty()) {
            printed[at] = isTuple.back() ? ']' : ' ';
            isTuple.pop_back();
        } else if (printed[at] == ',' || printed[at] == '<' || printed[at] == '>') {
            printed[at] = ' ';
        }
    }
    return printed;
}

std::optional<double> parsePrintedNumber(std::string_view text) {
    if (!isPrintedValue(text)) {
        return std::nullopt;
    }
    const std::string plain = withoutPrintWrappers(std::string(text));
    std::string_view inner = trimmed(plain);
    while (inner.starts_with('[') && inner.ends_with(']')) {
        inner = trimmed(inner.substr(1, inner.size() - 2));
    }
    return parseNumber(inner);
}

Message lostValues() {
    return msg(
        "NumPy printed \"...\" in place of most values, so they are lost. Save the array with np.save, or as JSON "
        "after .tolist().");
}

bool isDigitCode(std::string_view text) {
    return isAllDigits(text) && (text.size() > 15 || (text.size() > 1 && text.front() == '0'));
}

}  // namespace npuwb
