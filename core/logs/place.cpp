#include "core/logs/place.h"

#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/logs/signatures.h"
#include "core/logs/time_stamps.h"

namespace npuwb {
namespace {

constexpr std::size_t logLinesAbove = 4;
constexpr std::size_t logLinesBelow = 8;
constexpr std::size_t logLineBytesShown = 600;
constexpr std::size_t noLogOffset = std::string_view::npos;

std::string plainLogText(std::string_view bytes) {
    std::string text = withoutTerminalCodes(std::string(bytes));
    std::erase(text, '\r');
    return displayable(text);
}

/// What a terminal would show around byte `focus`: progress bars draw a line again after each carriage return.
std::string shownLogLine(std::string_view line, std::size_t focus = noLogOffset) {
    line = line.substr(0, line.find_last_not_of('\r') + 1);
    line = line.substr(0, line.find('\r', focus));
    const std::size_t drawn = line.rfind('\r') + 1;
    line.remove_prefix(drawn);
    // Secrets are masked before the line is shortened, because shortening could remove the key that identifies a
    // secret.
    focus = focus == noLogOffset ? 0 : maskSecrets(line.substr(0, focus - drawn)).size();
    const std::string masked = maskSecrets(line);
    line = masked;
    focus = std::min(focus, line.size());
    if (line.size() <= logLineBytesShown) {
        return plainLogText(line);
    }
    const std::size_t begin =
        focus < logLineBytesShown / 2 ? 0 : wholeCharacters(line, focus - logLineBytesShown / 4).size();
    const std::string_view part = wholeCharacters(line.substr(begin), logLineBytesShown);
    return (begin > 0 ? "…" : "") + plainLogText(part) + (begin + part.size() < line.size() ? "…" : "");
}

/// What follows `label` in a line, up to the next label.
std::string textAfterLogLabel(std::string_view line, std::string_view label) {
    const std::size_t at = line.find(label);
    if (at == noLogOffset) {
        return {};
    }
    line.remove_prefix(at + label.size());
    for (const std::string_view next : {"Possible Cause:", "Solution:", "TraceBack ("}) {
        line = line.substr(0, line.find(next));
    }
    return shownLogLine(trimmed(line));
}

/// `lines` start at the match. Their advice ends where the next error code begins.
std::string logAdvice(const std::vector<std::string_view>& lines, std::string_view label) {
    for (std::size_t i = 0; i < lines.size() && i <= logLinesBelow; ++i) {
        if (i > 0 && findErrorCode(lines[i]) != noLogOffset) {
            break;
        }
        if (!contains(lines[i], label)) {
            continue;
        }
        std::string advice = textAfterLogLabel(lines[i], label);
        for (std::size_t next = i + 1; next < lines.size() && next <= i + logLinesBelow; ++next) {
            const std::string_view item = trimmed(lines[next]);
            if (item.size() < 3 || !isDigit(item[0]) || item[1] != '.' || isDigit(item[2])) {
                break;
            }
            advice += (advice.empty() ? "" : " ") + shownLogLine(item);
        }
        return advice;
    }
    return {};
}

std::string firstLogDetail(const std::vector<std::string_view>& lines) {
    for (std::size_t i = 1; i < lines.size() && i <= logLinesBelow; ++i) {
        if (!trimmed(lines[i]).empty() && !contains(lines[i], "TraceBack (")) {
            return shownLogLine(trimmed(lines[i]));
        }
    }
    return {};
}

}  // namespace

LogPlace placeInLog(std::string_view text, std::string_view match, std::uint64_t lineNumber, bool detailFollows) {
    // A match may include the carriage return that starts its line on a terminal.
    match.remove_prefix(match.starts_with('\r') ? 1 : 0);
    auto offset = static_cast<std::size_t>(match.data() - text.data());
    text.remove_prefix(offset - std::min(offset, logContextBytes));
    offset = std::min(offset, logContextBytes);
    text = text.substr(0, offset + logContextBytes);
    if (text.ends_with('\n')) {
        text.remove_suffix(1);
    }
    const std::vector<std::string_view> lines = split(text, '\n');
    const auto index = static_cast<std::size_t>(std::ranges::count(text.substr(0, offset), '\n'));
    const auto column = static_cast<std::size_t>(match.data() - lines[index].data());

    LogPlace place{.line = {lineNumber, shownLogLine(lines[index], column)},
                   .matched = plainLogText(wholeCharacters(match, logLineBytesShown / 2))};
    for (std::size_t i = index - std::min(index, logLinesAbove); i < lines.size() && i <= index + logLinesBelow; ++i) {
        place.context.push_back(i == index ? place.line : LogLine{lineNumber + i - index, shownLogLine(lines[i])});
    }
    for (std::size_t i = index + 1; i > 0 && place.time.empty(); --i) {
        place.time = findTimeStamp(lines[i - 1]);
    }
    std::vector<std::string_view> below(lines.begin() + static_cast<std::ptrdiff_t>(index), lines.end());
    below.front().remove_prefix(column);
    place.possibleCause = logAdvice(below, "Possible Cause:");
    place.solution = logAdvice(below, "Solution:");
    place.detail = detailFollows ? firstLogDetail(below) : textAfterLogLabel(below.front(), "Reason:");
    return place;
}

}  // namespace npuwb
