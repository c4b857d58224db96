#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/tensor/array_builder.h"
#include "core/tensor/json_lexer.h"

namespace npuwb {

/// Follows the tokens of JSON, JSON Lines or a printed array, and hands each key's values to its `ArrayBuilder`.
class JsonParser {
public:
    explicit JsonParser(Bytes text);

    /// `piece` starts at `offset` in the text, and `tokens` are its tokens.
    void feed(std::string_view piece, std::uint64_t offset, const JsonTokens& tokens);
    TensorFile finish() &&;

    /// The error for a text that ends too early.
    Error truncated() const;

private:
    /// All that is found under one path of keys, whichever record it is in.
    struct Node {
        std::string path;
        std::size_t depth = 0;
        Node* parent = nullptr;
        std::map<std::string, Node*, std::less<>> children;
        ArrayBuilder array;
        std::size_t objectCount = 0;
        /// The parent's `objectCount` when this key was last seen.
        std::size_t lastSeenIn = 0;
        bool holdsRecords = false;
    };
    struct Frame {
        Node* node = nullptr;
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
    bool addPrintedArray(const std::string& printed);
    bool isInList() const { return !frames_.empty() && frames_.back().isList; }
    Error unexpected(std::string_view found) const;

    Bytes text_;
    std::deque<Node> nodes_;
    std::vector<Frame> frames_;
    Node* current_;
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
