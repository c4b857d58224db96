#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/base/json.h"
#include "core/project/project_entries.h"
#include "core/report/assessment.h"
#include "core/report/document.h"
#include "core/report/output_file.h"
#include "core/request/options.h"

namespace npuwb::cli {

struct GlobalOptions {
    bool json = false;
    bool force = false;
    std::optional<std::string> encoding;
    /// The project file in which the analysis is recorded.
    std::optional<std::string> project;
};

/// The files that a subcommand writes on request.
struct OutputPaths {
    std::optional<std::string> pdf;
    std::optional<std::string> csv;

    Option pdfOption() { return {"--pdf", &pdf, "FILE", msg("Write a PDF report")}; }
};

/// One result in all its forms. Only those that the user has asked for are made.
struct Presentation {
    /// Empty for a command that gives no verdict.
    Assessment assessment;
    std::function<Json()> json;
    std::function<Blocks()> text;
    std::function<Document()> report;
    std::function<void(const OutputFile&)> saveTable;
    /// Inputs that the work itself has found, such as a graph beside a dump.
    std::vector<std::string> foundInputs;
    /// In place of `text`, for code and for lines that programs read.
    std::function<void()> writePlainText;
};

/// Results go to stdout, without secrets; progress and remarks go to stderr.
class Console {
public:
    /// Throws `Error` if --project names a project that cannot be written to.
    explicit Console(const GlobalOptions& options);
    ~Console();

    /// The end of every subcommand: records and prints the result, writes the claimed files, and gives the exit status.
    ExitStatus finish(const Presentation& result);

    bool wantsJson() const { return options_.json; }
    /// The value of --encoding, for `Job`. It overrides the encoding that a project has saved.
    const std::optional<std::string>& givenEncoding() const { return options_.encoding; }
    const Job& job() const { return job_; }

    /// The project of --project, as it was when the command started.
    const std::optional<Project>& project() const { return project_; }
    /// The host from the command line, or else the project's host. Throws `Error` if the project's host is one that
    /// this user has never entered.
    HostSpec hostFor(const HostSpec& typed) const;
    /// With --project, `finish` records the entry. Throws `Error` for inputs that a project cannot store.
    void recordAtEnd(const ProjectEntry& entry);
    /// Records at once. A run needs this, because it continues even if this process ends.
    void recordNow(const ProjectEntry& entry);
    /// Throws `Error` with that reason if --project is given.
    void refuseProject(const Message& why) const;

    /// For a command whose result is the user's own code, which must be exact.
    void showSourceAsItIs() { masksSecrets_ = false; }

    void print(const Blocks& blocks);
    /// Writes the text unchanged, for lines that programs read.
    void write(const std::string& text);
    /// For a stream of results: each is one line.
    void printJsonLine(Json result);
    /// For a result that changes: replaces the screen of a terminal, and is appended anywhere else.
    void redraw(const Blocks& blocks);
    void remark(const Message& message);
    /// Whether the user answers yes. Without a terminal to ask on, the answer is no.
    bool confirm(const Message& question);

    /// Returns nothing without a path. Throws `Error` before any work is done if the path is an input, a part of the
    /// project or another output, if its folder is missing, or if it exists and --force is not given.
    std::optional<OutputFile> claimOutput(const std::optional<std::string>& path,
                                          const std::vector<std::string>& inputs);
    /// The same for the files that `finish` writes.
    void claimOutputs(const OutputPaths& paths, const std::vector<std::string>& inputs);
    /// Lists a file under `written` in the JSON.
    void noteWritten(const std::string& kind, const std::string& path) { written_[kind] = path; }
    /// For the commands whose JSON has the keys of `written` at its top level too.
    Json withWritten(Json result) const;

private:
    void showProgress(const Message& stage, double done);
    void clearProgress();
    Message record(const ProjectEntry& entry);
    void present(const Presentation& result);
    void savePdf(const Document& document, const OutputFile& file);

    std::string jsonText(Json result, int indent) const;

    GlobalOptions options_;
    std::optional<Project> project_;
    std::optional<ProjectEntry> entry_;
    bool masksSecrets_ = true;
    /// The claimed outputs, with links resolved.
    std::vector<std::string> outputs_;
    std::optional<OutputFile> pdf_;
    std::optional<OutputFile> csv_;
    Json written_ = Json::object();
    Job job_;
    std::mutex mutex_;
    std::chrono::steady_clock::time_point nextProgress_;
    bool showsProgress_ = false;
};

}  // namespace npuwb::cli
