#include "core/tensor/json_reader.h"

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/io/text_chunks.h"
#include "core/tensor/json_parser.h"
#include "core/tensor/printed_values.h"

namespace npuwb {
namespace {

/// Ends a pass that has met objects whose keys are ids. The next pass reads each as one array.
struct FoundIdMaps : std::exception {
    explicit FoundIdMaps(JsonIdMaps found) : maps(std::move(found)) {}
    JsonIdMaps maps;
};

TensorFile parseJsonText(const Bytes& text, const JsonIdMaps& idMaps, bool looksForMore, const Job& job) {
    JsonParser parser(text, idMaps);
    std::size_t nodesAtNextLook = 4096;
    const auto lookForIdMaps = [&](bool isPartial) {
        nodesAtNextLook = 2 * parser.tree().size();
        if (JsonIdMaps found = looksForMore ? findIdMaps(parser.tree(), isPartial) : JsonIdMaps(); !found.empty()) {
            throw FoundIdMaps(std::move(found));
        }
    };
    // Each chunk is lexed as if it started outside a string. If it really started inside one, it is lexed again from
    // the string's start.
    std::string openString;
    const auto lex = [](const TextChunk& chunk, JsonTokens& tokens) { lexJson(chunk.text, tokens); };
    const auto parse = [&](TextChunk& chunk, JsonTokens& tokens) {
        if (chunk.offset == 0) {
            requireMemory(text->name(), text->size() / chunk.text.size() * tokens.valueCount * sizeof(double));
        }
        if (!openString.empty()) {
            chunk.offset -= openString.size();
            chunk.text.insert(0, openString);
            lexJson(chunk.text, tokens);
        }
        parser.feed(chunk.text, chunk.offset, tokens);
        if (parser.tree().size() >= nodesAtNextLook) {
            lookForIdMaps(true);
        }
        openString = chunk.text.substr(tokens.end);
        if (openString.size() > limits::stringBytes) {
            throw errorAt(*text, chunk.offset + tokens.end,
                          msg("this string is longer than the limit of {}. Check for a missing quote.",
                              formatBytes(limits::stringBytes)));
        }
    };
    parseInChunks<JsonTokens>(*text, {.separators = ", \n"}, job, lex, parse);
    if (!openString.empty()) {
        throw parser.truncated();
    }
    lookForIdMaps(false);
    return std::move(parser).finish();
}

bool isBrokenColumn(const ArrayEntry& entry) {
    return entry.mayBeTransposed && entry.shape.empty();
}

}  // namespace

TensorFile readJsonFile(const Bytes& text, const Job& job) {
    constexpr int mostPasses = 4;
    const auto withEveryKey = [text](const Job& later) { return parseJsonText(text, {}, false, later); };
    JsonIdMaps idMaps;
    for (int pass = 1;; ++pass) {
        try {
            TensorFile file = parseJsonText(text, idMaps, pass < mostPasses, job);
            // Values of several forms cannot be stacked, but can still be compared key by key.
            if (std::ranges::any_of(file.entries, isBrokenColumn)) {
                return withEveryKey(job);
            }
            if (!idMaps.empty()) {
                file.withEveryKey = withEveryKey;
            }
            return file;
        } catch (FoundIdMaps& found) {
            idMaps.merge(found.maps);
        }
    }
}

TensorFile readPrintedArrayFile(const Bytes& text, const Job& job) {
    requireTextSize(text->name(), text->size());
    requireMemory(text->name(), 2 * text->size());
    return readJsonFile(bytesInMemory(text->name(), withoutPrintWrappers(text->slice(0, text->size()))), job);
}

}  // namespace npuwb
