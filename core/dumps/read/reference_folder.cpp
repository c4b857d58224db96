#include "core/dumps/read/reference_folder.h"

#include <re2/re2.h>

#include <set>

#include "core/base/error.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/dumps/read/debugger_file.h"
#include "core/dumps/read/dump_tree.h"
#include "core/io/folder_walk.h"
#include "core/tensor/npy_reader.h"

namespace npuwb {
namespace {

constexpr std::string_view npyEnding = ".npy";

/// Takes ".123" off the end, if a name is left.
std::optional<std::uint64_t> takeLastNumber(std::string_view& name) {
    const std::size_t dot = name.rfind('.');
    const auto number = dot == 0 || dot == std::string_view::npos ? std::nullopt : parseInteger(name.substr(dot + 1));
    name = number ? name.substr(0, dot) : name;
    return number;
}

/// From the right, since a node's name can have dots. A script of the user's may leave the time out.
std::optional<ReferenceFile> parseNpyName(const std::string& path, std::string_view name) {
    if (!name.ends_with(npyEnding)) {
        return std::nullopt;
    }
    name.remove_suffix(npyEnding.size());
    const std::optional<std::uint64_t> last = takeLastNumber(name);
    if (!last) {
        return std::nullopt;
    }
    const std::optional<std::uint64_t> output = takeLastNumber(name);
    return ReferenceFile{path, std::string(name), output.value_or(*last), output ? *last : 0};
}

/// Only the top folder's .npy files count, since each folder of them is another run.
std::optional<ReferenceFile> parseReference(const FolderFiles& files, const std::string& name, bool isTop) {
    const std::string path = files.pathOf(name);
    std::optional<ReferenceFile> file =
        isTop && name.ends_with(npyEnding) ? parseNpyName(path, name) : parseDebuggerPath(path);
    if (file) {
        OriginName fed = withoutFeedMarks({file->node, file->output});
        file->isFed = fed.node != file->node;
        file->node = std::move(fed.node);
        file->output = fed.output;
    }
    return file;
}

/// TensorFlow 2 prefixes a node's name with the calls that it inlined, and the two sides may have inlined different
/// calls.
std::string withoutCallPrefixes(std::string_view flat) {
    for (;;) {
        const std::string_view call = flat.substr(0, flat.find('_'));
        if (call == flat || !isAnyOf(call, {"StatefulPartitionedCall", "PartitionedCall"})) {
            return std::string(flat);
        }
        flat.remove_prefix(call.size() + 1);
        const std::string_view serial = flat.substr(0, flat.find('_'));
        flat.remove_prefix(serial != flat && parseInteger(serial) ? serial.size() + 1 : 0);
    }
}

std::string withoutSlashes(std::string name) {
    std::ranges::replace(name, '/', '_');
    return name;
}

}  // namespace

OriginName withoutFeedMarks(OriginName name) {
    static const RE2 byAdapter(R"((.+)_(\d{1,6})_arg)");
    static const RE2 bySession(R"(_arg_(.+)_(\d{1,6})_\d+)");
    for (const RE2* pattern : {&byAdapter, &bySession}) {
        OriginName fed;
        if (name.output == 0 && contains(name.node, "_arg") &&
            RE2::FullMatch(name.node, *pattern, &fed.node, &fed.output)) {
            name = std::move(fed);
        }
    }
    return name;
}

ReferenceFolder::ReferenceFolder(const std::string& folder, const Job& job) : folder_(folder) {
    std::map<std::pair<std::string, std::size_t>, ReferenceFile> latest;
    std::size_t found = 0;
    std::size_t strays = 0;
    notes_ = walkFolders(folder, job, [&](const FolderFiles& files) {
        const bool isTop = files.folder == folder;
        for (const std::string& name : files.names) {
            const std::optional<ReferenceFile> file = parseReference(files, name, isTop);
            if (!file) {
                strays += name.starts_with("_tfdbg_") ? 0 : 1;
                continue;
            }
            ++found;
            ReferenceFile& kept = latest.try_emplace({file->node, file->output}, *file).first->second;
            kept = std::tie(file->micros, file->path) > std::tie(kept.micros, kept.path) ? *file : kept;
        }
        return !isTop || found == 0 || !latest.begin()->second.path.ends_with(npyEnding);
    });
    if (found == 0) {
        throw notes_.empty()
            ? Error::in(folder, msg("it contains no reference tensor (other files: {}). Choose a folder of files named "
                                    "NODE.OUTPUT.TIME.npy, or a folder that TensorFlow 1's debugger wrote.",
                                    strays))
            : Error(notes_.front());
    }
    std::set<std::string> nodes;
    for (auto& [key, file] : latest) {
        const std::string flat = flattenedName(file.node);
        byFlatName_.insert({{flat, file.output}, files_.size()});
        byBareName_.insert({{withoutCallPrefixes(flat), file.output}, files_.size()});
        nodes.insert(file.node);
        files_.push_back(std::move(file));
    }
    if (const std::size_t earlier = found - files_.size(); earlier > 0) {
        notes_.push_back(
            plural(earlier, "{} reference file is ignored, because there is a later file for the same tensor.",
                   "{} reference files are ignored, because there are later files for the same tensors.", earlier));
    }
    if (strays > 0) {
        notes_.push_back(plural(
            strays, "{} file in the reference folder is ignored, because its name is not that of a tensor.",
            "{} files in the reference folder are ignored, because their names are not those of tensors.", strays));
    }
    for (const std::vector<std::string>& group : collidingNames({nodes.begin(), nodes.end()})) {
        notes_.push_back(
            msg("The reference nodes {} cannot be told apart in the file names of a dump.", listOf(group)));
    }
}

ReferenceMatch ReferenceFolder::find(const std::string& name, std::size_t index) const {
    const auto [node, output] = withoutFeedMarks({name, index});
    const std::string flat = flattenedName(node);
    auto [first, last] = byFlatName_.equal_range({flat, output});
    const bool isFallback = first == last;
    if (isFallback) {
        std::tie(first, last) = byBareName_.equal_range({withoutCallPrefixes(flat), output});
    }
    std::vector<std::string> fitting;
    const ReferenceFile* match = nullptr;
    for (auto entry = first; entry != last; ++entry) {
        const ReferenceFile& file = files_[entry->second];
        const bool isNpyFile = file.path.ends_with(npyEnding);
        if (file.node == (isNpyFile ? withoutSlashes(node) : node)) {
            return {.file = &file};
        }
        // The debugger's names are exact, so a different name means a different node.
        if (isNpyFile || isFallback || node == flat) {
            fitting.push_back(file.node);
            match = &file;
        }
    }
    if (fitting.size() > 1) {
        return {.reason = msg("The name {} matches several nodes of the reference: {}.", node, listOf(fitting, 3))};
    }
    return match != nullptr ? ReferenceMatch{.file = match}
                            : ReferenceMatch{.reason = msg("The reference has no output {} of {}.", output, node)};
}

Tensor readReference(const ReferenceFile& file, const Job& job) {
    const Bytes bytes = openFile(file.path);
    if (!file.path.ends_with(npyEnding)) {
        return readDebuggerFile(bytes);
    }
    // NumPy saves TensorFlow's bfloat16 as two bytes without a type.
    return readNpyFile(bytes).entries.front().open({.dtype = DType::BFloat16}, job).tensor;
}

std::vector<std::vector<std::string>> collidingNames(const std::vector<std::string>& nodes) {
    std::map<std::string, std::set<std::string>> byFlatName;
    for (const std::string& node : nodes) {
        byFlatName[flattenedName(node)].insert(node);
    }
    std::vector<std::vector<std::string>> groups;
    for (const auto& [flat, names] : byFlatName) {
        if (names.size() > 1) {
            groups.emplace_back(names.begin(), names.end());
        }
    }
    return groups;
}

bool looksLikeReferenceFolder(const std::string& folder) {
    bool found = false;
    const auto look = [&](const FolderFiles& files) {
        found = std::ranges::any_of(files.names, [&](const std::string& name) {
            const std::optional<ReferenceFile> file = parseReference(files, name, files.folder == folder);
            return file && isUnixMicros(file->micros);
        });
        return !found;
    };
    walkFolders(folder, {}, look, {.names = namesInAGlance});
    return found;
}

}  // namespace npuwb
