#include "core/runs/sweep/log.h"

#include <charconv>

#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/text_chunks.h"

namespace npuwb {
namespace {

std::string_view sweepPhrase(const Json& text) {
    return text.get_ref<const std::string&>();
}

bool hasAnyPhrase(std::string_view line, const Json& phrases) {
    return std::ranges::any_of(phrases, [&](const Json& phrase) { return contains(line, sweepPhrase(phrase)); });
}

bool isWorthListing(std::string_view type) {
    const Json& facts = sweepFacts();
    return !type.empty() && std::ranges::none_of(facts.at("not_operators"), [&](const Json& start) {
        return type.starts_with(sweepPhrase(start));
    }) && std::ranges::none_of(facts.at("bookkeeping"), [&](const Json& name) { return type == sweepPhrase(name); });
}

/// The operator types that a line names by this rule.
std::vector<std::string> fallbacksIn(std::string_view line, const Json& rule) {
    const std::string_view before = sweepPhrase(rule.at("before"));
    const std::size_t start = line.find(before);
    if (start == std::string_view::npos) {
        return {};
    }
    line.remove_prefix(start + before.size());
    const std::size_t end = line.find(sweepPhrase(rule.at("after")));
    if (end == std::string_view::npos) {
        return {};
    }
    std::vector<std::string> types;
    for (std::string_view type : split(line.substr(0, end), ',')) {
        // A node's name may stand before its type.
        type.remove_prefix(type.rfind(' ') + 1);
        if (isWorthListing(type)) {
            types.push_back(displayable(type));
        }
    }
    return types;
}

/// What follows the phrase that the facts have under `key`.
std::optional<std::string_view> afterPhrase(std::string_view line, const char* key) {
    const std::string_view phrase = sweepPhrase(sweepFacts().at(key));
    const std::size_t start = line.find(phrase);
    return start == std::string_view::npos ? std::nullopt : std::optional(trimmed(line.substr(start + phrase.size())));
}

std::size_t countAfterPhrase(std::string_view line, const char* key) {
    const std::string_view text = afterPhrase(line, key).value_or("");
    std::size_t count = 0;
    std::from_chars(text.data(), text.data() + text.size(), count);
    return count;
}

/// One of the graphs that npuwb_watch.py has numbered.
struct WatchedGraph {
    /// Empty for a session's.
    std::string function;
    /// Its feeds and fetches.
    std::size_t ends = 0;
    std::size_t firstLine = 0;
    bool isCompiled = false;
    bool isPartial = false;
    std::optional<Offload> offload;
};

class StepLogReader {
public:
    void read(std::string_view line) {
        ++lineNumber_;
        readMode(line);
        readKeeping(line);
        try {
            readMarks(line);
        } catch (const Json::exception&) {
            // A damaged marker line is not used as proof.
        }
        if (!hasAnyPhrase(line, sweepFacts().at("no_proof"))) {
            readCompiling(line);
        }
        for (const Json& rule : sweepFacts().at("fallbacks")) {
            for (const std::string& type : fallbacksIn(line, rule)) {
                if (rule.at("in_graph").get<bool>()) {
                    evidence_.graphFallbacks.insert(type);
                } else {
                    lastEagerLine_[type] = lineNumber_;
                }
            }
        }
    }

    NpuEvidence finish() {
        checkEngineOptions();
        std::set<int> used;
        for (const auto& [output, graphs] : graphsOfOutputs_) {
            OutputOrigin origin = !graphs           ? OutputOrigin::Data
                                  : graphs->empty() ? OutputOrigin::Unknown
                                                    : OutputOrigin::Npu;
            for (const int graph : graphs.value_or(std::vector<int>())) {
                used.insert(graph);
                origin = std::max(origin, graph == eagerCall          ? OutputOrigin::Eager
                                          : graphs_[graph].isCompiled ? OutputOrigin::Npu
                                                                      : OutputOrigin::CpuGraph);
            }
            evidence_.origins[displayable(output)] = origin;
        }
        used.erase(eagerCall);
        if (!graphsOfOutputs_.empty()) {
            countOnly(used);
        }
        // Before the first of those graphs, eager operators only load the weights.
        const std::size_t start = used.empty() ? 0 : graphs_[*used.begin()].firstLine;
        for (const auto& [type, line] : lastEagerLine_) {
            if (line > start) {
                evidence_.eagerFallbacks.insert(type);
            }
        }
        return evidence_;
    }

private:
    static constexpr int eagerCall = 0;

    void readMode(std::string_view line) {
        if (const auto setting = afterPhrase(line, "mode_set")) {
            evidence_.modeWasSet = true;
            setting_ = *setting;
        } else if (const auto refused = afterPhrase(line, "mode_refused")) {
            evidence_.lackingSetting = displayable(*refused);
        } else if (afterPhrase(line, "no_result")) {
            evidence_.gaveNoResult = true;
        } else if (afterPhrase(line, "engine_starts")) {
            listsOptions_ = true;
        } else if (const auto option = afterPhrase(line, "engine_option")) {
            engineOptions_.emplace(*option);
        }
    }

    void readKeeping(std::string_view line) {
        if (afterPhrase(line, "keeping_expected")) {
            evidence_.keepsOperators = true;
        } else if (afterPhrase(line, "keeping_begins")) {
            evidence_.keepsOperators = true;
            evidence_.installedInTime |= graphs_.empty();
        } else if (afterPhrase(line, "keeping_done")) {
            evidence_.markedAllKept = true;
        } else if (const auto name = afterPhrase(line, "kept_not_found")) {
            evidence_.unmarked.insert(displayable(*name));
        }
    }

