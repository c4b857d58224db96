#include "core/loss/read/lines.h"

#include <re2/re2.h>

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/delimited_text.h"
#include "core/io/text_chunks.h"
#include "core/logs/doctor.h"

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
        R"(\b(found|detected) nan *([,.!]|$)|\bnan (found|detected) *([,.!]|$)|(损失|loss) *(为|是|变为|出现) *nan|)"
        R"(Detected Infinity or NaN|\b(nan|inf|infinite|non-finite) loss\b|)"
        R"(\b(nan|inf) (detected |found |encountered )?in (the )?loss\b|)"
        R"(\bloss (is|was|became|becomes|went|turned|diverged|got)( to)? (nan|inf|infinite|not finite)\b)",
        RE2::Latin1);
    // A setting or a clean check can use the same words.
    static const RE2 denial(R"((?i)\b(no|if|when|whether|unless)\b.*\b(nan|inf|finite)\b|[:=] *(false|0) *$|)"
                            R"(\bcheck(s|ing)? (for )?(nan|inf))",
                            RE2::Latin1);
    return hasMatch(line, words) && !hasMatch(line, denial);
}

/// The line of the failure that the doctor finds; empty if there is none.
std::string crashLineOf(std::string_view ending) {
    const LogDiagnosis diagnosis = diagnoseText(ending);
    const LogFinding* cause = diagnosis.primary();
    if (cause == nullptr || cause->level > LogLevel::Consequence) {
        return "";
    }
    return std::string(trimmed(cause->first.line.text));
}

}  // namespace

void forEachLossLine(const ByteSource& text, LossLog& log, const Job& job,
                     const std::function<bool(std::string_view)>& readLine) {
    constexpr std::size_t longestEnding = 4 * mebibyte;
    std::string ending;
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
                ending.clear();
                continue;
            }
            if (log.nanLine.empty() && reportsNanLoss(line)) {
                log.nanLine = trimmed(line);
            }
            // A crash is at the start of what follows the last point, or at its end.
            if (ending.size() > longestEnding) {
                ending.erase(longestEnding / 4, longestEnding / 2);
            }
            ending.append(line).push_back('\n');
        }
    }
    log.crashLine = ending.empty() ? "" : crashLineOf(ending);
}

}  // namespace npuwb
