#include "app/cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <iostream>
#include <utility>

#include "core/base/error.h"
#include "core/base/locale.h"
#include "core/base/secrets.h"
#include "core/base/strings.h"
#include "core/io/files.h"
#include "core/project/pdf_export.h"
#include "core/project/project_paths.h"
#include "core/report/document_json.h"
#include "core/report/document_text.h"

namespace npuwb::cli {
namespace {

using namespace std::chrono_literals;

constexpr int schemaVersion = 1;
constexpr const char* clearLine = "\r\x1b[K";

bool takesEscapes(int descriptor) {
    const char* terminal = std::getenv("TERM");
    return ::isatty(descriptor) == 1 && terminal != nullptr && std::string_view(terminal) != "dumb";
}

TerminalStyle styleOfStdout() {
    TerminalStyle style{.colour = takesEscapes(STDOUT_FILENO) && std::getenv("NO_COLOR") == nullptr};
    if (winsize size{}; ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 40) {
        style.width = std::min<std::size_t>(size.ws_col, 120);
    }
    return style;
}

/// Overwrites the screen from its top, which does not flicker as clearing it would. Nothing wraps or scrolls.
std::string asScreen(const std::string& text) {
    std::vector<std::string_view> lines = split(trimmed(text), '\n');
    std::string more;
    if (winsize size{};
        ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 3 && lines.size() >= size.ws_row) {
        const std::size_t kept = size.ws_row - 2U;
        more = msg("… {} more lines; make the terminal taller to see them", lines.size() - kept).text();
        lines.resize(kept);
        lines.emplace_back(more);
    }
    std::string screen = "\x1b[H\x1b[?7l";
    for (const std::string_view line : lines) {
        screen.append("\x1b[K").append(line).append("\n");
    }
    return screen + "\x1b[0m\x1b[?7h\x1b[J";
}

/// An ordered JSON object copies all its values each time that it grows, which is slow for a large result.
void makeRoom(Json& object, std::size_t keys) {
    object.get_ref<Json::object_t&>().reserve(keys);
}

}  // namespace

Console::Console(const GlobalOptions& options)
    : options_(options), nextProgress_(std::chrono::steady_clock::now() + 300ms) {
    job_.encoding = options.encoding.value_or("");
    if (takesEscapes(STDERR_FILENO)) {
        job_.onProgress = [this](const Message& stage, double done) { showProgress(stage, done); };
    }
    if (options.project) {
        project_ = openForRecording(*options.project, job_);
        job_.encoding = options.encoding.value_or(project_->encoding);
    }
}

Console::~Console() {
    clearProgress();
}

void Console::showProgress(const Message& stage, double done) {
    const std::scoped_lock lock(mutex_);
    if (const auto now = std::chrono::steady_clock::now(); now >= nextProgress_) {
        nextProgress_ = now + 100ms;
        showsProgress_ = true;
        std::fprintf(stderr, "%s%s %.0f %%", clearLine, forTerminal(stage.text()).c_str(), 100 * done);
    }
}

void Console::clearProgress() {
    if (std::exchange(showsProgress_, false)) {
        std::fputs(clearLine, stderr);
    }
}

void Console::write(const std::string& text) {
    clearProgress();
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw Error(msg("Cannot write the result: {}. Free some disk space, or send the output to another place.",
                        systemReason(errno)));
    }
}

void Console::print(const Blocks& blocks) {
    write(forTerminal(
        toTerminalText(masksSecrets_ ? withoutSecrets(Document{.blocks = blocks}).blocks : blocks, styleOfStdout())));
}

std::string Console::jsonText(Json result, int indent) const {
    Json json = {{"schema", schemaVersion}};
    makeRoom(json, result.size() + 2);
    for (const auto& entry : result.items()) {
        json[entry.key()] = std::move(entry.value());
    }
    json["written"] = written_;
    return toText(masksSecrets_ ? withoutSecrets(std::move(json)) : std::move(json), indent) + "\n";
}

HostSpec Console::hostFor(const HostSpec& typed) const {
    if (!project_) {
        return typed;
    }
    if (typed != HostSpec()) {
        return withLastingPaths(typed);
    }
    requireOwnHost(project_->host, *options_.project);
    return project_->host;
}

void Console::refuseProject(const Message& why) const {
    if (project_) {
        throw Error(why);
    }
}

void Console::recordAtEnd(const ProjectEntry& entry) {
    if (project_) {
        requireLastingInputs(entry.inputs);
        entry_ = entry;
    }
}

