#include "core/porting/source_reading.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/base/unicode.h"
#include "core/porting/cpp_sources.h"
#include "core/porting/project_tree.h"

namespace npuwb {
namespace {

std::optional<std::size_t> firstSyntaxError(const Script& script) {
    if (const std::optional<std::size_t> offset = script.tree().errorOffset()) {
        return offset;
    }
    // The grammar takes a body that was not indented for an empty one; Python refuses it.
    for (const Node block : script.module().all("block")) {
        if (block.children().empty()) {
            return block.parent().range().begin;
        }
    }
    return std::nullopt;
}

}  // namespace

std::unique_ptr<ParsedFile> parseFile(const std::string& path, std::string_view bytes, const Job& job) {
    const SourceLanguage language = languageOfPath(path);
    if (language == SourceLanguage::Cpp && !mentionsSessionOptions(bytes)) {
        return nullptr;
    }
    auto parsed = std::make_unique<ParsedFile>();
    PortedFile& file = parsed->file = {.path = path, .language = language};
    try {
        file.source = SourceText::decode(bytes, job.encoding);
    } catch (const Error& error) {
        file.findings.push_back(makeFinding("syntax-error", path, 1, error.message()));
        return parsed;
    }
    if (language != SourceLanguage::Python) {
        return parsed;
    }
    parsed->script = std::make_unique<Script>(file.source.text());
    if (const std::optional<std::size_t> offset = firstSyntaxError(*parsed->script)) {
        const std::string_view line =
            std::string_view(file.source.text())
                .substr(*offset, file.source.lineEnd(*offset) - std::min(*offset, file.source.lineEnd(*offset)));
        file.findings.push_back(makeFinding(
            "syntax-error", path, file.source.lineOf(*offset),
            joinMessages({msg("A syntax error at column {}: {}", columnOf(file.source, *offset), inQuotes(line)),
                          isUtf8(file.source.text()) ? Message() : encodingAdvice()})));
        file.findings.back().column = columnOf(file.source, *offset);
        parsed->script.reset();
    }
    return parsed;
}

std::unique_ptr<ParsedFile> readAndParse(const PortRequest& request, const TreeEntry& entry, const Job& job) {
    const std::string_view refusal = request.lintOnly ? "file-not-read" : "file-not-ported";
    auto refused =
        std::make_unique<ParsedFile>(ParsedFile{{.path = entry.path, .language = languageOfPath(entry.path)}});
    const std::string path = request.input + "/" + entry.path;
    const FileStamp stamp = refused->file.stamp = stampOf(path);
    try {
        if (entry.size <= limits::sourceBytes) {
            std::unique_ptr<ParsedFile> parsed = parseFile(entry.path, readFile(path), job);
            if (parsed) {
                parsed->file.stamp = stamp;
            }
            return parsed;
        }
        refused->file.findings.push_back(makeFinding(refusal, entry.path, 1,
                                                     msg("It has {}, which is over the limit of {}",
                                                         formatBytes(entry.size), formatBytes(limits::sourceBytes))));
    } catch (const Error& error) {
        refused->file.findings.push_back(makeFinding(refusal, entry.path, 0, error.message()));
        refused->isUnreadable = true;
    }
    return refused;
}

}  // namespace npuwb
