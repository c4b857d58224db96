#include "core/tensor/json_reader.h"

#include "core/base/number_format.h"
#include "core/base/strings.h"
#include "core/io/text_chunks.h"
#include "core/tensor/json_parser.h"

namespace npuwb {

TensorFile readJsonFile(const Bytes& text, const Job& job) {
    JsonParser parser(text);
    // Each chunk is lexed as if it started outside a string. Where one did not, it is lexed again with the string's
    // start.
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
    return std::move(parser).finish();
}

bool isPrintedArray(std::string_view text) {
    for (const std::string_view start : {"array(", "tensor(", "tf.Tensor(", "<tf.Tensor:"}) {
        if (text.starts_with(start)) {
            return contains(text, "[");
        }
    }
    return text.starts_with('[');
}

std::string withoutPrintWrappers(std::string printed) {
    std::size_t depth = 0;
    for (char& c : printed) {
        depth += c == '[' ? 1 : 0;
        if (depth == 0 && !isBlank(c)) {
            c = ' ';
        }
        depth -= c == ']' ? 1 : 0;
    }
    return printed;
}

TensorFile readPrintedArrayFile(const Bytes& text, const Job& job) {
    requireTextSize(text->name(), text->size());
    requireMemory(text->name(), 2 * text->size());
    return readJsonFile(bytesInMemory(text->name(), withoutPrintWrappers(text->slice(0, text->size()))), job);
}

}  // namespace npuwb
