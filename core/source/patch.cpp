#include "core/source/patch.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/source/line_diff.h"

namespace npuwb {
namespace {

constexpr std::size_t contextLines = 3;

/// The lines with their line ends. For git, only LF ends a line.
std::vector<std::string_view> gitLines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

std::string quotedPath(const std::string& path) {
    std::string escaped;
    for (const char c : path) {
        const auto byte = static_cast<unsigned char>(c);
        if (c == '"' || c == '\\') {
            escaped += {'\\', c};
        } else if (byte < 0x20 || byte >= 0x7F) {
            escaped += fmt::format("\\{:03o}", byte);
        } else {
            escaped += c;
        }
    }
    return escaped == path ? path : '"' + escaped + '"';
}

std::string firstLine(const std::string& path) {
    return "diff --git " + quotedPath("a/" + path) + " " + quotedPath("b/" + path) + "\n";
}

/// A tab marks the end of a name that contains spaces.
std::string label(const std::string& path) {
    return quotedPath(path) + (path.find(' ') == std::string::npos ? "" : "\t");
}

void appendLine(std::string& patch, char sign, std::string_view line) {
    patch += sign;
    patch += line;
    if (!line.ends_with('\n')) {
        patch += "\n\\ No newline at end of file\n";
    }
}

std::string hunkRange(std::size_t first, std::size_t count) {
    return fmt::format("{},{}", count == 0 ? first : first + 1, count);
}

std::string hunks(const std::string& from, const std::string& to, std::string_view before, std::string_view after) {
    const std::vector<std::string_view> oldLines = gitLines(before);
    const std::vector<std::string_view> newLines = gitLines(after);
    const std::vector<Change> changes = findChanges(oldLines, newLines);
    std::string patch = changes.empty() ? "" : "--- " + from + "\n+++ " + to + "\n";
    for (std::size_t first = 0, last = 0; first < changes.size(); first = ++last) {
        while (last + 1 < changes.size() &&
               changes[last + 1].before.begin - changes[last].before.end <= 2 * contextLines) {
            ++last;
        }
        const std::size_t lead = std::min(contextLines, changes[first].before.begin);
        const std::size_t trail = std::min(contextLines, oldLines.size() - changes[last].before.end);
        const std::size_t newStart = changes[first].after.begin - lead;
        std::size_t line = changes[first].before.begin - lead;
        patch += "@@ -" + hunkRange(line, changes[last].before.end + trail - line) + " +" +
                 hunkRange(newStart, changes[last].after.end + trail - newStart) + " @@\n";
        for (std::size_t i = first; i <= last; ++i) {
            for (; line < changes[i].before.end; ++line) {
                appendLine(patch, line < changes[i].before.begin ? ' ' : '-', oldLines[line]);
            }
            for (std::size_t added = changes[i].after.begin; added < changes[i].after.end; ++added) {
                appendLine(patch, '+', newLines[added]);
            }
        }
        for (const std::size_t end = line + trail; line < end; ++line) {
            appendLine(patch, ' ', oldLines[line]);
        }
    }
    return patch;
}

}  // namespace

std::string filePatch(const std::string& path, std::string_view before, std::string_view after, bool isNew,
                      bool isExecutable) {
    if (isNew) {
        return firstLine(path) + (isExecutable ? "new file mode 100755\n" : "new file mode 100644\n") +
               hunks("/dev/null", label("b/" + path), {}, after);
    }
    return before == after ? "" : firstLine(path) + hunks(label("a/" + path), label("b/" + path), before, after);
}

std::string removalPatch(const std::string& path, std::string_view before) {
    return firstLine(path) + "deleted file mode 100644\n" + hunks(label("a/" + path), "/dev/null", before, {});
}

}  // namespace npuwb
