#pragma once

#include "core/adapter/option_settings.h"
#include "core/report/document.h"

namespace npuwb {

struct NeededVariable {
    std::string name;
    std::string value;
    Message reason;
};

/// Settings written out in one dialect.
struct OptionCode {
    OptionDialect dialect = OptionDialect::Session;
    /// Runs, or compiles, as it is. A comment names each option that the dialect does not have.
    std::string code;
    /// Only for C++.
    std::string cmake;
    std::string compileLine;
    std::vector<NeededVariable> variables;
    std::vector<OptionProblem> problems;
};

/// The TensorFlow that session, NPURunConfig and C++ code is for: 1.15 with npu_bridge, or 2.6.5 with npu_device.
enum class AdapterPackage { Bridge, Device };

OptionCode writeOptionCode(const OptionSettings& settings, OptionDialect dialect,
                           AdapterPackage package = AdapterPackage::Bridge);
/// The problems, the code, the build lines and the variables.
Blocks optionBlocks(const OptionCode& code);
Json toJson(const OptionCode& code);

/// The folder that the option names and the adapter does not create; empty if there is none.
std::string folderNeededBy(const AdapterOption& option, const std::string& text);

/// A Python literal that is correct for any text and in any file encoding.
std::string pythonLiteral(const OptionValue& value);
/// `MAP["key"].s = b"value"`, for an option that the session dialect has.
std::string sessionAssignment(std::string_view map, const AdapterOption& option, const OptionValue& value);
/// `OPTIONS.path = value`, for an option that `global_options()` has.
std::string globalAssignment(std::string_view options, const AdapterOption& option, const OptionValue& value);

}  // namespace npuwb