void Console::recordNow(const ProjectEntry& entry) {
    if (project_) {
        remark(record(entry));
    }
}

Message Console::record(const ProjectEntry& entry) {
    Message done = recordInProject(*options_.project, entry, options_.encoding, job_);
    noteWritten("project", *options_.project);
    return done;
}

ExitStatus Console::finish(const Presentation& result) {
    // Record before printing, since a reader such as `head` may end this process while it prints.
    Message recorded;
    try {
        recorded = entry_ ? record(*entry_) : Message();
    } catch (const Error& error) {
        present(result);
        throw Error(joinMessages({msg("The result was not recorded."), error.message()}));
    }
    try {
        present(result);
    } catch (const Error& error) {
        throw Error(joinMessages({error.message(), recorded}));
    }
    if (!recorded.empty()) {
        remark(recorded);
    }
    return result.assessment.exitStatus();
}

void Console::present(const Presentation& result) {
    if (!wantsJson()) {
        result.text ? print(result.text()) : result.writePlainText();
    }
    if (csv_) {
        result.saveTable(csv_->alsoSparing(result.foundInputs));
        remark(msg("Wrote {}", csv_->path()));
        noteWritten("csv", csv_->path());
    }
    if (pdf_ && result.report) {
        savePdf(result.report(), pdf_->alsoSparing(result.foundInputs));
    }
    if (wantsJson()) {
        Json json = result.json();
        if (result.assessment.isJudged()) {
            makeRoom(json, json.size() + 1);
            json["assessment"] = toJson(result.assessment);
        }
        write(jsonText(std::move(json), 2));
    }
}

Json Console::withWritten(Json result) const {
    result.update(written_);
    return result;
}

void Console::printJsonLine(Json result) {
    write(jsonText(std::move(result), -1));
}

void Console::redraw(const Blocks& blocks) {
    const std::string text = toTerminalText(blocks, styleOfStdout());
    write(forTerminal(takesEscapes(STDOUT_FILENO) ? asScreen(text) : text + "\n"));
}

void Console::remark(const Message& message) {
    clearProgress();
    std::fprintf(stderr, "%s\n", forTerminal(message.text()).c_str());
}

bool Console::confirm(const Message& question) {
    if (::isatty(STDIN_FILENO) != 1 || ::isatty(STDERR_FILENO) != 1) {
        return false;
    }
    clearProgress();
    std::cerr << forTerminal(question.text()) << " [y/N] ";
    std::string answer;
    std::getline(std::cin, answer);
    return isAnyOf(lowerCase(trimmed(answer)), {"y", "yes"});
}

std::optional<OutputFile> Console::claimOutput(const std::optional<std::string>& path,
                                               const std::vector<std::string>& inputs) {
    if (!path) {
        return std::nullopt;
    }
    OutputFile file =
        OutputFile(*path, inputs).alsoSparing(project_ ? protectedPaths(*project_, *options_.project) : Words());
    if (path->empty() || isFolder(*path)) {
        throw Error::in(*path, msg("this is a folder, and a file is needed here."));
    }
    if (!isFolder(parentFolder(absolutePath(*path)))) {
        throw Error::in(*path, msg("its folder does not exist. Create the folder, or choose another one."));
    }
    const std::string real = realPath(*path);
    if (real != "/dev/null" && isAmong(real, outputs_)) {
        throw Error::in(*path, msg("two outputs name the same file. Give each output its own file."));
    }
    if (!options_.force && stampOf(*path).size > 0) {
        throw Error::in(*path, msg("this file already exists. Choose another name, or replace it with --force."));
    }
    outputs_.push_back(real);
    return file;
}

void Console::claimOutputs(const OutputPaths& paths, const std::vector<std::string>& inputs) {
    csv_ = claimOutput(paths.csv, inputs);
    pdf_ = claimOutput(paths.pdf, inputs);
    if (pdf_ && !canDrawPdf()) {
        claimOutput(savedReportFile(*pdf_).path(), inputs);
    }
}

void Console::savePdf(const Document& document, const OutputFile& file) {
    const PdfExport saved = exportPdf(document, file, job_);
    remark(saved.isPdf ? msg("Wrote {}", saved.path)
                       : msg("npu-workbench, which draws PDFs, is not installed here. Wrote {} instead: open it with "
                             "npu-workbench on a desktop, and export the PDF there.",
                             saved.path));
    if (!saved.remarks.empty()) {
        remark(Message::verbatim(saved.remarks));
    }
    noteWritten("report", saved.path);
}

}  // namespace npuwb::cli
