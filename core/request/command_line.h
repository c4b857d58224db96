#pragma once

#include <string>

#include "core/base/error.h"
#include "core/request/options.h"

namespace npuwb {

/// The words do not fit the command's options. The caller should point the user to the help.
class UsageError : public Error {
public:
    using Error::Error;
};

/// Gives the words to the options, in the order of the options. Throws `Error`. Not for two threads at once.
void readArguments(const Options& options, const Words& words);
/// The same, up to the first word that is not an option. Returns the words from there on.
Words readLeadingOptions(const Options& options, const Words& words);

/// "--name VALUE ...", as the help lists it.
std::string synopsisOf(const Option& option);

/// For a shell, after a space. Nothing for an empty value.
std::string shellOption(const std::string& name, const std::string& value);

/// What differs from `usual`, the same options of a default request. For a shell, each word after a space.
std::string writeArguments(const Options& options, const Options& usual);

template <Described Request>
std::string argumentsOf(Request request) {
    Request usual;
    return writeArguments(optionsOf(request), optionsOf(usual));
}

/// The `npuwb` command that runs the request. More options can be added to its end.
template <Described Request>
std::string commandLine(const Request& request) {
    return "npuwb " + std::string(Request::command) + argumentsOf(request);
}

/// Adds --encoding to an `npuwb` command that lacks it. Other text stays as it is.
std::string withEncodingOption(const std::string& command, const std::string& encoding);

}  // namespace npuwb
