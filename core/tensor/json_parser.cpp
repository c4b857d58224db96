#include "core/tensor/json_parser.h"

#include <utility>

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/base/unicode.h"
#include "core/io/text_chunks.h"
#include "core/tensor/key_words.h"
#include "core/tensor/printed_values.h"

namespace npuwb {
namespace {

using Kind = JsonToken::Kind;

bool isUnderIdMap(const JsonNode& node) {
    return node.parent != nullptr && (!node.parent->rowIds.empty() || isUnderIdMap(*node.parent));
}

}  // namespace

JsonParser::JsonParser(Bytes text, JsonIdMaps idMaps)
    : text_(std::move(text)), idMaps_(std::move(idMaps)), nodes_(1), current_(&nodes_.front()) {}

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
            throw errorAt(*text_, offset_, msg("several numbers are outside any list. Put [ and ] around them."));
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
        nodes_.front().holdsRecords |= ++topLevelValues_ > 1;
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

JsonNode* JsonParser::addChild(JsonNode& parent, const std::string& key, std::string path) {
    const std::size_t depth = parent.depth + (parent.rowIds.empty() ? 1 : 0);
    return parent.children.emplace_back(
        &nodes_.emplace_back(JsonNode{.key = key, .path = std::move(path), .depth = depth, .parent = &parent}));
}

void JsonParser::takeKey(std::string_view token) {
    JsonNode& parent = *frames_.back().node;
    const std::string key = unescapeJson(token);
    expect_ = Expect::Colon;
    const bool mayHaveIds = parent.children.empty() && !parent.holdsRecords && !isUnderIdMap(parent);
    if (!parent.rowIds.empty() || (mayHaveIds && idMaps_.contains({parent.depth, key}))) {
        parent.rowIds.push_back(key);
        parent.holdsRecords = true;
        current_ = parent.children.empty() ? addChild(parent, "", parent.path) : parent.children.front();
        return;
    }
    JsonNode*& child = parent.byKey[key];
    if (child == nullptr) {
        const std::string name = key.empty() ? "\"\"" : displayable(key);
        child = addChild(parent, key, parent.depth == 0 ? name : parent.path + "." + name);
    }
    if (child->lastSeenIn == parent.objectCount) {
        child->array.noteProblem(offset_,
                                 msg("the key {} appears twice in one object. Keep one of them.", inQuotes(key)));
    } else if (child->lastSeenIn + 1 != parent.objectCount && !child->array.hasProblem()) {
        child->array.noteProblem(
            offset_, msg("the array is ragged: record {} does not have the key {}. Write the key in every record.",
                         child->lastSeenIn, inQuotes(key)));
    }
    child->lastSeenIn = parent.objectCount;
    current_ = child;
}

void JsonParser::takeString(std::string_view token) {
    startValue();
    std::string text = unescapeJson(token);
    if (current_->path == "error" && topLevelValues_ == 1 && frames_.size() == 1) {
        errorReply_ = text;
    }
    current_->isProse = current_->isProse ? *current_->isProse : isProseKey(current_->key);
    current_->array.addString(std::move(text), offset_, *current_->isProse);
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
        if (!current_->array.hasValues()) {
            current_->listEnds.push_back(current_->objectCount);
        }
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
                       msg("the file is truncated where a value should start. This happens when json.dump is given a "
                           "NumPy array. Call .tolist() on the array first."));
    }
    return errorAt(*text_, text_->size(),
                   msg("the file is truncated. Check that the run finished and closed the file, and copy it again. If "
                       "json.dump raised TypeError, call .tolist() on the array first."));
}

TensorFile JsonParser::finish() && {
    if (!frames_.empty()) {
        throw truncated();
    }
    TensorFile file{.name = text_->name(), .format = "json", .emulated = emulated_};
    addJsonEntries(file, nodes_, text_);
    if (errorReply_ && std::ranges::all_of(file.entries, &Shape::empty, &ArrayEntry::shape)) {
        throw Error::in(
            file.name,
            msg("it contains an error reply instead of predictions: {}. Fix this error and send the request again.",
                inQuotes(*errorReply_)));
    }
    return file;
}

}  // namespace npuwb
