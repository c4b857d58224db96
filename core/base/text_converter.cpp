#include "core/base/text_converter.h"

#include <array>
#include <cerrno>
#include <cstdint>

namespace npuwb {

TextConverter::TextConverter(const std::string& from, const std::string& to)
    : handle_(iconv_open(to.c_str(), from.c_str())) {}

TextConverter::~TextConverter() {
    if (isOpen()) {
        iconv_close(handle_);
    }
}

bool TextConverter::isOpen() const {
    return reinterpret_cast<std::intptr_t>(handle_) != -1;
}

bool TextConverter::convert(std::string_view& input, std::string& output) {
    int failure = isOpen() ? E2BIG : EILSEQ;
    for (std::array<char, 32768> block; failure == E2BIG;) {
        char* in = const_cast<char*>(input.data());
        char* out = block.data();
        std::size_t inLeft = input.size();
        std::size_t outLeft = block.size();
        failure = iconv(handle_, &in, &inLeft, &out, &outLeft) == static_cast<std::size_t>(-1) ? errno : 0;
        input = {in, inLeft};
        output.append(block.data(), out);
    }
    return failure != EILSEQ;
}

std::optional<std::string> convertText(std::string_view text, const std::string& from, const std::string& to) {
    std::string output;
    return TextConverter(from, to).convert(text, output) && text.empty() ? std::optional(output) : std::nullopt;
}

}  // namespace npuwb
