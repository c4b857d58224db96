#include "app/cli/console.h"

#include <nlohmann/json.hpp>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "core/base/document_text.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/project/pdf_export.h"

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

}  // namespace

Console::Console(const GlobalOptions& options)
    : options_(options), nextProgress_(std::chrono::steady_clock::now() + 300ms) {
    if (takesEscapes(STDERR_FILENO)) {
        job_.onProgress = [this](const Message& stage, double done) { showProgress(stage, done); };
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
        std::fprintf(stderr, "%s%s %.0f %%", clearLine, stage.text().c_str(), 100 * done);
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
        throw Error(msg("Cannot write the result: {}. Free some space, or send it elsewhere.", systemReason(errno)));
    }
}

void Console::print(const Blocks& blocks) {
    write(toTerminalText(blocks, styleOfStdout()));
}

void Console::printJson(const Json& result) {
    Json json = {{"schema", schemaVersion}};
    json.update(result);
    write(toText(json) + "\n");
}

void Console::remark(const Message& message) {
    clearProgress();
    std::fprintf(stderr, "%s\n", message.text().c_str());
}

void Console::requireWritable(const std::string& path, const std::vector<std::string>& inputs) const {
    requireNotAnInput(path, inputs);
    if (path.empty() || isFolder(path)) {
        throw Error::in(path, msg("this is a folder, and a file is needed here."));
    }
    if (!isFolder(parentFolder(absolutePath(path)))) {
        throw Error::in(path, msg("its folder does not exist. Create it, or choose another."));
    }
    if (!options_.force && stampOf(path).size > 0) {
        throw Error::in(path, msg("it exists. Choose another name, or replace it with --force."));
    }
}

std::string Console::savePdf(const Document& document, const std::string& path) {
    if (!canDrawPdf()) {
        requireWritable(savedReportPath(path), {});
    }
    const PdfExport saved = exportPdf(document, path, job_);
    remark(saved.isPdf ? msg("Wrote {}", saved.path)
                       : msg("npu-workbench, which draws PDFs, is not installed here. Wrote {}: open it with "
                             "npu-workbench on a desktop and export it there.",
                             saved.path));
    if (!saved.remarks.empty()) {
        remark(Message::verbatim(saved.remarks));
    }
    return saved.path;
}

}  // namespace npuwb::cli
