#include "core/adapter/mixlist.h"

#include <map>
#include <optional>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/suggestions.h"
#include "core/io/json_file.h"
#include "core/io/text_decoding.h"

namespace npuwb {
namespace {

struct CannTypes {
    struct Renamed {
        /// The compiler chooses among these.
        std::vector<std::string> becomes;
        /// `becomes`, plus the types that other CANN versions may use.
        std::vector<std::string> all;
    };

    /// By TensorFlow's name.
    std::map<std::string, Renamed> renamed;
    /// "white-list" and so on, for every known type of CANN.
    std::map<std::string, std::string> lists;

    std::string listOfType(const std::string& type) const {
        return lists.contains(type) ? lists.at(type) : "gray-list";
    }
};

const CannTypes& cannTypes() {
    static const CannTypes types = [] {
        CannTypes known;
        for (const auto& [colour, names] : cannOperatorFacts().at("lists").items()) {
            for (const Json& name : names) {
                known.lists[name.get<std::string>()] = colour + "-list";
            }
        }
        for (const auto& [name, entry] : cannOperatorFacts().at("names").items()) {
            CannTypes::Renamed& renamed = known.renamed[name];
            renamed.becomes = entry.at("becomes").get<std::vector<std::string>>();
            renamed.all = entry.value("related", std::vector<std::string>());
            renamed.all.insert(renamed.all.begin(), renamed.becomes.begin(), renamed.becomes.end());
            for (const std::string& variant : renamed.all) {
                known.lists.try_emplace(variant, "gray-list");
            }
        }
        return known;
    }();
    return types;
}

/// A final D marks the variant of a type that has its constant inputs as attributes.
std::string twinVariantOf(const std::string& type) {
    return type.ends_with('D') ? type.substr(0, type.size() - 1) : type + "D";
}

/// The lists that a file adds one type to, and removes it from.
struct MixlistMoves {
    std::set<std::string> added;
    std::set<std::string> removed;

    /// The graph engine allows only eleven combinations.
    bool isAllowed() const {
        return added.size() <= 1 && removed.size() <= 1 && added != removed &&
               !(added.empty() && removed.contains("gray-list"));
    }

    /// In the graph engine, adding a type to the gray list has no effect.
    std::string listAfter(const std::string& own) const {
        if (!added.empty() && !added.contains("gray-list")) {
            return *added.begin();
        }
        return removed.contains(own) ? "gray-list" : own;
    }

