#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <stop_token>
#include <string>

#include "core/base/message.h"

namespace npuwb {

class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

/// What a long call takes, to be cancelled and to report progress. A default one does neither.
struct Job {
    std::stop_token stop;
    /// Called from any thread, with the share of the stage that is done.
    std::function<void(const Message& stage, double done)> onProgress;

    /// The user's encoding for text files that declare none, from `parseEncoding`. Empty for UTF-8.
    std::string encoding;

    void throwIfCancelled() const;

    /// The same job without progress, for the inner steps of a stage that reports its own.
    Job silent() const { return {stop, {}, encoding}; }
};

/// Counts the work of one stage, from any number of threads.
class Progress {
public:
    Progress(const Job& job, Message stage, std::uint64_t total);

    /// Throws `Cancelled` once the job is stopped.
    void advance(std::uint64_t amount);

private:
    const Job& job_;
    Message stage_;
    std::uint64_t total_;
    std::atomic<std::uint64_t> done_ = 0;
};

}  // namespace npuwb
