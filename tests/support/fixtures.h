#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "core/host/process.h"
#include "core/io/files.h"
#include "core/tensor/tensor.h"

namespace npuwb::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Values = std::vector<double>;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

class Scratch : public TemporaryFolder {
public:
    /// Creates the folders in `name`, and returns the file's path.
    std::string write(const std::string& name, std::string_view content) const;
};

template <typename Stored>
std::string rawBytes(const Values& values) {
    const std::vector<Stored> stored(values.begin(), values.end());
    return {reinterpret_cast<const char*>(stored.data()), stored.size() * sizeof(Stored)};
}

std::string npyBytes(const std::string& type, const std::string& shape, const std::string& data,
                     bool fortranOrder = false, int version = 1);
/// As float64.
std::string npyBytes(const Shape& shape, const Values& values);
std::string zipBytes(const std::map<std::string, std::string>& members);
std::string gzipBytes(const std::string& content);
/// Rows of `width`, as `json.dump` writes them.
std::string jsonRows(const Values& values, std::size_t width);

/// The same on every run.
Values uniformValues(std::size_t count, double low = 0, double high = 1, unsigned seed = 1);
Values mapped(Values values, const std::function<double(double)>& change);
/// Adds uniform noise within ±`size`.
Values withNoise(Values values, double size);
Values valuesOf(const Tensor& tensor);

/// The message of the `Error` that `action` throws, or "no error".
std::string errorOf(const std::function<void()>& action);

/// A program of this build, or one in PATH.
CommandResult run(const std::string& program, std::vector<std::string> arguments,
                  const std::map<std::string, std::string>& environment = {});

}  // namespace npuwb::test
