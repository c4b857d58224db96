#include "core/io/text_decoding.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/io/files.h"

namespace npuwb {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t textHeadBytes = 16384;

std::size_t unitBytesOf(const std::string& encoding) {
    return convertText("0", "UTF-8", encoding).value_or("0").size();
}

bool hasControls(std::string_view head) {
    const auto controls = std::ranges::count_if(
        head, [](unsigned char c) { return (c < ' ' && !isBlank(static_cast<char>(c))) || c == 0x7F; });
    return static_cast<std::size_t>(controls) > std::max<std::size_t>(1, head.size() / 50);
}

}  // namespace

TextEncoding encodingOf(std::string_view head, const std::string& given) {
    static const std::array<TextEncoding, 5> marked = {{{"UTF-32LE", "\xFF\xFE\0\0"sv},
                                                        {"UTF-32BE", "\0\0\xFE\xFF"sv},
                                                        {"UTF-16LE", "\xFF\xFE"},
                                                        {"UTF-16BE", "\xFE\xFF"},
                                                        {"UTF-8", "\xEF\xBB\xBF"}}};
    const auto* found = std::ranges::find_if(marked, [&](const auto& one) { return head.starts_with(one.mark); });
    if (found != marked.end()) {
        return *found;
    }
    // In UTF-16 and UTF-32, every digit and line end has a zero byte. A file without zero bytes would wrongly decode as
    // Chinese characters.
    const bool isImpossible = !given.empty() && unitBytesOf(given) > 1 && head.find('\0') == std::string_view::npos;
    return given.empty() || isImpossible ? TextEncoding() : TextEncoding{given};
}

std::string parseEncoding(std::string_view name) {
    // Python's spellings work too.
    const std::string letters = join(wordsOf(name), "");
    if (isAnyOf(letters, {"utf8", "utf8sig"}) || name.empty()) {
        return {};
    }
    // Without an order, iconv would write a byte order mark into a file that had none.
    const bool lacksOrder = isAnyOf(letters, {"utf16", "utf32"});
    for (const std::string& spelling : {lacksOrder ? letters + "le" : std::string(name), letters}) {
        if (!letters.empty() && !contains(spelling, "/") && TextConverter(spelling, "UTF-8").isOpen()) {
            return spelling;
        }
    }
    throw Error(msg("There is no encoding {}. Give a name such as GBK, UTF-16LE or Latin1.", inQuotes(name)));
}

TextDecoder::TextDecoder(const std::string& encoding)
    : converter_(encoding, "UTF-8"), unitBytes_(unitBytesOf(encoding)) {}

std::string TextDecoder::decode(std::string_view bytes) {
    unfinished_ += bytes;
    std::string text;
    std::string_view rest = unfinished_;
    while (!rest.empty() && !converter_.convert(rest, text)) {
        text += "\uFFFD";
        rest.remove_prefix(std::min(unitBytes_, rest.size()));
    }
    unfinished_ = std::string(rest);
    return text;
}

Bytes decodeText(const Bytes& file, const Job& job) {
    const std::string head = file->slice(0, textHeadBytes);
    const TextEncoding encoding = encodingOf(head, job.encoding);
    const Bytes content = encoding.mark.empty() ? file : withoutPrefix(file, encoding.mark.size());
    if (encoding.mark.empty() && hasControls(encoding.isUtf8() ? head : TextDecoder(encoding.name).decode(head))) {
        return nullptr;
    }
    if (encoding.isUtf8()) {
        return content;
    }
    Progress progress(job, msg("Decoding {}", fileName(file->name())), content->size());
    TextDecoder decoder(encoding.name);
    Spool decoded(file->name());
    for (std::uint64_t offset = 0; offset < content->size(); offset += mebibyte) {
        decoded.append(decoder.decode(content->slice(offset, mebibyte)));
        progress.advance(mebibyte);
    }
    if (decoder.endsInsideCharacter()) {
        throw Error::in(file->name(),
                        msg("it is truncated, or is not {} text. Save it again as UTF-8.", encoding.name));
    }
    return decoded.finish();
}

}  // namespace npuwb
