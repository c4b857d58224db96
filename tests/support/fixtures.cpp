#include "tests/support/fixtures.h"

#include <zip.h>
#include <zlib.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "core/base/error.h"
#include "core/base/number_format.h"

namespace npuwb::test {
namespace {

/// The programs that tests start follow the locale, which must not be the developer's.
[[gnu::constructor]] void pinLocale() {
    for (const char* variable : {"NPUWB_LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES"}) {
        ::unsetenv(variable);
    }
    ::setenv("LANG", "C.UTF-8", 1);
}

/// Runs and projects keep owner's copies there, which must not pile up in the developer's home.
const Scratch stateFolder;
[[maybe_unused]] const int stateIsSet = ::setenv("XDG_STATE_HOME", stateFolder.path().c_str(), 1);

}  // namespace

std::string Scratch::write(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories(parentFolder(path(name)));
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
}

std::string npyBytes(const std::string& type, const std::string& shape, const std::string& data, bool fortranOrder,
                     int version) {
    const std::string quotedType = type.starts_with('[') ? type : "'" + type + "'";
    const std::string header = "{'descr': " + quotedType + ", 'fortran_order': " + (fortranOrder ? "True" : "False") +
                               ", 'shape': " + shape + ", }\n";
    const std::string length =
        rawBytes<std::uint32_t>({static_cast<double>(header.size())}).substr(0, version == 1 ? 2 : 4);
    return std::string("\x93NUMPY") + static_cast<char>(version) + '\0' + length + header + data;
}

std::string npyBytes(const Shape& shape, const Values& values) {
    return npyBytes("<f8", formatShape(shape), rawBytes<double>(values));
}

std::string zipBytes(const std::map<std::string, std::string>& members) {
    const Scratch scratch;
    zip_t* archive = zip_open(scratch.path("a.zip").c_str(), ZIP_CREATE, nullptr);
    for (const auto& [name, content] : members) {
        zip_file_add(archive, name.c_str(), zip_source_buffer(archive, content.data(), content.size(), 0), 0);
    }
    zip_close(archive);
    return readFile(scratch.path("a.zip"));
}

std::string gzipBytes(const std::string& content) {
    const Scratch scratch;
    gzFile file = gzopen(scratch.path("a.gz").c_str(), "wb");
    gzwrite(file, content.data(), static_cast<unsigned>(content.size()));
    gzclose(file);
    return readFile(scratch.path("a.gz"));
}

std::string jsonRows(const Values& values, std::size_t width) {
    std::string text = "[[";
    for (std::size_t i = 0; i < values.size(); ++i) {
        text += i == 0 ? "" : i % width == 0 ? "], [" : ", ";
        text += formatNumber(values[i], NumberStyle::Exact) + (std::isinf(values[i]) ? "inity" : "");
    }
    return text + "]]";
}

Values uniformValues(std::size_t count, double low, double high, unsigned seed) {
    std::mt19937_64 random(seed);
    Values values(count);
    for (double& value : values) {
        value = low + (high - low) * static_cast<double>(random() >> 11U) * 0x1p-53;
    }
    return values;
}

Values mapped(Values values, const std::function<double(double)>& change) {
    std::ranges::transform(values, values.begin(), change);
    return values;
}

Values withNoise(Values values, double size) {
    std::ranges::transform(values, uniformValues(values.size(), -size, size, 99), values.begin(), std::plus());
    return values;
}

Values valuesOf(const Tensor& tensor) {
    return tensor.values(0, tensor.count());
}

std::string errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

CommandResult run(const std::string& program, std::vector<std::string> arguments,
                  const std::map<std::string, std::string>& environment) {
    arguments.insert(arguments.begin(), findProgram(program).value_or(program));
    return runProcess({.arguments = arguments, .environment = environment});
}

}  // namespace npuwb::test
