#include "core/adapter/api_catalogue.h"

#include <map>
#include <set>

#include "core/base/json.h"

namespace npuwb {
namespace {

struct AdapterFacts {
    std::vector<AdapterApi> apis;
    std::vector<ApiCategory> categories;
    std::set<std::string, std::less<>> starExported;
};

std::vector<ApiParameter> readApiParameters(const Json& written) {
    using Kind = ApiParameter::Kind;
    std::vector<ApiParameter> parameters;
    Kind named = Kind::Ordinary;
    for (const std::string& text : written.get<std::vector<std::string>>()) {
        if (text.starts_with("**")) {
            parameters.push_back({text.substr(2), std::nullopt, Kind::VarKeyword});
        } else if (text.starts_with('*')) {
            named = Kind::KeywordOnly;
            if (text.size() > 1) {
                parameters.push_back({text.substr(1), std::nullopt, Kind::VarPositional});
            }
        } else if (const std::size_t equals = text.find('='); equals != std::string::npos) {
            parameters.push_back({text.substr(0, equals), text.substr(equals + 1), named});
        } else {
            parameters.push_back({text, std::nullopt, named});
        }
    }
    return parameters;
}

AdapterApi readAdapterApi(const Json& entry) {
    static const std::map<std::string, ApiKind> kinds = {{"function", ApiKind::Function},
                                                         {"class", ApiKind::Class},
                                                         {"method", ApiKind::Method},
                                                         {"module", ApiKind::Module},
                                                         {"value", ApiKind::Value}};
    return {.package = entry.at("package"),
            .module = entry.at("module"),
            .name = entry.at("name"),
            .star = entry.value("star", "no"),
            .kind = kinds.at(entry.at("kind")),
            .parameters = readApiParameters(entry.value("parameters", Json::array())),
            .definedIn = entry.value("defined_in", ""),
            .compatV1 = entry.value("compat_v1", entry.at("package") == "npu_bridge"),
            .counterpart = entry.value("counterpart", ""),
            .category = entry.at("category"),
            .summary = Message::fact(entry.at("summary").get<std::string>()),
            .advice = Message::fact(entry.value("advice", "")),
            .example = entry.at("example"),
            .listedAs = entry.value("listed_as", ""),
            .keywords = entry.value("keywords", std::vector<std::string>()),
            .documented = entry.value("documented", true)};
}

void deriveImport(AdapterApi& api) {
    const bool isDeviceAttribute = api.package == "npu_device" && (api.module == api.package || !api.definedIn.empty());
    if (isDeviceAttribute) {
        api.importLine = "import npu_device as npu";
        api.spelling = "npu" + api.module.substr(api.package.size()) + "." + api.name;
    } else if (api.star == "yes" || api.star == "no") {
        api.importLine = "from " + api.module + " import " + api.name;
        api.spelling = api.name;
    } else {
        api.importLine = "from " + api.module.substr(0, api.module.rfind('.')) + " import " + api.star;
        api.spelling = api.star + "." + api.name;
    }
}

AdapterFacts loadAdapterFacts() {
    const Json json = loadFacts("adapter.json");
    AdapterFacts facts;
    for (const Json& entry : json.at("apis")) {
        AdapterApi& api = facts.apis.emplace_back(readAdapterApi(entry));
        deriveImport(api);
        api.importLine = entry.value("import", api.importLine);
        if (api.star != "no") {
            facts.starExported.insert(api.star == "yes" ? api.name : api.star);
        }
    }
    for (const Json& entry : json.at("categories")) {
        facts.categories.push_back({entry.at("id"), Message::fact(entry.at("title").get<std::string>())});
    }
    return facts;
}

const AdapterFacts& adapterFacts() {
    static const AdapterFacts facts = loadAdapterFacts();
    return facts;
}

}  // namespace

const std::vector<AdapterApi>& adapterApis() {
    return adapterFacts().apis;
}

const std::vector<ApiCategory>& apiCategories() {
    return adapterFacts().categories;
}

const AdapterApi* findAdapterApi(std::string_view package, std::string_view name) {
    for (const AdapterApi& api : adapterApis()) {
        if (api.name == name && api.package == package) {
            return &api;
        }
    }
    return nullptr;
}

const AdapterApi& adapterApi(std::string_view package, std::string_view name) {
    if (const AdapterApi* api = findAdapterApi(package, name)) {
        return *api;
    }
    throw std::logic_error("the adapter catalogue lacks " + std::string(name));
}

bool isStarExported(std::string_view name) {
    return adapterFacts().starExported.contains(name);
}

}  // namespace npuwb
