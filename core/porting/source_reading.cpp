#include "core/porting/source_reading.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/number_format.h"
#include "core/base/unicode.h"
#include "core/porting/cpp_sources.h"
#include "core/porting/notebook_findings.h"
#include "core/porting/project_tree.h"
#include "core/source/ipython.h"
#include "core/source/notebook.h"
#include "core/source/python_compiling.h"

namespace npuwb {
namespace {

bool startsWithPythonShebang(const std::string& path) {
    constexpr std::uint64_t longestShebang = 256;
    try {
        const Bytes file = openFile(path);
        return hasPythonShebang(file->slice(0, std::min(file->size(), longestShebang)));
    } catch (const Error&) {
        // An unreadable file is not treated as source code. Copying it later reports the error.
        return false;
    }
}

Finding syntaxErrorAt(const PortedFile& file, std::size_t offset, const Message& cause = {}) {
    const SourceText& source = file.source;
    const std::string_view line =
        std::string_view(source.text())
            .substr(offset, source.lineEnd(offset) - std::min(offset, source.lineEnd(offset)));
    Finding finding =
        makeFinding("syntax-error", file.path, source.lineOf(offset),
                    joinMessages({msg("A syntax error at column {}: {}", columnOf(source, offset), inQuotes(line)),
                                  cause, isUtf8(source.text()) ? Message() : encodingAdvice()}));
    finding.column = columnOf(source, offset);
    return finding;
}

}  // namespace

SourceLanguage languageOfFile(const std::string& folder, const TreeEntry& entry) {
    if (entry.kind == TreeEntry::Kind::Folder || contains("/" + entry.path, "/.ipynb_checkpoints/")) {
        return SourceLanguage::Other;
    }
    if (const SourceLanguage language = languageOfSource(entry.path, {}); language != SourceLanguage::Other) {
        return language;
    }
    // The execute permission does not identify a script: data that was copied from Windows has it, and unzipped scripts
    // do not.
    constexpr std::uint64_t largestScript = mebibyte;
    const std::string ending = fileExtension(entry.path);
    const bool isScriptEnding =
        isAnyOf(ending, {"", ".py2", ".py3", ".pyw", ".cgi", ".run", ".sh", ".job", ".sbatch", ".slurm"}) ||
        isDigit(ending.at(std::min<std::size_t>(1, ending.size() - 1)));
    const bool mayBeScript = entry.kind == TreeEntry::Kind::File && entry.size <= largestScript && isScriptEnding;
    return mayBeScript && startsWithPythonShebang(folder + "/" + entry.path) ? SourceLanguage::Python
                                                                             : SourceLanguage::Other;
}

SourceLanguage languageOfFile(const std::string& path) {
    struct stat status {};
    const bool isFile = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
    return isFile ? languageOfFile(parentFolder(absolutePath(path)), treeEntryOf(fileName(path), status))
                  : languageOfSource(path, {});
}

std::unique_ptr<ParsedFile> parseFile(const std::string& path, std::string_view bytes, const Job& job) {
    const SourceLanguage language = languageOfSource(path, bytes);
    if (language == SourceLanguage::Cpp && !mentionsSessionOptions(bytes)) {
        return nullptr;
    }
    auto parsed = std::make_unique<ParsedFile>();
    PortedFile& file = parsed->file = {.path = path, .language = language};
    try {
        file.source =
            isNotebookPath(path) ? SourceText::decodeNotebook(bytes) : SourceText::decode(bytes, job.encoding);
    } catch (const Error& error) {
        file.findings.push_back(makeFinding("syntax-error", path, isNotebookPath(path) ? 0 : 1, error.message()));
        return parsed;
    }
    if (language != SourceLanguage::Python) {
        return parsed;
    }
    if (const Notebook* notebook = file.source.notebook()) {
        file.findings = findInNotebook(file);
        for (const std::size_t offset : notebook->syntaxErrors()) {
            file.findings.push_back(syntaxErrorAt(file, offset));
        }
        // The lint drops the text of most files before it is done with them.
        placeInCells(file);
    }
    parsed->script = std::make_unique<Script>(file.source.code());
    if (const std::optional<std::size_t> offset = firstSyntaxError(parsed->script->tree())) {
        file.findings.push_back(syntaxErrorAt(file, *offset));
        parsed->script.reset();
    } else if (const auto error = file.source.notebook() == nullptr
                                      ? firstCompileError(parsed->script->tree(), file.source.code())
                                      : std::nullopt) {
        file.findings.push_back(syntaxErrorAt(file, error->offset, error->cause));
        parsed->script.reset();
    } else if (file.source.notebook() != nullptr && !parsed->script->module().firstChild()) {
        // A notebook without Python code has no cell to add a line to.
        parsed->script.reset();
    }
    return parsed;
}

std::unique_ptr<ParsedFile> readAndParse(const PortRequest& request, const TreeEntry& entry, const Job& job) {
    const std::string_view refusal = request.lintOnly ? "file-not-read" : "file-not-ported";
    auto refused =
        std::make_unique<ParsedFile>(ParsedFile{{.path = entry.path, .language = languageOfSource(entry.path, {})}});
    const std::string path = request.input + "/" + entry.path;
    const FileStamp stamp = refused->file.stamp = stampOf(path);
    const std::uint64_t limit = isNotebookPath(path) ? largestNotebook : limits::sourceBytes;
    try {
        if (entry.size <= limit) {
            std::unique_ptr<ParsedFile> parsed = parseFile(entry.path, readFile(path), job);
            if (parsed) {
                parsed->file.stamp = stamp;
            }
            return parsed;
        }
        refused->file.findings.push_back(makeFinding(
            refusal, entry.path, 1,
            msg("Its size is {}, which is over the limit of {}", formatBytes(entry.size), formatBytes(limit))));
    } catch (const Error& error) {
        refused->file.findings.push_back(makeFinding(refusal, entry.path, 0, error.message()));
        refused->isUnreadable = true;
    }
    return refused;
}

}  // namespace npuwb
