#include "core/tensor/json_parser.h"

#include <utility>

#include "core/base/limits.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/text_chunks.h"
#include "core/tensor/json_reader.h"

namespace npuwb {
namespace {

using Kind = JsonToken::Kind;

Message lostValues() {
    return msg(
        "NumPy printed \"...\" in place of most values, so they are lost. Save the array with np.save, or as JSON "
        "after .tolist().");
}

}  // namespace

JsonParser::JsonParser(Bytes text) : text_(std::move(text)), nodes_(1), current_(&nodes_.front()) {}

void JsonParser::feed(std::string_view piece, std::uint64_t offset, const JsonTokens& tokens) {
    const double* values = tokens.values.data();
    for (const JsonToken& token : tokens.tokens) {
        offset_ = offset + token.offset;
        const std::size_t count = token.kind == Kind::Numbers ? token.size : 0;
        take(token, {values, count}, piece.substr(token.offset, token.size));
        values += count;
    }
    if (sawComma_ && firstMissingComma_) {
        throw errorAt(*text_, *firstMissingComma_,
                      msg("a comma is missing before this value. Write the file again with json.dump."));
    }
}

void JsonParser::take(const JsonToken& token, std::span<const double> values, std::string_view source) {
    switch (token.kind) {
    case Kind::Numbers:
        startValue();
        if (values.size() > 1 && !isInList()) {
            throw errorAt(*text_, offset_, msg("several numbers stand outside any list. Put [ and ] around them."));
        }
        sawComma_ |= values.size() > 1;
        emulated_ |= token.flags == JsonToken::Boolean && current_->path == "emulated" && values[0] == 1;
        return current_->array.addValues(values, token.flags, offset_);
    case Kind::String:
        return expect_ == Expect::Key || expect_ == Expect::KeyOrClose ? takeKey(source) : takeString(source);
    case Kind::OpenList: return open(true);
    case Kind::OpenObject: return open(false);
    case Kind::CloseList: return close(true);
    case Kind::CloseObject: return close(false);
    case Kind::Comma: return takeComma();
    case Kind::Colon:
        if (expect_ != Expect::Colon) {
            throw unexpected(":");
        }
        expect_ = Expect::Value;
        return;
    case Kind::Invalid:
        if (source.starts_with("...")) {
            throw errorAt(*text_, offset_, lostValues());
        }
        throw offset_ + source.size() == text_->size() && !frames_.empty() ? truncated() : unexpected(source);
    }
}

void JsonParser::startValue() {
    if (frames_.empty()) {
        ++topLevelValues_;
    } else if (expect_ == Expect::Separator && isInList()) {
        firstMissingComma_ = firstMissingComma_.value_or(offset_);
    } else if (expect_ != Expect::Value && expect_ != Expect::ValueOrClose) {
        throw unexpected(text_->slice(offset_, 20));
    }
    expect_ = Expect::Separator;
}

void JsonParser::takeComma() {
    if (expect_ != Expect::Separator || frames_.empty()) {
        throw unexpected(",");
    }
    sawComma_ |= isInList();
    expect_ = isInList() ? Expect::Value : Expect::Key;
}

void JsonParser::takeKey(std::string_view token) {
    Node& parent = *frames_.back().node;
    const std::string key = unescapeJson(token);
    Node*& child = parent.children[key];
    if (child == nullptr) {
        const std::string name = key.empty() ? "\"\"" : displayable(key);
        child = &nodes_.emplace_back(Node{
            .path = parent.depth == 0 ? name : parent.path + "." + name, .depth = parent.depth + 1, .parent = &parent});
    }
    if (child->lastSeenIn == parent.objectCount) {
        child->array.noteProblem(offset_,
                                 msg("the key {} appears twice in one object. Keep one of them.", inQuotes(key)));
    } else if (child->lastSeenIn + 1 != parent.objectCount && !child->array.hasProblem()) {
        child->array.noteProblem(offset_,
                                 msg("the array is ragged: record {} lacks the key {}. Write it in every record.",
                                     child->lastSeenIn, inQuotes(key)));
    }
    child->lastSeenIn = parent.objectCount;
    current_ = child;
    expect_ = Expect::Colon;
}

void JsonParser::takeString(std::string_view token) {
    startValue();
    ArrayBuilder& array = current_->array;
    if (array.hasProblem() && array.hasValues()) {
        return;
    }
    const std::string text = unescapeJson(token);
    if (current_->path == "error") {
        errorReply_ = text;
    }
    if (const auto number = parseNumber(trimmed(text))) {
        array.addNumberFromString(*number, offset_);
    } else if (!array.hasProblem() && !addPrintedArray(text)) {
        array.noteProblem(offset_,
                          msg("the string {} is not a number. Save numbers only, or choose another array with --key.",
                              inQuotes(text)));
    }
}

bool JsonParser::addPrintedArray(const std::string& printed) {
    if (!isPrintedArray(trimmed(printed))) {
        return false;
    }
    JsonTokens tokens;
    const std::string brackets = withoutPrintWrappers(printed);
    lexJson(brackets, tokens);
    std::size_t depth = 0;
    for (const JsonToken& token : tokens.tokens) {
        const bool fits = token.kind == Kind::OpenList ||
                          (depth > 0 && isAmong(token.kind, std::array{Kind::CloseList, Kind::Numbers, Kind::Comma}));
        if (token.kind == Kind::Invalid && brackets.substr(token.offset, token.size).starts_with("...")) {
            current_->array.addValues({}, 0,
                                      offset_);  // It is the array that the user means, though it cannot be read.
            current_->array.noteProblem(offset_, lostValues());
        }
        if (!fits || depth > limits::nesting) {
            return false;
        }
        depth += token.kind == Kind::OpenList ? 1 : 0;
        depth -= token.kind == Kind::CloseList ? 1 : 0;
    }
    if (depth != 0 || tokens.end != brackets.size()) {
        return false;
    }
    const double* values = tokens.values.data();
    for (const JsonToken& token : tokens.tokens) {
        if (token.kind == Kind::OpenList) {
            current_->array.openList(offset_);
        } else if (token.kind == Kind::CloseList) {
            current_->array.closeList(offset_);
        } else if (token.kind == Kind::Numbers) {
            current_->array.addValues({std::exchange(values, values + token.size), token.size}, token.flags, offset_);
        }
    }
    return true;
}

void JsonParser::open(bool isList) {
    startValue();
    if (frames_.size() >= limits::nesting) {
        throw errorAt(
            *text_, offset_,
            msg("the nesting is deeper than the limit of {}. Check that this is the right file.", limits::nesting));
    }
    if (isList) {
        current_->array.openList(offset_);
    } else {
        current_->holdsRecords |= isInList();
        ++current_->objectCount;
    }
    frames_.push_back({current_, isList});
    expect_ = isList ? Expect::ValueOrClose : Expect::KeyOrClose;
}

void JsonParser::close(bool isList) {
    const bool mayClose =
        expect_ == Expect::Separator || expect_ == (isList ? Expect::ValueOrClose : Expect::KeyOrClose);
    if (frames_.empty() || isInList() != isList || !mayClose) {
        throw unexpected(isList ? "]" : "}");
    }
    current_ = frames_.back().node;
    if (isList) {
        current_->array.closeList(offset_);
    }
    frames_.pop_back();
    expect_ = Expect::Separator;
}

Error JsonParser::unexpected(std::string_view found) const {
    return errorAt(
        *text_, offset_,
        msg("{} is neither a number nor valid JSON here. Correct it, or write the file again with json.dump.",
            inQuotes(found)));
}

Error JsonParser::truncated() const {
    if (expect_ == Expect::Value && !frames_.empty() && trimmed(text_->slice(offset_, 64)).size() == 1 &&
        (!isInList() || !sawComma_)) {
        return errorAt(*text_, text_->size(),
                       msg("the file is truncated before a value. json.dump stops like this at a NumPy array: call "
                           ".tolist() on the array first."));
    }
    return errorAt(*text_, text_->size(),
                   msg("the file is truncated. Check that the run finished and closed the file, and copy it again. If "
                       "json.dump raised TypeError, call .tolist() on the array first."));
}

TensorFile JsonParser::finish() && {
    if (!frames_.empty()) {
        throw truncated();
    }
    nodes_.front().holdsRecords |= topLevelValues_ > 1;
    TensorFile file{.name = text_->name(), .format = "json", .emulated = emulated_};
    for (Node& node : nodes_) {
        if (node.objectCount > 0) {
            if (!node.array.hasValues()) {
                continue;
            }
            node.array.noteProblem(0, msg("the array is ragged: numbers and objects stand side by side. Save each "
                                          "output under a key of its own."));
        }
        if (node.path == "emulated" && emulated_) {
            continue;
        }
        bool stacked = topLevelValues_ > 1;
        for (const Node* step = &node; step->parent != nullptr; step = step->parent) {
            stacked |= step->parent->holdsRecords;
            const bool isInEveryRecord = step->lastSeenIn == step->parent->objectCount &&
                                         (step == &node || step->objectCount >= step->parent->objectCount);
            if (!isInEveryRecord) {
                node.array.noteProblem(
                    offset_, msg("the array is ragged: not every record has the key {}. Write it in every record.",
                                 inQuotes(step->path)));
            }
        }
        ArrayEntry entry = std::move(node.array).finish(text_, stacked);
        entry.key = node.path;
        entry.depth = node.depth;
        file.entries.push_back(std::move(entry));
    }
    const auto isArray = [](const ArrayEntry& entry) { return entry.kind == ArrayEntry::Kind::Array; };
    if (errorReply_ && std::ranges::none_of(file.entries, isArray)) {
        throw Error::in(file.name,
                        msg("it holds an error reply instead of predictions: {}. Mend that and send the request again.",
                            inQuotes(*errorReply_)));
    }
    return file;
}

}  // namespace npuwb
