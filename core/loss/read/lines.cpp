#include "core/loss/read/lines.h"

#include <re2/re2.h>

#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/delimited_text.h"
#include "core/io/text_chunks.h"

namespace npuwb {
namespace {

/// A full-width colon or comma ends a name, so GBK's bytes for these two must do the same.
std::string withWideMarksInUtf8(std::string_view line) {
    std::string text;
    while (!line.empty()) {
        const bool startsPair = line.size() > 1 && static_cast<unsigned char>(line[0]) >= 0x80 &&
                                static_cast<unsigned char>(line[1]) >= 0x40;
        const std::string_view bytes = line.substr(0, startsPair ? 2 : 1);
        text += bytes == "\xA3\xBA" ? "：" : bytes == "\xA3\xAC" ? "，" : bytes;
        line.remove_prefix(bytes.size());
    }
    return text;
}

bool hasMatch(std::string_view line, const RE2& expression) {
    return RE2::PartialMatch(re2::StringPiece(line.data(), line.size()), expression);
}

/// The words of NanTensorHook, TerminateOnNaN, check_numerics and enable_check_numerics, and those of users' own
/// checks.
bool reportsNanLoss(std::string_view line) {
    static const RE2 words(
        R"((?i)NanLossDuringTrainingError|Invalid loss, terminating|Tensor had [\w ,+-]*(NaN|Inf)[\w ,+-]* values|)"
        R"(Detected Infinity or NaN|\b(nan|inf|infinite|non-finite) loss (during|detected|encountered|at|found)|)"
        R"(\b(nan|inf) (detected |found |encountered )?in (the )?loss\b|)"
        R"(\bloss (is|was|became|becomes|went|turned|diverged|got)( to)? (nan|inf|infinite|not finite)\b)",
        RE2::Latin1);
    // A setting or a clean check can use the same words.
    static const RE2 denial(R"((?i)\b(no|if|when|whether|unless)\b.*\b(nan|inf|finite)\b|[:=] *(false|0) *$)",
                            RE2::Latin1);
    return hasMatch(line, words) && !hasMatch(line, denial);
}

bool reportsCrash(std::string_view line) {
    static const RE2 words(R"(Traceback \(most recent call last\)|Segmentation fault|core dumped|Fatal Python error|)"
                           R"(terminate called|(^|\d )\s*(Killed|Aborted|Terminated)\b)",
                           RE2::Latin1);
    return hasMatch(line, words);
}

}  // namespace

void forEachLossLine(const ByteSource& text, LossLog& log, const Job& job,
                     const std::function<bool(std::string_view)>& readLine) {
    ChunkReader reader(text, {.separators = "\r\n"}, job);
    for (TextChunk chunk; reader.next(chunk);) {
        chunk.text = withoutTerminalCodes(std::move(chunk.text));
        const bool isUnicode = isUtf8(chunk.text);
        for (std::string_view rest = chunk.text; !rest.empty();) {
            const std::string_view line = takeLine(rest);
            if (trimmed(line).empty()) {
                continue;
            }
            if (isUnicode || isUtf8(line) ? readLine(line) : readLine(withWideMarksInUtf8(line))) {
                log.crashLine.clear();
            } else if (log.nanLine.empty() && reportsNanLoss(line)) {
                log.nanLine = trimmed(line);
            } else if (log.crashLine.empty() && reportsCrash(line)) {
                log.crashLine = trimmed(line);
            }
        }
    }
}

}  // namespace npuwb
