#include "core/base/error.h"

#include <new>
#include <system_error>

namespace npuwb {

Error::Error(Message message, std::optional<Choice> choice)
    : message_(std::move(message)), choice_(std::move(choice)), english_(message_.text(Language::English)) {}

Error Error::in(std::string_view file, const Message& problem, std::optional<Choice> choice) {
    return Error(msg("{}: {}", file, problem), std::move(choice));
}

Error Error::current() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return Error(
            msg("Out of memory. Close other programs, or save large arrays as .npy, which is read in blocks."));
    } catch (const std::exception& error) {
        return Error(msg("Unexpected error: {}. Please report it with the input that caused it.", error.what()));
    }
}

std::string systemReason(int code) {
    return std::generic_category().message(code);
}

}  // namespace npuwb
