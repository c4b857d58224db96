#include "core/base/error.h"

#include <cerrno>
#include <new>
#include <system_error>

#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/base/window_hint.h"

namespace npuwb {

Error::Error(Message message, std::optional<Choice> choice)
    : message_(std::move(message)), choice_(std::move(choice)), english_(message_.text(Language::English)) {
    if (showsUndecodedBytes(english_) && !contains(english_, "--encoding")) {
        message_ = joinMessages({message_, encodingAdvice()});
        english_ = message_.text(Language::English);
    }
}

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
    // The C library translates these only where the locale is installed, and knows nothing of --lang.
    switch (code) {
    case ENOENT: return msg("No such file or directory").text();
    case EACCES: return msg("Permission denied").text();
    case EPERM: return msg("Operation not permitted").text();
    case EISDIR: return msg("Is a directory").text();
    case ENOTDIR: return msg("Not a directory").text();
    case EEXIST: return msg("File exists").text();
    case ENOTEMPTY: return msg("Directory not empty").text();
    case ENOSPC: return msg("No space left on device").text();
    case EDQUOT: return msg("Disk quota exceeded").text();
    case EROFS: return msg("Read-only file system").text();
    case EFBIG: return msg("File too large").text();
    case ENAMETOOLONG: return msg("File name too long").text();
    case ELOOP: return msg("Too many levels of symbolic links").text();
    case EIO: return msg("Input/output error").text();
    case ESTALE: return msg("Stale file handle").text();
    case EMFILE: return msg("Too many open files").text();
    case ENOMEM: return msg("Cannot allocate memory").text();
    case EAGAIN: return msg("Resource temporarily unavailable").text();
    case EBUSY: return msg("Device or resource busy").text();
    case ETXTBSY: return msg("Text file busy").text();
    case ENOEXEC: return msg("Exec format error").text();
    case E2BIG: return msg("Argument list too long").text();
    case EPIPE: return msg("Broken pipe").text();
    case EBADF: return msg("Bad file descriptor").text();
    case EINVAL: return msg("Invalid argument").text();
    case EXDEV: return msg("Invalid cross-device link").text();
    case ENXIO: return msg("No such device or address").text();
    default: return std::generic_category().message(code);
    }
}

Message encodingAdvice() {
    return joinMessages({msg("If a file is text in an encoding other than UTF-8, such as GBK or UTF-16LE, give the "
                             "encoding with --encoding."),
                         windowHint(msg("In the window, use File > Text encoding."))});
}

}  // namespace npuwb
