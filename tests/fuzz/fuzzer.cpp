// libFuzzer's entry points. NPUWB_FUZZ_TARGET names the target; packaging/dev.sh fuzz sets it.

#include <nlohmann/json.hpp>
#include <pthread.h>
#include <sanitizer/common_interface_defs.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>

#include "core/base/parallel.h"
#include "tests/fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t mostSize);

namespace {

using Json = nlohmann::ordered_json;

npuwb::test::FuzzTarget chosenTarget() {
    const char* name = std::getenv("NPUWB_FUZZ_TARGET");
    const auto target = npuwb::test::fuzzTargets().find(name == nullptr ? "" : name);
    if (target == npuwb::test::fuzzTargets().end()) {
        std::cerr << "Set NPUWB_FUZZ_TARGET to the name of a folder in tests/fuzz/seeds.\n";
        std::exit(2);
    }
    return target->second;
}

void listValues(Json& json, std::vector<Json*>& values) {
    values.push_back(&json);
    if (json.is_structured()) {
        for (Json& child : json) {
            listValues(child, values);
        }
    }
}

/// Changes one value, and keeps the JSON valid.
void mutateJson(Json& json, std::minstd_rand& random) {
    static const Json oddValues = Json::parse(R"([null, true, false, 0, 1, -1, 0.5, 1e308, -1e308, 1e-320, 2147483648,
        9223372036854775807, 18446744073709551615, "", " ", "nan", "{}", "{9}", "\u0000", "\n", [], [[]], [null], {}])");
    std::vector<Json*> values;
    listValues(json, values);
    Json& value = *values[random() % values.size()];
    const auto way = random() % 4;
    if (way < 2 && value.is_string()) {
        std::string text = value;
        const std::size_t size = text.size();
        text.resize(size + 32);
        text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
        value = text;
    } else if (way < 2 && value.is_structured() && !value.empty()) {
        const auto child = std::next(value.begin(), static_cast<std::ptrdiff_t>(random() % value.size()));
        if (way == 0 && value.is_array()) {
            value.push_back(Json(*child));
        } else {
            value.erase(child);
        }
    } else {
        value = way == 2 ? Json(*values[random() % values.size()]) : oddValues[random() % oddValues.size()];
    }
}

}  // namespace

/// A changed byte nearly always makes JSON invalid, so most changes to an input that ends in JSON are made by value.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t mostSize,
                                               unsigned seed) {
    std::minstd_rand random(seed);
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    const std::size_t start = std::min(input.find_first_of("{["), size);
    if (Json json = random() % 4 == 0 ? Json() : Json::parse(input.substr(start), nullptr, false);
        json.is_structured()) {
        mutateJson(json, random);
        const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
        if (start + text.size() <= mostSize) {
            return start + text.copy(reinterpret_cast<char*>(data) + start, text.size());
        }
    }
    return LLVMFuzzerMutate(data, size, mostSize);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    // libhdf5 is allowed to crash in its child process, so libFuzzer must not save that input as a failure.
    [[maybe_unused]] static const int forkHandler =
        pthread_atfork(nullptr, nullptr, [] { __sanitizer_set_death_callback(nullptr); });
    static const npuwb::ThreadLimit oneThread(1);
    static const npuwb::test::FuzzTarget target = chosenTarget();
    npuwb::test::feed(target, {reinterpret_cast<const char*>(data), size});
    return 0;
}
