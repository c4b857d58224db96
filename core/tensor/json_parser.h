#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/tensor/json_lexer.h"
#include "core/tensor/json_tree.h"

namespace npuwb {

/// Follows the tokens of JSON, JSON Lines or a printed array, and hands each key's values to its `ArrayBuilder`.
class JsonParser {
public:
    JsonParser(Bytes text, JsonIdMaps idMaps);

    /// `piece` starts at `offset` in the text, and `tokens` are its tokens.
    void feed(std::string_view piece, std::uint64_t offset, const JsonTokens& tokens);
    const JsonTree& tree() const { return nodes_; }
    TensorFile finish() &&;

    /// The error for a text that ends too early.
    Error truncated() const;

private:
    struct Frame {
        JsonNode* node = nullptr;
        bool isList = false;
    };
    enum class Expect { Value, ValueOrClose, Key, KeyOrClose, Colon, Separator };

    void take(const JsonToken& token, std::span<const double> values, std::string_view source);
    void startValue();
    void takeString(std::string_view token);
    void takeKey(std::string_view token);
    void takeComma();
    void open(bool isList);
    void close(bool isList);
    JsonNode* addChild(JsonNode& parent, const std::string& key, std::string path);
    bool isInList() const { return !frames_.empty() && frames_.back().isList; }
    Error unexpected(std::string_view found) const;

    Bytes text_;
    JsonIdMaps idMaps_;
    JsonTree nodes_;
    std::vector<Frame> frames_;
    JsonNode* current_;
    Expect expect_ = Expect::Value;
    std::uint64_t offset_ = 0;
    std::size_t topLevelValues_ = 0;
    /// Lists are separated by commas, as in JSON, or by blanks, as NumPy prints them; never by both.
    bool sawComma_ = false;
    std::optional<std::uint64_t> firstMissingComma_;
    std::optional<std::string> errorReply_;
    bool emulated_ = false;
};

}  // namespace npuwb
