#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/adapter/api_catalogue.h"
#include "core/adapter/option_catalogue.h"

namespace npuwb {

/// An entry of the reference: either an API or an option.
struct ApiEntry {
    const AdapterApi* api = nullptr;
    const AdapterOption* option = nullptr;
    /// As a script writes it: "hccl_ops.allreduce", "npu.open" or "precision_mode".
    std::string name;
    Message category;

    const Message& summary() const { return api != nullptr ? api->summary : option->summary; }
};

/// A package includes the options that it takes.
enum class ApiScope { All, Bridge, Device, Options };

/// "all", "npu_bridge", "npu_device" or "options". Throws `Error`.
ApiScope apiScopeFromId(std::string_view id);

struct ApiMatches {
    /// The best first.
    std::vector<const ApiEntry*> entries;
    /// The number of leading entries whose name, or else whose TensorFlow or Horovod counterpart, is the query.
    std::size_t exact = 0;
    /// If nothing matches: the nearest names.
    std::vector<std::string> suggestions;
    /// Set if the query is a retired option, which the adapter does not read.
    const RetiredOption* retired = nullptr;
};

/// The APIs by category, then the options by group.
const std::vector<ApiEntry>& apiEntries();
const ApiEntry& entryOf(const AdapterApi& api);
const ApiEntry& entryOf(const AdapterOption& option);

/// By name, stock counterpart or purpose, in English and in the current language. An empty query matches everything.
ApiMatches searchApi(std::string_view query, ApiScope scope = ApiScope::All);

}  // namespace npuwb
