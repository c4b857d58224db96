#pragma once

#include "core/adapter/option_settings.h"

namespace npuwb {

/// A keyword of NPURunConfig: a value, or an object such as DumpConfig with keywords of its own.
struct RunConfigArgument {
    std::string keyword;
    OptionValue value;
    /// Empty for a value.
    std::string className;
    std::vector<RunConfigArgument> inner;

    /// The text to write after the value's literal. NPUEstimator encodes the text of every option except
    /// insert_op_file.
    std::string_view literalSuffix() const { return keyword == "insert_op_file" ? ".encode()" : ""; }
};

/// In the catalogue's order, without the options that NPURunConfig does not have.
std::vector<RunConfigArgument> runConfigArguments(const OptionValues& values);

}  // namespace npuwb
