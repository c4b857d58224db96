#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "core/base/message.h"

namespace npuwb {

/// An option that would settle an ambiguous input. The window offers its values as buttons.
struct Choice {
    std::string option;
    std::vector<std::string> values;
};

/// An expected failure. Its message names the file, the place and the remedy.
class Error : public std::exception {
public:
    /// A message that shows undecoded bytes gets `encodingAdvice`.
    explicit Error(Message message, std::optional<Choice> choice = std::nullopt);

    /// "file: problem".
    static Error in(std::string_view file, const Message& problem, std::optional<Choice> choice = std::nullopt);

    /// The exception being handled, whatever its type. Call it in a `catch` block.
    static Error current();

    const char* what() const noexcept override { return english_.c_str(); }
    const Message& message() const { return message_; }
    const std::optional<Choice>& choice() const { return choice_; }

private:
    Message message_;
    std::optional<Choice> choice_;
    std::string english_;
};

/// For wherever text that could not be decoded may be the cause.
Message encodingAdvice();

/// The system's words for an `errno` value.
std::string systemReason(int code);

}  // namespace npuwb
