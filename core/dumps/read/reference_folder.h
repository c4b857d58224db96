#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace npuwb {

/// An output of a node of the framework.
struct OriginName {
    std::string node;
    std::size_t output = 0;

    auto operator<=>(const OriginName&) const = default;
    std::string text() const { return node + ":" + std::to_string(output); }
};

/// The tensor that a fed input corresponds to. The adapter names it `X_N_arg` and TensorFlow's session `_arg_X_N_K`;
/// both mean output N of X. Any other name is returned unchanged.
OriginName withoutFeedMarks(OriginName name);

/// A reference file that is whole, but holds a string, a resource or nothing.
struct NoReferenceValues : Error {
    explicit NoReferenceValues(const Error& error) : Error(error) {}
};

/// One output of one TensorFlow node.
struct ReferenceFile {
    std::string path;
    /// Flattened in a folder of .npy files, exact in the debugger's.
    std::string node;
    std::size_t output = 0;
    std::uint64_t micros = 0;
    bool isFed = false;
};

struct ReferenceMatch {
    /// Null without a match. It lives as long as the folder.
    const ReferenceFile* file = nullptr;
    /// Why there is none.
    Message reason;
};

/// TensorFlow's tensors: a flat folder of `NODE.OUTPUT.TIME.npy`, or what the TF1 debugger wrote.
class ReferenceFolder {
public:
    /// Lists the folder. Throws `Error` if it holds no reference tensor.
    explicit ReferenceFolder(const std::string& folder, const Job& job = {});

    /// `name` is as in the graph or in a dump's header. If a tensor has several files, the latest is used. Names that
    /// differ only by `StatefulPartitionedCall/` and similar prefixes match if nothing else does. A name that matches
    /// two nodes gives no match.
    ReferenceMatch find(const std::string& name, std::size_t index) const;

    const std::string& folder() const { return folder_; }
    /// The latest file of each output.
    const std::vector<ReferenceFile>& files() const { return files_; }
    /// What was left out: earlier files, stray files, names that collide.
    const std::vector<Message>& notes() const { return notes_; }

private:
    using Index = std::multimap<std::pair<std::string, std::size_t>, std::size_t>;

    std::string folder_;
    std::vector<ReferenceFile> files_;
    std::vector<Message> notes_;
    Index byFlatName_;
    Index byBareName_;
};

/// The values stream from the file. Throws `Error` if it is damaged or holds no numbers.
Tensor readReference(const ReferenceFile& file, const Job& job = {});

/// The groups of different `nodes` that a folder of .npy files cannot tell apart, such as `a/b` and `a_b`.
std::vector<std::vector<std::string>> collidingNames(const std::vector<std::string>& nodes);

/// It looks at a bounded number of names and never throws. Plain names such as `0.npy` do not count.
bool looksLikeReferenceFolder(const std::string& folder);

}  // namespace npuwb
