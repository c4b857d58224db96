#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/message.h"
#include "core/porting/port_request.h"

namespace npuwb {

/// The vendor's eight statuses, in the order of its brief report.
enum class ApiStatus {
    Supported,
    SupportedAfterPort,
    TrainsAfterPort,
    NoImpact,
    Unsupported,
    Compatible,
    Deprecated,
    Analysing,
    Unlisted
};
constexpr std::size_t apiStatusCount = 9;

std::string_view apiStatusId(ApiStatus status);
Message apiStatusWords(ApiStatus status);
/// As the workbook and the vendor's brief report spell it.
std::string_view apiStatusInWorkbook(ApiStatus status);
std::string_view apiStatusInBrief(ApiStatus status);

/// What the vendor's list of 2022 says about TensorFlow's APIs.
class ApiSupport {
public:
    struct Entry {
        ApiStatus status = ApiStatus::Unlisted;
        std::string advice;
    };

    /// Throws `Error` if the file is not such a workbook.
    static ApiSupport fromWorkbook(const std::string& path);
    /// A short list of our own, by API family. It names only what is known to be a problem.
    static ApiSupport builtIn(Target target);

    /// A method or an enum member counts under its class.
    Entry lookUp(std::string_view name) const;
    bool isWorkbook() const { return isWorkbook_; }
    /// Whether this is the list for TensorFlow 1.15, the only one with `tf.Session` at the top.
    bool isForTf1() const { return entries_.contains("tf.Session"); }

private:
    std::map<std::string, Entry, std::less<>> entries_;
    bool isWorkbook_ = false;
};

/// The workbook of an adapter installed on this machine.
std::optional<std::string> findInstalledWorkbook(Target target);

}  // namespace npuwb
