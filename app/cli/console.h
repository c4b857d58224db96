#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/document.h"
#include "core/base/job.h"
#include "core/base/json.h"
#include "core/base/output_file.h"

namespace npuwb::cli {

struct GlobalOptions {
    bool json = false;
    bool force = false;
};

/// Results go to stdout, without secrets; progress and remarks go to stderr.
class Console {
public:
    explicit Console(const GlobalOptions& options);
    ~Console();

    bool wantsJson() const { return options_.json; }
    const Job& job() const { return job_; }

    /// For a command whose result is the user's own code, which must be exact.
    void showSourceAsItIs() { masksSecrets_ = false; }

    void print(const Blocks& blocks);
    /// As it is, for lines that programs read.
    void write(const std::string& text);
    /// Adds the schema version.
    void printJson(Json result);
    /// For a stream of results: each is one line.
    void printJsonLine(Json result);
    /// For a result that changes: replaces the screen of a terminal, and is appended anywhere else.
    void redraw(const Blocks& blocks);
    void remark(const Message& message);
    /// Whether the user answers yes. Without a terminal to ask on, the answer is no.
    bool confirm(const Message& question);

    /// Nothing without a path. Throws `Error`, before any work is done, if it would replace an input, is another output
    /// too, lies in no folder, or exists without --force.
    std::optional<OutputFile> claimOutput(const std::optional<std::string>& path,
                                          const std::vector<std::string>& inputs);
    /// The same, and for the saved report that is written instead where no PDF can be drawn.
    std::optional<OutputFile> claimPdf(const std::optional<std::string>& path, const std::vector<std::string>& inputs);

    /// Returns the path written, which may be that of a saved report.
    std::string savePdf(const Document& document, const OutputFile& file);

private:
    void showProgress(const Message& stage, double done);
    void clearProgress();

    std::string jsonText(Json result, int indent) const;

    GlobalOptions options_;
    bool masksSecrets_ = true;
    /// By their real paths.
    std::vector<std::string> outputs_;
    Job job_;
    std::mutex mutex_;
    std::chrono::steady_clock::time_point nextProgress_;
    bool showsProgress_ = false;
};

}  // namespace npuwb::cli
