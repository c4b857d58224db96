#include "core/porting/lint/adapter_names.h"

#include "core/base/strings.h"

namespace npuwb::lint {

std::string asBridgePath(std::string_view path) {
    constexpr std::string_view copy = "npu_device.compat.v1";
    return isWithin(path, {copy}) ? "npu_bridge" + std::string(path.substr(copy.size())) : std::string(path);
}

bool isNpuInitStar(const Import& entry) {
    return entry.name.empty() && asBridgePath(entry.path) == "npu_bridge.npu_init";
}

bool hasUnknownStar(const Script& script) {
    return std::ranges::any_of(script.names().imports(), [](const Import& entry) {
        return entry.name.empty() && !isNpuInitStar(entry) &&
               !isWithin(entry.path, {"math", "time", "typing", "random", "glob", "tqdm", "numpy", "os"});
    });
}

std::string_view lastPartOf(std::string_view path) {
    return path.substr(path.rfind('.') + 1);
}

const AdapterApi* apiOf(const Script& script, const Reference& reference) {
    if (!reference.name.starts_with("npu.")) {
        return nullptr;
    }
    const std::string path = asBridgePath(script.names().resolve(reference.node).value_or(""));
    const std::string_view owner = lastPartOf(std::string_view(path).substr(0, path.rfind('.')));
    // A later star import may have replaced a name from npu_init. That is unlikely for a name with "npu" or "hccl_ops"
    // in it.
    if (path.starts_with("builtins.") && hasUnknownStar(script) && !contains(lowerCase(path), "npu") &&
        !contains(path, "hccl_ops")) {
        return nullptr;
    }
    const AdapterApi* api =
        findAdapterApi(isWithin(path, {"npu_device"}) ? "npu_device" : "npu_bridge", reference.lastPart());
    if (api == nullptr || isWithin(path, {"hccl"})) {
        return nullptr;
    }
    const bool fits = owner == lastPartOf(api->module) || owner == lastPartOf(api->definedIn) || owner == api->star ||
                      (api->star == "yes" && isAnyOf(owner, {"builtins", "npu_init"}));
    return fits ? api : nullptr;
}

}  // namespace npuwb::lint
