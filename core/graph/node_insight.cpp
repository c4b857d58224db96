#include "core/graph/node_insight.h"

#include <array>
#include <map>
#include <unordered_set>

#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

std::vector<std::string> distinctOrigins(const GraphNode& node) {
    std::vector<std::string> names;
    std::unordered_set<std::string_view> seen;
    if (node.originNames) {
        std::ranges::copy_if(*node.originNames, std::back_inserter(names),
                             [&](const std::string& name) { return seen.insert(name).second; });
    }
    return names;
}

}  // namespace

FusionKind fusionKindOf(const GraphNode& node) {
    if (isAnyOf(node.type, {"AscBackend", "FusedAscBackend", "AscBackendNoKernelOp"})) {
        return FusionKind::AutoFuse;
    }
    if (node.isConstant() || !node.originNames || node.originNames->size() < 2 || distinctOrigins(node).size() < 2) {
        return FusionKind::None;
    }
    return node.bufferPass.empty() ? FusionKind::Graph : FusionKind::Buffer;
}

std::vector<std::string> membersOf(const GraphNode& node) {
    return fusionKindOf(node) == FusionKind::None ? std::vector<std::string>() : distinctOrigins(node);
}

std::vector<std::string> memberTypesOf(const GraphNode& node) {
    if (!node.originTypes.empty() || !node.name.starts_with("autofuse_")) {
        return node.originTypes;
    }
    // As in autofuse_pointwise_0_2Abs_Exp.
    std::vector<std::string> types;
    bool isPastNumber = false;
    for (const std::string_view part : split(node.name, '_')) {
        const std::size_t digits = std::min(part.find_first_not_of("0123456789"), part.size());
        if (isPastNumber && digits < part.size() && digits < 4) {
            types.insert(types.end(), parseInteger(part.substr(0, digits)).value_or(1),
                         std::string(part.substr(digits)));
        }
        isPastNumber |= isAllDigits(part);
    }
    return types;
}

Engine engineOf(const GraphNode& node) {
    static const std::map<std::string, Engine> libraries = {{"AIcoreEngine", Engine::AiCore},
                                                            {"VectorEngine", Engine::AiCore},
                                                            {"aicpu_ascend_kernel", Engine::AiCpu},
                                                            {"aicpu_tf_kernel", Engine::AiCpu},
                                                            {"DNN_VM_HOST_CPU_OP_STORE", Engine::HostCpu},
                                                            {"DNN_VM_GE_LOCAL_OP_STORE", Engine::NoKernel},
                                                            {"DNN_VM_RTS_OP_STORE", Engine::NoKernel},
                                                            {"ops_kernel_info_hccl", Engine::Collective},
                                                            {"dvpp_ops_kernel", Engine::ImageUnit}};
    const auto found = libraries.find(node.kernelLibrary);
    return found == libraries.end() ? Engine::Unknown : found->second;
}

Message fusionKindWord(FusionKind kind) {
    return std::array{Message(), msg("auto-fused"), msg("graph fusion"), msg("buffer fusion")}.at(
        static_cast<std::size_t>(kind));
}

Message engineWord(Engine engine) {
    return std::array{msg("unknown"),
                      Message::verbatim("AI Core"),
                      Message::verbatim("AI CPU"),
                      msg("host CPU"),
                      msg("collective"),
                      msg("image unit"),
                      msg("no kernel")}
        .at(static_cast<std::size_t>(engine));
}

std::vector<NodeId> counterpartsIn(const Graph& before, const GraphNode& node) {
    const std::vector<std::string> origins = distinctOrigins(node);
    const std::unordered_set<std::string_view> wanted(origins.begin(), origins.end());
    const auto isWanted = [&](const std::string& name) { return wanted.contains(name); };
    std::vector<NodeId> found;
    for (std::uint32_t i = 0; i < before.nodes().size(); ++i) {
        const GraphNode& other = before.nodes()[i];
        // Folded constants list the operators that they were computed for.
        const bool sharesOrigin = other.originNames && other.isConstant() == node.isConstant() &&
                                  std::ranges::any_of(*other.originNames, isWanted);
        if (other.name == node.name || isWanted(other.name) || sharesOrigin) {
            found.push_back(NodeId{i});
        }
    }
    return found;
}

std::string describeTensor(const GraphTensor& tensor) {
    std::vector<std::string> sizes;
    for (const std::int64_t size : tensor.shape) {
        sizes.push_back(size == -2 ? "…" : size < 0 ? "?" : std::to_string(size));
    }
    const std::string dtype = lowerCase(tensor.dtype.substr(tensor.dtype.starts_with("DT_") ? 3 : 0));
    return std::string(
        trimmed((dtype == "float" ? "float32" : dtype) + " (" + join(sizes, ", ") + ") " + tensor.layout));
}

}  // namespace npuwb
