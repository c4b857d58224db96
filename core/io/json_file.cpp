#include "core/io/json_file.h"

#include <unordered_set>

#include "core/base/limits.h"
#include "core/base/strings.h"
#include "core/io/text_chunks.h"

namespace npuwb {
namespace {

/// The library's own builders take quadratic time: in the keys of an ordered object, and with a callback in any array.
class JsonBuilder final : public Json::json_sax_t {
public:
    JsonBuilder(const ByteSource& text, Json& root) : text_(text), next_(&root) {}

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
    bool string(string_t& value) override { return add(std::move(value)); }
    bool binary(binary_t& value) override { return add(std::move(value)); }
    bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
    bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(string_t& name) override {
        // A merge may leave a key twice, and one of its values would be lost.
        if (!open_.back().keys.insert(name).second) {
            throw Error::in(text_.name(),
                            msg("the key {} appears twice. Remove one of the two in a text editor.", inQuotes(name)));
        }
        next_ = &open_.back().value->get_ref<Json::object_t&>().emplace_back(std::move(name), nullptr).second;
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& error) override {
        throw errorAt(text_, position - 1,
                      dynamic_cast<const Json::out_of_range*>(&error) != nullptr
                          ? msg("it contains a number that is too large. Correct it in a text editor.")
                          : msg("this is not valid JSON. Restore the file from a copy, or write it again."));
    }

private:
    struct Container {
        Json* value = nullptr;
        std::unordered_set<std::string> keys;
    };

    bool add(Json value) {
        if (!open_.empty() && open_.back().value->is_array()) {
            next_ = &open_.back().value->emplace_back();
        }
        *next_ = std::move(value);
        return true;
    }

    bool open(Json container) {
        if (open_.size() >= limits::nesting) {
            throw Error::in(
                text_.name(),
                msg("the nesting is deeper than the limit of {}. Check that this is the right file.", limits::nesting));
        }
        add(std::move(container));
        open_.push_back({next_});
        return true;
    }

    bool close() {
        open_.pop_back();
        return true;
    }

    const ByteSource& text_;
    Json* next_;
    std::vector<Container> open_;
};

}  // namespace

Json parseJson(const ByteSource& text) {
    Json root;
    JsonBuilder builder(text, root);
    Json::sax_parse(text.slice(0, text.size()), &builder);
    return root;
}

}  // namespace npuwb
