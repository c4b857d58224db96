#include "core/request/value.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/number_format.h"
#include "core/base/number_parse.h"
#include "core/base/strings.h"

namespace npuwb {
namespace {

template <typename Member>
Value savedAsItIs(Member* member, const Json& shape, Value::Takes takes) {
    Value value;
    value.shape = shape;
    value.save = [=] { return Json(*member); };
    value.load = [=](const Json& json) { json.get_to(*member); };
    value.takes = takes;
    return value;
}

template <typename Texts>
Value textsValue(Texts* member) {
    Value value = savedAsItIs(member, Json::array({"text"}), Value::Takes::ManyWords);
    value.words = [=] { return Words(member->begin(), member->end()); };
    value.take = [=](const std::string& word, const std::string& /*option*/) { member->insert(member->end(), word); };
    return value;
}

Value countValue(const std::function<std::size_t()>& get, const std::function<void(std::size_t)>& set) {
    Value value;
    value.shape = "count";
    value.save = [=] { return Json(get()); };
    value.load = [=](const Json& json) { set(json.get<std::size_t>()); };
    value.words = [=] { return Words{std::to_string(get())}; };
    value.take = [=](const std::string& word, const std::string& option) {
        const std::optional<int> count = parseInteger<int>(word);
        if (count.value_or(-1) < 0) {
            throw Error(msg("{} takes a whole number, not {}.", option, inQuotes(word)));
        }
        set(static_cast<std::size_t>(*count));
    };
    return value;
}

template <typename Count>
Value optionalCountValue(std::optional<Count>* member) {
    return whileSet(countValue([=] { return static_cast<std::size_t>(**member / Count(1)); },
                               [=](std::size_t count) { *member = static_cast<Count>(count); }),
                    [=] { return member->has_value(); });
}

}  // namespace

Value::Value(bool* member) : Value(savedAsItIs(member, "flag", Takes::Nothing)) {
    words = [=] { return Words{*member ? "on" : "off"}; };
    take = [member, usual = *member](const std::string& /*word*/, const std::string& /*option*/) { *member = !usual; };
}

Value::Value(std::string* member)
    : Value(wordValue(
          member, "text", [](const std::string& word) { return word; }, std::identity())) {}

Value::Value(std::optional<std::string>* member)
    : Value(optionalWordValue(
          member, "text", [](const std::string& word) { return word; }, std::identity())) {}

Value::Value(std::vector<std::string>* member) : Value(textsValue(member)) {}

Value::Value(std::set<std::string>* member) : Value(textsValue(member)) {}

Value::Value(std::size_t* member)
    : Value(countValue([=] { return *member; }, [=](std::size_t count) { *member = count; })) {}

Value::Value(std::optional<std::size_t>* member) : Value(optionalCountValue(member)) {}

Value::Value(std::optional<int>* member) : Value(optionalCountValue(member)) {}

Value::Value(std::optional<std::chrono::seconds>* member) : Value(optionalCountValue(member)) {}

double parseTolerance(std::string_view text) {
    const std::optional<double> value = parseNumber(trimmed(text), contains(text, ",") ? ',' : '.');
    if (!value || !std::isfinite(*value) || *value < 0) {
        throw Error(
            msg("{} is not a tolerance. Give a number such as 1e-3, or 0 to ask for equal values.", inQuotes(text)));
    }
    return *value;
}

Value pathValue(std::string* member, PathRole role) {
    Value value(member);
    value.visitPaths = [=](const PathVisitor& visit) { visit(*member, role); };
    return value;
}

Value pathValue(std::optional<std::string>* member, PathRole role) {
    Value value(member);
    value.visitPaths = [=](const PathVisitor& visit) {
        if (*member) {
            visit(**member, role);
        }
    };
    return value;
}

Value pathValue(std::vector<std::string>* member, PathRole role) {
    Value value(member);
    value.visitPaths = [=](const PathVisitor& visit) {
        for (std::string& path : *member) {
            visit(path, role);
        }
    };
    return value;
}

Value listValue(std::vector<std::string>* member) {
    Value value(member);
    value.words = [=] { return member->empty() ? Words() : Words{join(*member, ",")}; };
    value.take = [=](const std::string& word, const std::string& /*option*/) {
        for (const std::string_view item : split(word, ',')) {
            member->emplace_back(trimmed(item));
        }
    };
    return value;
}

Value toleranceValue(std::optional<double>* member) {
    Value value = wordValue(member, "number", parseTolerance,
                            [](const std::optional<double>& set) { return formatNumber(*set, NumberStyle::Exact); });
    value.save = [=] { return Json(**member); };
    value.load = [=](const Json& json) { *member = json.get<double>(); };
    return whileSet(value, [=] { return member->has_value(); });
}

Value fromOneUp(Value count) {
    count.take = [take = count.take](const std::string& word, const std::string& option) {
        if (parseInteger<int>(word).value_or(0) < 1) {
            throw Error(msg("{} takes a whole number of 1 or more, not {}.", option, inQuotes(word)));
        }
        take(word, option);
    };
    return count;
}

Value neverWritten(Value value) {
    value.words = nullptr;
    return value;
}

Value whileSet(Value value, const std::function<bool()>& isSet) {
    value.save = [isSet, save = value.save] { return isSet() ? save() : Json(); };
    value.words = [isSet, words = value.words] { return isSet() ? words() : Words(); };
    return value;
}

}  // namespace npuwb
