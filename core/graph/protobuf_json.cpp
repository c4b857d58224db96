
#include <istream>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/graph/message_walk.h"
#include "core/io/text_chunks.h"

namespace npuwb {
namespace {

class BlockStream : public std::streambuf {
public:
    BlockStream(const ByteSource& text, const Job& job)
        : text_(text), progress_(job, msg("Reading the graph"), text.size()) {}

    std::uint64_t position() const { return offset_ - static_cast<std::uint64_t>(egptr() - gptr()); }

protected:
    int_type underflow() override {
        block_ = text_.slice(offset_, mebibyte / 4);
        offset_ += block_.size();
        progress_.advance(block_.size());
        setg(block_.data(), block_.data(), block_.data() + block_.size());
        return block_.empty() ? traits_type::eof() : traits_type::to_int_type(block_.front());
    }

private:
    const ByteSource& text_;
    Progress progress_;
    std::string block_;
    std::uint64_t offset_ = 0;
};

class ProtobufJsonWalker : public nlohmann::json::json_sax_t {
public:
    explicit ProtobufJsonWalker(MessageVisitor& visitor) : visitor_(visitor) {}

    bool null() override { return true; }
    bool binary(binary_t& /*bytes*/) override { return true; }
    bool boolean(bool value) override { return take(value ? "true" : "false"); }
    bool number_integer(number_integer_t value) override { return take(std::to_string(value)); }
    bool number_unsigned(number_unsigned_t value) override { return take(std::to_string(value)); }
    bool number_float(number_float_t /*value*/, const string_t& text) override { return take(text); }
    bool string(string_t& text) override { return take(text); }

    bool key(string_t& name) override {
        fields_.back() = name;
        return true;
    }

    bool start_object(std::size_t /*size*/) override {
        descend();
        if (skipFrom_ == 0 && !fields_.empty() && !visitor_.enter(fields_.back())) {
            skipFrom_ = depth_;
        }
        fields_.emplace_back();
        return true;
    }

    bool end_object() override {
        fields_.pop_back();
        if (skipFrom_ == 0 && !fields_.empty()) {
            visitor_.leave();
        }
        skipFrom_ = skipFrom_ == depth_ ? 0 : skipFrom_;
        --depth_;
        return true;
    }

    bool start_array(std::size_t /*size*/) override {
        descend();
        return true;
    }

    bool end_array() override {
        --depth_;
        return true;
    }

    bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                     const nlohmann::json::exception& /*why*/) override {
        throw Error(msg("this is not valid JSON, or it was cut short. Give the ge_proto text file instead."));
    }

private:
    void descend() {
        if (++depth_ > limits::nesting) {
            throw Error(msg("blocks are nested more than {} deep, which is the limit.", limits::nesting));
        }
    }

    bool take(std::string_view value) {
        if (skipFrom_ == 0 && !fields_.empty()) {
            visitor_.scalar(fields_.back(), value);
        }
        return true;
    }

    MessageVisitor& visitor_;
    /// The latest key of each open object; an array's items all belong to it.
    std::vector<std::string> fields_;
    std::size_t depth_ = 0;
    std::size_t skipFrom_ = 0;
};

}  // namespace

void walkProtobufJson(const ByteSource& text, MessageVisitor& visitor, const Job& job) {
    BlockStream blocks(text, job);
    std::istream stream(&blocks);
    ProtobufJsonWalker walker(visitor);
    try {
        nlohmann::json::sax_parse(stream, &walker);
    } catch (const Error& error) {
        throw errorAt(text, std::max<std::uint64_t>(blocks.position(), 1) - 1, error.message());
    }
}

}  // namespace npuwb