    bool isMetBy(const std::string& list) const {
        return added.empty() ? !removed.contains(list) : added.contains(list);
    }
};

using MovesByType = std::map<std::string, MixlistMoves>;

MovesByType movesIn(const Json& mixlist) {
    MovesByType moves;
    for (const auto& [list, parts] : mixlist.items()) {
        for (const auto& [part, types] : parts.items()) {
            for (const Json& type : types) {
                MixlistMoves& entry = moves[type.get<std::string>()];
                (part == "to-add" ? entry.added : entry.removed).insert(list);
            }
        }
    }
    return moves;
}

/// The variants that the file leaves in a different list from `wanted`.
std::vector<std::string> variantsLeftBehind(const CannTypes::Renamed& renamed, const MixlistMoves& wanted,
                                            const MovesByType& moves) {
    std::vector<std::string> left = renamed.becomes;
    std::erase_if(left, [&](const std::string& variant) {
        return moves.contains(variant) || wanted.isMetBy(cannTypes().listOfType(variant));
    });
    return left;
}

MixlistWarning warningOfUnknownType(const std::string& type) {
    std::size_t closest = type.size() / 5 + 1;
    std::vector<std::string> meant;
    const auto consider = [&](const std::string& name) {
        if (std::max(name.size(), type.size()) - std::min(name.size(), type.size()) >= closest) {
            return;
        }
        if (const std::size_t distance = editDistance(lowerCase(type), lowerCase(name)); distance < closest) {
            closest = distance;
            meant = cannTypesOf({name});
        }
    };
    std::ranges::for_each(cannTypes().renamed, consider, [](const auto& entry) { return entry.first; });
    std::ranges::for_each(cannTypes().lists, consider, [](const auto& entry) { return entry.first; });
    if (meant.empty()) {
        return {type,
                msg("{} is not in any of the Ascend 910B's lists of operator types. CANN ignores a type that it does "
                    "not know.",
                    inQuotes(type)),
                false};
    }
    return {type, msg("CANN ignores the unknown type {}. Did you mean {}?", inQuotes(type), listOf(meant))};
}

std::optional<MixlistWarning> warningOfEntry(const std::string& type, const MovesByType& moves) {
    const CannTypes& known = cannTypes();
    const MixlistMoves& wanted = moves.at(type);
    if (const auto found = known.renamed.find(type);
        found != known.renamed.end() && !isAmong(type, found->second.becomes)) {
        if (variantsLeftBehind(found->second, wanted, moves).empty()) {
            return std::nullopt;
        }
        return MixlistWarning{type, msg("{} alone has no effect, because CANN gives this TensorFlow type another name. "
                                        "Write {}.",
                                        type, listOf(found->second.all))};
    }
    if (!known.lists.contains(type)) {
        return known.lists.contains(twinVariantOf(type)) ? std::nullopt : std::optional(warningOfUnknownType(type));
    }
    if (const std::string own = known.listOfType(type); !wanted.isMetBy(wanted.listAfter(own))) {
        return MixlistWarning{
            type,
            msg("Adding {} to gray-list has no effect by itself. Also name it under to-remove of {}.", type, own)};
    }
    return std::nullopt;
}

}  // namespace

const Json& cannOperatorFacts() {
    static const Json operators = loadFacts("cann_operators.json");
    return operators;
}

std::vector<std::string> cannTypesOf(const std::vector<std::string>& types) {
    const CannTypes& known = cannTypes();
    std::set<std::string> names;
    for (const std::string& type : types) {
        if (const auto found = known.renamed.find(type); found != known.renamed.end()) {
            names.insert(found->second.all.begin(), found->second.all.end());
            continue;
        }
        names.insert(type);
        if (known.lists.contains(twinVariantOf(type))) {
            names.insert(twinVariantOf(type));
        }
    }
    return {names.begin(), names.end()};
}

Message whyMixlistIsRefused(const Json& mixlist) {
    const auto misshapen = [](std::string_view place) {
        return msg("{} is not valid in a mixed-precision list. Write it as {}.", inQuotes(place),
                   R"({"black-list": {"to-add": ["Square"]}})");
    };
    if (!mixlist.is_object()) {
        return misshapen(toText(mixlist, -1));
    }
    for (const auto& [list, parts] : mixlist.items()) {
        if (!isAnyOf(list, {"black-list", "white-list", "gray-list"}) || !parts.is_object()) {
            return misshapen(list);
        }
        for (const auto& [part, types] : parts.items()) {
            if (!isAnyOf(part, {"to-add", "to-remove"}) || !types.is_array() ||
                !std::all_of(types.begin(), types.end(), [](const Json& type) { return type.is_string(); })) {
                return misshapen(join({list, part}, "."));
            }
        }
    }
    for (const auto& [type, moves] : movesIn(mixlist)) {
        if (!moves.isAllowed()) {
            return msg(
                "CANN does not allow the way in which the lists move {}. Add a type to at most one list, and remove it "
                "from at most one other list. A type that is removed from gray-list must be added to another list.",
                inQuotes(type));
        }
    }
    return {};
}

Json readMixlist(const std::string& path) {
    const Bytes text = decodeText(openFile(path), {});
    Json mixlist = text ? parseJson(*text) : Json();
    if (const Message why = whyMixlistIsRefused(mixlist); !why.empty()) {
        throw Error::in(path, why);
    }
    return mixlist;
}

std::vector<MixlistWarning> mixlistWarnings(const Json& mixlist, const std::set<std::string>& model) {
    const MovesByType moves = movesIn(mixlist);
    std::vector<MixlistWarning> warnings;
    for (const auto& entry : moves) {
        if (std::optional<MixlistWarning> warning = warningOfEntry(entry.first, moves)) {
            warnings.push_back(std::move(*warning));
        }
    }
    for (const auto& [type, renamed] : cannTypes().renamed) {
        const auto named = std::ranges::find_if(renamed.becomes, [&](const auto& one) { return moves.contains(one); });
        if (!model.contains(type) || named == renamed.becomes.end() ||
            std::ranges::count(warnings, type, &MixlistWarning::type) > 0) {
            continue;
        }
        if (const auto left = variantsLeftBehind(renamed, moves.at(*named), moves); !left.empty()) {
            warnings.push_back({*named, msg("{} may not cover the model's {}, which CANN can also compile as {}. Add "
                                            "all of these names to the list.",
                                            *named, type, listOf(left))});
        }
    }
    return warnings;
}

}  // namespace npuwb
