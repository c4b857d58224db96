#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/accuracy/compare_request.h"
#include "core/adapter/option_settings.h"
#include "core/dumps/compare/comparison.h"
#include "core/environment/devices/kept_status.h"
#include "core/fusion/report.h"
#include "core/fusion/run.h"
#include "core/host/host_spec.h"
#include "core/loss/request.h"
#include "core/porting/port_request.h"
#include "core/porting/review.h"
#include "core/project/acceptance.h"
#include "core/project/step.h"
#include "core/runs/input_record.h"

namespace npuwb {

/// The head of the full report.
struct ReportDetails {
    std::string title;
    std::string author;
    std::string notes;
    /// Where these are empty, the report takes them from the environment checks or the runs.
    std::string chip;
    std::string cannVersion;

    bool operator==(const ReportDetails&) const = default;
};

/// What the Fusion page holds. Its verdict comes from `run` or else `folders`, and without them from `profiles`.
struct FusionInputs {
    std::string run;
    std::optional<FusionFolders> folders;
    /// As they were opened: files, or a dump folder.
    std::vector<std::string> graphs;
    /// One, or fusion off and fusion on.
    std::vector<std::string> profiles;
    /// The entries of the form; unset while they are the defaults.
    std::optional<FusionRunRequest> form;
};

/// The name of a comparison that was given none.
constexpr const char* mainComparison = "main";

struct NamedComparison {
    std::string name = mainComparison;
    CompareRequest request;

    bool operator==(const NamedComparison&) const = default;
};

/// All that a migration depends on, apart from the content of its inputs. In memory, its paths are absolute.
struct Project {
    ReportDetails details;
    HostSpec host;
    /// The last checks, as `npuwb env --json` prints them, so that a report needs no host. Empty if none ran.
    std::string environment;
    KeptStatus devices;
    /// For the log doctor.
    std::vector<std::string> logs;
    std::optional<PortRequest> port;
    Decisions decisions;
    /// Where the port was last written.
    std::string portedTree;
    OptionSettings options;
    /// Each has its own name. The main one, if there is one, is the first.
    std::vector<NamedComparison> comparisons;
    /// The precision mode that the migration is to use; empty until one is chosen.
    std::string chosenMode;
    std::optional<LossRequest> loss;
    std::optional<DumpRequest> operators;
    FusionInputs fusion;
    /// Folders of runs, the newest last.
    std::vector<std::string> runs;
    std::map<WorkStep, Acceptance> accepted;
    /// By path.
    std::map<std::string, InputRecord> inputs;
    /// As in `Job`.
    std::string encoding;
};

}  // namespace npuwb
