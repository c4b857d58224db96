#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.h"
#include "core/fusion/flags.h"
#include "core/report/document.h"
#include "core/request/command_line.h"
#include "core/tensor/shape.h"

namespace npuwb {

/// An operator that should end up in the fused group.
struct FusionMember {
    /// The name of the TensorFlow node, which GE keeps.
    std::string name;
    /// GE's usual type first, then others that it may have in a dump.
    std::vector<std::string> types;
};

struct FusionCase {
    /// Also the script's name, without ".py".
    std::string id;
    Message summary;
    /// For --autofuse_enable_pass.
    std::vector<std::string> passes;
    std::vector<FusionMember> group;
    /// Why a chip may fuse less than the group; often empty.
    Message caveat;

    std::string fileName() const { return id + ".py"; }
    /// The flags that switch fusion on, with this case's passes.
    FusionFlags flags() const;
};

const std::vector<FusionCase>& fusionCases();
/// Throws `Error`, with the nearest ids, for an unknown one.
const FusionCase& fusionCase(std::string_view id);
/// "float16" and "float32".
const std::vector<std::string>& fusionCaseDtypes();

struct FusionCaseOptions {
    /// "tf1" for TensorFlow 1.15, or "tf2" for 2.6.5 in compat mode.
    std::string stack = "tf1";
    std::string dtype = "float32";
    /// Of the main input: two to five axes of size 2 or more.
    Shape shape = {128, 192};
    /// The default of the scripts' --steps.
    std::size_t steps = 100;
    /// Empty for all.
    std::vector<std::string> ids;

    bool operator==(const FusionCaseOptions&) const = default;
};

Options optionsOf(FusionCaseOptions& options);

/// Throws `Error` for an option that no script could run with. Each case comes once.
std::vector<FusionCase> chosenFusionCases(const FusionCaseOptions& options);

/// A script that needs no other file. It takes --cpu, --output FILE.npz, --steps N and --profile DIR, and leaves
/// AUTOFUSE_FLAGS to its caller. The .npz holds one array for each output. Throws as `chosenFusionCases` does.
std::string fusionCaseScript(const FusionCase& fusionCase, const FusionCaseOptions& options);

/// Makes the folder, writes the chosen scripts and returns their paths. Unless `replace` is set, a script that exists
/// with other content throws `Error` before anything is written.
std::vector<std::string> writeFusionCases(const std::string& folder, const FusionCaseOptions& options, bool replace);

/// "Abs + Relu + Exp".
std::string describeGroup(const FusionCase& fusionCase);
Table casesTable(const std::vector<FusionCase>& cases);
/// What was written, and how to run it.
Blocks caseBlocks(const std::string& folder, const FusionCaseOptions& options);
Json toJson(const FusionCase& fusionCase);

struct FusionCasesCommand {
    static constexpr std::string_view command = "fusion cases";

    std::string folder;
    FusionCaseOptions cases;
};

Options optionsOf(FusionCasesCommand& command);

}  // namespace npuwb
