#include "core/runs/sweep/log.h"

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

void addFallbacks(std::string_view line, const Json& rule, NpuEvidence& evidence) {
    const std::string_view before = sweepPhrase(rule.at("before"));
    const std::size_t start = line.find(before);
    if (start == std::string_view::npos) {
        return;
    }
    line.remove_prefix(start + before.size());
    const std::size_t end = line.find(sweepPhrase(rule.at("after")));
    if (end == std::string_view::npos) {
        return;
    }
    for (std::string_view type : split(line.substr(0, end), ',')) {
        // A node's name may stand before its type.
        type.remove_prefix(type.rfind(' ') + 1);
        if (isWorthListing(type)) {
            (rule.at("in_graph").get<bool>() ? evidence.graphFallbacks : evidence.eagerFallbacks)
                .insert(displayable(type));
        }
    }
}

}  // namespace

const Json& sweepFacts() {
    static const Json facts = loadFacts("sweep.json");
    return facts;
}

NpuEvidence readNpuEvidence(const ByteSource& log, const Job& job) {
    const Json& facts = sweepFacts();
    NpuEvidence evidence;
    bool hasBegun = false;
    ChunkReader reader(log, {.separators = "\n\r"}, job);
    for (TextChunk chunk; reader.next(chunk);) {
        for (const std::string_view line : split(chunk.text, '\n')) {
            if (!hasBegun && contains(line, sweepPhrase(facts.at("work_begins")))) {
                hasBegun = true;
                evidence = {.modeWasSet = evidence.modeWasSet, .graphFallbacks = evidence.graphFallbacks};
            }
            evidence.modeWasSet = evidence.modeWasSet || contains(line, sweepPhrase(facts.at("mode_set")));
            if (!hasAnyPhrase(line, facts.at("no_proof"))) {
                evidence.compiledGraphs += hasAnyPhrase(line, facts.at("compiled")) ? 1 : 0;
                evidence.partlyCompiledGraphs += hasAnyPhrase(line, facts.at("partly_compiled")) ? 1 : 0;
            }
            for (const Json& rule : facts.at("fallbacks")) {
                addFallbacks(line, rule, evidence);
            }
        }
    }
    return evidence;
}

}  // namespace npuwb
