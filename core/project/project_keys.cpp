#include "core/project/project_keys.h"

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"

namespace npuwb {
namespace {

/// The shape of a project. "*" stands for any key, "a|b" for one of these words, and "!" marks a key that is needed.
constexpr std::string_view projectShape = R"({
  "format": "text", "version": "count",
  "report": {"title": "text", "author": "text", "notes": "text", "chip": "text", "cann_version": "text"},
  "host": {"ssh": "text", "ssh_config": "text", "prefix": "text", "snapshot": "text", "cann_script": "text",
           "python": "text"},
  "logs": ["text"],
  "port": {"input": "text", "target": "auto|tf1|tf2|compat-v1", "distributed": "none|horovod|tf_strategy",
           "entry_scripts": ["text"], "safe_only": "flag", "disabled_rules": ["text"], "enabled_rules": ["text"],
           "mode": "text", "options": "object", "lint_only": "flag", "workbook": "text"},
  "decisions": {"*": "accepted|rejected"},
  "ported_tree": "text",
  "options": {"mode": "text", "values": "object"},
  "predictions": {"reference": "text",
                  "candidates": [{"path": "text!", "mode": "text", "seconds": "number", "unproven": "flag",
                                  "doubtful": "flag"}],
                  "key": "text", "all_keys": "flag", "outputs": {"*": {"excluded": "flag", "tolerance": "number"}},
                  "dtype": "text", "shape": ["count"], "tolerance": "number", "labels": "text", "labels_key": "text",
                  "recommend": "flag", "full": "flag"},
  "loss": {"reference": "text", "candidate": "text", "seeded": "flag", "series": "text", "pattern": "text"},
  "operators": {"reference": "text", "npu": "text", "graph": "text", "without_graph": "flag",
                "npu_step": {"device": "text", "graph": "text", "step": "text", "time": "text"},
                "reference_step": {"device": "text", "graph": "text", "step": "text", "time": "text"}},
  "fusion": {"run": "text", "folders": {"off": "text", "on": "text", "cpu": "text", "tolerance": "number"},
             "graphs": ["text"], "profiles": ["text"],
             "form": {"cases": ["text"], "stack": "text", "dtype": "text", "shape": ["count"], "steps": "count",
                      "flags": "text",
                      "run": {"script": "text", "arguments": ["text"], "original": "text", "ported": "text",
                              "result": "text", "record": "text", "modes": ["text"], "tolerance": "number",
                              "device": "count", "time_limit": "count", "copy": ["text"], "share": ["text"],
                              "leave_out": ["text"]}}},
  "runs": ["text"],
  "accepted": {"*": {"reason": "text!", "by": "text", "date": "text", "problems": ["text"]}},
  "inputs": {"*": {"bytes": "count!", "digest": "text!"}},
  "outside": {"*": "text"},
  "environment": "object"
})";

void require(bool holds, const std::string& key, const Message& wanted, const Json& value) {
    if (!holds) {
        const std::string found = value.is_string()      ? inQuotes(value.get<std::string>())
                                  : value.is_primitive() ? toText(value)
                                  : value.is_array()     ? "[…]"
                                                         : "{…}";
        throw Error(msg("the key \"{}\" takes {}, not {}. Correct it in a text editor.", key, wanted, found));
    }
}

void checkLeaf(const Json& value, std::string_view type, const std::string& key) {
    if (type.starts_with("text")) {
        require(value.is_string(), key, msg("text in quotes"), value);
    } else if (type == "flag") {
        require(value.is_boolean(), key, msg("true or false"), value);
    } else if (type == "number") {
        require(value.is_number() && value >= 0, key, msg("a number from 0 up"), value);
    } else if (type.starts_with("count")) {
        require(value.is_number_unsigned(), key, msg("a whole number from 0 up"), value);
    } else if (type == "object") {
        require(value.is_object(), key, msg("keys and values in braces"), value);
    } else {
        const std::vector<std::string_view> words = split(type, '|');
        require(value.is_string() && isAmong(value.get<std::string>(), words), key,
                msg("one of {}", join({words.begin(), words.end()}, ", ")), value);
    }
}

Error unknownKey(const std::string& prefix, const std::string& name, const Json& shape) {
    std::vector<std::string> known;
    for (const auto& entry : shape.items()) {
        known.push_back(entry.key());
    }
    const std::vector<std::string> near = nearestNames(name, known, 1);
    return Error(near.empty() ? msg("the key {} is unknown. Remove it in a text editor; the keys there are: {}.",
                                    inQuotes(prefix + name), join(known, ", "))
                              : msg("the key {} is unknown. Change it to \"{}\" in a text editor, or remove it.",
                                    inQuotes(prefix + name), near.front()));
}

void checkValue(const Json& value, const Json& shape, const std::string& key) {
    if (shape.is_string()) {
        checkLeaf(value, shape.get<std::string>(), key);
        return;
    }
    if (shape.is_array()) {
        require(value.is_array(), key, msg("a list in square brackets"), value);
        for (std::size_t i = 0; i < value.size(); ++i) {
            checkValue(value[i], shape.front(), key + "[" + std::to_string(i) + "]");
        }
        return;
    }
    checkLeaf(value, "object", key);
    const std::string prefix = key.empty() ? key : key + ".";
    for (const auto& entry : value.items()) {
        const auto inner = shape.find(shape.contains("*") ? "*" : entry.key());
        if (inner == shape.end()) {
            throw unknownKey(prefix, entry.key(), shape);
        }
        checkValue(entry.value(), *inner, prefix + entry.key());
    }
    for (const auto& entry : shape.items()) {
        const bool isNeeded = entry.value().is_string() && entry.value().get<std::string>().ends_with('!');
        if (isNeeded && !value.contains(entry.key())) {
            throw Error(msg("the key \"{}\" is missing. Add it in a text editor.", prefix + entry.key()));
        }
    }
}

}  // namespace

void requireProjectKeys(const Json& project) {
    static const Json shape = Json::parse(projectShape);
    checkValue(project, shape, "");
}

}  // namespace npuwb
