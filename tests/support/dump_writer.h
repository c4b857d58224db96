#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/dumps/read/dump_file.h"
#include "tests/support/fixtures.h"

// Writes synthetic operator dumps. It shares no layout code with the reader.
namespace npuwb::test {

struct MadeTensor {
    /// The framework's shape and values; they are rounded to `dtype`.
    Shape shape;
    Values values;
    DType dtype = DType::Float32;
    Layout layout = Layout::Nd;
    /// The letters of `shape`'s axes, which NC1HWC0, NDC1HWC0 and FRACTAL_Z need.
    std::string axes = "NHWC";
    std::size_t groups = 1;
    /// The header's `original_op`, for an output.
    std::string originName;
    std::size_t originOutput = 0;
    /// C0, or N0 of FRACTAL_NZ.
    std::size_t tile = 16;
    double padding = 99;
    std::uint64_t address = 0x1000;
    bool hasOriginalShape = true;
    bool hasPayload = true;
    /// In place of the right ones.
    std::optional<std::uint64_t> typeCode;
    std::optional<std::uint64_t> claimedSize;
    std::optional<Shape> claimedShape;
};

struct MadeDump {
    std::string type = "Op";
    std::string name;
    std::vector<MadeTensor> inputs;
    std::vector<MadeTensor> outputs;
    /// Also sets the time, so tasks run in order.
    std::uint64_t task = 0;
    std::uint64_t stream = 2;
    /// Encoded fields to add to the header.
    std::string moreHeader;
};

std::string protoNumber(unsigned field, std::uint64_t value);
std::string protoBytes(unsigned field, const std::string& content);

std::string dumpBytes(const MadeDump& dump);
std::string dumpFileName(const MadeDump& dump);
/// Both return the file's path. `folder` is relative to `scratch`.
std::string writeDump(const Scratch& scratch, const std::string& folder, const MadeDump& dump);
std::string writeReference(const Scratch& scratch, const std::string& folder, const std::string& node,
                           const Shape& shape, const Values& values, std::size_t output = 0);

/// An `Opdebug.Node_OpDebug` dump in which an AI Core blames `task` of stream 2.
MadeDump overflowRecord(std::uint64_t task, std::uint64_t status = 0x20, bool tagged = true);

}  // namespace npuwb::test