    /// npu_device lists what it passes on to the graph engine. An older one leaves out what it does not know.
    void checkEngineOptions() {
        if (!listsOptions_ || !evidence_.modeWasSet) {
            return;
        }
        const std::string given = setting_.substr(0, setting_.find(','));
        std::string listed = given;
        std::ranges::replace(listed, '=', ':');
        const bool hasHf32 = engineOptions_.contains("allow_hf32:1");
        if (!engineOptions_.contains(listed)) {
            evidence_.lackingSetting = displayable(given);
        } else if (setting_.ends_with(hasHf32 ? "HF32 off" : "HF32 on")) {
            evidence_.lackingSetting = "HF32";
        }
    }

    void readMarks(std::string_view line) {
        if (const auto begun = afterPhrase(line, "graph_begins")) {
            const Json mark = Json::parse(*begun);
            const int number = mark.at("graph").get<int>();
            graphs_.try_emplace(
                number, WatchedGraph{mark.value("function", ""), mark.value("ends", std::size_t{0}), lineNumber_});
            running_.insert(number);
        } else if (const auto ended = afterPhrase(line, "graph_ends")) {
            running_.erase(Json::parse(*ended).at("graph").get<int>());
        } else if (const auto origins = afterPhrase(line, "origins")) {
            const Json outputs = Json::parse(*origins);
            decltype(graphsOfOutputs_) all;
            for (const auto& [output, graphs] : outputs.items()) {
                all[output] = graphs.is_null() ? std::nullopt : std::optional(graphs.get<std::vector<int>>());
            }
            graphsOfOutputs_ = std::move(all);
        }
    }

    /// The graph of this name that is in its first run. Null if there are several, which happens because a session's
    /// graphs have no name.
    WatchedGraph* runningGraph(std::string_view function) {
        const auto isIt = [&](int number) { return graphs_[number].function == function; };
        return std::ranges::count_if(running_, isIt) == 1 ? &graphs_[*std::ranges::find_if(running_, isIt)] : nullptr;
    }

    void noteCompiled(std::string_view function, bool isPartial) {
        ++(isPartial ? evidence_.partlyCompiledGraphs : evidence_.compiledGraphs);
        if (WatchedGraph* graph = runningGraph(function)) {
            graph->isCompiled = true;
            graph->isPartial = isPartial;
        }
    }

    void readCompiling(std::string_view line) {
        for (const auto& [key, isPartial] :
             {std::pair("function_compiled", false), {"function_partly_compiled", true}}) {
            if (const std::size_t end = line.find(sweepPhrase(sweepFacts().at(key))); end != std::string_view::npos) {
                const std::string_view before = line.substr(0, end);
                noteCompiled(before.substr(before.rfind(' ') + 1), isPartial);
            }
        }
        if (afterPhrase(line, "session_compiled")) {
            noteCompiled("", false);
        }
        const std::size_t all = countAfterPhrase(line, "all_nodes");
        if (WatchedGraph* graph = all > 0 ? runningGraph("") : nullptr) {
            // Every graph has a source and a sink too.
            const std::size_t nodes = all - std::min(all, graph->ends + 2);
            // A data set's functions are partitioned in the same run, and are smaller than the model. So the largest
            // graph is the model.
            if (!graph->offload || nodes > graph->offload->nodes) {
                graph->offload = Offload{std::min(countAfterPhrase(line, "offloaded_nodes"), nodes), nodes};
            }
        }
    }

    void countOnly(const std::set<int>& used) {
        evidence_.compiledGraphs = evidence_.partlyCompiledGraphs = 0;
        bool lacksCounts = false;
        for (const int number : used) {
            const WatchedGraph& graph = graphs_[number];
            if (!graph.isCompiled) {
                continue;
            }
            ++(graph.isPartial ? evidence_.partlyCompiledGraphs : evidence_.compiledGraphs);
            evidence_.usesSession |= graph.function.empty();
            lacksCounts |= graph.function.empty() && !graph.offload;
            if (graph.offload && (!evidence_.offload || graph.offload->share() < evidence_.offload->share())) {
                evidence_.offload = graph.offload;
            }
        }
        if (lacksCounts) {
            evidence_.offload.reset();
        }
    }

    NpuEvidence evidence_;
    std::size_t lineNumber_ = 0;
    std::string setting_;
    bool listsOptions_ = false;
    std::set<std::string> engineOptions_;
    std::map<int, WatchedGraph> graphs_;
    std::set<int> running_;
    std::map<std::string, std::optional<std::vector<int>>> graphsOfOutputs_;
    std::map<std::string, std::size_t> lastEagerLine_;
};

}  // namespace

const Json& sweepFacts() {
    static const Json facts = loadFacts("sweep.json");
    return facts;
}

std::vector<std::string> NpuEvidence::outputsFrom(OutputOrigin origin) const {
    std::vector<std::string> names;
    for (const auto& [name, own] : origins) {
        if (own == origin) {
            names.push_back(name);
        }
    }
    return names;
}

bool NpuEvidence::isProof() const {
    return modeWasSet && lackingSetting.empty() && !outputsFrom(OutputOrigin::Npu).empty() &&
           std::ranges::all_of(origins, [](const auto& output) { return output.second <= OutputOrigin::Data; });
}

NpuEvidence readNpuEvidence(const ByteSource& log, const Job& job) {
    StepLogReader steps;
    ChunkReader reader(log, {.separators = "\n\r"}, job);
    for (TextChunk chunk; reader.next(chunk);) {
        for (const std::string_view line : split(chunk.text, '\n')) {
            steps.read(line);
        }
    }
    return steps.finish();
}

}  // namespace npuwb
