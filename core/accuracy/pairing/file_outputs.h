#pragma once

#include <functional>

#include "core/accuracy/pairing/axis_names.h"

namespace npuwb {

/// Why an output or a file is not compared. The first two reasons prevent a pass.
enum class Omission { MissingFromCandidate, Unreadable, MissingFromReference, Excluded, NotChosen, NoResult };

/// What the user says about the keys of one file.
struct KeyWishes {
    std::function<bool(const std::string& key)> isExcluded = [](const std::string&) { return false; };
    /// True for a key that has its own setting, and so is compared as a separate output.
    std::function<bool(const std::string& key)> isSingledOut = [](const std::string&) { return false; };
};

struct FileOutput {
    /// As it is shown.
    std::string name;
    const ArrayEntry* entry = nullptr;
    /// For a matrix of which only some columns remain.
    std::vector<std::size_t> columns;
};

/// Sorts the entries of a file into outputs, names, and entries that are not results.
class FileOutputs {
public:
    /// `other` is the other side's file. `lead` is the reference's outputs, when this file is the candidate.
    FileOutputs(const TensorFile& file, const TensorFile& other, const KeyWishes& wishes, const FileOutputs* lead,
                const Job& job);

    const std::vector<FileOutput>& outputs() const { return outputs_; }
    const std::vector<std::pair<std::string, Omission>>& omitted() const { return omitted_; }

    /// `Y_hat`, `predictions` or `outputs`; the array without a key; or the only one. Null otherwise.
    const FileOutput* main() const;
    /// With its names.
    Array open(const FileOutput& output, const ArrayHints& hints, const Job& job) const;

private:
    void addMatrix(const ArrayEntry& matrix, const std::map<std::string, const ArrayEntry*>& others,
                   const KeyWishes& wishes, const FileOutputs* lead, const Job& job);
    bool isOutput(const ArrayEntry& entry, const KeyWishes& wishes);

    const TensorFile& file_;
    AxisNames names_;
    bool hasArrays_ = false;
    /// Tables that stay whole although a column is also an output of its own.
    std::set<std::string> classTables_;
    std::vector<FileOutput> outputs_;
    std::vector<std::pair<std::string, Omission>> omitted_;
};

}  // namespace npuwb
